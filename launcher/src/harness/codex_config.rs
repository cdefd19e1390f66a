//! The user's own Codex settings that an override of ours would replace.

use std::ffi::OsString;

use camino::Utf8Path;
use pan_config::mount::CodexHome;
use pan_config::scope::{Checkout, Scope};
use pan_config::sys::files;
use toml_edit::{DocumentMut, Value};

use crate::arguments;

pub const INSTRUCTIONS: &str = "developer_instructions";
const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";

/// What the user's own `-c` arguments say about the keys that we set.
#[derive(Default)]
pub struct Overrides {
    instructions: Option<String>,
    skills: Option<Value>,
    /// The last override of a key wins, so ours go here: after each of theirs that would drop one.
    pub end_of_conflicts: usize,
}

impl Overrides {
    pub fn given(args: &[OsString]) -> Self {
        let mut overrides = Self::default();
        for given in arguments::values(args, &["-c", "--config"]) {
            let Some((key, text)) = given.value.to_str().and_then(|text| text.split_once('=')) else {
                continue;
            };
            let value = text.trim().parse::<Value>().ok();
            match key.trim() {
                INSTRUCTIONS => {
                    // Codex takes what is not TOML as text.
                    let literal = text.trim().trim_matches(['"', '\'']);
                    overrides.instructions =
                        Some(value.as_ref().and_then(Value::as_str).unwrap_or(literal).to_owned());
                }
                "skills.config" => overrides.skills = value,
                "skills" => {
                    overrides.skills = value.and_then(|table| table.as_inline_table()?.get("config").cloned())
                }
                "plugins" => {}
                _ => continue,
            }
            overrides.end_of_conflicts = given.index + 1;
        }
        overrides
    }

    pub fn skill_entries(&self) -> Vec<String> {
        let entries = self.skills.iter().filter_map(Value::as_array).flatten();
        entries.map(|entry| entry.clone().decorated("", "").to_string()).collect()
    }
}

/// The instructions that Codex would have without us, from the narrowest place that sets them.
pub fn instructions(
    given: &Overrides,
    args: &[OsString],
    codex: &CodexHome,
    scope: &Scope,
) -> Option<String> {
    let in_project = || {
        let mut dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
        dirs.find_map(|dir| {
            let file = Some(dir.join(".codex/config.toml")).filter(|file| *file != codex.config())?;
            instructions_in(&file).filter(|_| is_trusted(dir, codex, scope))
        })
    };
    let in_profile = || {
        let name = arguments::values(args, &["-p", "--profile"]).pop()?.value.to_str()?;
        instructions_in(&codex.dir.join(format!("{name}.config.toml")))
    };
    (given.instructions.clone())
        .or_else(in_project)
        .or_else(in_profile)
        .or_else(|| instructions_in(&codex.config()))
        .or_else(|| instructions_in(SYSTEM_CONFIG.into()))
        .filter(|text| !text.trim().is_empty())
}

fn instructions_in(file: &Utf8Path) -> Option<String> {
    let config: DocumentMut = files::peek(file).filter(|text| text.contains(INSTRUCTIONS))?.parse().ok()?;
    Some(config.get(INSTRUCTIONS)?.as_str()?.to_owned())
}

/// A cloned repository's settings count only once the user has told Codex to trust it.
fn is_trusted(dir: &Utf8Path, codex: &CodexHome, scope: &Scope) -> bool {
    let config: DocumentMut =
        files::peek(&codex.config()).and_then(|text| text.parse().ok()).unwrap_or_default();
    let level = |dir: &Utf8Path| config.get("projects")?.get(dir.as_str())?.get("trust_level")?.as_str();
    let main = scope.checkout.as_ref().and_then(Checkout::main);
    [Some(dir), Some(scope.root()), main.as_deref()].into_iter().flatten().find_map(level) == Some("trusted")
}
