// A text area with line numbers. It lies over an unseen copy of its lines, which wrap alike and carry the marks.

/** @import { Fault } from "./api.js" */
/** @import { Draft } from "./state.js" */
import { element } from "./dom.js";
import { edit } from "./drafts.js";
import { shortcutOf } from "./keys.js";
import { keyOf } from "./place.js";
import { changed } from "./state.js";
import { recordEdit, step } from "./undo.js";

const PLACEHOLDER = `Write instructions for your agents, in Markdown.

{{#harness:claude}}
Only Claude Code gets this line.
{{/harness:claude}}`;

/** Firefox moves the caret for these, and scrolls only the text area, which has nothing to scroll. */
const JUMP_KEYS = new Set(["Home", "End", "PageUp", "PageDown"]);

const textArea = () => /** @type {HTMLTextAreaElement} */ (document.getElementById("text"));
/** @param {Fault} fault */
const toneOf = (fault) => (fault.error ? "error" : "warning");

/** An input event no longer has it. */
let selectionBeforeInput = { start: 0, end: 0 };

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
    onkeyup: ({ key }) => JUMP_KEYS.has(key) && revealCaret(),
    onbeforeinput: (event) => {
      selectionBeforeInput = selection();
      travel(draft, event, /** @type {const} */ ({ historyUndo: "undo", historyRedo: "redo" })[event.inputType]);
    },
    oninput: (event) => takeInput(draft, /** @type {InputEvent} */ (event).inputType),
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

function selection() {
  return { start: textArea().selectionStart, end: textArea().selectionEnd };
}

/**
 * @param {Draft} draft
 * @param {string} type
 */
function takeInput(draft, type) {
  const before = { text: draft.text, origin: draft.origin, ...selectionBeforeInput };
  const after = { text: textArea().value, origin: draft.origin, ...selection() };
  recordEdit(draft.history, { before, after }, type);
  edit(draft, after.text);
}

/** @param {KeyboardEvent} event */
function directionOf(event) {
  const letter = shortcutOf(event);
  if (letter === "z") {
    return event.shiftKey ? "redo" : "undo";
  }
  return letter === "y" && event.ctrlKey ? "redo" : undefined;
}

/**
 * Undoes or redoes in the browser's stead, if `event` asks for either.
 * @param {Draft} draft
 * @param {Event} event
 * @param {"undo" | "redo" | undefined} direction
 */
function travel(draft, event, direction) {
  if (!direction) {
    return;
  }
  event.preventDefault();
  const moment = step(draft.history, direction);
  if (moment) {
    draft.origin = moment.origin;
    edit(draft, moment.text);
    select(moment.start, moment.end);
  }
}

/** @param {number} number */
function selectLine(number) {
  const lines = textArea().value.split("\n").slice(0, number);
  const end = lines.join("\n").length;
  textArea().focus({ preventScroll: true });
  select(end - (lines.at(-1)?.length ?? 0), end);
}

/**
 * A browser scrolls to no selection that a script makes.
 * @param {number} start
 * @param {number} end
 */
function select(start, end) {
  textArea().setSelectionRange(start, end);
  revealCaret();
}

function revealCaret() {
  const { value, selectionStart, selectionEnd, selectionDirection } = textArea();
  const caret = selectionDirection === "backward" ? selectionStart : selectionEnd;
  const line = value.slice(0, caret).split("\n").length;
  changed({ reveal: `#lines > :nth-child(${line})` });
}
