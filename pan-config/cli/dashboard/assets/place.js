// The page and the level on show. They live in the URL's fragment, so that reload and Back work.

/** @import { Level } from "./api.js" */
/** @typedef {Level & { page: "skills" | "context" }} Place */

/** @returns {Place} */
export function currentPlace() {
  const [page, query] = location.hash.slice(1).split("?");
  const parameters = new URLSearchParams(query);
  return {
    page: page === "context" ? "context" : "skills",
    project: parameters.get("project"),
    issue: parameters.get("issue"),
  };
}

/** @param {Place} place */
export function fragment({ page, project, issue }) {
  const query = String(new URLSearchParams({ ...(project && { project }), ...(issue && { issue }) }));
  return query ? `#${page}?${query}` : `#${page}`;
}

/**
 * The narrowest level that is chosen, which is where a switch is stored.
 * @param {Level} level
 */
export function narrowest({ project, issue }) {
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
  const name = narrowest(level);
  return name === "global" ? "globally" : `for ${name} ${level[name]}`;
}
