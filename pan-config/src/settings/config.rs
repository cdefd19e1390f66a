//! `config.yaml`: the pack registry, the global toggles and the context settings.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Flags, Overrides, flags};
use crate::error::{problem, unknown};
use crate::home::Home;
use crate::names::{check_pack_id, is_commit};
use crate::pack::tree::normalize;
use crate::pack::{Adapter, known};
use crate::yaml::{Edit, Invalid, Literal, Node};

#[derive(Debug, Default)]
pub struct Config {
    pub packs: BTreeMap<String, PackEntry>,
    /// Registry entries that cannot be used, each with the reason.
    pub malformed: BTreeMap<String, String>,
    pub overrides: Overrides,
    pub context: ContextSettings,
}

/// A trusted pack.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackEntry {
    pub id: String,
    pub url: String,
    pub reference: String,
    pub commit: String,
    pub reading: Reading,
    /// The digest of the pack code that the user allowed.
    pub allow_code: Option<String>,
    /// Consent to a runtime pack's browser runtime.
    pub browser: bool,
}

/// The user's choices about which skills of a commit make up the pack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub adapter: Option<Adapter>,
    pub path: Option<String>,
    pub plugins: Vec<String>,
    pub fix_names: bool,
}

#[derive(Debug, Default)]
pub struct ContextSettings {
    pub delivery: Delivery,
    pub keep_beads: bool,
    pub rules: Flags,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// `pan sync` writes regions into the harnesses' files, and launches add the rest.
    #[default]
    Files,
    /// Launches deliver everything.
    Launch,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        super::load(&home.config(), Self::read)
    }

    /// Changes the file, given what it says at the moment of the change.
    pub(crate) fn update<T>(home: &Home, change: impl FnOnce(&Self, &mut Edit) -> Result<T>) -> Result<T> {
        super::update(&home.config(), &home.lock_file("config.yaml"), |edit| {
            change(&Self::read(edit.root())?, edit)
        })
    }

    fn read(root: &Node) -> Result<Self> {
        let skills = root.section("skills")?;
        let mut config = Self {
            overrides: Overrides::read(skills, "pack_overrides", "overrides")?,
            context: ContextSettings::read(root.section("context")?)?,
            ..Self::default()
        };
        for (id, node) in skills.section("packs")?.entries() {
            match PackEntry::read(id, node) {
                Ok(entry) => drop(config.packs.insert(id.to_owned(), entry)),
                Err(error) => {
                    drop(config.malformed.insert(id.to_owned(), format!("line {}: {error}", node.line)))
                }
            }
        }
        Ok(config)
    }

    /// Whether the registry has the id at all, usable or not.
    pub fn mentions(&self, id: &str) -> bool {
        self.packs.contains_key(id) || self.malformed.contains_key(id)
    }

    pub fn pack(&self, id: &str) -> Result<&PackEntry> {
        if let Some(reason) = self.malformed.get(id) {
            let message = format!("pack {id} has an unusable entry in config.yaml, {reason}");
            bail!(problem(message, format_args!("correct it, or run pan skills pack remove {id}")));
        }
        let hint = "pan skills pack list shows the registered packs, and pan skills pack add adds one";
        self.packs.get(id).ok_or_else(|| unknown("pack", id, self.packs.keys(), hint))
    }
}

impl PackEntry {
    /// The adapter, where the user or the pack's id settles it without a look at its files.
    pub fn adapter(&self) -> Option<Adapter> {
        self.reading.adapter.or(known::options(&self.id).adapter)
    }

    pub(crate) fn read(id: &str, node: &Node) -> Result<Self> {
        check_pack_id(id)?;
        let word = |key: &str| {
            let text = node.get(key).text().filter(|text| !text.is_empty() && !text.starts_with('-'));
            text.map(str::to_owned).with_context(|| format!("`{key}` is missing or invalid"))
        };
        let commit = word("commit")?;
        ensure!(is_commit(&commit), "`commit` must be 40 lower-case hex digits, or 64 for SHA-256");
        let adapter = node.get("adapter").text();
        let adapter =
            adapter.map(|name| Adapter::from_str(name, false).ok().context("`adapter` is not one we know"));
        let path =
            node.get("path").text().map(|path| normalize("", path).context("`path` leaves the repository"));
        Ok(Self {
            id: id.to_owned(),
            url: word("url")?,
            reference: word("ref")?,
            commit,
            reading: Reading {
                adapter: adapter.transpose()?,
                path: path.transpose()?,
                plugins: node.get("plugins").texts(),
                fix_names: node.get("fix_names").flag() == Some(true),
            },
            allow_code: node.get("allow_code").text().map(str::to_owned),
            browser: node.get("browser").flag() == Some(true),
        })
    }

    /// Writes the entry under the map at `registry`. Keys that are not ours stay.
    pub(crate) fn write(&self, edit: &mut Edit, registry: &[&str]) -> Result<()> {
        let Reading { adapter, path, plugins, fix_names } = &self.reading;
        let fields = [
            ("url", Some(Literal::Text(&self.url))),
            ("ref", Some(Literal::Text(&self.reference))),
            ("commit", Some(Literal::Text(&self.commit))),
            ("adapter", adapter.map(|adapter| Literal::Text(adapter.name()))),
            ("path", path.as_deref().map(Literal::Text)),
            ("plugins", (!plugins.is_empty()).then_some(Literal::List(plugins))),
            ("fix_names", fix_names.then_some(Literal::Flag(true))),
            ("allow_code", self.allow_code.as_deref().map(Literal::Text)),
            ("browser", self.browser.then_some(Literal::Flag(true))),
        ];
        fields
            .into_iter()
            .try_for_each(|(key, value)| edit.put(&[registry, &[&self.id, key]].concat(), value))
    }
}

impl ContextSettings {
    fn read(node: &Node) -> Result<Self> {
        let delivery = node.get("delivery");
        Ok(Self {
            delivery: match delivery.text() {
                None | Some("files") => Delivery::Files,
                Some("launch") => Delivery::Launch,
                Some(other) => {
                    let reason = format!("`delivery` must be `files` or `launch`, not `{other}`");
                    bail!(Invalid { line: delivery.line, reason })
                }
            },
            keep_beads: node.get("keep_beads").flag() == Some(true),
            rules: flags(node.section("rules")?),
        })
    }
}
