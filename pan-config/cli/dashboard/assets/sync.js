// The "Sync now" banner, and what a sync has to report.

/** @import { Change } from "./api.js" */
import { call } from "./api.js";
import { counted, element, fill, find, notice, toast } from "./dom.js";

/** @param {string[]} [failures] Those of a sync that has just run, which a plan cannot foresee. */
export async function showStale(failures = []) {
  const { changes, errors, notes } = await call("stale", {});
  find("div", "stale").hidden = changes.length === 0;
  find("summary", "stale-summary").textContent = `${counted(changes.length, "rendered file")} out of date`;
  fill(
    find("ul", "stale-files"),
    changes.map(({ path }) => element("li", {}, path)),
  );
  fill(find("div", "sync-report"), [
    ...[...new Set([...errors, ...failures])].map((error) => notice("error", `Cannot sync: ${error}`)),
    ...notes.map((note) => notice("info", note)),
  ]);
}

/** @param {Change} change */
function backupNotice({ path, backup, beadsRemoved }) {
  const beads = beadsRemoved > 0 && ` Removed ${counted(beadsRemoved, "Beads integration block")} from it.`;
  return notice("info", `The former ${path} is kept at ${backup}.`, beads);
}

/** @param {() => Promise<void>} reopenLayer A first sync creates the global layer's file. */
export async function sync(reopenLayer) {
  const { changes, errors } = await call("sync", {});
  await reopenLayer();
  await showStale(errors);
  find("div", "sync-report").append(...changes.filter((change) => change.backup).map(backupNotice));
  toast(`Synced ${counted(changes.length, "file")}. Running agents keep the context that they started with.`);
}
