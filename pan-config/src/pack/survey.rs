//! Everything that we can say about a pack's files without running any of them.

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::discover::{discover, read_codex_file, read_skill};
use super::known::Defaults;
use super::render::{self, Options};
use super::tree::Tree;
use super::{Adapter, inspect, omissions, probes};
use crate::error::Hint;
use crate::names::{check_pack_id, slugify};
use crate::settings::Reading;
use crate::skill::{Finding, audit, codex, links};
use crate::special::gstack;
use crate::sys::files;

/// Paths are from the root of the repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    pub adapter: Adapter,
    pub root: String,
    pub layout: Option<String>,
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
    /// Covers every skill's `code`, and the files that it could reach. `None` without any code.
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
    /// Its author hides it from installers, which makes it opt-in.
    pub is_internal: bool,
    pub needs_browser: bool,
    /// Whether its `SKILL.md` has placeholders for directories.
    pub has_placeholders: bool,
    /// What listing it adds to every conversation.
    pub tokens: usize,
    /// Of the files in its directory.
    pub digest: String,
    /// What runs unprompted, and so waits for consent.
    pub code: Vec<Finding>,
    pub notes: Vec<Finding>,
    /// The keys that no mount holds.
    pub unknown_keys: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    /// The other repository that it lives in, as the pack writes that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Skipped {
    pub fn new(path: &str, reason: impl Into<String>) -> Self {
        let path = if path.is_empty() { "." } else { path };
        Self { path: path.to_owned(), reason: reason.into(), source: None }
    }
}

/// A pack's files together with their survey.
pub struct Contents {
    pub id: String,
    pub defaults: Defaults,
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
        // The user did not choose this id, so it brings no known pack's behaviour.
        let reading = Reading { path: Some(reading.path.clone().unwrap_or_default()), ..reading.clone() };
        Self::read(&id, Defaults::default(), tree, &reading)
    }

    pub fn read(id: &str, defaults: Defaults, tree: Tree, reading: &Reading) -> Result<Self> {
        let mut found = discover(&tree, id, &defaults, reading)?;
        let everything = tree.walk("")?;
        omissions::note(&tree, &everything, &mut found);
        let survey = Survey {
            adapter: found.adapter,
            elsewhere: omissions::skill_files_elsewhere(&everything, &found),
            root: found.root.clone(),
            layout: found.layout,
            skills: found.skills,
            skipped: found.skipped,
            ..Survey::default()
        };
        let mut contents = Self { id: id.to_owned(), defaults, tree, survey };
        contents.survey.skills =
            contents.survey.skills.iter().map(|skill| contents.describe(skill)).collect::<Result<_>>()?;
        let rendered = contents.render(&Options::everything(&contents.survey))?;

        let Self { tree, survey, .. } = &mut contents;
        for refused in rendered.refused {
            survey.skills.retain(|skill| Skipped::new(&skill.dir, "").path != refused.path);
            survey.skipped.push(refused);
        }
        inspect::inspect(tree, &rendered.files, survey)?;
        if survey.adapter.is_runtime() {
            survey.executables = gstack::executables(tree)?;
        }
        found.plugin_roots.push(found.root);
        survey.plugin_names = probes::plugin_names(tree, &found.plugin_roots, id);
        survey.not_applied = probes::not_applied(tree, &found.plugin_roots, survey);
        Ok(contents)
    }

    /// `found`, with all that its two own files say.
    fn describe(&self, found: &Skill) -> Result<Skill> {
        let file = read_skill(&self.tree, &found.dir)?;
        let codex = read_codex_file(&self.tree, &found.dir)?;
        let mut skill = Skill {
            description: file.summary(),
            tokens: file.listing_tokens(&format!("{}:{}", self.id, found.name)),
            opt_in: found.opt_in || file.is_internal(),
            is_internal: file.is_internal(),
            has_placeholders: links::has_placeholders(&file.body),
            ..found.clone()
        };
        if !file.code().is_empty() || !codex.fields.code().is_empty() {
            skill.code = render::code_of(self, found)?;
        }
        let of_codex = codex.fields.unknown.iter().map(|key| format!("{key} in {}", codex::FILE));
        skill.unknown_keys = file.fields.unknown.iter().cloned().chain(of_codex).collect();

        let mut note = |kind, detail: String| skill.notes.push(Finding::new(kind, detail));
        if let Some(model) = file.model() {
            note("model", model.to_owned());
        }
        for path in audit::outside_inclusions(&file.body) {
            note("includes", format!("@{path}"));
        }
        // YAML escapes can spell hidden characters that the file itself does not hold.
        if let Some(hidden) = audit::hidden_characters(&file.description()) {
            note("hidden Unicode", format!("description: {hidden}"));
        }
        if let Some(why) = codex.unreadable {
            note("left out", format!("{} is not valid YAML, {why}", codex::FILE));
        }
        Ok(skill)
    }
}
