// The Context page: editing one layer, and its previews.

/** @import { Layer, Level, Preview } from "./api.js" */
import { call } from "./api.js";
import { action, counted, find } from "./dom.js";
import { setText, showFaults, textArea } from "./editor.js";
import { currentPlace, reach } from "./place.js";
import { showStale, sync } from "./sync.js";

/**
 * @typedef {object} Draft
 * @property {Level} level
 * @property {Layer} opened The file as it was when the typing began.
 * @property {string} text
 * @property {Layer} [conflict] The file as a refused save found it.
 */

const TYPING_PAUSE_MILLISECONDS = 150;

const page = find("div", "context");
const section = find("div", "layer");
const harnessPicker = find("div", "harness");

/**
 * By project, so that looking at another layer or page loses nothing.
 * @type {Map<string | null, Draft>}
 */
const drafts = new Map();
/** @type {Draft | undefined} */
let current;
/** @type {Preview[]} */
let previews = [];
let previewTimer = 0;

/** @param {Draft} draft */
const isEdited = (draft) => draft.text !== draft.opened.text;

export async function showContext() {
  page.hidden = currentPlace().page !== "context";
  await openLayer();
  await showStale();
}

async function openLayer() {
  const level = { project: currentPlace().project, issue: null };
  // If this layer cannot be read, another must not pass for it.
  section.hidden ||= current?.level.project !== level.project;
  const opened = await call("layer", { level });
  const draft = drafts.get(level.project) ?? { level, opened, text: opened.text };
  if (!isEdited(draft)) {
    adopt(draft, opened);
  }
  drafts.set(level.project, draft);
  current = draft;
  section.hidden = false;
  draw(draft);
  await preview(draft);
}

/**
 * @param {Draft} draft
 * @param {Layer} opened
 */
function adopt(draft, opened) {
  Object.assign(draft, { opened, text: opened.text, conflict: undefined });
}

/** @param {Draft} draft */
function draw(draft) {
  if (draft !== current) {
    return;
  }
  const { level, opened, conflict } = draft;
  const atRest = opened.version ? "Saved" : "Not created yet";
  find("h1", "layer-title").textContent = level.project ? `Context ${reach(level)}` : "Global context";
  find("p", "layer-file").textContent = opened.file;
  find("span", "layer-state").textContent = isEdited(draft) ? "Unsaved changes" : atRest;
  // Unlike `disabled`, this lets the button keep the focus.
  find("button", "save").ariaDisabled = String(!isEdited(draft));
  find("div", "conflict").hidden = !conflict;
  find("pre", "conflict-text").textContent = conflict?.version ? conflict.text : "(The file was deleted.)";
  setText(draft.text);
}

/** @param {Draft} draft */
async function preview(draft) {
  const answer = await call("preview", { level: draft.level, text: draft.text });
  if (draft === current) {
    previews = answer.previews;
    showFaults(answer.faults);
    drawPreview();
  }
}

function drawPreview() {
  const chosen = harnessPicker.querySelector(":checked")?.getAttribute("value");
  const { text = "", tokens = 0 } = previews.find(({ harness }) => harness === chosen) ?? {};
  find("pre", "preview").textContent = text;
  find("span", "preview-size").textContent = text ? `about ${counted(tokens, "token")}` : "";
}

/** @param {Draft} draft */
async function save(draft) {
  if (!isEdited(draft) && !draft.conflict) {
    return;
  }
  // A preview that succeeded a moment later would take this save's error off the page.
  clearTimeout(previewTimer);
  const { level, text, opened } = draft;
  const { saved, layer } = await call("save", { level, text, version: opened.version });
  // A file that already says the same, as after a double click, is no conflict.
  Object.assign(draft, saved || layer.text === text ? { opened: layer, conflict: undefined } : { conflict: layer });
  draw(draft);
  find("div", "conflict").scrollIntoView({ block: "nearest" });
  await Promise.all([preview(draft), showStale()]);
}

/** @param {(draft: Draft) => Promise<void>} work */
const onDraft = (work) => action(async () => current && work(current));

/** @param {(draft: Draft, onDisk: Layer) => Promise<void>} settle */
const onConflict = (settle) =>
  onDraft(async (draft) => {
    textArea.focus();
    await (draft.conflict && settle(draft, draft.conflict));
  });

const syncNow = action(() => sync(openLayer));
const overwrite = onConflict((draft, onDisk) => save(Object.assign(draft, { opened: onDisk })));
const discard = onConflict((draft, onDisk) => {
  adopt(draft, onDisk);
  return openLayer();
});

textArea.addEventListener("input", () => {
  if (current) {
    current.text = textArea.value;
    draw(current);
  }
  clearTimeout(previewTimer);
  previewTimer = setTimeout(onDraft(preview), TYPING_PAUSE_MILLISECONDS);
});
harnessPicker.addEventListener("change", drawPreview);
find("button", "save").addEventListener("click", onDraft(save));
find("button", "sync").addEventListener("click", syncNow);
find("button", "overwrite").addEventListener("click", overwrite);
find("button", "discard").addEventListener("click", discard);
addEventListener("keydown", (event) => {
  if (event.key === "s" && (event.ctrlKey || event.metaKey) && !page.hidden && !section.hidden) {
    event.preventDefault();
    onDraft(save)();
  }
});
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(isEdited)) {
    event.preventDefault();
  }
});
