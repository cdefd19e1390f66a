//! Files that are code by their place, in `bin/` or as workflows: a list of paths in the plugin.

use serde_json::Value;

use super::part::{Output, Part};
use crate::model::{File, PartKind};
use crate::names::path::{below, join};
use crate::skill::Finding;
use crate::store::plugin::declaration::{Declaration, items};

pub const BIN: Part = Part {
    kind: PartKind::Programs,
    keys: &[],
    is_loaded: |path| path.starts_with("bin/"),
    read: |declaration| listed(declaration, &[join(declaration.root, "bin")], |_| true),
    describe: |value| describe(value, "program", "on the agent's PATH"),
    write: copy,
};

pub const WORKFLOWS: Part = Part {
    kind: PartKind::Workflows,
    keys: &["workflows"],
    is_loaded: |path| path.starts_with("workflows/") && is_script(path),
    read: |declaration| {
        let declared = declaration.values("workflows");
        let mut places: Vec<_> = declared.iter().flat_map(|paths| declaration.paths(paths)).collect();
        if declared.is_empty() {
            places.push(join(declaration.root, "workflows"));
        }
        listed(declaration, &places, is_script)
    },
    describe: |value| describe(value, "workflow", "when you approve it"),
    write: |value, output| {
        copy(value, output);
        if paths(value).any(|path| !path.starts_with("workflows/")) {
            output
                .manifest
                .insert("workflows".into(), paths(value).map(|path| format!("./{path}")).collect());
        }
    },
};

fn is_script(path: &str) -> bool {
    [".js", ".mjs", ".cjs", ".ts"].iter().any(|extension| path.to_ascii_lowercase().ends_with(extension))
}

fn listed(declaration: &Declaration<'_>, places: &[String], is_wanted: fn(&str) -> bool) -> Option<Value> {
    let mut found = Vec::new();
    for place in places {
        found.extend(declaration.tree.is_file(place).then(|| place.clone()));
        found.extend(declaration.tree.files_under(place).ok()?);
    }
    let found: Vec<_> = found
        .iter()
        .filter(|path| is_wanted(path))
        .filter_map(|path| below(path, declaration.root))
        .collect();
    (!found.is_empty()).then(|| found.into())
}

fn paths(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str)
}

fn describe(value: &Value, kind: &str, when: &str) -> Vec<Finding> {
    paths(value).map(|path| Finding::new(kind, format!("{when}: {path}"))).collect()
}

fn copy(value: &Value, output: &mut Output<'_>) {
    for path in paths(value) {
        output.files.insert(path.to_owned(), File::copy_of(&join(output.root, path)));
    }
}
