//! Which directories of a tree are skills, and what they are called.

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::known::Defaults;
use super::layouts::{Manifest, Search};
use super::tree::{Tree, join, leaf, over_limit};
use super::{Adapter, Skill, Skipped};
use crate::error::problem;
use crate::names::{is_slug, slugify};
use crate::settings::Reading;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{SKILL_FILE, SkillFile};
use crate::special::{deft, gstack};

/// Codex drops a skill with a longer name.
const MAX_NAME_LENGTH: usize = 64;

#[derive(Default)]
pub struct Discovery {
    pub adapter: Adapter,
    pub root: String,
    /// With only the fields that say what and where each skill is.
    pub skills: Vec<Skill>,
    pub skipped: Vec<Skipped>,
    /// The places that were looked at.
    pub searched: Vec<String>,
    /// The plugins that the skills came from, besides `root`.
    pub plugin_roots: Vec<String>,
    /// Which of the further layouts had the skills, if the documented ones had none.
    pub layout: Option<String>,
}

pub fn discover(tree: &Tree, id: &str, known: &Defaults, reading: &Reading) -> Result<Discovery> {
    let root = reading.path.as_deref().unwrap_or(known.plugin_root);
    if reading.path.is_some() && !tree.is_dir(root) {
        bail!(problem(format_args!("the commit has no directory {root}"), "check --path and --ref"));
    }
    let detected = if Manifest::exists(tree, root) { Adapter::ClaudePlugin } else { Adapter::Plain };
    let adapter = reading.adapter.or(known.adapter).unwrap_or(detected);
    let mut found = Discovery { adapter, root: root.to_owned(), ..Discovery::default() };
    match adapter {
        Adapter::DeftReadonly => deft::discover(tree, &mut found),
        Adapter::GstackRuntime => gstack::discover(tree, &mut found),
        Adapter::Plain | Adapter::ClaudePlugin => {
            let manifest = if adapter == Adapter::Plain { None } else { Manifest::read(tree, root)? };
            let mut search = Search::new(tree, root, manifest, known.skills_root, reading);
            while found.skills.is_empty() && search.next_layout(&mut found)? {
                name_skills(tree, id, reading.fix_names, search.take_candidates(), &mut found)?;
            }
        }
    }
    for skill in &mut found.skills {
        skill.opt_in |= known.is_opt_in(&skill.name);
    }
    found.skills.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(found)
}

pub fn read_skill(tree: &Tree, dir: &str) -> Result<SkillFile> {
    let path = join(dir, SKILL_FILE);
    let Some(text) = tree.text(&path)? else {
        bail!(problem(format_args!("{path} is missing from {}", tree.root()), "run pan skills pack sync"));
    };
    SkillFile::parse(&text).map_err(|why| over_limit(&path, why))
}

pub fn read_codex_file(tree: &Tree, dir: &str) -> Result<CodexFile> {
    Ok(CodexFile::parse(&tree.text(&join(dir, codex::FILE))?.unwrap_or_default()))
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

impl Discovery {
    pub fn skip(&mut self, path: &str, reason: impl Into<String>) {
        self.note(Skipped::new(path, reason));
    }

    /// For what lives in the repository at `source`.
    pub fn skip_external(&mut self, path: &str, what: &str, source: Option<&str>) {
        let reason = format!("{what}, which you can add as a pack of its own");
        self.note(Skipped { source: source.map(str::to_owned), ..Skipped::new(path, reason) });
    }

    fn note(&mut self, new: Skipped) {
        if !self.skipped.iter().rev().take(1000).any(|skipped| skipped.path == new.path) {
            self.skipped.push(new);
        }
    }
}
