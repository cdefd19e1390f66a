//! Everything that we can say about a pack's files without running any of them.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::discover::{Discovery, discover, read_skill};
use super::render::{Files, Options};
use super::tree::{Kind, Tree, below, join, leaf, parent};
use super::{Adapter, known, probes};
use crate::error::Hint;
use crate::git::Omission;
use crate::names::{check_pack_id, slugify};
use crate::settings::Reading;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Finding, SKILL_FILE, audit};
use crate::special::gstack;
use crate::sys::files;
use crate::text::Digest;

/// Paths are from the root of the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub adapter: Adapter,
    pub root: String,
    pub layout: Option<String>,
    pub license: Option<String>,
    /// What Claude Code would call it, if it were installed there as a plugin.
    pub plugin_names: Vec<String>,
    /// In name order.
    pub skills: Vec<Skill>,
    pub skipped: Vec<Skipped>,
    /// Each `SKILL.md` outside the places that the layout covers.
    pub elsewhere: Vec<String>,
    pub executables: Vec<String>,
    pub lfs_pointers: Vec<String>,
    pub not_applied: Vec<String>,
    /// Findings in files that skills link to, outside any skill.
    pub linked_notes: Vec<Finding>,
    pub linked_digest: String,
    /// Covers every skill's `code`, and the files that it could run. `None` without any code.
    pub code_digest: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub name: String,
    pub dir: String,
    pub plugin_root: String,
    /// Its first line.
    pub description: String,
    pub opt_in: bool,
    pub needs_browser: bool,
    /// What listing it adds to every conversation.
    pub tokens: usize,
    /// Of the files in its directory.
    pub digest: String,
    /// What runs unprompted, and so waits for consent.
    pub code: Vec<Finding>,
    pub notes: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// A pack's files together with their survey.
pub struct Contents {
    pub id: String,
    pub tree: Tree,
    pub survey: Survey,
}

impl Contents {
    /// Reads an author's working directory. Its id is its plugin's name, or else its own.
    pub fn of_directory(dir: &Utf8Path, reading: &Reading) -> Result<Self> {
        let real = dir.canonicalize_utf8().ok().filter(|dir| dir.is_dir());
        let dir = real
            .with_context(|| format!("{dir} is not a directory"))
            .hint("give the pack's top directory")?;
        let tree = Tree::working(&dir);
        let declared = probes::manifest(&tree, "")["name"].as_str().map(slugify);
        let mut ids = declared.into_iter().chain([slugify(files::name(&dir))]);
        let id = ids.find(|id| check_pack_id(id).is_ok()).unwrap_or_else(|| "dev".into());
        Self::read(&id, tree, reading)
    }

    pub fn read(id: &str, tree: Tree, reading: &Reading) -> Result<Self> {
        let mut found = discover(&tree, id, known::options(id), reading)?;
        let everything = tree.walk("")?;
        note_omissions(&tree, &everything, &mut found);
        let mut survey = Survey {
            adapter: found.adapter,
            license: probes::license(&tree, &found.root),
            elsewhere: skill_files_elsewhere(&everything, &found),
            root: found.root.clone(),
            layout: found.layout,
            skills: found.skills,
            skipped: found.skipped,
            ..Survey::default()
        };
        survey.skills.iter_mut().try_for_each(|skill| describe(&tree, id, skill))?;
        let mut contents = Self { id: id.to_owned(), tree, survey };
        contents.inspect_files()?;
        let Self { tree, survey, .. } = &mut contents;
        if survey.adapter.is_runtime() {
            survey.executables = gstack::executables(tree)?;
        }
        found.plugin_roots.push(found.root);
        survey.plugin_names = probes::plugin_names(tree, &found.plugin_roots, id);
        survey.not_applied = probes::not_applied(tree, &found.plugin_roots, survey);
        Ok(contents)
    }

    /// Looks into each file that a mount of the whole pack would hold.
    fn inspect_files(&mut self) -> Result<()> {
        let mounted = self.render(&Options::everything(&self.survey, true))?;
        let Self { tree, survey, .. } = self;
        let code: String =
            survey.skills.iter().flat_map(|skill| &skill.code).map(|code| &*code.detail).collect();
        let mut code_digest = Digest::default();
        let mut digests: BTreeMap<Option<usize>, Digest> = BTreeMap::new();
        for (path, source) in sources(&mounted) {
            let name = below(path, "skills").and_then(|rest| rest.split('/').next());
            let owner = survey.skills.binary_search_by(|skill| Some(&*skill.name).cmp(&name)).ok();
            let file = Inspected::read(tree, source)?;
            digests.entry(owner).or_default().add(path).add(&file.digest);
            let beside_code = owner.is_some_and(|owner| !survey.skills[owner].code.is_empty());
            let is_prose = source.ends_with(".md") && !file.executable;
            let is_named = leaf(source) != SKILL_FILE && code.contains(leaf(source));
            if (beside_code && !is_prose) || is_named || (file.executable && !code.is_empty()) {
                code_digest.add(path).add(&file.digest);
            }
            survey
                .executables
                .extend((file.executable || source.ends_with(".sh")).then(|| source.to_owned()));
            survey.lfs_pointers.extend(file.lfs_pointer.then(|| source.to_owned()));
            let notes = owner.map_or(&mut survey.linked_notes, |owner| &mut survey.skills[owner].notes);
            notes.extend(
                file.hidden.map(|hidden| Finding::new("hidden Unicode", format!("{source}: {hidden}"))),
            );
        }
        for list in [&mut survey.executables, &mut survey.lfs_pointers] {
            list.sort();
            list.dedup();
        }
        for (owner, digest) in digests {
            *owner.map_or(&mut survey.linked_digest, |owner| &mut survey.skills[owner].digest) =
                digest.short();
        }
        for skill in &survey.skills {
            for code in &skill.code {
                code_digest.add(&skill.name).add(&code.kind).add(&code.detail);
            }
        }
        survey.code_digest =
            survey.skills.iter().any(|skill| !skill.code.is_empty()).then(|| code_digest.full());
        Ok(())
    }
}

