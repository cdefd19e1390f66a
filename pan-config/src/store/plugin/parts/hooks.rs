//! Hooks: `{"hooks": {event: [group]}, "modules": [path]}`, and under `"codex"` the events of a
//! plugin that declares its own for Codex.

use serde_json::{Map, Value, json};

use super::part::{Part, command_line};
use crate::model::{PartKind, Skipped};
use crate::names::path::{below, join, normalize, parent, relative};
use crate::skill::Finding;
use crate::store::manifest::CODEX_MANIFEST;
use crate::store::plugin::declaration::{Declaration, Document, items};

const FILE: &str = "hooks/hooks.json";

pub const HOOKS: Part = Part {
    kind: PartKind::Hooks,
    keys: &["hooks"],
    is_loaded: |path| path == FILE,
    read,
    describe,
    write: |value, output| {
        let mut file = json!({"hooks": value["hooks"]});
        if !items(&value["modules"]).is_empty() {
            file["modules"] = value["modules"].clone();
        }
        output.json(FILE, &file);
    },
};

fn read(declaration: &mut Declaration<'_>) -> Option<Value> {
    let documents = declaration.documents(Some(FILE), "hooks", &declaration.values("hooks"));
    let hooks_dir = join(declaration.root, parent(FILE));
    let mut modules = Vec::new();
    for Document { label, value } in &documents {
        let paths =
            items(&value["modules"]).iter().filter_map(|path| normalize(parent(label), path.as_str()?));
        let paths = paths.filter(|path| below(path, declaration.root).is_some());
        modules.extend(paths.map(|path| format!("./{}", relative(&hooks_dir, &path))));
    }
    let mut value = json!({"hooks": merged(documents, declaration), "modules": modules});
    if let Some(Document { value: manifest, .. }) = declaration.load(CODEX_MANIFEST)
        && !manifest["hooks"].is_null()
    {
        let documents = declaration.documents(None, "hooks", &[manifest["hooks"].clone()]);
        value["codex"] = merged(documents, declaration).into();
    }
    (!describe(&value).is_empty()).then_some(value)
}

fn merged(documents: Vec<Document>, declaration: &mut Declaration<'_>) -> Map<String, Value> {
    let is_group =
        |group: &Value| group["hooks"].as_array().is_some_and(|all| all.iter().all(Value::is_object));
    let is_event = |groups: &Value| groups.as_array().is_some_and(|groups| groups.iter().all(is_group));
    let mut events = Map::new();
    for Document { label, value } in documents {
        let is_file = value.get("hooks").is_some() || value.get("modules").is_some();
        if !is_file && declaration.tree.is_file(&label) {
            let why = r#"its events are not inside {"hooks": …}, which Claude Code requires"#;
            declaration.found.warnings.push(Skipped::new(&label, why));
        }
        let declared = if is_file { value.get("hooks").cloned().unwrap_or(json!({})) } else { value };
        let Some(declared) = declared.as_object().filter(|events| events.values().all(is_event)) else {
            declaration
                .found
                .skip(&label, "not hooks: each event needs a list of groups, each with a list of hooks");
            continue;
        };
        for (event, groups) in declared {
            let so_far = events.entry(event).or_insert(Value::Null);
            *so_far = [items(so_far), items(groups)].concat().into();
        }
    }
    events
}

fn describe(value: &Value) -> Vec<Finding> {
    let mut findings = describe_events("hook", &value["hooks"]);
    let module = |path: &Value| {
        Finding::new("hook module", format!("from the start: hooks/{}", path.as_str().unwrap_or_default()))
    };
    findings.extend(items(&value["modules"]).iter().map(module));
    if value["codex"] != value["hooks"] {
        findings.extend(describe_events("hook in Codex", &value["codex"]));
    }
    findings
}

fn describe_events(kind: &str, events: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (event, groups) in events.as_object().into_iter().flatten() {
        for group in items(groups) {
            let mut when = format!("on {event}");
            if let Some(matcher) = group["matcher"].as_str().filter(|matcher| !matcher.is_empty()) {
                when += &format!(" of {matcher}");
            }
            for hook in items(&group["hooks"]) {
                let kind_key = if hook["type"] == "command" { "type" } else { "" };
                let line = command_line(hook, &[kind_key, "timeout", "async", "statusMessage"]);
                findings.push(Finding::new(kind, format!("{when}: {line}")));
            }
        }
    }
    findings
}
