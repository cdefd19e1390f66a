//! Surveying a pack's files.

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::assemble::linker::Linker;
use super::assemble::{self, Options};
use super::discover::discover;
use super::known::Defaults;
use super::plugin::{self, document};
use super::read::read_codex_file;
use super::{Contents, carried, inspect, lacks, omissions};
use crate::error::Hint;
use crate::model::{PartKind, Skill, Skipped, Survey, Tree};
use crate::names::{PackId, slugify};
use crate::settings::ReadOptions;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Blurb, Finding, audit, links};
use crate::special;
use crate::sys::files;
use crate::sys::observe::Observe;

impl Contents {
    /// Reads an author's working directory. Its id is its plugin's name, or else its own.
    pub fn of_directory(dir: &Utf8Path, read_options: &ReadOptions) -> Result<Self> {
        let real = dir.real().filter(|dir| dir.status().is_dir());
        let dir = real
            .with_context(|| format!("{dir} is not a directory"))
            .hint("give the pack's top directory")?;
        let tree = Tree::working(&dir);
        let declared = carried::manifest(&tree, "")["name"].as_str().map(slugify);
        let mut ids = declared.into_iter().chain([slugify(files::name(&dir))]);
        let id = ids.find_map(|id| PackId::parse(&id).ok()).map_or_else(|| PackId::parse("dev"), Ok)?;
        // The user did not choose this id, so it brings no known pack's behaviour.
        let read_options =
            ReadOptions { path: Some(read_options.path.clone().unwrap_or_default()), ..read_options.clone() };
        Self::read(&id, Defaults::default(), tree, &read_options)
    }

    pub fn read(id: &PackId, defaults: Defaults, tree: Tree, read_options: &ReadOptions) -> Result<Self> {
        let tree = if read_options.whole { tree.with_links_resolved() } else { tree };
        let (plugins, mut found) = match read_options.whole {
            true => plugin::discover(&tree, id, &defaults, read_options)?,
            false => (Vec::new(), discover(&tree, id, &defaults, read_options)?),
        };
        let everything = tree.walk("")?;
        omissions::note(&tree, &everything, &mut found);
        let survey = Survey {
            adapter: found.adapter,
            is_whole: read_options.whole,
            plugins,
            elsewhere: omissions::skill_files_elsewhere(&everything, &found),
            root: found.root.clone(),
            layout: found.layout,
            skills: found.skills,
            skipped: found.skipped,
            ..Survey::default()
        };
        let mut contents = Self { id: id.clone(), defaults, tree, survey };
        contents.survey.skills =
            contents.survey.skills.iter().map(|skill| contents.describe(skill)).collect::<Result<_>>()?;
        let assembled = contents.assemble(&Options::everything(&contents.survey))?;

        let Self { tree, survey, .. } = &mut contents;
        for refused in assembled.refused {
            survey.skills.retain(|skill| {
                skill.file != refused.path && Skipped::new(&skill.dir, "").path != refused.path
            });
            survey.skipped.push(refused);
        }
        inspect::inspect(tree, &assembled.files, survey)?;
        if let Some(integration) = special::with_adapter(survey.adapter) {
            integration.amend(tree, survey)?;
        }
        if !survey.is_whole {
            found.plugin_roots.push(found.root);
            survey.plugin_names = carried::plugin_names(tree, &found.plugin_roots, id);
            survey.not_applied = carried::not_applied(tree, &found.plugin_roots, &found.entries, survey);
            if special::with_adapter(survey.adapter).is_none() && special::with_id(id).is_none() {
                lacks::note(tree, &assembled.files, survey)?;
            }
        }
        Ok(contents)
    }

    /// `found`, with all that its two own files say.
    fn describe(&self, found: &Skill) -> Result<Skill> {
        let file = self.read_document(found)?;
        let codex = match found.kind {
            PartKind::Skill => read_codex_file(&self.tree, &found.dir)?,
            _ => CodexFile::parse(""),
        };
        let listed_as =
            if self.survey.is_whole { found.name.clone() } else { format!("{}:{}", self.id, found.name) };
        let mut skill = Skill {
            description: file.summary(),
            blurb: Blurb::of(&file, &codex),
            tokens: if found.kind == PartKind::Style { 0 } else { file.listing_tokens(&listed_as) },
            opt_in: found.opt_in || file.is_internal(),
            is_internal: file.is_internal(),
            has_placeholders: links::has_placeholders(&file.body),
            ..found.clone()
        };
        if !file.code().is_empty() || !codex.fields.code().is_empty() {
            skill.code = match self.survey.is_whole {
                true => [
                    document::relinked(&self.tree, found, &mut Linker::outside(self, found))?.code(),
                    codex.fields.code(),
                ]
                .concat(),
                false => assemble::code_of(self, found)?,
            };
        }
        let of_codex = codex.fields.unknown.iter().map(|key| format!("{key} in {}", codex::FILE));
        skill.unknown_keys = file.fields.unknown.iter().cloned().chain(of_codex).collect();

        let mut note = |kind, detail: String| skill.notes.push(Finding::new(kind, detail));
        if let Some(model) = file.model() {
            note("model", model.to_owned());
        }
        // In a whole pack, those that matter are code.
        for path in audit::outside_inclusions(if self.survey.is_whole { "" } else { &file.body }) {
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
