//! One pack of a registry or a team file.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use camino::Utf8Path;
use clap::ValueEnum;
use serde::{Deserialize, Serialize, Serializer};

use super::Consents;
use super::edits::Edit as FileEdit;
use crate::names::path::normalize;
use crate::names::{Commit, PackId, SourceUrl};
use crate::yaml::{Edit, Invalid, Literal, Node, Shape};

/// A trusted pack, or without its consents a pin. Its serialized form is stored, and has no credentials.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackEntry {
    pub id: PackId,
    #[serde(serialize_with = "without_credentials")]
    pub url: SourceUrl,
    #[serde(rename = "ref")]
    pub reference: String,
    pub commit: Commit,
    pub read_options: ReadOptions,
    #[serde(default, rename = "allow_code")]
    pub consents: Consents,
    /// Consent to a runtime pack's browser runtime.
    pub browser: bool,
    /// Those that apply where it was looked up, in the order of their files.
    #[serde(skip)]
    pub edits: Vec<FileEdit>,
    /// For a linked folder. That has no commit, and its `url` is its path.
    #[serde(skip)]
    pub(crate) folder: Option<Folder>,
}

/// Names the copy of a linked folder, once one is made. Clones share it, so that one command sees one state.
#[derive(Clone, Debug, Default)]
pub struct Folder(pub(crate) Arc<OnceLock<Commit>>);

impl PartialEq for Folder {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The user's choices about which skills of a commit make up the pack.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReadOptions {
    pub adapter: Option<Adapter>,
    pub path: Option<String>,
    pub plugins: Vec<String>,
    pub fix_names: bool,
    /// Whole plugins by Claude Code's rules, and not skills only by Overdeck's.
    pub whole: bool,
    /// For a whole pack that another repository's marketplace led to: the entry there, as JSON.
    pub listed_as: Option<String>,
}

impl ReadOptions {
    pub fn depth(&self) -> &'static str {
        if self.whole { "whole" } else { "skills-only" }
    }
}

pub(super) fn without_credentials<S: Serializer>(url: &SourceUrl, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(url.without_credentials().expose())
}

impl PackEntry {
    /// All that [`Self::read`] reads.
    pub(super) const KEYS: [(&str, Shape); 11] = [
        ("url", Shape::Text),
        ("ref", Shape::Text),
        ("commit", Shape::Text),
        ("adapter", Shape::Text),
        ("path", Shape::Text),
        ("plugins", Shape::Texts),
        ("fix_names", Shape::Flag),
        ("whole", Shape::Flag),
        ("listed_as", Shape::Text),
        ("allow_code", Shape::Text),
        ("browser", Shape::Flag),
    ];

