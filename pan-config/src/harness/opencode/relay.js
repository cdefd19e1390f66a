// Written by pan-launch. It passes OpenCode's events to the bridge, and does what the verdict says.

// @ts-expect-error Node's types are not installed.
import { env } from "node:process";
// @ts-expect-error The same.
import { isMainThread } from "node:worker_threads";

/**
 * @typedef {{ type: string, text?: string, synthetic?: boolean, id?: string }} Part
 * @typedef {{ tool: string, sessionID: string, callID: string }} Call
 * @typedef {(request: object) => Promise<{ data?: any }>} Endpoint
 * @typedef {{ session: Record<"get" | "messages" | "prompt" | "abort", Endpoint>, tui: { showToast: Endpoint } }} Client
 * @typedef {object} Session One of the user's own, and no subagent's.
 * @property {string | undefined} source Why it has to be started before its next prompt.
 * @property {{ stop_hook_active: boolean, blocked_stops: number }} stops
 */

// The launch set it for OpenCode's start alone, which is over. The agent's commands must not inherit it.
if (env.npm_config_offline === " true ") {
  delete env.npm_config_offline;
}

/** @param {Part[]} parts */
const textOf = (parts) => parts.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join("\n");

/** @type {(call: Call, input: object) => object} */
const callOf = (call, input) => ({ tool_name: call.tool, tool_input: input, tool_use_id: call.callID });

/**
 * @param {{ client: Client, directory: string }} opencode
 * @param {import("../hooks/bridge.js").Bridge} bridge
 */
export function relay({ client, directory }, bridge) {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** What hooks said before a call, until the model can be told. @type {Map<string, string>} */
  const contexts = new Map();
  const variables = {};
  /** OpenCode waits for no event, so it may begin to exit while this runs. @type {Promise<unknown>} */
  let stopping = Promise.resolve();
  let isExiting = false;

  /**
   * The terminal interface runs plugins in a worker, and nothing else shows a toast.
   * @param {string} message
   * @returns {unknown}
   */
  const tell = (message) =>
    isMainThread ? console.error(message) : client.tui.showToast({ body: { message, variant: "warning" } });

  /** @param {string} id */
  const lastMessage = async (id) => (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1);

  /** @type {(event: string, id: string, fields: object) => ReturnType<typeof bridge>} */
  const send = async (event, id, fields) => {
    const verdict = await bridge(event, { cwd: directory, session_id: id, ...fields });
    Object.assign(variables, verdict.variables);
    [verdict.notice, verdict.halt].filter(Boolean).forEach(tell);
    if (verdict.halt) {
      client.session.abort({ path: { id } });
    }
    return verdict;
  };

  /** @param {string} id */
  const sessionOf = async (id) => {
    if (!sessions.has(id) && !(await client.session.get({ path: { id } })).data?.parentID) {
      const source = (await lastMessage(id)) ? "resume" : "startup";
      sessions.set(id, { source, stops: { stop_hook_active: false, blocked_stops: 0 } });
    }
    return sessions.get(id);
  };

  /** @type {(id: string, session: Session) => Promise<void>} */
  const stop = async (id, session) => {
    const last = await lastMessage(id);
    if (last?.info.role !== "assistant" || last.info.error) {
      return;
    }
    const { decision, reason } = await send("Stop", id, {
      ...session.stops,
      last_assistant_message: textOf(last.parts),
    });
    if (decision === "block" && isExiting) {
      tell(`A Stop hook objects, but OpenCode is exiting: ${reason}`);
    } else if (decision === "block") {
      session.stops = { stop_hook_active: true, blocked_stops: session.stops.blocked_stops + 1 };
      const { agent, providerID, modelID } = last.info;
      const parts = [{ type: "text", text: reason, synthetic: true }];
      client.session.prompt({ path: { id }, body: { agent, model: { providerID, modelID }, parts } });
    }
  };

  return {
    /** @type {(input: { sessionID: string }, output: { message: { id: string }, parts: Part[] }) => Promise<void>} */
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      if (session === undefined || parts.every((part) => part.synthetic)) {
        return;
      }
      session.stops = { stop_hook_active: false, blocked_stops: 0 };
      if (session.source) {
        contexts.set(sessionID, (await send("SessionStart", sessionID, { source: session.source })).context);
        session.source = undefined;
      }

      const { decision, reason, context } = await send("UserPromptSubmit", sessionID, { prompt: textOf(parts) });
      if (decision === "block") {
        await tell(reason);
        throw new Error(reason);
      }
      const text = [contexts.get(sessionID), context].filter(Boolean).join("\n\n");
      contexts.delete(sessionID);
      if (text) {
        const place = { id: `${parts.at(-1)?.id}h`, sessionID, messageID: message.id };
        parts.push({ ...place, type: "text", text, synthetic: true });
      }
    },

    /** @type {(call: Call, output: { args: Record<string, unknown> }) => Promise<void>} */
    async "tool.execute.before"(call, { args }) {
      Object.assign(sessions.get(call.sessionID)?.stops ?? {}, { blocked_stops: 0 });
      const { decision, reason, context, input } = await send("PreToolUse", call.sessionID, callOf(call, args));
      if (decision === "block") {
        throw new Error(`${reason}\n${context}`.trim());
      }
      if (input) {
        Object.keys(args).forEach((key) => delete args[key]);
        Object.assign(args, input);
      }
      contexts.set(call.callID, context);
    },

    /** @type {(call: Call & { args: object }, result: { output?: string, content?: Part[] }) => Promise<void>} */
    async "tool.execute.after"(call, result) {
      const fields = { ...callOf(call, call.args), tool_response: result.output ?? textOf(result.content ?? []) };
      const { context, output } = await send("PostToolUse", call.sessionID, fields);
      const added = [contexts.get(call.callID), context].filter(Boolean);
      contexts.delete(call.callID);

      // A server's tool has content, and any other has output.
      if (result.content) {
        const kept = output === null ? result.content : [{ type: "text", text: output }];
        result.content = [...kept, ...added.map((text) => ({ type: "text", text }))];
      } else {
        result.output = [output ?? result.output, ...added].join("\n\n");
      }
    },

    /** @type {(input: unknown, output: { env: object }) => Promise<void>} */
    async "shell.env"(_, output) {
      Object.assign(output.env, variables);
    },

    /** @param {{ event: { type: string, properties: { sessionID: string } } }} input */
    async event({ event: { type, properties } }) {
      const session = sessions.get(properties?.sessionID);
      if (session && type === "session.compacted") {
        session.source = "compact";
      } else if (session && type === "session.idle") {
        stopping = stop(properties.sessionID, session).catch((error) => tell(`A Stop hook failed: ${error}`));
      }
    },

    async dispose() {
      isExiting = true;
      await stopping;
    },
  };
}
