//! Whole plugins, read by Claude Code's rules.

mod declaration;
pub(super) mod document;
mod documents;
mod files;
pub(super) mod layout;
pub(super) mod own;
pub(super) mod parts;
mod translate;
pub(crate) mod user_config;

use anyhow::{Context, Result, bail};
use declaration::Declaration;
pub(super) use documents::DIRECTORIES;
pub(super) use files::assemble;
use serde_json::{Map, Value, json};

use super::discover::{self, root_of};
use super::known::Defaults;
use super::manifest::{CLAUDE_MANIFEST, Manifest, read_json};
use super::marketplace;
use crate::error::{Hint, problem};
use crate::model::{Discovery, PartKind, Plugin, Tree};
use crate::names::path::{below, join};
use crate::names::plain_name;
use crate::settings::{Adapter, ReadOptions};
use crate::skill::Finding;
use crate::special;

/// Keys of a manifest or of a marketplace's entry that only describe a plugin to people and catalogues.
#[rustfmt::skip]
const DESCRIPTIVE_KEYS: &[&str] = &[
    "$schema", "name", "version", "description", "author", "category", "displayName", "homepage", "keywords",
    "license", "metadata", "repository", "source", "strict", "tags", "defaultEnabled", "userConfig",
];

/// Files that other tools read and that no mount holds, each with the place where it would count.
const MISPLACED: [(PartKind, &str, &str); 2] =
    [(PartKind::Hooks, "hooks.json", "hooks/hooks.json"), (PartKind::McpServers, "mcp.json", ".mcp.json")];

/// The plugins of a tree, and in the discovery their documents.
pub(super) fn discover(
    tree: &Tree,
    id: &str,
    known: &Defaults,
    options: &ReadOptions,
) -> Result<(Vec<Plugin>, Discovery)> {
    let adapter = options.adapter.or(known.adapter).unwrap_or(Adapter::ClaudePlugin);
    if special::with_adapter(adapter).is_some() || special::with_id(known.id).is_some() {
        bail!(problem(
            format_args!("pack {id} is read in a way of its own, and cannot be whole"),
            "leave out --whole"
        ));
    }
    let root = root_of(tree, known, options)?;
    let mut found =
        Discovery { adapter: Adapter::ClaudePlugin, root: root.to_owned(), ..Discovery::default() };
    let mut listed =
        if adapter == Adapter::Plain { Vec::new() } else { listed(tree, id, options, &mut found)? };
    if listed.is_empty() && options.plugins.is_empty() {
        listed.extend(of_plain_skills(tree, id, known, options, &mut found)?);
    }
    let mut plugins: Vec<Plugin> = Vec::new();
    for (dir, entry) in listed {
        let mut declaration = Declaration::read(tree, &dir, entry, adapter != Adapter::Plain, &mut found);
        let Some(name) = name_of(&mut declaration, &plugins) else { continue };
        plugins.push(read(name, &mut declaration)?);
    }
    for skill in &mut found.skills {
        skill.opt_in |= known.is_opt_in(skill.short_name());
    }
    found.skills.sort_by(|a, b| (&a.name, a.kind).cmp(&(&b.name, b.kind)));
    plugins.sort_by(|a, b| a.name.cmp(&b.name));
    tree.checked(Ok((plugins, found)))
}

/// Each plugin's directory, with its entry in the marketplace.
fn listed(
    tree: &Tree,
    id: &str,
    options: &ReadOptions,
    found: &mut Discovery,
) -> Result<Vec<(String, Value)>> {
    let root = found.root.clone();
    if let Some(entry) = &options.listed_as {
        let entry = serde_json::from_str(entry).context("its `listed_as` is not JSON");
        return Ok(vec![(root, entry.hint("remove the pack, and add it again")?)]);
    }
    let (file, mut listed) = (marketplace::file_in(tree, &root), Vec::new());
    for entry in marketplace::entries(tree, &root, file, &options.plugins, found)? {
        listed.extend(entry.directory(found).map(|dir| (dir.to_owned(), entry.value.clone())));
        found.layout = Some(format!("marketplace {file}"));
    }
    // The manifest at the top may be the source of a built copy that the marketplace lists.
    let own = read_json(tree, &join(&root, CLAUDE_MANIFEST)).ok().flatten().unwrap_or_default();
    let is_listed = listed.iter().any(|(dir, entry)| *dir == root || entry["name"] == own["name"]);
    if options.plugins.is_empty() && !is_listed && Manifest::exists(tree, &root) {
        listed.push((root, json!({"name": id})));
    }
    Ok(listed)
}

