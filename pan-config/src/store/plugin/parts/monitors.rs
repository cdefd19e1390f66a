//! Monitors, whose output starts a turn of the model: `[{"name", "command", …}]`.

use serde_json::Value;

use super::part::{Part, command_line};
use crate::model::PartKind;
use crate::skill::Finding;
use crate::store::plugin::declaration::{Declaration, Document, items};

const FILE: &str = "monitors/monitors.json";

pub const MONITORS: Part = Part {
    kind: PartKind::Monitors,
    keys: &["monitors", "experimental"],
    is_loaded: |path| path == FILE,
    read,
    describe: |value| {
        let line = |monitor| {
            format!("in the terminal, in the background: {}", command_line(monitor, &["name", "description"]))
        };
        items(value).iter().map(|monitor| Finding::new("monitor", line(monitor))).collect()
    },
    write: |value, output| output.json(FILE, value),
};

fn read(declaration: &mut Declaration<'_>) -> Option<Value> {
    let mut declared = declaration.values("monitors");
    declared.extend(declaration.values("experimental").iter().filter_map(|it| it.get("monitors")).cloned());
    let mut monitors = Vec::new();
    // A manifest's monitors replace the usual ones.
    for Document { label, value } in
        declaration.documents(declared.is_empty().then_some(FILE), "monitors", &declared)
    {
        if items(&value).iter().all(|monitor| monitor["command"].is_string()) {
            monitors.extend_from_slice(items(&value));
        } else {
            declaration.found.skip(&label, "not monitors: each needs a command");
        }
    }
    (!monitors.is_empty()).then(|| monitors.into())
}
