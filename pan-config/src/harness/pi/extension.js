// Written by pan-launch for one launch of Pi.

/**
 * @typedef {{ skills: { name: string }[], sections?: Record<string, string>, forceSystemPrompt?: string }} PiPrompt
 * @typedef {{ systemPrompt: string, systemPromptOptions?: PiPrompt, text: string }} PiEvent
 * @typedef {{ ui: { notify(message: string, level: string): void } }} PiContext
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: PiEvent, context: PiContext) => unknown) => void} on
 * @property {(name: string, server: unknown) => void} registerMcpServer
 */

const LISTED_SKILL = /[ \t]*<skill>\s*<name>([^<]*)<\/name>[\s\S]*?<\/skill>\n?/g;

/**
 * @param {Pi} pi
 * @param {{ context: string, hidden: string[], servers: [string, unknown][] }} launch
 */
export function extend(pi, { context, hidden, servers }) {
  for (const [name, server] of servers) {
    try {
      pi.registerMcpServer(name, server);
    } catch (error) {
      // An extension that throws would end the launch.
      pi.on("session_start", (_, { ui }) => ui.notify(`MCP server ${name} not applied: ${error}`, "warning"));
    }
  }
  pi.on("before_agent_start", (event) => {
    // Returning the whole prompt would freeze it, and drop what the user's extensions add after us.
    const prompt = event.systemPromptOptions;
    if (prompt?.sections && prompt.forceSystemPrompt === undefined) {
      prompt.skills = prompt.skills.filter(({ name }) => !hidden.includes(name));
      prompt.sections.overdeck_context = context;
      return undefined;
    }
    // Older releases have the prompt only as text.
    const kept = event.systemPrompt.replace(LISTED_SKILL, (entry, name) => (hidden.includes(name) ? "" : entry));
    return { systemPrompt: context ? `${kept}\n\n${context}` : kept };
  });
  pi.on("input", (event, { ui }) => {
    const name = /^\/skill:(\S+)/.exec(event.text)?.[1];
    if (name === undefined || !hidden.includes(name)) {
      return { action: "continue" };
    }
    ui.notify(`The skill ${name} is off here. pan skills list says why.`, "warning");
    return { action: "handled" };
  });
}
