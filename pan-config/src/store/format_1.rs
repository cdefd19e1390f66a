//! The code digest of format 1, frozen here so that consents stored then still open.
//!
//! It leaves out files that the code can reach, so it is only ever held against the commit that
//! the registry has. The next update replaces it.

use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::Contents;
use super::mounted::Inspected;
use super::read::{read_codex_file, read_skill};
use crate::model::{Kind, Skill};
use crate::names::path::{below, join, leaf, normalize, parent};
use crate::skill::links::{self, Form};
use crate::skill::{Finding, SKILL_FILE, codex, inline_shell};
use crate::text::Digest;

/// Code that format 1 overlooked makes this differ from the stored digest, and so stays withheld.
pub fn digest(pack: &Contents) -> Result<String> {
    let mut code = BTreeMap::new();
    for skill in &pack.survey.skills {
        code.insert(skill.name.as_str(), code_of(pack, skill)?);
    }
    let details: String = code.values().flatten().map(|finding| finding.detail.as_str()).collect();

    let mut digest = Digest::default();
    for (place, source) in Mounted::of(pack)? {
        let file = Inspected::read(&pack.tree, &source)?;
        let owner = below(&place, "skills").and_then(|rest| code.get(rest.split('/').next()?));
        let is_beside_code = owner.is_some_and(|findings| !findings.is_empty()) && !source.ends_with(".md");
        let is_named = leaf(&source) != SKILL_FILE && details.contains(leaf(&source));
        if is_beside_code || is_named || file.executable {
            digest.add(&place).add(&file.digest);
        }
    }
    for (name, findings) in &code {
        for finding in findings {
            digest.add(name).add(&finding.kind).add(&finding.detail);
        }
    }
    Ok(digest.full())
}

fn code_of(pack: &Contents, skill: &Skill) -> Result<Vec<Finding>> {
    let file = read_skill(&pack.tree, &skill.dir)?;
    let inline = inline_shell::commands_of_format_1(&file.body).into_iter();
    let inline = inline.map(|command| Finding::new(inline_shell::LABEL, command)).collect();
    Ok([file.fields.code(), inline, read_codex_file(&pack.tree, &skill.dir)?.fields.code()].concat())
}

/// The files of a mount, by rules under which every link was followed.
struct Mounted<'a> {
    pack: &'a Contents,
    /// Each place with its source.
    files: BTreeMap<String, String>,
    pending: Vec<String>,
}

impl<'a> Mounted<'a> {
    fn of(pack: &'a Contents) -> Result<BTreeMap<String, String>> {
        let mut mounted = Self { pack, files: BTreeMap::new(), pending: Vec::new() };
        for skill in &pack.survey.skills {
            let codex_file = join(&skill.dir, codex::FILE);
            let codex = read_codex_file(&pack.tree, &skill.dir)?;
            let has_codex_file = !(codex.fields.known.is_empty() && codex.fields.unknown.is_empty());
            for source in pack.tree.files_under(&skill.dir)? {
                if !source.eq_ignore_ascii_case(&codex_file) || (source == codex_file && has_codex_file) {
                    mounted.follow_links(&source, Some(skill))?;
                    let rest = below(&source, &skill.dir).unwrap_or_default();
                    let rest = if rest == SKILL_FILE { rest.to_owned() } else { inert(rest, &[SKILL_FILE]) };
                    mounted.files.insert(format!("skills/{}/{rest}", skill.name), source);
                }
            }
        }
        for extra in pack.defaults.extras {
            mounted.bring(&join(&pack.survey.root, extra), "")?;
        }
        while let Some(source) = mounted.pending.pop() {
            mounted.follow_links(&source, None)?;
        }
        Ok(mounted.files)
    }

    fn follow_links(&mut self, source: &str, skill: Option<&Skill>) -> Result<()> {
        let tree = &self.pack.tree;
        let bytes = if source.ends_with(".md") { tree.small_file(source)? } else { None };
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let target_of = |link: links::Link<'_>| {
            let path = percent_decode_str(link.target.split(['#', '?']).next()?).decode_utf8().ok()?;
            let base = match link.form {
                _ if path.is_empty() || link.separator.contains('"') => return None,
                Form::FromPluginRoot => skill?.plugin_root.as_str(),
                Form::FromSkill => skill?.dir.as_str(),
                Form::Url | Form::Path => parent(source),
            };
            let target = path.strip_prefix('/').map_or(normalize(base, &path), |path| normalize("", path))?;
            let is_outside = skill.is_none_or(|skill| below(&target, &skill.dir).is_none());
            let kind = tree.kind(&target)?;
            let is_followed = kind == Kind::File || (kind == Kind::Directory && link.form != Form::Path);
            (is_outside && is_followed).then_some(target)
        };
        links::find(&text)
            .into_iter()
            .filter_map(target_of)
            .try_for_each(|target| self.bring(&target, source))
    }

    fn bring(&mut self, target: &str, source: &str) -> Result<()> {
        let (tree, extras) = (&self.pack.tree, self.pack.defaults.extras);
        let mut sources =
            if tree.is_file(target) { vec![target.to_owned()] } else { tree.files_under(target)? };
        if tree.is_dir(target) && below(source, target).is_some() {
            sources.retain(|path| parent(path) == target);
        }
        for source in sources {
            let is_extra = |rest: &&str| extras.iter().any(|extra| below(rest, extra).is_some());
            let as_extra = below(&source, &self.pack.survey.root).filter(is_extra);
            let place = as_extra.map_or_else(|| join("linked", &source), str::to_owned);
            let place = inert(&place, &[SKILL_FILE, "CLAUDE.md", "AGENTS.md"]);
            if self.files.insert(place, source.clone()).is_none() {
                self.pending.push(source);
            }
        }
        Ok(())
    }
}

fn inert(place: &str, names: &[&str]) -> String {
    match place.strip_suffix(".md") {
        Some(stem) if names.contains(&leaf(place)) => format!("{stem}.inert.md"),
        _ => place.to_owned(),
    }
}
