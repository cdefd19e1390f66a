//! The settings that Codex will run with, from the places where it looks for them.

use std::cell::OnceCell;

use camino::Utf8Path;
use toml_edit::{DocumentMut, Item};

use crate::scope::{Checkout, Scope};
use crate::sys::files;
use crate::sys::observe::Observe;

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

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        self.text.contains(keys.first()?).then_some(())?;
        let document = self.parsed.get_or_init(|| self.text.parse().unwrap_or_default());
        keys.iter().try_fold(document.as_item(), |table, key| table.get(key))
    }
}

impl<'a> CodexSettings<'a> {
    pub fn load(codex_home: &Utf8Path, scope: &'a Scope, invoked: Invoked<'_>) -> Self {
        let user = codex_home.join("config.toml");
        let profile = invoked.profile.map(|name| codex_home.join(format!("{name}.config.toml")));
        let own = profile.iter().chain([&user]).filter(|_| !invoked.ignores_user_config);
        let texts = own.map(AsRef::as_ref).chain([Utf8Path::new(SYSTEM_CONFIG)]).filter_map(files::peek);
        let sources = invoked.overrides.iter().rev().cloned().chain(texts).map(Source::new).collect();
        let mut settings = Self { scope, sources };

        // A cloned repository's settings count only once the user has told Codex to trust it.
        let in_project = |dir: &Utf8Path| {
            let text = files::peek(&Some(dir.join(".codex/config.toml")).filter(|file| *file != user)?)?;
            let is_trusted = match settings.trust(dir) {
                Some(level) => level == "trusted",
                None => invoked.trusts_project,
            };
            is_trusted.then(|| Source::new(text))
        };
        let project: Vec<_> = settings.project_dirs().into_iter().filter_map(in_project).collect();
        let below_overrides = invoked.overrides.len();
        settings.sources.splice(below_overrides..below_overrides, project);
        settings
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        self.sources.iter().find_map(|source| source.get(keys))
    }

    pub(super) fn texts(&self, key: &str) -> Option<Vec<&str>> {
        Some(self.get(&[key])?.as_array()?.iter().filter_map(|value| value.as_str()).collect())
    }

    /// From the working directory up to what Codex takes for the top of the project.
    pub(super) fn project_dirs(&self) -> Vec<&'a Utf8Path> {
        let dir = &self.scope.dir;
        let top = self.texts("project_root_markers").map_or(self.scope.root(), |markers| {
            dir.ancestors()
                .find(|dir| markers.iter().any(|marker| dir.join(marker).status().exists()))
                .unwrap_or(dir)
        });
        dir.ancestors().take_while(|dir| dir.starts_with(top)).collect()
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
