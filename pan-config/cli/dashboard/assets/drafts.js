// What the Context page asks of the server: opening, previewing and saving a layer.

/** @import { Layer, Level } from "./api.js" */
/** @import { Draft } from "./state.js" */
import { call } from "./api.js";
import { keyOf } from "./place.js";
import { answer, changed, load, messageOf, state, toast } from "./state.js";
import { endRun, recordReload } from "./undo.js";

const TYPING_PAUSE_MILLISECONDS = 150;

/**
 * Layers belong to projects, and to nothing narrower.
 * @returns {Level}
 */
export const layerLevel = () => ({ project: state.place.project, issue: null });
export const currentDraft = () => state.drafts.get(keyOf(layerLevel()));
/** @param {Draft} draft */
export const isEdited = (draft) => draft.text !== draft.opened.text;
export const isAnyEdited = () => [...state.drafts.values()].some(isEdited);
/** Why the open layer cannot be read, if it cannot. */
export const readError = () => answer("projects", "").error ?? answer("layer", keyOf(layerLevel())).error;

export async function loadContext() {
  const level = layerLevel();
  const formerError = answer("layer", keyOf(level)).error;
  const opened = await load("layer", keyOf(level), { level });
  if (opened) {
    const draft = state.drafts.get(keyOf(level)) ?? startDraft(level, opened);
    // What kept the file from being read kept it from being saved, and is over.
    if (draft.failure === formerError) {
      draft.failure = undefined;
    }
    if (!isEdited(draft)) {
      adopt(draft, opened);
    }
    await preview(draft);
  }
  const stale = await load("stale", "", {});
  if (stale) {
    // An error that the plan foresees is shown for as long as it does.
    const stands = (/** @type {string} */ error) => stale.changes.length > 0 && !stale.errors.includes(error);
    changed({ syncFailures: state.syncFailures.filter(stands) });
  }
}

/** Whether the page is behind the open layer's file, which an agent can write while the window has the focus. */
export async function isBehindFile() {
  const level = layerLevel();
  const now = await call("layer", { level }).then(({ version }) => version, messageOf);
  const draft = currentDraft();
  const shown = draft && !isEdited(draft) ? draft.opened : answer("layer", keyOf(level)).value;
  return now !== (readError() ?? shown?.version);
}

/**
 * @param {Level} level
 * @param {Layer} opened
 */
function startDraft(level, opened) {
  /** @type {Draft} */
  const draft = {
    level,
    opened,
    text: opened.text,
    origin: opened,
    savedOrigin: opened,
    history: { undo: [], redo: [] },
    isSaving: false,
  };
  state.drafts.set(keyOf(level), draft);
  return draft;
}

/**
 * Puts the file's text in the editor.
 * @param {Draft} draft
 * @param {Layer} opened
 */
function adopt(draft, opened) {
  if (draft.text !== opened.text) {
    recordReload(draft.history, draft, opened);
  }
  if (draft.opened.text !== opened.text) {
    Object.assign(draft, { origin: opened, savedOrigin: opened });
  }
  Object.assign(draft, { opened, text: opened.text, conflict: undefined, failure: undefined });
  changed();
}

/** @param {Draft} draft */
async function preview(draft) {
  const { level, text, conflict } = draft;
  if (draft === currentDraft()) {
    await load("preview", keyOf(level), { level, text, against: conflict?.layer.text });
  }
}

let previewTimer = 0;

/**
 * @param {Draft} draft
 * @param {string} text
 */
export function edit(draft, text) {
  draft.text = text;
  changed();
  clearTimeout(previewTimer);
  previewTimer = setTimeout(() => preview(draft), TYPING_PAUSE_MILLISECONDS);
}

/**
 * Once the user has edited a text that was refused, it is their merge, and replaces what they were shown.
 * @param {Draft} draft
 * @param {boolean} [replaces]
 * @returns {Promise<boolean>} Whether the file now holds the text.
 */
export async function save(draft, replaces = Boolean(draft.conflict) && draft.conflict?.refused !== draft.text) {
  if (draft.isSaving || (!isEdited(draft) && !draft.conflict)) {
    return !draft.isSaving;
  }
  const { level, text, opened, origin } = draft;
  const { file, version } = (replaces && draft.conflict?.layer) || opened;
  // Text that did not grow from the file's would erase what another program wrote there.
  const needsBackup = replaces || origin !== draft.savedOrigin;
  draft.isSaving = true;
  endRun(draft.history);
  try {
    const { saved, layer, backup } = await call("save", { level, text, file, version, backup: needsBackup });
    state.answers.layer = { about: keyOf(level), value: layer };
    // A file that already says the same is no conflict.
    const holdsText = saved || layer.text === text;
    const outcome = holdsText ? { opened: layer, savedOrigin: origin } : { conflict: { layer, refused: text } };
    Object.assign(draft, { conflict: undefined, failure: undefined }, outcome);
    if (backup) {
      state.backups.unshift({ path: file, backup, beadsRemoved: 0 });
      toast("Saved. The text that this replaced is kept as a backup.");
    }
  } catch (error) {
    draft.failure = messageOf(error);
  }
  draft.isSaving = false;
  changed();
  await loadContext();
  changed({ reveal: "#failure, #conflict-choice" });
  return !draft.conflict && !draft.failure;
}

export function saveCurrent() {
  const draft = currentDraft();
  return draft ? save(draft) : true;
}

/**
 * Undo brings the text back.
 * @param {Draft} draft
 */
export async function discard(draft) {
  adopt(draft, draft.conflict?.layer ?? draft.opened);
  await loadContext();
}
