// The page and the level on show, and their form in the URL's fragment, by which reload and Back work.

/** @import { Level } from "./api.js" */
/** @typedef {Level & { page: "skills" | "context", harness?: string | null }} Place */

/**
 * @param {string} hash
 * @returns {Place}
 */
export function placeIn(hash) {
  const [page, query] = hash.slice(1).split("?");
  const parameters = new URLSearchParams(query);
  return {
    page: page === "context" ? "context" : "skills",
    project: parameters.get("project"),
    issue: parameters.get("issue"),
    worktree: parameters.has("worktree"),
    harness: parameters.get("harness"),
  };
}

/** @param {Place} place */
export function fragment({ page, ...level }) {
  const query = keyOf(level);
  return query ? `#${page}?${query}` : `#${page}`;
}

/**
 * The same text for the same level and harness.
 * @param {Omit<Place, "page">} level
 */
export function keyOf({ project, issue, worktree, harness }) {
  const parts = {
    ...(project && { project }),
    ...(issue && { issue }),
    ...(worktree && { worktree: "1" }),
    ...(harness && { harness }),
  };
  return String(new URLSearchParams(parts));
}

/**
 * Every issue id ends in a digit, so one that does not is still being typed.
 * @param {Level} level
 */
export function isUnfinished({ issue }) {
  return Boolean(issue) && !/\d$/.test(issue ?? "");
}

/**
 * The narrowest level that is chosen, which is where a switch is stored.
 * @param {Level} level
 */
export function narrowest({ project, issue, worktree }) {
  if (worktree) {
    return "worktree";
  }
  if (issue) {
    return "issue";
  }
  return project ? "project" : "global";
}

/**
 * Completes a phrase such as "Skills …" or "on …".
 * @param {Level} level
 */
export function reach(level) {
  const [project, issue] = [`for project ${level.project}`, `for issue ${level.issue?.toUpperCase()}`];
  return { global: "globally", project, issue, worktree: "for this worktree" }[narrowest(level)];
}
