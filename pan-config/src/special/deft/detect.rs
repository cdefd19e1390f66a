//! Whether a repository is a Directive project, from its files alone.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::flag::Flag;
use super::names::SKILL_PREFIX;
use crate::git;
use crate::sys::disk;

const ENGINE: &str = "@deftai/directive";
const AGENT_HOOK_FILES: [&str; 4] =
    [".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".grok/hooks/deft.json"];

/// Any one of these makes a Directive project.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Signals {
    pub core_version: Option<String>,
    pub pinned_engine: Option<String>,
    pub managed_section: Option<String>,
}

impl Signals {
    /// Fails if a file cannot be read and the others show nothing.
    pub fn at(root: &Utf8Path) -> Result<Self> {
        let mut failure = None;
        let mut read = |name| text_of(root, name).map_err(|error| failure = Some(error)).ok().flatten();
        let signals = Self {
            core_version: read(".deft/core/VERSION").and_then(|text| core_version(&text)),
            pinned_engine: read("package.json").and_then(|text| pinned_engine(&text)),
            managed_section: read("AGENTS.md").and_then(|text| managed_section(&text)),
        };
        match failure {
            Some(failure) if !signals.is_directive_project() => Err(failure),
            _ => Ok(signals),
        }
    }

    pub fn is_directive_project(&self) -> bool {
        self.core_version.is_some() || self.pinned_engine.is_some() || self.managed_section.is_some()
    }

    pub fn engine(&self) -> Option<&str> {
        self.pinned_engine.as_deref().or(self.core_version.as_deref())
    }

    /// Whether the engine honours the flag file. `None` if its version is not a plain one.
    fn kill_switch_supported(&self) -> Option<bool> {
        let supports = |version: &String| {
            let parts =
                version.trim_start_matches(['^', '~', '=', 'v']).split('.').map(|part| part.parse().ok());
            let version: [u64; 3] = parts.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            Some(version >= [0, 92, 0])
        };
        self.core_version.iter().chain(&self.pinned_engine).find_map(supports)
    }
}

/// A link counts for nothing.
fn has_file(root: &Utf8Path, name: &str) -> Result<bool> {
    Ok(disk::link_status(&root.join(name))?.is_file())
}

fn text_of(root: &Utf8Path, name: &str) -> Result<Option<String>> {
    if has_file(root, name)? { disk::read_lossy(&root.join(name)) } else { Ok(None) }
}

/// The file is YAML with the version in `tag`, or a bare version.
fn core_version(text: &str) -> Option<String> {
    #[derive(Default, Deserialize)]
    struct Version {
        tag: Option<String>,
        r#ref: Option<String>,
    }
    let Version { tag, r#ref } = serde_yaml::from_str(text).unwrap_or_default();
    let version = tag.as_deref().or(r#ref.as_deref()).or(text.lines().next())?.trim();
    (!version.is_empty()).then(|| version.to_owned())
}

fn pinned_engine(text: &str) -> Option<String> {
    let package: Value = text.contains(ENGINE).then(|| serde_json::from_str(text).ok())??;
    let pin = |section: &str| package[section][ENGINE].as_str().filter(|pin| !pin.trim().is_empty());
    pin("devDependencies").or_else(|| pin("dependencies")).map(str::to_owned)
}

fn managed_section(text: &str) -> Option<String> {
    let rest = text
        .split("<!--")
        .skip(1)
        .find_map(|comment| comment.trim_start().strip_prefix("deft:managed-section"))?;
    let version = rest.split("-->").next().and_then(|inside| inside.split_whitespace().next());
    Some(version.unwrap_or("unversioned").to_owned())
}

/// The names of the skills that `directive init` put in the project.
pub fn pointer_skills(root: &Utf8Path) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for dir in [".claude/skills", ".agents/skills", ".codex/skills"] {
        for (name, kind) in disk::entries(&root.join(dir))? {
            if name.starts_with(SKILL_PREFIX) && (kind.is_dir() || kind.is_symlink()) {
                names.insert(name);
            }
        }
    }
    Ok(names)
}

/// All that `pan skills deft status` reports about a repository.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Detection {
    pub root: Utf8PathBuf,
    pub is_directive_project: bool,
    #[serde(flatten)]
    pub signals: Signals,
    pub agent_hook_files: Vec<&'static str>,
    pub git_hooks_path: Option<String>,
    pub has_githooks_dir: bool,
    pub pointer_skills: BTreeSet<String>,
    pub xbrief_project_definition: bool,
    pub kill_switch: Flag,
    pub permanent_opt_out: bool,
    pub kill_switch_supported: Option<bool>,
}

impl Detection {
    pub fn at(root: &Utf8Path) -> Result<Self> {
        let signals = Signals::at(root)?;
        let mut agent_hook_files = Vec::new();
        for name in AGENT_HOOK_FILES {
            if text_of(root, name)?.is_some_and(|text| text.contains("deft-hook")) {
                agent_hook_files.push(name);
            }
        }

        // Without --local, git would answer with the value that we run it with.
        let hooks_path = git::ask(root, &["config", "--local", "--includes", "--get", "core.hooksPath"])?;
        Ok(Self {
            root: root.to_owned(),
            is_directive_project: signals.is_directive_project(),
            agent_hook_files,
            git_hooks_path: hooks_path.succeeded().then(|| hooks_path.stdout.trim().to_owned()),
            has_githooks_dir: has_file(root, ".githooks/pre-commit")?,
            pointer_skills: pointer_skills(root)?,
            xbrief_project_definition: has_file(root, "xbrief/PROJECT-DEFINITION.xbrief.json")?,
            kill_switch: Flag::at(root)?,
            permanent_opt_out: has_file(root, ".no-deft-directive")?,
            kill_switch_supported: signals.kill_switch_supported(),
            signals,
        })
    }
}
