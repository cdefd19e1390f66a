// All that the page knows. It is drawn from this alone, and every click is about what this says.

/** @import { Calls, Change, Layer, Level, State } from "./api.js" */
/** @import { Place } from "./place.js" */
/** @import { History } from "./undo.js" */
import { call } from "./api.js";

/**
 * @typedef {object} Draft What is typed for one layer. It outlasts a change of level or page, and the server.
 * @property {Level} level
 * @property {Layer} opened The file as it was when the typing began.
 * @property {string} text
 * @property {Layer} origin The reading of the file that the text grew from. Undo can lead back to an earlier one.
 * @property {Layer} savedOrigin That of the text in `opened`.
 * @property {History} history
 * @property {boolean} isSaving
 * @property {{ layer: Layer, refused: string }} [conflict] The file as a save found it, and the text of that save.
 * @property {string} [failure] Why the last save failed.
 */

/**
 * The last answer to a call, or its failure, with what it was about.
 * @template {keyof Calls} Name
 * @typedef {{ about: string, value?: Calls[Name][1], error?: string }} Answer
 */

const TOAST_MILLISECONDS = 5000;

export const state = {
  place: /** @type {Place} */ ({ page: "skills", project: null, issue: null }),
  answers: /** @type {{ [Name in keyof Calls]?: Answer<Name> }} */ ({}),
  /** The last list of projects, which still leads to the drafts when no new one can be had. */
  frame: /** @type {Calls["projects"][1] | undefined} */ (undefined),
  toast: "",
  /** A selector for what the next drawing scrolls into view. */
  reveal: "",
  /** Why the last switch or reading failed. */
  refusal: "",

  search: "",
  onlyOn: false,
  /** The rows that were switched, which stay under the pointer although the filter would drop them. */
  touched: /** @type {Set<string>} */ (new Set()),
  /** The values that are on their way to the server, by control. */
  pending: /** @type {Map<string, { state: State }>} */ (new Map()),
  /** How many rows of a list were asked for. None folds it. */
  rows: /** @type {Map<string, number>} */ (new Map()),
  /** The skills that are open for reading. */
  reading: /** @type {Set<string>} */ (new Set()),

  drafts: /** @type {Map<string, Draft>} */ (new Map()),
  harness: "claude",
  isSyncing: false,
  /** Those of the last sync, which a plan cannot foresee. */
  syncFailures: /** @type {string[]} */ ([]),
  backups: /** @type {Change[]} */ ([]),
};

/** Gets an event after each change. */
export const changes = new EventTarget();

/** @param {Partial<typeof state>} [values] */
export function changed(values) {
  Object.assign(state, values);
  changes.dispatchEvent(new Event("change"));
}

/**
 * Asks the server, and keeps the answer or the failure in place of the last one.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {string} about
 * @param {Calls[Name][0]} parameters
 */
export async function load(name, about, parameters) {
  /** @type {Answer<Name>} */
  const answer = await call(name, parameters).then(
    (value) => ({ about, value }),
    (error) => ({ about, error: messageOf(error) }),
  );
  Object.assign(state.answers, { [name]: answer });
  changed();
  return answer.value;
}

/**
 * An answer about anything else is no answer.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {string} about
 * @returns {Partial<Answer<Name>>}
 */
export function answer(name, about) {
  const last = state.answers[name];
  return last?.about === about ? last : {};
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => changed({ toast: "" }), TOAST_MILLISECONDS);
  changed({ toast: message });
}
