//! What the merged verdict means at its event, in terms that the harness has.

use std::mem::take;

use super::env_file;
use super::input::Message;
use crate::model::hooks::{Decision, Event, Verdict};

/// Claude Code lets an agent stop once hooks have sent it back this often without its calling a tool.
const MOST_BLOCKED_STOPS: u64 = 8;

pub fn settle(mut verdict: Verdict, message: &Message) -> Verdict {
    let Message { dialect, event, .. } = *message;

    if event.is_guard() && !verdict.halt.is_empty() {
        verdict.merge(Verdict::block(verdict.halt.clone()));
    }
    if verdict.decision == Decision::Ask && !dialect.can_ask {
        let reason = verdict.undecide();
        verdict.merge(Verdict::block(format!(
            "A hook wants the user to approve this call, and cannot ask here, so the call is refused. {reason}"
        )));
    }
    if event.is_stop() {
        settle_stop(&mut verdict, message);
    }

    if verdict.decision == Decision::Block {
        verdict.input = None;
        if event.is_after_tool() {
            let context = verdict.undecide();
            verdict.merge(Verdict { context, ..Verdict::default() });
        } else if !event.is_guard() && !event.is_stop() && event != Event::PreCompact {
            let notice = verdict.undecide();
            verdict.merge(Verdict::notice(notice));
        }
    }
    if matches!(event, Event::SessionEnd | Event::PreCompact | Event::PostCompact) {
        verdict.context.clear();
    }

    if !dialect.takes_variables && !verdict.variables.is_empty() {
        let names: Vec<_> = take(&mut verdict.variables).into_keys().collect();
        let (names, file) = (names.join(", "), env_file::VARIABLE);
        verdict.merge(Verdict::notice(format!(
            "A hook sets {names} in {file}, which commands do not get here. Export them before you start."
        )));
    }
    verdict
}

fn settle_stop(verdict: &mut Verdict, message: &Message) {
    // The model can read it only by going on.
    if !verdict.context.is_empty() {
        let context = take(&mut verdict.context);
        verdict.merge(Verdict::block(context));
    }

    let blocked = message.fields["blocked_stops"].as_u64().unwrap_or(0);
    if !verdict.halt.is_empty() || blocked >= MOST_BLOCKED_STOPS {
        let notice = verdict.undecide();
        verdict.merge(Verdict::notice(notice));
    }
}