/// A repository without a manifest is one plugin, which has the skills that any layout finds.
fn of_plain_skills(
    tree: &Tree,
    id: &str,
    known: &Defaults,
    options: &ReadOptions,
    found: &mut Discovery,
) -> Result<Option<(String, Value)>> {
    let path = Some(found.root.clone());
    let plain =
        discover::discover(tree, id, known, &ReadOptions { path, fix_names: true, ..options.clone() })?;
    let paths =
        plain.skills.iter().filter_map(|skill| Some(format!("./{}", below(&skill.dir, &plain.root)?)));
    let entry = json!({"name": id, "skills": paths.collect::<Vec<_>>()});
    let has_parts = ["skills", "commands", "agents"].iter().any(|dir| tree.is_dir(&join(&plain.root, dir)))
        || MISPLACED.iter().any(|(.., usual)| tree.is_file(&join(&plain.root, usual)));
    let has_manifest = tree.is_file(&join(&plain.root, own::ROOT_MANIFEST));
    found.layout = plain.layout;
    Ok((has_parts || has_manifest || !plain.skills.is_empty()).then_some((plain.root, entry)))
}

/// The manifest's name, or the entry's where that is missing or taken, as by entries with one source.
fn name_of(declaration: &mut Declaration<'_>, others: &[Plugin]) -> Option<String> {
    let names =
        [&declaration.manifest, &declaration.entry].map(|source| source["name"].as_str().map(str::to_owned));
    let is_free = |name: &str| {
        others.iter().all(|other| !plain_name(&other.name).eq_ignore_ascii_case(&plain_name(name)))
    };
    let name = names.iter().flatten().find(|name| is_valid_name(name) && is_free(name)).cloned();
    if name.is_none() {
        let shown = names.into_iter().flatten().next_back().unwrap_or_default();
        let why = "its name is taken, or is not up to 100 letters, digits, dots, hyphens and underscores";
        declaration.found.skip(&format!("plugin {shown:.80}"), why);
    }
    name
}

fn is_valid_name(name: &str) -> bool {
    (1..=100).contains(&name.len())
        && !name.starts_with('.')
        && name.chars().all(|c| c.is_alphanumeric() || "._-+".contains(c))
}

fn read(name: String, declaration: &mut Declaration<'_>) -> Result<Plugin> {
    let mut plugin = Plugin { name, root: declaration.root.to_owned(), ..Plugin::default() };
    plugin.manifest = inert_manifest(declaration);
    let description = plugin.manifest.get("description").and_then(Value::as_str);
    plugin.description = description.and_then(|text| text.lines().next()).unwrap_or_default().to_owned();
    documents::find(&mut plugin, declaration)?;
    for part in parts::ALL {
        if let Some(value) = (part.read)(declaration) {
            plugin.code.extend((part.describe)(&value));
            plugin.parts.insert(part.kind, value);
        }
    }
    user_config::describe(&mut plugin);
    own::read(&mut plugin, declaration);
    let is_known = |key: &str| {
        let mut read_keys = parts::ALL.iter().flat_map(|part| part.keys).chain(&documents::KEYS);
        DESCRIPTIVE_KEYS.contains(&key) || read_keys.any(|known| *known == key)
    };
    let keys = declaration.manifest.as_object().into_iter().flat_map(Map::keys);
    plugin.unknown_keys = keys.filter(|key| !is_known(key) && *key != "dependencies").cloned().collect();
    for needed in declaration.values("dependencies").iter().filter_map(Value::as_array).flatten() {
        let name = needed.as_str().or(needed["name"].as_str()).unwrap_or_default();
        plugin.notes.push(Finding::new("depends on", format!("{name}, which you have to turn on yourself")));
    }
    let has = |file: &str| declaration.tree.is_file(&join(declaration.root, file));
    for (kind, file, usual) in MISPLACED {
        let is_own = plugin.own.values().any(|parts| parts.contains_key(&kind));
        if has(file) && !plugin.parts.contains_key(&kind) && !is_own {
            plugin
                .notes
                .push(Finding::new("left out", format!("{file}, since {} belong in {usual}", kind.plural())));
        }
    }
    if !plugin.parts.is_empty()
        && has("package.json")
        && ["package-lock.json", "bun.lock"].into_iter().any(has)
    {
        plugin.notes.push(Finding::new("package.json", "its packages are installed once you allow the code"));
    }
    Ok(plugin)
}

/// Claude Code drops a whole plugin over one value of the wrong shape, so each is checked.
fn inert_manifest(declaration: &mut Declaration<'_>) -> Map<String, Value> {
    let mut manifest = Map::new();
    for key in ["version", "description"] {
        manifest.extend(
            declaration.values(key).into_iter().find(Value::is_string).map(|value| (key.to_owned(), value)),
        );
    }
    let is_option =
        |option: &Value| ["type", "title", "description"].iter().all(|key| option[key].is_string());
    match declaration.values("userConfig").into_iter().next() {
        Some(Value::Object(options)) if options.values().all(is_option) => {
            manifest.insert("userConfig".into(), options.into());
        }
        Some(_) => declaration.skip_key("userConfig", "each option needs a type, a title and a description"),
        None => {}
    }
    manifest
}
