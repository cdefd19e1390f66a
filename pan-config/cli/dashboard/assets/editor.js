// A text area with line numbers. It lies over an unseen copy of its lines, which wrap alike and carry the marks.

/** @import { Fault } from "./api.js" */
/** @import { Draft } from "./state.js" */
import { element } from "./dom.js";
import { edit } from "./drafts.js";
import { keyOf } from "./place.js";
import { remember, step } from "./undo.js";

const PLACEHOLDER = `Write instructions for your agents, in Markdown.

{{#harness:claude}}
Only Claude Code gets this line.
{{/harness:claude}}`;

const textArea = () => /** @type {HTMLTextAreaElement} */ (document.getElementById("text"));
/** @param {Fault} fault */
const toneOf = (fault) => (fault.error ? "error" : "warning");

/**
 * @param {Draft} draft
 * @param {Fault[]} faults
 */
export function editor(draft, faults) {
  const tones = new Map(faults.map((fault) => [fault.line, toneOf(fault)]));
  const lines = draft.text.split("\n").map((line, at) => element("div", { className: tones.get(at + 1) ?? "" }, line));
  const area = element("textarea", {
    id: "text",
    ariaLabel: "The layer's text",
    spellcheck: false,
    placeholder: PLACEHOLDER,
    value: draft.text,
    onkeydown: (event) => travel(draft, event, directionOf(event)),
    onbeforeinput: (event) => {
      const direction = /** @type {const} */ ({ historyUndo: "undo", historyRedo: "redo" })[event.inputType];
      if (!travel(draft, event, direction)) {
        remember(draft.history, now(), event.inputType);
      }
    },
    oninput: (event) => {
      draft.history.run = { type: /** @type {InputEvent} */ (event).inputType, caret: textArea().selectionStart };
      edit(draft, textArea().value);
    },
  });
  const copy = element("div", { id: "lines", ariaHidden: "true" }, ...lines);
  const entries = faults.map((fault) => {
    const label = element("strong", {}, `Line ${fault.line}, ${toneOf(fault)}: `);
    return element("button", { className: toneOf(fault), onclick: () => selectLine(fault.line) }, label, fault.message);
  });
  // With the layer in its id, no caret or scroll position passes to another layer.
  const id = `editor:${keyOf(draft.level)}`;
  return [
    element("div", { id, className: "scroller" }, element("div", { className: "editor" }, copy, area)),
    element("div", { id: "faults", ariaLive: "polite" }, ...entries),
  ];
}

function now() {
  const { value, selectionStart, selectionEnd } = textArea();
  return { text: value, start: selectionStart, end: selectionEnd };
}

/** @param {KeyboardEvent} event */
function directionOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const letter = (ctrlKey || metaKey) && !altKey ? key.toLowerCase() : "";
  if (letter === "z") {
    return shiftKey ? "redo" : "undo";
  }
  return letter === "y" && ctrlKey ? "redo" : undefined;
}

/**
 * Undoes or redoes in the browser's stead, and says whether `event` asked for either.
 * @param {Draft} draft
 * @param {Event} event
 * @param {"undo" | "redo" | undefined} direction
 */
function travel(draft, event, direction) {
  if (!direction) {
    return undefined;
  }
  event.preventDefault();
  const moment = step(draft.history, now(), direction);
  if (moment) {
    edit(draft, moment.text);
    textArea().setSelectionRange(moment.start, moment.end);
  }
  return true;
}

/** @param {number} number */
function selectLine(number) {
  const lines = textArea().value.split("\n").slice(0, number);
  const end = lines.join("\n").length;
  textArea().focus({ preventScroll: true });
  textArea().setSelectionRange(end - (lines.at(-1)?.length ?? 0), end);
  document.getElementById("lines")?.children[number - 1]?.scrollIntoView({ block: "nearest" });
}