    /// Whether trust in the one is trust in the other: one commit of one source, read in one way.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.commit == other.commit && self.is_read_like(other)
    }

    pub(crate) fn is_read_like(&self, other: &Self) -> bool {
        self.read_options == other.read_options
            && self.is_link() == other.is_link()
            && self.url.is_same_repository(&other.url)
    }

    /// Whether it differs in nothing but its consents to code.
    pub(crate) fn is_at(&self, other: &Self) -> bool {
        *self == Self { consents: self.consents.clone(), ..other.clone() }
    }

    /// What its marketplace called a plugin that it only points to.
    pub fn listed_name(&self) -> Option<String> {
        let entry: serde_json::Value = serde_json::from_str(self.read_options.listed_as.as_ref()?).ok()?;
        entry["name"].as_str().map(str::to_owned)
    }

    /// Without credentials or consents.
    pub(crate) fn as_pin(&self) -> Self {
        Self {
            url: self.url.without_credentials(),
            consents: Consents::default(),
            browser: false,
            ..self.unedited()
        }
    }

    pub fn unedited(&self) -> Self {
        Self { edits: Vec::new(), ..self.clone() }
    }

    pub fn is_link(&self) -> bool {
        self.folder.is_some()
    }

    pub(crate) fn of_folder(id: PackId, dir: &Utf8Path) -> Self {
        Self {
            id,
            url: dir.as_str().into(),
            reference: "linked".into(),
            commit: Commit::none(),
            read_options: ReadOptions { whole: true, ..ReadOptions::default() },
            consents: Consents::default(),
            browser: false,
            edits: Vec::new(),
            folder: Some(Folder::default()),
        }
    }

    /// An entry of `skills.links`.
    pub(crate) fn read_link(id: &str, node: &Node) -> Result<Self> {
        let dir = node.get("path").text().map(Utf8Path::new).filter(|dir| dir.is_absolute());
        let entry = Self::of_folder(PackId::parse(id)?, dir.context("`path` is missing or not absolute")?);
        Ok(Self { consents: node.get("allow_code").text().map(str::to_owned).into(), ..entry })
    }

    /// Overdeck would try to fetch a linked folder, so those have a map of their own.
    pub(crate) fn register(&self, config: &mut Edit) -> Result<()> {
        if !self.is_link() {
            return self.write(config, &["skills", "packs"]);
        }
        let consents: Option<String> = self.consents.clone().into();
        config.put(&["skills", "links", &self.id, "path"], Some(Literal::Text(self.url.expose())))?;
        config.put(&["skills", "links", &self.id, "allow_code"], consents.as_deref().map(Literal::Text))
    }

    /// The entries of a map of pins.
    pub(crate) fn read_pins(map: &Node) -> Result<Vec<Self>> {
        let pin = |(id, node): (&str, &Node)| {
            let entry = Self::read(id, node)
                .map_err(|why| Invalid { line: node.key_line, reason: format!("pack {id}: {why}") })?;
            Ok(entry.as_pin())
        };
        map.entries().map(pin).collect()
    }

    pub(crate) fn read(id: &str, node: &Node) -> Result<Self> {
        let id = PackId::parse(id)?;
        let word = |key: &str| {
            let text = node.get(key).text().filter(|text| !text.is_empty() && !text.starts_with('-'));
            text.map(str::to_owned).with_context(|| format!("`{key}` is missing or invalid"))
        };
        let commit = Commit::parse(&word("commit")?)
            .context("`commit` must be 40 lower-case hex digits, or 64 for SHA-256")?;
        let adapter = node.get("adapter").text();
        let adapter =
            adapter.map(|name| Adapter::from_str(name, false).ok().context("`adapter` is not one we know"));
        let path =
            node.get("path").text().map(|path| normalize("", path).context("`path` leaves the repository"));
        Ok(Self {
            id,
            url: word("url")?.into(),
            reference: word("ref")?,
            commit,
            read_options: ReadOptions {
                adapter: adapter.transpose()?,
                path: path.transpose()?,
                plugins: node.get("plugins").texts(),
                fix_names: node.get("fix_names").flag() == Some(true),
                whole: node.get("whole").flag() == Some(true),
                listed_as: node.get("listed_as").text().map(str::to_owned),
            },
            consents: node.get("allow_code").text().map(str::to_owned).into(),
            browser: node.get("browser").flag() == Some(true),
            edits: Vec::new(),
            folder: None,
        })
    }

    /// Writes the entry under the map at `registry`. Keys that are not ours stay.
    pub(crate) fn write(&self, edit: &mut Edit, registry: &[&str]) -> Result<()> {
        let ReadOptions { adapter, path, plugins, fix_names, whole, listed_as } = &self.read_options;
        let consents: Option<String> = self.consents.clone().into();
        let fields = [
            ("url", Some(Literal::Text(self.url.expose()))),
            ("ref", Some(Literal::Text(&self.reference))),
            ("commit", Some(Literal::Text(&self.commit))),
            ("adapter", adapter.map(|adapter| Literal::Text(adapter.name()))),
            ("path", path.as_deref().map(Literal::Text)),
            ("plugins", (!plugins.is_empty()).then_some(Literal::List(plugins))),
            ("fix_names", fix_names.then_some(Literal::Flag(true))),
            ("whole", whole.then_some(Literal::Flag(true))),
            ("listed_as", listed_as.as_deref().map(Literal::Text)),
            ("allow_code", consents.as_deref().map(Literal::Text)),
            ("browser", self.browser.then_some(Literal::Flag(true))),
        ];
        fields
            .into_iter()
            .try_for_each(|(key, value)| edit.put(&[registry, &[&self.id, key]].concat(), value))
    }
}

/// How a repository's skills are found and prepared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Adapter {
    #[default]
    Plain,
    ClaudePlugin,
    DeftReadonly,
    GstackRuntime,
}

impl Adapter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::ClaudePlugin => "claude-plugin",
            Self::DeftReadonly => "deft-readonly",
            Self::GstackRuntime => "gstack-runtime",
        }
    }

    /// Whether trusting a commit already means running its code.
    pub fn is_runtime(self) -> bool {
        self == Self::GstackRuntime
    }
}
