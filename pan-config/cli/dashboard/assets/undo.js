// Undo for one layer, by typed run. The browser's own has one history for the whole page.

/** @import { Layer } from "./api.js" */

/**
 * @typedef {{ text: string, origin: Layer, start: number, end: number }} Moment
 * @typedef {{ before: Moment, after: Moment }} Step
 *
 * @typedef {object} History
 * @property {Step[]} undo
 * @property {Step[]} redo
 * @property {string} [run] The type of input with which the last step can go on.
 */

const RUNS = new Set(["insertText", "insertCompositionText", "deleteContentBackward", "deleteContentForward"]);

/**
 * An edit that goes on where the last of its type ended is undone with that.
 * @param {History} history
 * @param {Step} step
 * @param {string} type
 */
export function recordEdit(history, step, type) {
  const last = history.undo.at(-1);
  const { start, end } = step.before;
  if (last && RUNS.has(type) && history.run === type && start === end && start === last.after.start) {
    last.after = step.after;
  } else {
    history.undo.push(step);
  }
  history.redo = [];
  history.run = type;
}

/**
 * The user did not type this change, so it leaves them what they can redo.
 * @param {History} history
 * @param {{ text: string, origin: Layer }} before
 * @param {Layer} file
 */
export function recordReload(history, { text, origin }, file) {
  const start = firstDifference(text, file.text);
  history.undo.push({
    before: { text, origin, start, end: start },
    after: { text: file.text, origin: file, start, end: start },
  });
  endRun(history);
}

/** @param {History} history */
export function endRun(history) {
  history.run = undefined;
}

/** @param {History} history */
export function hasSteps({ undo, redo }) {
  return undo.length + redo.length > 0;
}

/**
 * The moment that one step leads to, if there is a step left.
 * @param {History} history
 * @param {"undo" | "redo"} direction
 */
export function step(history, direction) {
  const taken = history[direction].pop();
  if (!taken) {
    return undefined;
  }
  history[direction === "undo" ? "redo" : "undo"].push(taken);
  endRun(history);
  return direction === "undo" ? taken.before : taken.after;
}

/**
 * @param {string} one
 * @param {string} other
 */
function firstDifference(one, other) {
  let at = 0;
  while (at < one.length && one[at] === other[at]) {
    at += 1;
  }
  return at;
}
