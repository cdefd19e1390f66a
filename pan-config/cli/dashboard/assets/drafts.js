// What the Context page asks of the server: opening, previewing and saving a layer.

/** @import { Layer, Level } from "./api.js" */
/** @import { Draft } from "./state.js" */
import { call } from "./api.js";
import { keyOf } from "./place.js";
import { changed, load, messageOf, state } from "./state.js";
import { remember } from "./undo.js";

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

export async function loadContext() {
  const level = layerLevel();
  const opened = await load("layer", keyOf(level), { level });
  if (opened) {
    const history = { undo: [], redo: [] };
    const draft = state.drafts.get(keyOf(level)) ?? { level, opened, text: opened.text, history, isSaving: false };
    state.drafts.set(keyOf(level), draft);
    if (!isEdited(draft)) {
      adopt(draft, opened);
    }
    await preview(draft);
  }
  const stale = await load("stale", "", {});
  if (stale?.changes.length === 0) {
    changed({ syncFailures: [] });
  }
}

/**
 * @param {Draft} draft
 * @param {Layer} opened
 */
function adopt(draft, opened) {
  if (draft.text !== opened.text) {
    remember(draft.history, { text: draft.text, start: 0, end: 0 });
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
  const { level, text, opened } = draft;
  const { file, version } = (replaces && draft.conflict?.layer) || opened;
  draft.isSaving = true;
  try {
    const { saved, layer, backup } = await call("save", { level, text, file, version, backup: replaces });
    // A file that already says the same is no conflict.
    const outcome = saved || layer.text === text ? { opened: layer } : { conflict: { layer, refused: text } };
    Object.assign(draft, { conflict: undefined, failure: undefined }, outcome);
    state.backups.push(...(backup ? [{ path: file, backup, beadsRemoved: 0 }] : []));
  } catch (error) {
    draft.failure = messageOf(error);
  }
  draft.isSaving = false;
  changed();
  await loadContext();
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
