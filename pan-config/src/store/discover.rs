//! Which directories of a tree are skills, and what they are called.

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::known::Defaults;
use super::layouts::Search;
use super::manifest::Manifest;
use super::read::read_skill;
use crate::error::problem;
use crate::model::{Discovery, Skill, Tree};
use crate::names::path::{join, leaf};
use crate::names::{is_slug, slugify};
use crate::settings::{Adapter, ReadOptions};
use crate::skill::SKILL_FILE;
use crate::special;

/// Codex drops a skill with a longer name.
const MAX_NAME_LENGTH: usize = 64;

/// The directory that the pack is read from.
pub fn root_of<'a>(tree: &Tree, known: &Defaults, read_options: &'a ReadOptions) -> Result<&'a str> {
    let root = read_options.path.as_deref().unwrap_or(known.plugin_root);
    if read_options.path.is_some() && !tree.is_dir(root) {
        bail!(problem(format_args!("the commit has no directory {root}"), "check --path and --ref"));
    }
    Ok(root)
}

pub fn discover(tree: &Tree, id: &str, known: &Defaults, read_options: &ReadOptions) -> Result<Discovery> {
    let root = root_of(tree, known, read_options)?;
    let detected = if Manifest::exists(tree, root) { Adapter::ClaudePlugin } else { Adapter::Plain };
    let adapter = read_options.adapter.or(known.adapter).unwrap_or(detected);
    let mut found = Discovery { adapter, root: root.to_owned(), ..Discovery::default() };
    if let Some(integration) = special::with_adapter(adapter) {
        integration.discover(tree, &mut found);
    } else {
        let manifest = if adapter == Adapter::Plain { None } else { Manifest::read(tree, root)? };
        let mut search = Search::new(tree, root, manifest, known.skills_root, read_options);
        while found.skills.is_empty() && search.next_layout(&mut found)? {
            name_skills(tree, id, read_options.fix_names, search.take_candidates(), &mut found)?;
        }
    }
    for skill in &mut found.skills {
        skill.file = join(&skill.dir, SKILL_FILE);
        skill.opt_in |= known.is_opt_in(&skill.name);
    }
    found.skills.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

fn name_skills(
    tree: &Tree,
    id: &str,
    fix: bool,
    mut candidates: Vec<Skill>,
    found: &mut Discovery,
) -> Result<()> {
    candidates.sort_by(|a, b| Utf8Path::new(&a.dir).cmp(Utf8Path::new(&b.dir)));
    candidates.dedup_by(|a, b| a.dir == b.dir);
    let mut taken = std::collections::HashMap::new();
    for candidate in candidates {
        let directory_name = if candidate.dir.is_empty() { id } else { leaf(&candidate.dir) };
        let declared = read_skill(tree, &candidate.dir)?.name().unwrap_or(directory_name).to_owned();
        let is_valid = |name: &str| is_slug(name) && name.len() <= MAX_NAME_LENGTH;
        let fixed = Some(slugify(directory_name)).filter(|name| is_valid(name));
        let name = match (is_valid(&declared), fixed) {
            (true, _) => declared,
            (false, Some(fixed)) if fix => fixed,
            (false, fixed) => {
                let advice =
                    fixed.map(|name| format!("; --fix-names mounts it as {name}")).unwrap_or_default();
                let declared: String = declared.chars().take(80).collect();
                let rule = "up to 64 lower-case letters, digits and hyphens";
                found.skip(&candidate.dir, format!("invalid name \"{declared}\" (use {rule}){advice}"));
                continue;
            }
        };
        if let Some(first) = taken.get(&name) {
            found.skip(&candidate.dir, format!("duplicate name {name}, already taken by {first}"));
        } else {
            taken.insert(name.clone(), candidate.dir.clone());
            found.skills.push(Skill { name, ..candidate });
        }
    }
    Ok(())
}
