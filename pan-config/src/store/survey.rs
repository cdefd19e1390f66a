//! Surveying a pack's files.

use std::mem::take;

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::assemble::linker::Linker;
use super::assemble::{self, Assembled, Options};
use super::discover::discover;
use super::known::Defaults;
use super::lacks::Depths;
use super::plugin::{self, document};
use super::quota::Quota;
use super::read::read_codex_file;
use super::{Contents, carried, inspect, omissions, spelling};
use crate::error::problem;
use crate::model::{Discovery, Files, PartKind, Plugin, Skill, Skipped, Survey, Tree, UNFINISHED};
use crate::names::{PackId, slugify};
use crate::settings::ReadOptions;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Blurb, Finding, audit, links};
use crate::special;
use crate::sys::{disk, files};

/// The one plugin of a skills-only pack.
fn gather(id: &str, mut found: Discovery) -> (Vec<Plugin>, Discovery) {
    for skill in &mut found.skills {
        skill.gathered_into = Some(id.to_owned());
    }
    let plugin =
        Plugin { name: id.to_owned(), is_gathered: true, root: found.root.clone(), ..Plugin::default() };
    (vec![plugin], found)
}

impl Contents {
    /// Reads an author's working directory. Its id is its plugin's name, or else its own.
    pub fn of_directory(dir: &Utf8Path, read_options: &ReadOptions) -> Result<Self> {
        if !disk::is_dir(dir)? {
            bail!(problem(format_args!("{dir} is not a directory"), "give the pack's top directory"));
        }
        let dir = disk::real(dir)?.unwrap_or_else(|| dir.to_owned());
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
        let mut contents = Self { id: id.clone(), defaults, tree, survey: Survey::default() };
        let surveyed = contents.fill_survey(read_options);
        contents.tree.checked(surveyed)?;
        Ok(contents)
    }

    fn fill_survey(&mut self, read_options: &ReadOptions) -> Result<()> {
        let found = self.find(read_options)?;
        Quota::check_copies(&self.tree, self.survey.authored().map(|plugin| &plugin.root))?;
        let skills = self.survey.skills.iter().filter(|document| document.kind == PartKind::Skill);
        Quota::check_copies(&self.tree, skills.map(|skill| &skill.dir))?;

        self.survey.skills =
            self.survey.skills.iter().map(|skill| self.describe(skill)).collect::<Result<_>>()?;
        let Assembled { files, refused } = self.assemble(&Options::everything(&self.survey))?;
        for refused in refused {
            let is_refused = |skill: &Skill| {
                skill.file == refused.path || Skipped::new(&skill.dir, "").path == refused.path
            };
            self.survey.skills.retain(|skill| !is_refused(skill));
            self.survey.skipped.push(refused);
        }

        inspect::inspect(&self.tree, &files, &mut self.survey)?;
        if let Some(integration) = special::with_adapter(self.survey.adapter) {
            integration.amend(&self.tree, &mut self.survey)?;
        }
        if !read_options.whole {
            self.note_what_skills_leave_out(found, &files, read_options)?;
        }
        Ok(())
    }

    /// Starts the survey with what there is, and where. Returns the rest of the discovery.
    fn find(&mut self, read_options: &ReadOptions) -> Result<Discovery> {
        let Self { id, defaults, tree, .. } = self;
        // First, since it refuses links that multiply without end.
        let everything = tree.walk("")?;
        let (plugins, mut found) = match read_options.whole {
            true => plugin::discover(tree, id, defaults, read_options)?,
            false => gather(id, discover(tree, id, defaults, read_options)?),
        };
        omissions::note(tree, &everything, &mut found)?;
        if special::with_adapter(found.adapter).is_none() {
            spelling::note(tree, read_options.whole, &mut found)?;
        }

        self.survey = Survey {
            adapter: found.adapter,

            plugins,
            elsewhere: omissions::skill_files_elsewhere(&everything, &found),
            root: found.root.clone(),
            layout: found.layout.take(),
            skills: take(&mut found.skills),
            skipped: take(&mut found.skipped),
            warnings: take(&mut found.warnings),
            broken_manifest: found.broken_manifest.take(),
            ..Survey::default()
        };
        Ok(found)
    }

    fn note_what_skills_leave_out(
        &mut self,
        mut found: Discovery,
        mounted: &Files,
        read_options: &ReadOptions,
    ) -> Result<()> {
        let Self { id, defaults, tree, survey } = self;
        found.plugin_roots.push(found.root);
        survey.plugin_names = carried::plugin_names(tree, &found.plugin_roots, id);
        survey.not_applied = carried::not_applied(tree, &found.plugin_roots, &found.entries, survey);
        if special::with_adapter(survey.adapter).is_some() || special::with_id(id).is_some() {
            return Ok(());
        }

        let whole_tree = tree.with_links_resolved();
        let as_whole =
            whole_tree.walk("").and_then(|_| plugin::discover(&whole_tree, id, defaults, read_options));
        // A pack that would be refused as a whole one gains nothing by it.
        let Ok((_, whole)) = as_whole else { return Ok(()) };
        Depths { id, mounted, tree, whole_tree: &whole_tree, whole_documents: &whole.skills }.note(survey)
    }

    /// `found`, with all that its two own files say.
    fn describe(&self, found: &Skill) -> Result<Skill> {
        let file = self.read_document(found)?;
        let codex = match found.kind {
            PartKind::Skill => read_codex_file(&self.tree, &found.dir)?,
            _ => CodexFile::parse(""),
        };
        let mut skill = Skill {
            blurb: Blurb::of(&file, &codex),
            opt_in: found.opt_in || file.is_internal(),
            is_internal: file.is_internal(),
            has_placeholders: links::has_placeholders(&file.body),
            names_options: file.body.contains("${user_config."),
            ..found.clone()
        };
        if !file.code().is_empty() || !codex.fields.code().is_empty() {
            skill.code = if found.is_gathered() {
                assemble::code_of(self, found)?
            } else {
                let relinked = document::relinked(&self.tree, found, &mut Linker::outside(self, found))?;
                [relinked.code(), codex.fields.code()].concat()
            };
        }
        let of_codex = codex.fields.unknown.iter().map(|key| format!("{key} in {}", codex::FILE));
        skill.unknown_keys = file.fields.unknown.iter().cloned().chain(of_codex).collect();

        let mut note = |kind, detail: String| skill.notes.push(Finding::new(kind, detail));
        if let Some(sign) = file.unfinished() {
            note(UNFINISHED, sign.to_owned());
        }
        if let Some(model) = file.model() {
            note("model", model.to_owned());
        }
        // In an author's plugin, those that matter are code.
        for path in audit::outside_inclusions(if found.is_gathered() { &file.body } else { "" }) {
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
