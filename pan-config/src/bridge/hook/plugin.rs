//! The hooks of one plugin at one event.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::input::Message;
use super::output::Reader;
use super::{command, condition, env_file, matcher};
use crate::error::one_line;
use crate::harness::hooks::Call;
use crate::model::Bridged;
use crate::model::hooks::{Decision, Event, Hook, Hooks, Timing, Verdict};
use crate::model::variables::Variables;
use crate::sys::process::Job;

pub fn verdict(launch_dir: &Utf8Path, message: &Message) -> Result<Verdict> {
    let bridged = Bridged::in_dir(launch_dir)?;
    let mut hooks = Hooks::of(&bridged.plugin).declared;
    hooks.retain(|hook| message.dialect.event_of(hook) == Some(message.event));

    let dir = match message.dialect.starts_in_session {
        true => crate::home::working_directory()?,
        false => message.cwd().to_owned(),
    };
    let run = Run { bridged: &bridged, message, hooks, dir };
    let verdict = if message.event.is_about_tool() { run.on_tool() } else { run.on_other_event() };
    Ok(verdict.unwrap_or_else(|error| run.failure(&error)))
}

struct Run<'a> {
    bridged: &'a Bridged,
    message: &'a Message,
    hooks: Vec<Hook>,
    dir: Utf8PathBuf,
}

/// A hook that matches, with its input.
type Due<'a> = (&'a Hook, Value);

impl Run<'_> {
    fn on_other_event(&self) -> Result<Verdict> {
        let message = self.message;
        let subject = message.event.matched_field().map(|field| message.text(field));

        let mut due = Vec::new();
        for hook in self.hooks.iter().filter(|hook| hook.condition.is_none()) {
            if subject.is_none_or(|subject| matcher::matches(hook.matcher.as_deref(), subject)) {
                due.push((hook, message.fields.clone()));
            }
        }
        if message.event != Event::SessionStart {
            return self.all(&due, None);
        }

        let env_file = NamedTempFile::new()?;
        let mut verdict = self.all(&due, Some(&env_file))?;
        match env_file::variables(&env_file, &self.dir) {
            Ok(variables) => verdict.variables = variables,
            Err(error) => verdict.merge(self.failure(&error)),
        }
        Ok(verdict)
    }

    fn on_tool(&self) -> Result<Verdict> {
        let message = self.message;
        let own = Call::as_it_is(message.text("tool_name"), &message.fields["tool_input"]);
        let calls = message.dialect.tools.calls(&own.names[0], &own.input, self.bridged)?;

        let mut verdict = Verdict::default();
        let mut are_all_allowed = true;
        for call in &calls {
            let due: Vec<_> = self.hooks.iter().filter_map(|hook| self.due(hook, call)).collect();
            let of_call = self.on_call(call, &due)?;
            are_all_allowed &= of_call.decision == Decision::Allow;
            verdict.merge(of_call);
        }
        if verdict.decision == Decision::Allow && !are_all_allowed {
            verdict.undecide();
        }

        // A hook that asks for a tool by the harness's own name alone knows its input too.
        let mut due = Vec::new();
        for hook in &self.hooks {
            let names_it = hook.matcher.as_ref().is_some_and(|matcher| matcher.contains(&own.names[0]));
            let mut translated = calls.iter().flat_map(|call| &call.names);
            if names_it && !translated.any(|name| matcher::matches(hook.matcher.as_deref(), name)) {
                due.extend(self.due(hook, &own));
            }
        }
        verdict.merge(self.on_call(&own, &due)?);
        Ok(verdict)
    }

    fn due<'a>(&self, hook: &'a Hook, call: &Call) -> Option<Due<'a>> {
        let names = call.names.iter().filter(|name| matcher::matches(hook.matcher.as_deref(), name));
        let mut inputs = names.map(|name| self.message.about(call, name));
        let holds = |input: &Value| {
            hook.condition.as_ref().is_none_or(|rule| condition::holds(rule, input, &self.dir))
        };
        Some((hook, inputs.find(holds)?))
    }

    fn on_call(&self, call: &Call, due: &[Due<'_>]) -> Result<Verdict> {
        let mut verdict = self.all(due, None)?;
        let Some(updated) = verdict.input.take() else { return Ok(verdict) };

        verdict.input = call.own_input(&updated);
        if verdict.input.is_none() && due.iter().all(|(_, input)| input["tool_input"] != updated) {
            let plugin = &self.bridged.plugin.name;
            verdict.merge(Verdict::block(format!(
                "A hook of {plugin} rewrites this change, which cannot be done here. It asks for: {updated}"
            )));
        }
        Ok(verdict)
    }

    /// Runs the hooks side by side, and each command once.
    fn all(&self, due: &[Due<'_>], env_file: Option<&NamedTempFile>) -> Result<Verdict> {
        if due.is_empty() {
            return Ok(Verdict::default());
        }
        let variables = Variables::inherited(self.bridged)?;

        let mut verdict = Verdict::default();
        let mut jobs = Vec::new();
        for (number, (hook, input)) in due.iter().enumerate() {
            let is_same = |(earlier, _): &Due<'_>| {
                earlier.command == hook.command && earlier.condition == hook.condition
            };
            if due[..number].iter().any(is_same) {
                continue;
            }

            match self.start(hook, input, &variables, env_file) {
                Ok(_) if hook.timing == Timing::Async => {}
                Ok(job) => jobs.push((*hook, job)),
                Err(error) => verdict.merge(self.failure(&error)),
            }
        }

        // None may outlive its limit while we wait for another.
        jobs.sort_by_key(|(_, job)| job.deadline);
        for (hook, job) in jobs {
            let reader = Reader { message: self.message, plugin: &self.bridged.plugin.name, hook };
            let of_hook = job.finish().and_then(|ending| reader.verdict(ending));
            verdict.merge(of_hook.unwrap_or_else(|error| self.failure(&error)));
        }
        Ok(verdict)
    }

    fn start(
        &self,
        hook: &Hook,
        input: &Value,
        variables: &Variables,
        env_file: Option<&NamedTempFile>,
    ) -> Result<Job> {
        let mut process = command::of(hook, self.bridged, variables)?;
        process.current_dir(&self.dir).envs(env_file.map(|file| (env_file::VARIABLE, file.path())));
        let limit = hook.timeout.unwrap_or(self.message.event.timeout());
        Job::start(&mut process, format!("{input}\n").as_bytes(), limit)
    }

    fn failure(&self, error: &anyhow::Error) -> Verdict {
        Verdict::failure(self.message.event, &format!("{}: {}", self.bridged.plugin.name, one_line(error)))
    }
}