fn sources(mounted: &Files) -> impl Iterator<Item = (&str, &str)> {
    mounted.iter().filter_map(|(path, file)| Some((path.as_str(), file.source.as_deref()?)))
}

struct Inspected {
    digest: String,
    executable: bool,
    lfs_pointer: bool,
    hidden: Option<String>,
}

impl Inspected {
    fn read(tree: &Tree, path: &str) -> Result<Self> {
        let (file, executable) = tree.open(path)?;
        let mut digest = Digest::default();
        digest.add([u8::from(executable)]);
        let mut inspected = Self { digest: String::new(), executable, lfs_pointer: false, hidden: None };
        let mut chunk = Vec::with_capacity(64 * 1024);
        while (&file).take(files::MAX_TEXT_BYTES).read_to_end(&mut chunk)? > 0 {
            digest.add(&chunk);
            inspected.lfs_pointer |= audit::is_lfs_pointer(&chunk);
            // Random bytes hold anything, so only what may be shown as text is searched.
            if inspected.hidden.is_none() && (path.ends_with(".md") || !chunk.contains(&0)) {
                inspected.hidden = audit::hidden_characters(&files::decode(&chunk));
            }
            chunk.clear();
        }
        Ok(Self { digest: digest.full(), ..inspected })
    }
}

fn describe(tree: &Tree, id: &str, skill: &mut Skill) -> Result<()> {
    let file = read_skill(tree, &skill.dir)?;
    let codex = CodexFile::parse(&tree.text(&join(&skill.dir, codex::FILE))?.unwrap_or_default());
    skill.description = file.summary();
    skill.tokens = file.listing_tokens(&format!("{id}:{}", skill.name));
    skill.code = [file.code(), codex.code()].concat();
    let note = |kind, detail: Option<String>| detail.map(|detail| Finding::new(kind, detail));
    skill.notes.extend(note("model", file.model().map(str::to_owned)));
    skill.notes.extend(
        audit::outside_inclusions(&file.body)
            .into_iter()
            .map(|path| Finding::new("includes", format!("@{path}"))),
    );
    // YAML escapes can spell hidden characters that the file itself does not hold.
    skill.notes.extend(note(
        "hidden Unicode",
        audit::hidden_characters(&file.description()).map(|it| format!("description: {it}")),
    ));
    skill.notes.extend(note(
        "left out",
        codex.unreadable.map(|why| format!("{} is not valid YAML, {why}", codex::FILE)),
    ));
    Ok(())
}

/// Names every submodule and unsafe path, and the symlinks that could have been, or been in, skills.
fn note_omissions(tree: &Tree, everything: &[(String, Kind)], found: &mut Discovery) {
    let places: HashSet<_> =
        found.searched.iter().chain(found.skills.iter().map(|skill| &skill.dir)).cloned().collect();
    for (path, _) in everything
        .iter()
        .filter(|(path, _)| leaf(path) != SKILL_FILE && leaf(path).eq_ignore_ascii_case(SKILL_FILE))
    {
        if is_within(path, &places) && !found.skills.iter().any(|skill| below(path, &skill.dir).is_some()) {
            found.skip(parent(path), format!("its {} has to be called {SKILL_FILE}", leaf(path)));
        }
    }
    for omitted in tree.omitted(everything) {
        let path = &omitted.path;
        let matters = || is_within(path, &places) || places.iter().any(|place| below(place, path).is_some());
        let reason = match omitted.why {
            Omission::Symlink if !matters() && !found.skills.is_empty() => continue,
            Omission::Symlink => "a symlink, and symlinks are never followed",
            Omission::Submodule => "a submodule, which you can add as a pack of its own",
            Omission::UnsafePath => "its path is unsafe, too long or not UTF-8",
            Omission::Clash => "another file has the same name on this file system",
        };
        found.skip(path, reason);
    }
}

fn is_within(path: &str, dirs: &HashSet<String>) -> bool {
    Utf8Path::new(path).ancestors().any(|dir| dirs.contains(dir.as_str()))
}

fn skill_files_elsewhere(everything: &[(String, Kind)], found: &Discovery) -> Vec<String> {
    let accounted: HashSet<_> = found
        .skills
        .iter()
        .map(|skill| &*skill.dir)
        .chain(found.skipped.iter().map(|skipped| &*skipped.path))
        .collect();
    let skill_files =
        everything.iter().map(|(path, _)| path).filter(|path| leaf(path).eq_ignore_ascii_case(SKILL_FILE));
    skill_files.filter(|path| !accounted.contains(parent(path))).cloned().collect()
}
