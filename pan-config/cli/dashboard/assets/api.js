// The calls of api.rs, and the shapes of their results.

/**
 * @typedef {{ project: string | null, issue: string | null, worktree?: boolean }} Level
 * @typedef {{ key: string, prefixes: string[], issues: string[] }} Project
 * @typedef {"on" | "manual" | "off" | "inherit"} State
 * @typedef {{ pack: string } | { plugin: string } | { installed: string } | { skill: string } | { part: string }} Subject
 *
 * @typedef {object} Toggle What comes of the values that the levels store.
 * @property {boolean} enabled
 * @property {string} source
 * @property {string} [reason] Why `enabled` is not what the toggles say.
 * @property {boolean} [manual]
 *
 * @typedef {{ stored: State, canBeManual: boolean, remark: string | null }} Control
 * @typedef {{ edits: string[], toDo: { message: string, command: string | null }[] }} Notes
 *
 * @typedef {Toggle & {
 *   name: string, kind: string, plugin: string | null, description: string, tokens: number,
 *   core: boolean, optIn: boolean, projectSkill: boolean, edited: boolean,
 * }} Skill
 * @typedef {Toggle & { name: string, description: string }} Plugin
 * @typedef {Toggle & { target: string, plugin: string, kind: string }} Part
 * @typedef {Plugin & { target: string, harness: string, hasHooks: boolean, skills: Skill[] }} Installed
 * @typedef {Toggle & {
 *   id: string, version: string, url: string, link: string | null, ref: string | null, commit: string | null,
 *   pinnedBy: "global" | "project" | "team-file" | "worktree",
 *   whole: boolean, cached: boolean, license: string | null, notApplied: string[], losses: Record<string, string[]>,
 *   code: "none" | "withheld" | "allowed", disclosure: string | null, tokens: number,
 *   skills: Skill[], plugins: Plugin[], parts: Part[],
 * }} Pack
 * @typedef {{
 *   packs: Pack[], native: Skill[], installed: Installed[], group: string | null, warnings: string[],
 * }} Listing
 * @typedef {{ others: string[], code: string[], hasEarlier: boolean, variesByPlace: boolean }} Pin
 * @typedef {{
 *   level: Level, listing: Listing, texts: Record<string, string>, pins: Record<string, Pin>,
 *   notes: Record<string, Notes>, controls: Record<string, Control>, nouns: Record<string, string>,
 *   cd: string, harnessTitles: Record<string, string>,
 * }} Listed
 *
 * @typedef {{
 *   harness: string, title: string, tokens: number, room: number | null, wanted: number | null,
 *   shares: { kind: string, name: string, tokens: number, wanted: number }[],
 *   overflow: { message: string, fix: string } | null,
 * }} Cost
 * @typedef {{ name: string, origin: "own" | "team-file" | "built-in", members: string[] }} Group
 * @typedef {{
 *   costs: Cost[], duplicates: { message: string, command: string }[], groups: Group[],
 *   notes: string[], warnings: string[],
 * }} Status
 *
 * @typedef {{ file: string, text: string, version: string | null, borrowed: boolean }} Layer
 * @typedef {{ line: number, error: boolean, message: string }} Fault
 * @typedef {{ harness: string, title: string, text: string, fromLauncher: string, tokens: number }} Preview
 * @typedef {{ path: string, backup: string | null, beadsRemoved: number }} Change
 * @typedef {{ changes: Change[], errors: string[], notes: string[] }} Outcome
 *
 * @typedef {{
 *   projects: [
 *     {},
 *     { projects: Project[], here: Level, checkout: string | null, bypasses: string[], complaints: string[] },
 *   ],
 *   skills: [{ level: Level, reading: string[], harness?: string | null }, Listed],
 *   status: [{ level: Level }, Status],
 *   skillText: [{ level: Level, name: string }, { text: string }],
 *   set: [{ level: Level, subject: Subject, state: State, harness?: string | null }, { file: string, level: Level }],
 *   layer: [{ level: Level }, Layer],
 *   preview: [
 *     { level: Level, text: string, against?: string },
 *     { faults: Fault[], previews: Preview[], diff: string },
 *   ],
 *   save: [
 *     { level: Level, text: string, file: string, version: string | null, backup: boolean },
 *     { saved: boolean, layer: Layer, backup?: string | null },
 *   ],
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
