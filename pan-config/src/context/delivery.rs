//! What a harness should get in a directory, and how much of that a launch has to bring.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;

use super::blocks::Template;
use super::layers::{Kind, Layer, with_rules, with_rules_as_in};
use super::{private_home, region, workspace};
use crate::git::links;
use crate::harness::instructions::{Loaded, Reader, Roots, has_content};
use crate::harness::{Facts, Harness};
use crate::home::Home;
use crate::model::Journal;
use crate::scope::Scope;
use crate::settings::{ContextSettings, Delivery};
use crate::sys::{disk, files};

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
    /// The harness's, for this launch.
    pub config_dir: &'a Utf8Path,
    /// Whether that is an agent's private home.
    pub is_private: bool,
}

impl Recipient<'_> {
    /// Widest layer first. A layer that cannot be read costs a warning.
    pub fn receive(&self, journal: &mut Journal) -> Vec<Received> {
        let mut all: Vec<Received> = Vec::new();
        for layer in Layer::all(self.home, self.scope) {
            let received = match layer.kind {
                Kind::Workspace => self.workspace(&layer, journal),
                _ => layer.source().and_then(|source| self.written(&layer, source, journal)),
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

    /// What a launch would have to bring of `layer` if its file said `text`, and nothing were synced.
    /// Nothing, if that text is malformed.
    pub fn foresee(&self, layer: &Layer, text: &str) -> String {
        let received =
            layer.source_in(text).and_then(|source| self.written(layer, Some(source), &mut Journal::dry()));
        received.ok().flatten().map(|received| received.from_launcher).unwrap_or_default()
    }

    /// A layer that people write. Without a file it has no `source`.
    fn written(
        &self,
        layer: &Layer,
        source: Option<String>,
        journal: &mut Journal,
    ) -> Result<Option<Received>> {
        match (layer.kind, source) {
            (Kind::Global, source) => self.global(layer, source.unwrap_or_default(), journal),
            (_, Some(source)) => self.project(layer, source, journal),
            (_, None) => Ok(None),
        }
    }

    fn global(&self, layer: &Layer, source: String, journal: &mut Journal) -> Result<Option<Received>> {
        // Someone who only uses packs has not asked for the bundled rules.
        let in_use = self.settings.delivery == Delivery::Launch
            || !source.trim().is_empty()
            || has_been_synced(self.home, self.harness);
        let readers = [self.harness];
        if self.is_private && self.settings.delivery == Delivery::Files {
            let content = if in_use {
                with_rules(&source, self.settings, &readers).render(&readers)
            } else {
                String::new()
            };
            let refreshed =
                private_home::refresh(self.home, self.harness, self.config_dir, &content, journal);
            let Facts { title, context, .. } = self.harness.facts();
            journal.attempt(
                &format!("the region of the {title} home's {} not refreshed", context.usual_global),
                refreshed,
            );
        }
        if !in_use {
            return Ok(None);
        }
        let loaded = self.harness.global_file(self.home, self.config_dir)?;
        let synced = loaded.as_ref().and_then(|file| region_of(&file.text)).unwrap_or_default();
        let template = with_rules_as_in(synced, &source, self.settings, &readers);
        Ok(Some(self.through(layer, &template, loaded.as_slice())))
    }

    fn project(&self, layer: &Layer, source: String, journal: &mut Journal) -> Result<Option<Received>> {
        let roots = Roots::of(self.scope);
        let mut loaded = self.harness.project_files(&Reader {
            home: self.home,
            scope: self.scope,
            roots: &roots,
            config_dir: self.config_dir,
        })?;
        // The region of some other project further up says nothing about this one.
        loaded.retain(|file| roots.holding(&file.path).is_some());
        for file in loaded.iter().filter(|file| file.is_refused) {
            if let Some(error) = roots.holding(&file.path).and_then(|root| links::exposure(&file.path, root))
            {
                journal.warn_about(&format!("{} may follow a link that we refuse", self.harness), &error);
            }
        }
        let mut received = self.through(layer, &Template::parse(&source), &loaded);
        if let Some(notes) = roots.here().and_then(|root| self.displaced_notes(root, &loaded, journal)) {
            for text in [&mut received.text, &mut received.from_launcher] {
                *text = format!("{}\n\n{text}", notes.trim_end()).trim_end().to_owned();
            }
        }
        Ok(Some(received))
    }

    /// Sync may create both files. If the user then writes in only one, a harness that prefers the
    /// other would have read those notes but for our file.
    fn displaced_notes(&self, root: &Utf8Path, loaded: &[Loaded], journal: &mut Journal) -> Option<String> {
        let [preferred, displaced] = self.harness.facts().context.synced else { return None };
        let (preferred, displaced) = (root.join(preferred), root.join(displaced));
        let text_of = |path: &Utf8Path| Some(&loaded.iter().find(|file| file.path == path)?.text);
        let notes_in = |text: &str| region::without(text).ok().filter(|notes| has_content(notes));
        let text = text_of(&preferred)?;
        if region::content(text).ok()?.is_none() || notes_in(text).is_some() {
            return None;
        }
        let Ok(real) = links::confine(&displaced, root) else {
            let error = links::exposure(&displaced, root)?;
            journal.warn_about(&format!("the notes in {} not applied", files::name(&displaced)), &error);
            return None;
        };
        if text_of(&real).is_some() {
            return None;
        }
        let lost = format!("the notes in {} not applied", files::name(&displaced));
        notes_in(&journal.attempt(&lost, region::text_at(&real))?)
    }

    fn workspace(&self, layer: &Layer, journal: &mut Journal) -> Result<Option<Received>> {
        let source = workspace::assemble(layer, self.scope, journal)?;
        Ok(Some(self.through(layer, &Template::parse(&source), &[])))
    }

    fn through(&self, layer: &Layer, template: &Template, loaded: &[Loaded]) -> Received {
        let regions = loaded.iter().filter_map(|file| Some((region_of(&file.text)?, file.path.clone())));
        let (have, files): (Vec<_>, _) = regions.unzip();
        Received {
            layer: layer.kind,
            source: layer.file.clone(),
            text: template.render(&[self.harness]),
            files,
            from_launcher: self.lacking(template, &have),
        }
    }

    fn lacking(&self, template: &Template, regions: &[&str]) -> String {
        let lacking = template.missing_from(&regions.join("\n"), self.harness);
        if lacking.is_empty() || regions.is_empty() {
            return lacking;
        }
        // A line that a formatter has rewritten only seems to be missing.
        let mut have: Vec<_> =
            regions.iter().filter_map(|region| template.before_formatting(region, self.harness)).collect();
        if have.is_empty() {
            return lacking;
        }
        have.push(regions.join("\n"));
        template.missing_from(&have.join("\n"), self.harness)
    }
}

/// With broken markers, the harness still reads whatever the file holds.
fn region_of(text: &str) -> Option<&str> {
    region::content(text).unwrap_or(Some(text))
}

/// Whether a sync has rendered the global layer. In doubt it has, so that no launch goes without its rules.
pub fn has_been_synced(home: &Home, harness: Harness) -> bool {
    let stand_in = Harness::synced().find(|synced| *synced == harness).unwrap_or(Harness::DEFAULT);
    disk::exists(&home.rendered_global(stand_in.name())).unwrap_or(true)
}
