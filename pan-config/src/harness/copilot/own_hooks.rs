//! The hooks that a plugin declares in Copilot's own format. They go to it as a plugin that has nothing else.

use anyhow::Result;
use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::harness::Draft;
use crate::model::{Bridged, Mount, PartKind, Unit};
use crate::text::shell_word;

const PLUGIN_DIR: &str = "--plugin-dir";
const NO_HOOKS: &str = "hooks not applied";

/// What Copilot fills in wherever it stands in a hook.
const PLACEHOLDERS: [&str; 2] = ["${PLUGIN_ROOT}", "${CLAUDE_PLUGIN_ROOT}"];

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let mut plugins = Vec::new();
    for unit in mount.iter().flat_map(|mount| mount.bridging(PartKind::Hooks)) {
        let plugin = plugin_of(draft, unit);
        plugins.extend(draft.journal.attempt(NO_HOOKS, plugin).flatten());
    }

    if !plugins.is_empty() && draft.can_use(PLUGIN_DIR, NO_HOOKS) {
        draft.prepend(PLUGIN_DIR, plugins);
    }
}

fn plugin_of(draft: &mut Draft<'_>, unit: &Unit) -> Result<Option<Utf8PathBuf>> {
    let bridged = Bridged::in_dir(&unit.launch_dir())?;
    let Some(events) = bridged.plugin.own_part(&bridged.harness, PartKind::Hooks) else { return Ok(None) };

    let mut events = events.clone();
    let lists = events.as_object_mut().into_iter().flat_map(|events| events.values_mut());
    for hook in lists.filter_map(Value::as_array_mut).flatten() {
        move_to_root(hook, &bridged);
    }

    let manifest = json!({"name": format!("overdeck-hooks-{}", unit.hash())});
    let tree = [
        ("plugin.json".to_owned(), manifest.to_string()),
        ("hooks.json".to_owned(), json!({"version": 1, "hooks": events}).to_string()),
    ];
    draft.journal.store_tree(draft.home, &tree).map(Some)
}

/// Copilot takes the directory that declares a hook for its plugin's, and lets no `env` say otherwise.
fn move_to_root(hook: &mut Value, bridged: &Bridged) {
    fill_in(hook, bridged.root.as_str());
    if hook["cwd"].is_null() {
        hook["cwd"] = bridged.root.as_str().into();
    }

    let (root, data) = (shell_word(bridged.root.as_str()), shell_word(bridged.data_dir.as_str()));
    let setup = format!(
        "export PLUGIN_ROOT={root} COPILOT_PLUGIN_ROOT={root} CLAUDE_PLUGIN_ROOT={root} \
         COPILOT_PLUGIN_DATA={data} CLAUDE_PLUGIN_DATA={data}; mkdir -p {data}"
    );
    for key in ["bash", "command"] {
        if let Some(line) = hook[key].as_str() {
            hook[key] = format!("{setup}\n{line}").into();
        }
    }
}

fn fill_in(value: &mut Value, root: &str) {
    match value {
        Value::String(text) => {
            for placeholder in PLACEHOLDERS {
                *text = text.replace(placeholder, root);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill_in(item, root)),
        Value::Object(fields) => fields.values_mut().for_each(|field| fill_in(field, root)),
        _ => {}
    }
}
