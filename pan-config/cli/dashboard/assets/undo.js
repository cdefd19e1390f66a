// Undo for one layer, by typed run. The browser's own has one history for the whole page.

/**
 * @typedef {{ text: string, start: number, end: number }} Moment
 * @typedef {{ undo: Moment[], redo: Moment[], run?: { type: string, caret: number } }} History
 */

const RUNS = new Set(["insertText", "insertCompositionText", "deleteContentBackward", "deleteContentForward"]);

/**
 * Before an edit. One that goes on where the last of its type ended is undone with that.
 * @param {History} history
 * @param {Moment} now
 * @param {string} [type]
 */
export function remember(history, now, type = "") {
  const { run } = history;
  const goesOn = RUNS.has(type) && run?.type === type && run.caret === now.start && now.start === now.end;
  if (!goesOn) {
    history.undo.push(now);
  }
  Object.assign(history, { redo: [], run: undefined });
}

/**
 * The moment before or after `now`, if there is one.
 * @param {History} history
 * @param {Moment} now
 * @param {"undo" | "redo"} direction
 */
export function step(history, now, direction) {
  const moment = history[direction].pop();
  if (moment) {
    history[direction === "undo" ? "redo" : "undo"].push(now);
    history.run = undefined;
  }
  return moment;
}
