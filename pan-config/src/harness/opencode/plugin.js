// Written by pan-launch for one launch of OpenCode.

/**
 * @typedef {Record<string, unknown>} Named
 * @typedef {{ skills?: { paths?: string[] }, command?: Named, agent?: Named }} OpenCodeSettings
 */

/**
 * OpenCode calls every export of a plugin, so the launcher adds the only one.
 * @param {{ paths: string[], command: Named, agent: Named }} launch
 */
// eslint-disable-next-line no-unused-vars
function extend({ paths, command, agent }) {
  return {
    /** @param {OpenCodeSettings} settings All of the user's, merged. */
    async config(settings) {
      settings.skills = { ...settings.skills, paths: [...(settings.skills?.paths ?? []), ...paths] };
      settings.command = { ...command, ...settings.command };
      settings.agent = { ...agent, ...settings.agent };
    },
  };
}
