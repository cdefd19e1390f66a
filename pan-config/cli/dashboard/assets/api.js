// The calls of api.rs, and the shapes of their results.

/**
 * @typedef {{ project: string | null, issue: string | null }} Level
 * @typedef {{ key: string, prefixes: string[], issues: string[] }} Project
 * @typedef {"on" | "off" | "inherit"} State
 * @typedef {{ pack: string } | { skill: string }} Subject
 *
 * @typedef {object} Toggle What each level stores, and what comes of it.
 * @property {boolean | null} global
 * @property {boolean | null} project
 * @property {boolean | null} issue
 * @property {boolean} enabled
 * @property {string} source
 * @property {number} tokens
 *
 * @typedef {Toggle & {
 *   name: string, description: string, core: boolean, optIn: boolean, projectSkill: boolean,
 * }} Skill
 * @typedef {Toggle & {
 *   id: string, url: string, ref: string, commit: string, cached: boolean,
 *   license: string | null, notApplied: string[], code: "none" | "withheld" | "allowed",
 *   disclosure: string | null, warnings: string[], skills: Skill[],
 * }} Pack
 * @typedef {{ packs: Pack[], native: Skill[], warnings: string[] }} Listing
 *
 * @typedef {{ file: string, text: string, version: string | null }} Layer
 * @typedef {{ line: number, error: boolean, message: string }} Fault
 * @typedef {{ harness: string, text: string, tokens: number }} Preview
 * @typedef {{ path: string, backup: string | null, beadsRemoved: number }} Change
 * @typedef {{ changes: Change[], errors: string[], notes: string[] }} Outcome
 *
 * @typedef {{
 *   projects: [{}, { projects: Project[], here: Level }],
 *   skills: [{ level: Level }, { level: Level, listing: Listing }],
 *   skillText: [{ level: Level, name: string }, { text: string }],
 *   set: [{ level: Level, subject: Subject, state: State }, { file: string }],
 *   layer: [{ level: Level }, Layer],
 *   preview: [{ level: Level, text: string }, { faults: Fault[], previews: Preview[] }],
 *   save: [{ level: Level, text: string, version: string | null }, { saved: boolean, layer: Layer }],
 *   stale: [{}, Outcome],
 *   sync: [{}, Outcome],
 * }} Calls
 */

/** @type {Promise<unknown>} */
let previous = Promise.resolve();

/**
 * Calls go out one at a time, so that writes land, and answers arrive, in the order of the clicks.
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} parameters
 * @returns {Promise<Calls[Name][1]>}
 */
export function call(name, parameters) {
  const answer = previous.then(() => post(JSON.stringify({ call: name, ...parameters })));
  previous = Promise.allSettled([answer]);
  return answer;
}

/** @param {string} body */
async function post(body) {
  // The address is relative, so it carries the token.
  const response = await fetch("api", { method: "POST", body }).catch((cause) => {
    throw new Error("The dashboard has stopped. Run pan dashboard again, and open its new URL.", { cause });
  });
  if (!response.ok) {
    throw new Error(await response.text());
  }
  return response.json();
}
