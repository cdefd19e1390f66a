//! A plugin's hooks, for a harness that does not read them as Claude Code does.

use serde_json::Value;

use super::shell::Exec;
use crate::model::Plugin;

pub struct Hook<'a> {
    pub event: &'a str,
    pub matcher: Option<&'a str>,
    pub config: &'a Value,
}

/// Every hook in a map of events.
pub fn listed(events: Option<&Value>) -> Vec<Hook<'_>> {
    let mut hooks = Vec::new();
    for (event, groups) in events.and_then(Value::as_object).into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let configs = group["hooks"].as_array().into_iter().flatten();
            hooks.extend(configs.map(|config| Hook { event, matcher: group["matcher"].as_str(), config }));
        }
    }
    hooks
}

impl Hook<'_> {
    /// Its line of shell. No other harness knows `if`, and so would run that hook too often.
    pub fn line(&self, plugin: &Plugin) -> Option<String> {
        let Self { config, .. } = self;
        (config["shell"].is_null() || config["shell"] == "bash").then_some(())?;
        let command =
            config["command"].as_str().filter(|_| config["type"] == "command" && config["if"].is_null())?;
        if config["args"].is_array() { Exec::new(plugin).line(config) } else { Some(command.to_owned()) }
    }

    pub fn shell(&self) -> &str {
        self.config["shell"].as_str().unwrap_or("sh")
    }
}

/// How a preview names the hooks that are `lost`, and the modules of their `part`, which only Claude Code loads.
pub fn describe_lost<'a>(lost: impl Iterator<Item = Hook<'a>>, part: Option<&Value>) -> Vec<String> {
    let mut lost: Vec<_> = lost.map(|hook| format!("a {} hook", hook.event)).collect();
    lost.dedup();
    lost.extend(part.filter(|part| !part["modules"][0].is_null()).map(|_| "the hook modules".to_owned()));
    lost
}
