//! What a pack carries besides skills.

use serde_json::Value;

use super::layouts::Manifest;
use super::tree::{Tree, join};
use super::{Adapter, Survey};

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
pub fn not_applied(tree: &Tree, roots: &[String], survey: &Survey) -> Vec<String> {
    let manifests: Vec<_> = roots.iter().map(|root| manifest(tree, root)).collect();
    let declares = |key| manifests.iter().any(|manifest| manifest.get(key).is_some());
    let has_file = |path| roots.iter().any(|root| tree.is_file(&join(root, path)));
    let has_dir = |path| roots.iter().any(|root| tree.is_dir(&join(root, path)));
    let (deft, runtime) = (survey.adapter == Adapter::DeftReadonly, survey.adapter.is_runtime());
    let label = |applies: bool, label: &str| applies.then(|| label.to_owned());
    let count = |count: usize, label: &str| (count > 0).then(|| format!("{label} ({count})"));
    let labels = [
        label(deft || runtime || has_file("hooks/hooks.json") || declares("hooks"), "hooks"),
        label(has_file(".mcp.json") || declares("mcpServers"), "MCP servers"),
        label(has_dir("commands"), "commands"),
        label(has_dir("agents"), "agents"),
        label(deft, "context injection"),
        label(deft, "git hooks"),
        count(if runtime { 0 } else { survey.executables.len() }, "executables"),
        count(survey.lfs_pointers.len(), "LFS objects"),
        count(
            survey
                .skills
                .iter()
                .filter(|skill| skill.opt_in && !skill.needs_browser && !skill.is_internal)
                .count(),
            "project-mutating skills",
        ),
        label(deft, "requires CLI (directive)"),
        label(runtime, "requires CLI (bun)"),
    ];
    labels.into_iter().flatten().collect()
}
