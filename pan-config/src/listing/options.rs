//! The options of plugins: what each has here, and what it lacks.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use serde::Serialize;

use crate::error::{problem, unknown};
use crate::harness::Harness;
use crate::home::Home;
use crate::model::Plugin;
use crate::model::program::Piece;
use crate::model::servers::{Connection, Servers};
use crate::names::{PackId, PluginId};
use crate::settings::PackEntry;
use crate::settings::options::{Declared, Owner, Stored};
use crate::state::{Registry, Trial};
use crate::store::Cached;
use crate::text::{enumerated, shell_word};

/// A plugin of a trusted or a tried pack, with the options that it declares, if any.
pub struct PluginOptions {
    /// As `pan option` takes it.
    pub id: String,
    pub source: String,
    pub declared: Vec<Declared>,
    pub plugin: Plugin,
    home: Utf8PathBuf,
    allows_code: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OptionRow<'a> {
    #[serde(flatten)]
    pub option: &'a Declared,
    /// `project` or `global`.
    pub set_at: Option<&'static str>,
    /// `None` for a secret too.
    pub value: Option<String>,
    pub env: Option<String>,
    /// Why the plugin does not get a value that it should.
    pub problem: Option<String>,
}

/// An option that wants the user's attention.
#[derive(Serialize)]
pub struct MissingOption {
    pub plugin: String,
    pub key: String,
    pub problem: String,
    pub command: String,
}

impl PluginOptions {
    pub fn of_pack(home: &Home, entry: &PackEntry) -> Result<Vec<Self>> {
        Self::read(home, home, entry, &entry.id)
    }

    /// They go by the trial's key, since the id of a tried pack may be that of another source.
    pub fn of_trial(home: &Home, trial: &Trial) -> Result<Vec<Self>> {
        let mut plugins = Vec::new();
        for entry in trial.packs()? {
            plugins.extend(Self::read(home, trial.home(), &entry, trial.key())?);
        }
        Ok(plugins)
    }

    fn read(home: &Home, cache: &Home, entry: &PackEntry, pack: &str) -> Result<Vec<Self>> {
        if !entry.read_options.whole {
            return Ok(Vec::new());
        }

        let cached = Cached::open(cache, entry)?;
        let code = cached.code_states(&cached.index()?)?;
        let of_plugin = |plugin: Plugin| Self {
            id: PluginId { plugin: &plugin.name, pack }.to_string(),
            source: entry.url.essence(),
            declared: Declared::all(&plugin.manifest),
            home: home.root().to_owned(),
            allows_code: code.allows(&plugin.name),
            plugin,
        };
        Ok(cached.survey()?.plugins.into_iter().map(of_plugin).collect())
    }

    /// Those of every pack, and then those of the trials.
    pub fn all(home: &Home, registry: &Registry) -> Result<Vec<Self>> {
        let mut plugins = Vec::new();
        for entry in registry.iter() {
            plugins.extend(Self::of_pack(home, entry)?);
        }
        for trial in Trial::all(home)? {
            plugins.extend(Self::of_trial(home, &trial)?);
        }
        Ok(plugins)
    }

    /// `typed` is `name@pack`, or a name that only one source has.
    pub fn named(home: &Home, registry: &Registry, typed: &str) -> Result<Self> {
        let mut known = match PluginId::parse(typed).and_then(|id| PackId::parse(id.pack).ok()) {
            Some(pack) if registry.mentions(&pack) => Self::of_pack(home, registry.pack(&pack)?)?,
            _ => Self::all(home, registry)?,
        };

        let found: Vec<_> = known.extract_if(.., |it| it.id == typed || it.plugin.name == typed).collect();
        if found.iter().any(|other| other.source != found[0].source) {
            let choices: Vec<_> = found.iter().map(|it| format!("{} ({})", it.id, it.source)).collect();
            bail!(problem(
                format_args!("several plugins are called {typed}"),
                format_args!("write {}", enumerated(choices.iter().map(String::as_str), "or"))
            ));
        }
        found.into_iter().next().ok_or_else(|| {
            let hint = "only the plugins of whole packs have options, and pan list PACK shows those";
            unknown("plugin", typed, known.iter().map(|it| &it.id), hint)
        })
    }

    pub fn option(&self, key: &str) -> Result<&Declared> {
        self.declared.iter().find(|option| option.key == key).ok_or_else(|| {
            let keys = self.declared.iter().map(|option| &option.key);
            unknown("option", key, keys, format_args!("pan option {} lists them", shell_word(&self.id)))
        })
    }

    pub fn owner<'a>(&'a self, project: Option<&'a str>) -> Owner<'a> {
        Owner { home: &self.home, source: &self.source, plugin: &self.plugin.name, project }
    }

    pub fn rows(&self, project: Option<&str>) -> Result<Vec<OptionRow<'_>>> {
        self.declared.iter().map(|option| OptionRow::of(option, &self.owner(project))).collect()
    }

    pub fn missing(&self, project: Option<&str>) -> Result<Vec<MissingOption>> {
        let mut missing = Vec::new();
        for OptionRow { option, problem, .. } in self.rows(project)? {
            // Only code gets a secret.
            if let Some(problem) = problem
                && (self.allows_code || !option.is_sensitive)
            {
                missing.push(MissingOption {
                    plugin: self.id.clone(),
                    key: option.key.clone(),
                    problem,
                    command: option.command(&self.id, project.is_none()),
                });
            }
        }
        Ok(missing)
    }

    /// Whether a remote server gets the option in a header or in its URL.
    pub fn is_for_a_remote_server(&self, option: &Declared) -> bool {
        let is_it = |piece: &Piece<'_>| matches!(piece, Piece::Option { key, .. } if *key == option.key);
        let mut servers =
            Harness::all().flat_map(|harness| Servers::of(&self.plugin, harness.name()).declared);
        servers.any(|server| match &server.connection {
            Some(Connection::Remote(remote)) => {
                let headers = remote.headers.iter().map(|(_, value)| value);
                headers.chain([&remote.url]).any(|template| template.pieces().iter().any(is_it))
            }
            _ => false,
        })
    }
}

impl<'a> OptionRow<'a> {
    fn of(option: &'a Declared, owner: &Owner<'_>) -> Result<Self> {
        let level = owner.level_of(&option.key)?;
        let set_at = level.map(|level| if level.project.is_some() { "project" } else { "global" });
        let mut row = Self { option, set_at, value: None, env: None, problem: None };

        let Some(stored) = owner.get(&option.key)? else {
            row.problem = option.needs_value().then(|| "it is required, and pan has no value for it".into());
            return Ok(row);
        };
        match &stored {
            Stored::Value(text) if !option.is_sensitive => row.value = Some(text.clone()),
            Stored::Value(_) | Stored::Secret(_) => {}
            Stored::Env(name) => row.env = Some(name.clone()),
        }
        row.problem = match (stored.read_as(option), &row.env) {
            (Ok(None), Some(name)) if option.needs_value() => Some(format!("${name} is not set")),
            (Ok(_), _) => None,
            (Err(error), _) => Some(format!("{error:#}")),
        };
        Ok(row)
    }
}

impl MissingOption {
    pub fn message(&self) -> String {
        format!("{} lacks its option {}: {}", self.plugin, self.key, self.problem)
    }
}
