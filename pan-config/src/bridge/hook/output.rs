//! From a hook's exit code and output to its verdict.

use std::io::ErrorKind;

use anyhow::{Context, Result};
use serde_json::Value;

use super::input::Message;
use crate::model::hooks::{Decision, Event, Hook, Timing, Verdict};
use crate::sys::process::Ending;

const BLOCKS: i32 = 2;

pub struct Reader<'a> {
    pub message: &'a Message,
    pub plugin: &'a str,
    pub hook: &'a Hook,
}

impl Reader<'_> {
    pub fn verdict(&self, ending: Ending) -> Result<Verdict> {
        let (status, stdout, stderr) = match ending {
            Ending::Exited { status, stdout, stderr } => (status, stdout, stderr),
            Ending::TimedOut => return Ok(self.failed("timed out")),
            Ending::NotStarted(error) => match error.kind() {
                ErrorKind::NotFound | ErrorKind::PermissionDenied => {
                    return Ok(self.failed(&format!("did not start: {error}")));
                }
                _ => return Err(error).context("cannot start a process"),
            },
        };
        let (stdout, stderr) = (stdout.trim(), stderr.trim());

        let is_json = stdout.starts_with('{') && stdout.ends_with('}');
        let answer = is_json.then(|| serde_json::from_str::<Value>(stdout));
        let mut verdict = match &answer {
            Some(Ok(answer)) => self.read_json(answer),
            Some(Err(error)) => self.failed(&format!("printed JSON that cannot be read: {error}")),
            None if status.success() => self.read_text(stdout),
            None => Verdict::default(),
        };

        let has_answered = matches!(answer, Some(Ok(_)));
        if status.code() == Some(BLOCKS) {
            verdict.merge(Verdict::block(stderr.to_owned()));
        } else if !status.success() && (self.hook.blocks_on_failure || !has_answered) {
            verdict.merge(self.failed(format!("failed with {status}. {stderr}").trim_end()));
        }

        if verdict.decision >= Decision::Ask && verdict.reason.trim().is_empty() {
            verdict.reason = format!("{} objects, and gives no reason.", self.title());
        }
        Ok(self.as_timed(verdict))
    }

    fn title(&self) -> String {
        format!("A {} hook of {}", self.message.event, self.plugin)
    }

    fn failed(&self, how: &str) -> Verdict {
        let text = format!("{} {how}", self.title());
        // An agent that is sent back to work cannot mend a hook.
        let blocks = self.hook.blocks_on_failure && self.hook.timing == Timing::Awaited;
        if blocks && !self.message.event.is_stop() { Verdict::block(text) } else { Verdict::notice(text) }
    }

    fn read_text(&self, text: &str) -> Verdict {
        match self.message.event {
            Event::SessionStart | Event::UserPromptSubmit => {
                Verdict { context: text.into(), ..Verdict::default() }
            }
            _ => Verdict::default(),
        }
    }

    fn read_json(&self, answer: &Value) -> Verdict {
        let event = self.message.event;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let specific = match answer.get("hookSpecificOutput") {
            None if self.message.dialect.gets_flat_answers => answer,
            _ => &answer["hookSpecificOutput"],
        };

        let mut verdict = Verdict::notice(text(&answer["systemMessage"]));
        verdict.context = text(&specific["additionalContext"]);
        if answer["continue"] == false {
            verdict.halt = format!("{} stopped the agent. {}", self.title(), text(&answer["stopReason"]));
        }
        if event == Event::PostToolUse {
            verdict.output =
                specific.get("updatedToolOutput").or(specific.get("updatedMCPToolOutput")).map(as_text);
        }

        let mut decide = |word: &Value, reason: &Value, input: &Value| {
            let input = input.is_object().then(|| input.clone());
            verdict.merge(Verdict {
                decision: decision(word),
                reason: text(reason),
                input,
                ..Verdict::default()
            });
        };
        if event == Event::PreToolUse || answer["decision"] == "block" {
            decide(&answer["decision"], &answer["reason"], &Value::Null);
        }
        if event == Event::PreToolUse {
            decide(
                &specific["permissionDecision"],
                &specific["permissionDecisionReason"],
                &specific["updatedInput"],
            );
        }
        if event == Event::PermissionRequest {
            let request = &specific["decision"];
            decide(&request["behavior"], &request["message"], &request["updatedInput"]);
        }
        verdict
    }

    /// Claude Code would not have waited for a rewaking hook, so its objection comes as news and refuses nothing.
    fn as_timed(&self, mut verdict: Verdict) -> Verdict {
        if self.hook.timing == Timing::Awaited || self.message.event.is_stop() {
            return verdict;
        }
        let context = if verdict.decision == Decision::Block { verdict.undecide() } else { verdict.context };
        Verdict { context, ..Verdict::notice(verdict.notice) }
    }
}

fn decision(word: &Value) -> Decision {
    match word.as_str() {
        Some("allow" | "approve") => Decision::Allow,
        Some("ask") => Decision::Ask,
        // No other harness can put a call off.
        Some("deny" | "block" | "defer") => Decision::Block,
        _ => Decision::Undecided,
    }
}

/// What a model would read of a `tool_response`.
fn as_text(response: &Value) -> String {
    let texts: Vec<_> = match response {
        Value::String(text) => vec![text.as_str()],
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        _ => {
            let fields = [&response["stdout"], &response["stderr"], &response["file"]["content"]];
            fields.into_iter().filter_map(Value::as_str).collect()
        }
    };
    if texts.is_empty() { response.to_string() } else { texts.join("\n").trim_end().to_owned() }
}
