//! One of the user's own plugins, as Claude Code would load it.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::sys::disk;

pub const MANIFEST: &str = ".claude-plugin/plugin.json";

/// A kind of part: its key in a manifest, and its usual place.
type Kind = (&'static str, &'static str);

const HOOKS: Kind = ("hooks", "hooks/hooks.json");
const CODE: &[Kind] = &[
    HOOKS,
    ("mcpServers", ".mcp.json"),
    ("lspServers", ".lsp.json"),
    ("monitors", "monitors"),
    ("bin", "bin"),
    ("workflows", "workflows"),
];
const PROMPTS: &[Kind] = &[("commands", "commands"), ("agents", "agents"), ("outputStyles", "output-styles")];

pub struct OwnPlugin {
    /// Its manifest's. A `--plugin-dir` of exactly this name takes its place.
    pub name: String,
    /// By which settings speak of it.
    pub key: String,
    pub dir: Option<Utf8PathBuf>,
    /// What its marketplace declares of its parts.
    pub declared: Value,
    /// Null if it has none, and `None` if that is malformed.
    manifest: Option<Value>,
}

impl OwnPlugin {
    /// The one that a marketplace lists, as `name@marketplace`.
    pub fn listed(key: &str, dir: Option<Utf8PathBuf>, declared: Value) -> Result<Self> {
        let text = match &dir {
            Some(dir) => disk::read_lossy(&dir.join(MANIFEST))?,
            None => None,
        };
        let manifest = text.map_or(Some(Value::Null), |text| serde_json::from_str(&text).ok());
        let name = name_in(manifest.as_ref()).unwrap_or(listed_name(key)).to_owned();
        Ok(Self { name, key: key.to_owned(), dir, declared, manifest })
    }

    /// The one in `dir`, if that has a manifest. `origin` stands for a marketplace in its key.
    pub fn unlisted(dir: &Utf8Path, origin: &str) -> Result<Option<Self>> {
        if !disk::is_file(&dir.join(MANIFEST))? {
            return Ok(None);
        }
        let plugin = Self::listed(dir.file_name().unwrap_or_default(), Some(dir.to_owned()), Value::Null)?;
        Ok(Some(Self { key: format!("{}@{origin}", plugin.name), ..plugin }))
    }

    /// Whether Claude Code or its marketplace calls it one of `names`.
    pub fn is_among(&self, names: &[&str]) -> bool {
        names.contains(&self.name.as_str()) || names.contains(&listed_name(&self.key))
    }

    /// What its manifest says under `key`, or else its marketplace. Null if neither does.
    pub fn declares(&self, key: &str) -> &Value {
        match &self.manifest {
            Some(manifest) if !manifest[key].is_null() => &manifest[key],
            _ => &self.declared[key],
        }
    }

    /// Also where that cannot be told.
    pub fn has_hooks(&self) -> Result<bool> {
        let Some(dir) = &self.dir else { return Ok(true) };
        Ok(self.manifest.is_none() || !disk::is_dir(dir)? || self.has(&[HOOKS])?)
    }

    pub fn has_code(&self) -> Result<bool> {
        self.has(CODE)
    }

    pub fn has_prompts(&self) -> Result<bool> {
        self.has(PROMPTS)
    }

    /// Also where that cannot be told.
    pub fn takes_options(&self) -> bool {
        self.manifest.is_none() || ["userConfig", "channels"].iter().any(|key| !self.declares(key).is_null())
    }

    pub fn has_file(&self, place: &str) -> Result<bool> {
        let Some(dir) = &self.dir else { return Ok(false) };
        Ok(disk::exists(&dir.join(place))?)
    }

    fn has(&self, kinds: &[Kind]) -> Result<bool> {
        for (key, place) in kinds {
            if !self.declares(key).is_null() || self.has_file(place)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn name_in(manifest: Option<&Value>) -> Option<&str> {
    manifest?["name"].as_str()
}

fn listed_name(key: &str) -> &str {
    key.split_once('@').map_or(key, |(name, _)| name)
}
