//! What the skills of a skills-only pack call, and only a whole pack would give them.
//!
//! This goes by the names in their text, so it is an estimate.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::model::{Files, Survey, Tree};
use crate::names::path::{below, is_markdown, join, leaf};
use crate::skill::SKILL_FILE;

/// A file of a plugin that a skill could call by `name`.
struct Callable {
    name: String,
    /// As a preview says it.
    label: String,
    source: String,
}

/// Fills in each skill's `lacks`. `mounted` is a mount of all of them.
pub fn note(tree: &Tree, mounted: &Files, survey: &mut Survey) -> Result<()> {
    let mut by_root = HashMap::new();
    for skill in &mut survey.skills {
        if !by_root.contains_key(&skill.plugin_root) {
            by_root.insert(skill.plugin_root.clone(), callables(tree, &skill.plugin_root)?);
        }
        let callables = &by_root[&skill.plugin_root];
        if callables.is_empty() && survey.plugin_names.is_empty() {
            continue;
        }
        // After the rewrite, a path that resolves in the mount no longer ends as it did.
        let text =
            mounted.get(&format!("skills/{}/{SKILL_FILE}", skill.name)).and_then(|file| file.text.as_deref());
        let words: HashSet<_> = words(text.unwrap_or_default()).collect();
        for Callable { name, label, source } in
            callables.iter().filter(|callable| callable.name != skill.name)
        {
            let is_its_own = below(source, &skill.dir).is_some() || tree.is_file(&join(&skill.dir, name));
            if words.contains(name.as_str()) && !is_its_own {
                skill.lacks.push(label.clone());
            }
        }
        let is_of_plugin = |word: &&&str| {
            word.split_once(':')
                .is_some_and(|(plugin, _)| survey.plugin_names.iter().any(|name| name == plugin))
        };
        skill.lacks.extend(words.iter().filter(is_of_plugin).map(|word| (*word).to_owned()));
        skill.lacks.sort();
        skill.lacks.dedup();
    }
    Ok(())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"/._-:".contains(c));
    words.map(|word| word.trim_start_matches(['.', '/']).trim_end_matches(['.', ':']))
}

fn callables(tree: &Tree, root: &str) -> Result<Vec<Callable>> {
    let mut found = Vec::new();
    for dir in ["agents", "bin", "scripts", "hooks", "workflows"] {
        for source in tree.files_under(&join(root, dir))? {
            let path = below(&source, root).unwrap_or_default().to_owned();
            let mut add = |name: &str, label: String| {
                found.push(Callable { name: name.to_owned(), label, source: source.clone() })
            };
            // A plain word, such as `reviewer`, is too often just that.
            let own_name = leaf(&path).trim_end_matches(".md");
            match dir {
                "agents" if is_markdown(&path) && own_name.contains(['-', '_']) => {
                    add(own_name, format!("the agent {own_name}"))
                }
                "bin" if own_name.contains(['-', '_', '.']) => add(own_name, path.clone()),
                _ => {}
            }
            add(&path, path.clone());
        }
    }
    Ok(found)
}
