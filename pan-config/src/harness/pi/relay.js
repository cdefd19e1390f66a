// Written by pan-launch. It passes Pi's events to the bridge, and does what the verdict says.

// @ts-expect-error Node's types are not installed.
import { env } from "node:process";

/**
 * @typedef {{ type: string, text?: string }} Block
 * @typedef {object} Session
 * @property {string} cwd
 * @property {boolean} hasUI
 * @property {() => void} abort
 * @property {{ notify(text: string, level: string): void, confirm(title: string, text: string): Promise<boolean> }} ui
 * @property {{ getSessionId(): string, getSessionFile(): string | undefined, getEntries(): Block[] }} sessionManager
 * @typedef {object} Pi
 * @property {(name: string, handler: (event: any, session: Session) => unknown) => void} on
 * @property {(message: object, options: object) => void} sendMessage
 */

/** @param {Block[]} blocks */
const textOf = (blocks) => blocks.flatMap((block) => block.text ?? []).join("\n");

/** @param {string} content */
const hidden = (content) => ({ customType: "hook", content, display: false });

/** @param {{ toolName: string, input: object, toolCallId: string }} event */
const callOf = (event) => ({ tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId });

/**
 * @param {Pi} pi
 * @param {import("../hooks/bridge.js").Bridge} bridge
 */
export function relay(pi, bridge) {
  let stops = { stop_hook_active: false, blocked_stops: 0 };
  let lastAnswer = "";

  /** @type {(session: Session, text: string) => void} */
  const tell = (session, text) => (session.hasUI ? session.ui.notify(text, "warning") : console.error(text));

  /** @type {(event: string, session: Session, fields: object, deliverAs?: string) => ReturnType<typeof bridge>} */
  const send = async (event, session, fields, deliverAs) => {
    const { cwd, sessionManager } = session;
    const common = { cwd, session_id: sessionManager.getSessionId(), transcript_path: sessionManager.getSessionFile() };
    const verdict = await bridge(event, { ...common, ...fields });

    Object.assign(env, verdict.variables);
    [verdict.notice, verdict.halt].filter(Boolean).forEach((text) => tell(session, text));
    if (verdict.halt) {
      session.abort();
    } else if (verdict.context && deliverAs) {
      pi.sendMessage(hidden(verdict.context), { deliverAs });
    }
    return verdict;
  };

  pi.on("session_start", async ({ reason }, session) => {
    const isResumed =
      reason === "startup" && session.sessionManager.getEntries().some(({ type }) => type === "message");
    if (reason !== "reload") {
      await send("SessionStart", session, { source: isResumed ? "resume" : reason }, "nextTurn");
    }
  });
  pi.on("session_compact", async (_, session) => {
    await send("SessionStart", session, { source: "compact" }, "nextTurn");
  });
  pi.on("session_shutdown", async ({ reason }, session) => {
    if (reason !== "reload") {
      await send("SessionEnd", session, { reason });
    }
  });

  pi.on("input", async ({ text, streamingBehavior }, session) => {
    stops = { stop_hook_active: false, blocked_stops: 0 };
    const { decision, reason, context } = await send("UserPromptSubmit", session, { prompt: text });
    if (decision === "block") {
      tell(session, reason);
      return { action: "handled" };
    }
    if (context) {
      pi.sendMessage(hidden(context), { deliverAs: streamingBehavior ?? "nextTurn" });
    }
    return { action: "continue" };
  });

  pi.on("tool_call", async (event, session) => {
    stops.blocked_stops = 0;
    const { decision, reason, input } = await send("PreToolUse", session, callOf(event), "steer");
    if (decision === "block") {
      return { block: true, reason };
    }
    const question = `${reason}\n${JSON.stringify(input ?? event.input)}`;
    if (decision === "ask" && !(await session.ui.confirm(`Allow ${event.toolName}?`, question))) {
      return { block: true, reason: `The user did not approve this call. ${reason}` };
    }
    if (input) {
      Object.keys(event.input).forEach((key) => delete event.input[key]);
      Object.assign(event.input, input);
    }
    return undefined;
  });
  pi.on("tool_result", async (event, session) => {
    const text = textOf(event.content);
    const { output } = event.isError
      ? await send("PostToolUseFailure", session, { ...callOf(event), error: text }, "steer")
      : await send("PostToolUse", session, { ...callOf(event), tool_response: text }, "steer");
    return output === null ? undefined : { content: [{ type: "text", text: output }] };
  });

  pi.on("message_end", ({ message }) => {
    lastAnswer = message.role === "assistant" ? textOf(message.content) : lastAnswer;
  });
  pi.on("agent_before_settle", async ({ entries, outcome }, session) => {
    if (outcome !== "completed") {
      return undefined;
    }
    const { decision, reason } = await send("Stop", session, { ...stops, last_assistant_message: lastAnswer });
    if (decision !== "block") {
      return undefined;
    }
    stops = { stop_hook_active: true, blocked_stops: stops.blocked_stops + 1 };
    return { entries: [...entries, { type: "custom_message", ...hidden(reason), display: true }], continue: true };
  });
}
