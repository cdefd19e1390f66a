// The Context page: one layer's editor, its previews, and a conflict with its file.

/** @import { Preview } from "./api.js" */
/** @import { Draft } from "./state.js" */
import { counted, element, notice, quiet } from "./dom.js";
import { currentDraft, discard, isEdited, layerLevel, readError, save } from "./drafts.js";
import { editor } from "./editor.js";
import { keyOf, reach } from "./place.js";
import { answer, changed, state } from "./state.js";
import { syncNotices } from "./sync.js";
import { hasSteps } from "./undo.js";

const DIFF_TONES = new Map([
  ["+", "added"],
  ["-", "removed"],
]);

export function contextPage() {
  const [draft, level] = [currentDraft(), layerLevel()];
  // What the user typed stays within reach, also by undo. What only came from the file may no longer be true.
  const isShown = draft && (hasSteps(draft.history) || !readError());
  const title = element("h1", { id: "layer-title" }, level.project ? `Context ${reach(level)}` : "Global context");
  const borrowed = draft?.opened.borrowed && " (the main worktree's, since this one has no layer of its own)";
  const file = isShown && element("p", { id: "layer-file", className: "quiet" }, draft.opened.file, borrowed);
  return element(
    "div",
    { id: "context", className: "stack" },
    element("div", {}, title, file),
    ...syncNotices(),
    isShown && layer(draft),
  );
}

/**
 * How the editor's text stands to the file.
 * @param {Draft} draft
 */
function standing(draft) {
  const changes = isEdited(draft) ? "Unsaved changes" : "No changes";
  if (readError()) {
    return `${changes}; the file cannot be checked`;
  }
  if (hasFileChanged(draft)) {
    return `${changes}; the file has changed`;
  }
  if (isEdited(draft)) {
    return changes;
  }
  return draft.opened.version ? "Saved" : "Not created yet";
}

/** @param {Draft} draft */
function hasFileChanged({ level, opened }) {
  const { version = opened.version } = answer("layer", keyOf(level)).value ?? {};
  return version !== opened.version;
}

/** @param {Draft} draft */
function layer(draft) {
  const { faults = [], previews = [], diff = "" } = answer("preview", keyOf(draft.level)).value ?? {};
  const isMalformed = faults.some(({ error }) => error);
  const header = element(
    "header",
    {},
    element("span", { id: "layer-state", className: "quiet", role: "status" }, standing(draft)),
    element(
      "button",
      {
        id: "save",
        className: "primary",
        ariaKeyShortcuts: "Control+S Meta+S",
        // Unlike `disabled`, this lets the button keep the focus.
        ariaDisabled: String(!isEdited(draft) && !draft.conflict),
        onclick: () => save(draft),
      },
      "Save",
    ),
  );
  const pane = element("section", { className: "card pane", ariaLabel: "Editor" }, header, ...editor(draft, faults));
  const failure = isEdited(draft) && draft.failure && notice("error", `Not saved: ${draft.failure}`);
  return element(
    "div",
    { id: "layer", className: "stack" },
    failure && element("div", { id: "failure", role: "alert" }, failure),
    draft.conflict && conflict(draft, diff),
    element("div", { id: "panes", className: "panes" }, pane, isMalformed ? malformedPane() : previewPane(previews)),
  );
}

/**
 * @param {Draft} draft
 * @param {string} diff
 */
function conflict(draft, diff) {
  const { text = "", version } = draft.conflict?.layer ?? {};
  const lines = diff.split("\n").slice(2);
  const marked = lines.map((line) => element("span", { className: DIFF_TONES.get(line[0] ?? "") ?? "" }, `${line}\n`));
  /** @param {() => unknown} settle */
  const leaving = (settle) => () => {
    document.getElementById("text")?.focus();
    settle();
  };
  const choice = element(
    "div",
    { id: "conflict-choice", className: "stack" },
    element(
      "p",
      {},
      element("strong", {}, `Not saved: the file ${version ? "changed on disk" : "was deleted"} since you opened it. `),
      "Your text is still in the editor. Merge there and save, or choose:",
    ),
    element(
      "p",
      { className: "actions" },
      element("button", { id: "overwrite", onclick: leaving(() => save(draft, true)) }, "Save mine, and keep a backup"),
      element("button", { id: "discard", onclick: leaving(() => discard(draft)) }, "Discard my text"),
    ),
  );
  return element(
    "div",
    { id: "conflict", className: "notice error stack", role: "alert" },
    // The diff comes later, and changes as the user types, so the buttons stand above it.
    choice,
    element("p", {}, "Saving would change the file so:"),
    element("pre", { id: "conflict-diff", tabIndex: 0 }, ...marked),
    element(
      "details",
      {},
      element("summary", {}, "The whole file"),
      element("pre", { id: "conflict-text", tabIndex: 0 }, text),
    ),
  );
}

function malformedPane() {
  const message = "Nothing of this would be synced, or reach an agent, until its errors are corrected.";
  const parts = [element("h2", {}, "No preview"), element("p", {}, message)];
  const body = element("div", { id: "malformed", className: "empty" }, ...parts);
  return element("section", { className: "card pane", ariaLabel: "Preview" }, body);
}

/** @param {Preview[]} previews */
function previewPane(previews) {
  const options = previews.map(({ harness, title }) => {
    const [checked, onchange] = [harness === state.harness, () => changed({ harness })];
    return element(
      "label",
      {},
      element("input", { type: "radio", name: "harness", value: harness, checked, onchange }),
      title,
    );
  });
  const { title, text, tokens = 0, fromLauncher } = previews.find(({ harness }) => harness === state.harness) ?? {};
  const picker = element("div", { className: "choice", role: "radiogroup", ariaLabel: "Preview for" }, ...options);
  const isAll = fromLauncher?.trim() === text?.trim();
  const why = `Only pan-launch brings ${isAll ? "this" : "this part"}, since no file that ${title} reads has it now`;
  const part = !isAll && element("pre", { tabIndex: 0 }, fromLauncher);
  return element(
    "section",
    { className: "card pane", ariaLabel: "Preview" },
    element("header", {}, picker, text && quiet(counted(tokens, "token"))),
    title && element("pre", { id: "preview", className: "scroller", tabIndex: 0 }, text),
    fromLauncher &&
      element("div", { id: "launcher-only", className: "info" }, element("p", {}, why, isAll ? "." : ":"), part),
  );
}
