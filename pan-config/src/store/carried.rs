//! What a pack carries besides skills.

use indexmap::IndexSet;
use serde_json::Value;

use super::manifest::Manifest;
use super::plugin::layout::folded;
use super::plugin::parts;
use crate::model::{Kind, PartKind, Skill, Survey, Tree};
use crate::names::path::{below, leaf};
use crate::special;

/// A broken manifest says nothing here. Where it matters, discovery has already refused it.
pub fn manifest(tree: &Tree, root: &str) -> Value {
    Manifest::read(tree, root).ok().flatten().map(|manifest| manifest.0).unwrap_or_default()
}

/// Our plugin replaces an installed one that has its own name, so that name is left out.
pub fn plugin_names(tree: &Tree, roots: &[String], id: &str) -> Vec<String> {
    roots
        .iter()
        .filter_map(|root| manifest(tree, root)["name"].as_str().filter(|name| *name != id).map(Into::into))
        .collect()
}

/// The "Not applied" labels, in their documented order.
pub fn not_applied(tree: &Tree, roots: &[String], entries: &[Value], survey: &Survey) -> Vec<String> {
    let manifests: Vec<_> = roots.iter().map(|root| manifest(tree, root)).collect();
    let declares = |key: &str| manifests.iter().chain(entries).any(|manifest| manifest.get(key).is_some());
    let in_plugins: Vec<_> = roots.iter().flat_map(|root| top_files(tree, root)).collect();
    let has_file = |path| in_plugins.iter().any(|file| file == path);
    let has_dir = |name| {
        let mut entries = roots.iter().flat_map(|root| tree.children(root));
        entries.any(|(path, kind)| kind == Kind::Directory && unicase::eq(leaf(&path), name))
    };
    let facts = special::with_adapter(survey.adapter).map_or(&special::Facts::NONE, |it| it.facts());
    let mut labels = IndexSet::new();
    for (label, applies) in [
        ("hooks", facts.carries.contains(&"hooks") || has_file("hooks/hooks.json") || declares("hooks")),
        ("MCP servers", has_file(".mcp.json") || declares("mcpServers")),
        ("commands", has_dir("commands") || declares("commands")),
        ("agents", has_dir("agents") || declares("agents")),
    ] {
        if applies {
            labels.insert(label.to_owned());
        }
    }
    if facts.own_adapter.is_none() {
        let styles = has_dir("output-styles") || declares("outputStyles");
        labels.extend(styles.then(|| PartKind::Style.plural().to_owned()));
        for part in parts::ALL {
            if part.keys.first().is_some_and(|key| declares(key))
                || in_plugins.iter().any(|path| (part.is_loaded)(path))
            {
                labels.insert(part.kind.plural().to_owned());
            }
        }
    }
    labels.extend(facts.carries.iter().map(|label| (*label).to_owned()));
    let mutates_project = |skill: &&Skill| skill.opt_in && !skill.needs_browser && !skill.is_internal;
    for (label, count) in [
        ("executables", if survey.adapter.is_runtime() { 0 } else { survey.executables.len() }),
        ("LFS objects", survey.lfs_pointers.len()),
        ("project-mutating skills", survey.skills.iter().filter(mutates_project).count()),
    ] {
        if count > 0 {
            labels.insert(format!("{label} ({count})"));
        }
    }
    labels.extend(facts.requires.map(|program| format!("requires CLI ({program})")));
    labels.into_iter().collect()
}

/// The files of the plugin at `root` down to its second level, where all the usual places are. In lower case.
fn top_files(tree: &Tree, root: &str) -> Vec<String> {
    let mut entries = tree.children(root);
    entries.extend(entries.iter().flat_map(|(dir, _)| tree.children(dir)).collect::<Vec<_>>());
    let files = entries.iter().filter(|(_, kind)| *kind == Kind::File);
    files.filter_map(|(path, _)| below(path, root).map(folded)).collect()
}
