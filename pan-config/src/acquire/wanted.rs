//! A source as the user typed it, and which pack that is.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use crate::error::{problem, suggest};
use crate::git::source::Source;
use crate::home::Home;
use crate::model::Known;
use crate::names::{PackId, is_slug, redact};
use crate::settings::{Adapter, Marketplace, ReadOptions, Settings};
use crate::special;
use crate::state::{Registry, Trial};
use crate::store::known;
use crate::sys::disk;
use crate::text::{Digest, shell_word};

#[derive(Clone, Default)]
pub struct Wanted {
    /// An id, or a source to derive one from.
    pub first: String,
    pub source: Option<String>,
    pub reference: Option<String>,
    pub read_options: ReadOptions,
    /// The marketplace whose entry this is.
    pub listed_in: Option<Marketplace>,
}

/// The hint is the `update` that does what `request` asks.
pub(super) fn refuse_if_registered(settings: &Settings, id: &str, request: &Wanted) -> Result<()> {
    let registry = Registry::global(settings)?;
    if !registry.mentions(id) {
        return Ok(());
    }
    let message = format!("pack {id} is already registered");
    let registered = registry.pack(id).context(message.clone())?;
    let mut hint = format!("use pan skills pack update {id}");
    if let Some(typed) = request.typed_source() {
        let source = Source::parse(typed, &settings.home)?;
        if source.place.is_named() || source.url.without_credentials() != registered.url.without_credentials()
        {
            hint += &flag("source", &redact(typed));
        }
        if !source.url.is_same_repository(&registered.url) {
            hint = format!("give this other repository an id of its own, or {hint}");
        }
    }
    bail!(problem(message, hint + &request.flags()))
}

impl Wanted {
    pub(crate) fn source(&self, home: &Home) -> Result<Source> {
        match self.typed_source() {
            Some(typed) if self.source.is_some() || !is_slug(typed) => Source::parse(typed, home),
            _ => Ok(identify(home, self)?.1),
        }
    }

    /// The same for the source of `entry`, if the request gives the id of that pack.
    pub fn by_source(self, registry: &Registry) -> Self {
        let Some(entry) = registry.get(&self.first) else { return self };
        let path = self.read_options.path.or(entry.read_options.path.clone());
        Self {
            source: Some(entry.url.expose().to_owned()),
            read_options: ReadOptions { path, ..self.read_options },
            ..self
        }
    }

    /// Its trial with these `plugins`, whatever its ref.
    pub fn trial(&self, home: &Home, purpose: &str, plugins: &[String]) -> Result<Trial> {
        let mut key = Digest::default();
        key.add(purpose)
            .add(self.source(home)?.identity())
            .add(self.read_options.path.as_deref().unwrap_or_default());
        for plugin in BTreeSet::from_iter(plugins) {
            key.add(plugin);
        }
        Ok(Trial::named(home, &key.short()))
    }

    /// `None` for the id of a known pack alone.
    fn typed_source(&self) -> Option<&str> {
        match &self.source {
            Some(source) => Some(source),
            None if known::find(&self.first).is_some() => None,
            None => Some(&self.first),
        }
    }

    /// The flags that made this request, each after a space.
    fn flags(&self) -> String {
        let ReadOptions { adapter, path, plugins, fix_names, whole, listed_as: _ } = &self.read_options;
        let mut flags = String::new();
        flags.extend(self.reference.iter().map(|reference| flag("ref", reference)));
        flags.extend(path.iter().map(|path| flag("path", path)));
        flags.extend(plugins.iter().map(|plugin| flag("plugin", plugin)));
        flags.extend(adapter.iter().map(|adapter| flag("adapter", adapter.name())));
        flags.extend(fix_names.then_some(" --fix-names"));
        flags.extend(whole.then_some(" --whole"));
        flags
    }
}

fn flag(name: &str, value: &str) -> String {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    format!(" --{name}{separator}{}", shell_word(value))
}

pub(super) fn identify(home: &Home, request: &Wanted) -> Result<(PackId, Source)> {
    let first = &request.first;
    if let Some(source) = &request.source {
        let source = Source::parse(source, home)?;
        return Ok((PackId::parse(first)?, source));
    }
    if let Some(known) = known::find(first) {
        return Ok((PackId::parse(first)?, Source::parse(known.url, home)?));
    }
    if is_slug(first) && !disk::is_dir(&home.expand(first))? {
        let otherwise = format!(
            "give owner/repo, a URL or a path; pan skills pack add {first} SOURCE names the pack too"
        );
        let hint = suggest(first, known::all().map(|known| known.id), otherwise);
        bail!(problem(format_args!("{first} is not a known pack, so it needs a source"), hint));
    }
    let source = Source::parse(first, home)?;
    // A repository of plugins is not the one known pack that lives in it.
    let is_it = |known: &&Known| {
        known.is_usual_source(&source.url)
            && (known.plugin_root.is_empty() || source.url.is_same_repository(&known.url.into()))
    };
    if let Some(known) = known::all().find(is_it) {
        return Ok((PackId::parse(known.id)?, source));
    }
    Ok((derived_id(&source.derive_id(), request)?, source))
}

/// An id that the user did not type.
pub(super) fn derived_id(text: &str, request: &Wanted) -> Result<PackId> {
    let hint = "name the pack yourself: pan skills pack add ID SOURCE";
    let id = PackId::parse(text).map_err(|error| problem(error, hint))?;
    // A repository must not get an adapter, or its code run, merely by what it is called.
    let goes_by_id =
        special::with_id(&id).is_some_and(|integration| integration.facts().own_adapter.is_none());
    if goes_by_id || (known::is_special(&id) && request.read_options.adapter.is_none()) {
        let effect = match known::options(&id).adapter.is_some_and(Adapter::is_runtime) {
            true => "runs a pack's setup",
            false => "has behaviour of its own",
        };
        bail!(problem(format_args!("the id {id} {effect}, and this is not its usual source"), hint));
    }
    Ok(id)
}
