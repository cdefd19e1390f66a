//! The two settings that Claude Code takes from a plugin: `{"agent", "subagentStatusLine"}`.

use serde_json::{Map, Value};

use super::part::{Part, command_line};
use crate::model::PartKind;
use crate::skill::Finding;
use crate::store::plugin::declaration::Declaration;

const FILE: &str = "settings.json";
const AGENT: &str = "agent";
const STATUS_LINE: &str = "subagentStatusLine";

pub const SETTINGS: Part = Part {
    kind: PartKind::Settings,
    keys: &["settings"],
    is_loaded: |path| path == FILE,
    read,
    describe: |value| {
        let agent = value.get(AGENT).map(|agent| format!("the agent {agent} takes over every session"));
        let status =
            value.get(STATUS_LINE).map(|it| format!("while subagents run: {}", command_line(it, &["type"])));
        agent.into_iter().chain(status).map(|detail| Finding::new("setting", detail)).collect()
    },
    write: |value, output| output.json(FILE, value),
};

fn read(declaration: &mut Declaration<'_>) -> Option<Value> {
    let mut settings = Map::new();
    for document in declaration.documents(Some(FILE), "settings", &declaration.values("settings")) {
        for key in [AGENT, STATUS_LINE] {
            if let Some(value) = document.value.get(key) {
                settings.entry(key).or_insert_with(|| value.clone());
            }
        }
    }
    (!settings.is_empty()).then(|| settings.into())
}
