//! What a harness should get in a directory, and how much of that a launch has to bring.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::blocks::Template;
use super::layers::{Kind, Layer, with_rules};
use super::readers::{self, AGENTS_MD, CLAUDE_MD};
use super::{region, sync, workspace};
use crate::harness::Harness;
use crate::home::Home;
use crate::launch::Journal;
use crate::mount::CodexHome;
use crate::scope::Scope;
use crate::settings::{ContextSettings, Delivery};
use crate::sys::files;

/// One layer, as one harness receives it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Received {
    pub layer: Kind,
    pub source: Utf8PathBuf,
    pub text: String,
    /// The files with a region that the harness reads by itself.
    pub files: Vec<Utf8PathBuf>,
    /// What those files lack.
    pub from_launcher: String,
}

pub struct Recipient<'a> {
    pub home: &'a Home,
    pub settings: &'a ContextSettings,
    pub scope: &'a Scope,
    pub harness: Harness,
    /// An agent's private Codex home.
    pub codex_home: Option<&'a Utf8Path>,
}

impl Recipient<'_> {
    /// Widest layer first. A layer that cannot be read costs a warning.
    pub fn receive(&self, journal: &mut Journal) -> Vec<Received> {
        let mut all: Vec<Received> = Vec::new();
        for layer in Layer::all(self.home, self.scope) {
            let received = match layer.kind {
                Kind::Global => self.global(&layer, journal),
                Kind::Project => self.project(&layer),
                Kind::Workspace => self.workspace(&layer, journal),
            };
            match received {
                Ok(received) => {
                    all.extend(received.filter(|it| !it.text.is_empty() || !it.from_launcher.is_empty()))
                }
                Err(error) => {
                    journal.warn_about(&format!("{} context not applied", layer.kind.name()), &error)
                }
            }
        }
        all
    }

    fn config_dir(&self) -> Utf8PathBuf {
        self.codex_home.map_or_else(|| self.harness.config_dir(self.home), Utf8Path::to_owned)
    }

    fn global(&self, layer: &Layer, journal: &mut Journal) -> Result<Option<Received>> {
        let source = layer.source()?.unwrap_or_default();
        // Someone who only uses packs has not asked for the bundled rules.
        let in_use = self.settings.delivery == Delivery::Launch
            || !source.trim().is_empty()
            || self.home.rendered_global(self.harness.name()).exists();
        let template =
            if in_use { with_rules(&source, self.settings, &[self.harness]) } else { Template::parse("") };
        if let Some(dir) = self.codex_home.filter(|_| self.settings.delivery == Delivery::Files) {
            let refreshed = self.refresh_private_home(dir, &template.render(&[self.harness]), journal);
            journal.attempt("the region of the Codex home's AGENTS.md not refreshed", refreshed);
        }
        Ok(in_use.then(|| {
            self.through(layer, &template, vec![readers::global_file(self.harness, &self.config_dir())])
        }))
    }

    fn refresh_private_home(&self, dir: &Utf8Path, content: &str, journal: &mut Journal) -> Result<()> {
        let path = dir.join(AGENTS_MD);
        // A link leads to a file that is not this home's alone, and may be tracked.
        if path.is_symlink() {
            return Ok(());
        }
        let before = files::read_text(&path)?.unwrap_or_default();
        let after =
            if content.is_empty() { region::without(&before) } else { region::with(&before, content) };
        let after = after.map_err(|invalid| sync::refusal(&path, &invalid))?;
        if after == before {
            return Ok(());
        }
        journal.write(&path, || {
            CodexHome { dir: dir.to_owned() }.record(self.home)?;
            files::write(&path, after, files::ORDINARY)
        })
    }

    fn project(&self, layer: &Layer) -> Result<Option<Received>> {
        let Some(source) = layer.source()? else { return Ok(None) };
        let mut loaded = readers::project_files(self.home, self.scope, self.harness, &self.config_dir());
        let displaced = self.displaced_notes(&loaded);
        // The region of some other project further up says nothing about this one.
        let roots =
            [self.scope.project_dir(), self.scope.project.as_ref().map(|project| project.path.clone())];
        let roots: Vec<_> = roots.iter().flatten().filter_map(files::identity).collect();
        loaded.retain(|file| file.parent().and_then(files::identity).is_some_and(|dir| roots.contains(&dir)));
        let mut received = self.through(layer, &Template::parse(&source), loaded);
        if let Some(notes) = displaced {
            received.from_launcher = format!("{notes}\n\n{}", received.from_launcher).trim().to_owned();
        }
        Ok(Some(received))
    }

    /// Sync may create both files. If the user then writes in only one, a harness that prefers the
    /// other would have read those notes but for our file.
    fn displaced_notes(&self, loaded: &[Utf8PathBuf]) -> Option<String> {
        let (preferred, displaced) = match self.harness {
            Harness::Claude => (CLAUDE_MD, AGENTS_MD),
            Harness::Pi => (AGENTS_MD, CLAUDE_MD),
            Harness::Codex => return None,
        };
        let root = files::real_path(&self.scope.project_dir()?);
        let (preferred, displaced) = (root.join(preferred), root.join(displaced));
        if !loaded.contains(&preferred) || loaded.contains(&displaced) {
            return None;
        }
        let text = files::peek(&preferred)?;
        let is_only_ours =
            region::content(&text).ok()?.is_some() && !readers::has_content(&region::without(&text).ok()?);
        let notes = is_only_ours.then(|| files::peek(&files::confine(&displaced, &root).ok()?))??;
        region::without(&notes).ok().filter(|notes| readers::has_content(notes))
    }

    fn workspace(&self, layer: &Layer, journal: &mut Journal) -> Result<Option<Received>> {
        let mut source = workspace::assemble(layer, self.scope, journal)?;
        // Overdeck's own file may hold a copy of the project layer, rendered for Claude Code.
        if source.contains("\n---\n")
            && let Some(project) = Layer::project(self.scope).and_then(|project| project.source().ok()?)
        {
            source = source.replacen(&Template::parse(&project).render(&[Harness::Claude]), "", 1);
        }
        Ok(Some(self.through(layer, &Template::parse(&source), Vec::new())))
    }

    fn through(&self, layer: &Layer, template: &Template, loaded: Vec<Utf8PathBuf>) -> Received {
        let region_of = |file: Utf8PathBuf| {
            let text = files::peek(&file)?;
            // With broken markers, the harness still reads whatever the file holds.
            Some((region::content(&text).unwrap_or(Some(&text))?.to_owned(), file))
        };
        let (have, files): (String, _) = loaded.into_iter().filter_map(region_of).unzip();
        Received {
            layer: layer.kind,
            source: layer.file.clone(),
            text: template.render(&[self.harness]),
            files,
            from_launcher: template.missing_from(&have, self.harness),
        }
    }
}
