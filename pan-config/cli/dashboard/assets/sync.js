// The "Sync now" banner, and what a sync has to report.

/** @import { Change } from "./api.js" */
import { call } from "./api.js";
import { counted, element, folded, notice } from "./dom.js";
import { currentDraft, isAnyEdited, isEdited, loadContext, saveCurrent } from "./drafts.js";
import { answer, changed, messageOf, state, toast } from "./state.js";

export function syncNotices() {
  const { changes = [], errors = [], notes = [] } = answer("stale", "").value ?? {};
  const draft = currentDraft();
  const files = element("ul", { id: "stale-files" }, ...changes.map(({ path }) => element("li", {}, path)));
  const summary = element("summary", {}, `${counted(changes.length, "rendered file")} out of date`);
  const button = element(
    "button",
    { id: "sync", className: "primary", ariaDisabled: String(state.isSyncing), onclick: sync },
    draft && isEdited(draft) ? "Save and sync" : "Sync now",
  );
  const banner = { id: "stale", className: "notice warning banner", role: "status" };
  const reports = [
    ...[...new Set([...errors, ...state.syncFailures])].map((error) => notice("error", `Cannot sync: ${error}`)),
    ...state.backups.map(backupNotice),
    ...notes.map((note) => notice("info", note)),
  ];
  return [
    changes.length > 0 && element("div", banner, element("details", {}, summary, files), button),
    element("div", { id: "sync-report", className: "stack", role: "status" }, ...folded(reports)),
  ];
}

/** @param {Change} change */
function backupNotice(change) {
  const { path, backup, beadsRemoved } = change;
  const beads = beadsRemoved > 0 && ` Removed ${counted(beadsRemoved, "Beads integration block")} from it.`;
  const onclick = () => changed({ backups: state.backups.filter((other) => other !== change) });
  const dismiss = element("button", { className: "dismiss", onclick }, "Dismiss");
  return notice("info", `The former ${path} is kept at ${backup}.`, beads, dismiss);
}

/** @param {MouseEvent} event */
async function sync({ detail: clicks }) {
  if (state.isSyncing || clicks > 1) {
    return;
  }
  changed({ isSyncing: true });
  if (await saveCurrent()) {
    const failed = (/** @type {unknown} */ error) => ({ changes: [], errors: [messageOf(error)] });
    const { changes, errors } = await call("sync", {}).catch(failed);
    changed({ syncFailures: errors, backups: [...changes.filter(({ backup }) => backup), ...state.backups] });
    toast(report(changes.length, errors.length));
    await loadContext();
  } else {
    toast("Nothing was synced, since the layer is not saved.");
  }
  changed({ isSyncing: false });
}

/**
 * @param {number} files
 * @param {number} errors
 */
function report(files, errors) {
  const left = isAnyEdited() ? " Unsaved text is not in them." : "";
  if (files === 0) {
    return errors > 0 ? "Nothing could be synced." : `The files were up to date.${left}`;
  }
  const but = errors > 0 ? `, with ${counted(errors, "error")}` : "";
  return `Synced ${counted(files, "file")}${but}.${left} Running agents keep the context that they started with.`;
}
