//! The settings that Codex will run with, from the places where it looks for them.

use std::cell::OnceCell;

use anyhow::Result;
use camino::Utf8Path;
use toml_edit::{DocumentMut, Item};

use crate::scope::{Checkout, Scope};
use crate::sys::disk;

const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";

/// What Codex's command line says about its settings.
#[derive(Default)]
pub struct Invoked<'a> {
    /// Each `-c` as a line of TOML, in order.
    pub overrides: &'a [String],
    pub profile: Option<&'a str>,
    pub ignores_user_config: bool,
    /// `--trust`, which decides for a project that the user has not decided on.
    pub trusts_project: bool,
}

pub struct CodexSettings<'a> {
    scope: &'a Scope,
    /// The first that has a key decides it.
    sources: Vec<Source>,
}

/// Most launches need no key that a file has, and so never parse it.
struct Source {
    text: String,
    parsed: OnceCell<DocumentMut>,
}

impl Source {
    fn new(text: String) -> Self {
        Self { text, parsed: OnceCell::new() }
    }

    fn at(file: &Utf8Path) -> Result<Option<Self>> {
        Ok(disk::or_passed_over(disk::read_lossy(file))?.map(Self::new))
    }

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        self.text.contains(keys.first()?).then_some(())?;
        let document = self.parsed.get_or_init(|| self.text.parse().unwrap_or_default());
        keys.iter().try_fold(document.as_item(), |table, key| table.get(key))
    }
}

impl<'a> CodexSettings<'a> {
    pub fn load(codex_home: &Utf8Path, scope: &'a Scope, invoked: Invoked<'_>) -> Result<Self> {
        let user = codex_home.join("config.toml");
        let profile = invoked.profile.map(|name| codex_home.join(format!("{name}.config.toml")));
        let own = profile.iter().chain([&user]).filter(|_| !invoked.ignores_user_config);

        let mut sources: Vec<_> = invoked.overrides.iter().rev().cloned().map(Source::new).collect();
        for file in own.map(AsRef::as_ref).chain([Utf8Path::new(SYSTEM_CONFIG)]) {
            sources.extend(Source::at(file)?);
        }
        let mut settings = Self { scope, sources };

        // A cloned repository's settings count only once the user has told Codex to trust it.
        let mut project = Vec::new();
        for dir in settings.project_dirs()? {
            let file = dir.join(".codex/config.toml");
            if file != user
                && let Some(source) = Source::at(&file)?
                && settings.trust(dir).map_or(invoked.trusts_project, |level| level == "trusted")
            {
                project.push(source);
            }
        }
        let below_overrides = invoked.overrides.len();
        settings.sources.splice(below_overrides..below_overrides, project);
        Ok(settings)
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        self.sources.iter().find_map(|source| source.get(keys))
    }

    pub(super) fn texts(&self, key: &str) -> Option<Vec<&str>> {
        Some(self.get(&[key])?.as_array()?.iter().filter_map(|value| value.as_str()).collect())
    }

    /// From the working directory up to what Codex takes for the top of the project.
    pub(super) fn project_dirs(&self) -> Result<Vec<&'a Utf8Path>> {
        let top = self.top()?;
        Ok(self.scope.dir.ancestors().take_while(|dir| dir.starts_with(top)).collect())
    }

    fn top(&self) -> Result<&'a Utf8Path> {
        let Some(markers) = self.texts("project_root_markers") else { return Ok(self.scope.root()) };
        for dir in self.scope.dir.ancestors() {
            for marker in &markers {
                if disk::or_passed_over(disk::exists(&dir.join(marker)))? {
                    return Ok(dir);
                }
            }
        }
        Ok(&self.scope.dir)
    }

    /// Whether the user declined to trust the project, which is more than not having been asked.
    pub(super) fn distrusts_project(&self) -> bool {
        self.sources.iter().any(|source| source.text.contains("untrusted"))
            && self.trust(&self.scope.dir) == Some("untrusted")
    }

    fn trust(&self, dir: &Utf8Path) -> Option<&str> {
        let level = |dir: &Utf8Path| self.get(&["projects", dir.as_str(), "trust_level"])?.as_str();
        let of_main = || level(&self.scope.checkout.as_ref().and_then(Checkout::main)?);
        level(dir).or_else(|| level(self.scope.root())).or_else(of_main)
    }
}
