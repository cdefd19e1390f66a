// Written by pan-launch. It passes an event to the bridge, which runs the hooks of the plugins that are on.

// @ts-expect-error Node's types are not installed.
import { execFile } from "node:child_process";

/**
 * @typedef {object} Verdict
 * @property {"undecided" | "allow" | "ask" | "block"} decision
 * @property {string} reason
 * @property {string} halt
 * @property {string} context
 * @property {string} notice
 * @property {Record<string, unknown> | null} input
 * @property {string | null} output
 * @property {Record<string, string>} variables
 *
 * @typedef {(event: string, message: object) => Promise<Verdict>} Bridge
 */

/**
 * @param {Record<string, { program: string, args: string[], fallback: Verdict }>} invocations
 * @param {Verdict} silence For an event without hooks.
 * @returns {Bridge}
 */
export function connect(invocations, silence) {
  return async (event, message) => {
    const invocation = invocations[event];
    if (invocation === undefined) {
      return silence;
    }
    try {
      return JSON.parse(await run(invocation.program, invocation.args, JSON.stringify(message)));
    } catch {
      return invocation.fallback;
    }
  };
}

/**
 * @param {string} program
 * @param {string[]} args
 * @param {string} input
 * @returns {Promise<string>}
 */
function run(program, args, input) {
  return new Promise((resolve, reject) => {
    /** @type {(error: unknown, stdout: string) => void} */
    const settle = (error, stdout) => (error ? reject(error) : resolve(stdout));
    execFile(program, args, { maxBuffer: Infinity }, settle).stdin.on("error", reject).end(input);
  });
}
