//! The user's own Codex settings that an override of ours would replace.

use std::ffi::OsString;

use anyhow::Result;
use toml_edit::{InlineTable, Value};

use super::home::CodexHome;
use super::settings::{CodexSettings, Invoked};
use crate::harness::arguments;
use crate::scope::Scope;
use crate::text::quoted;

pub const INSTRUCTIONS: &str = "developer_instructions";

/// What the user's own `-c` arguments say.
#[derive(Default)]
pub struct Overrides {
    /// Each as a line of TOML.
    lines: Vec<String>,
    skills: Option<Value>,
    /// The groups of each event, and under `state` what is trusted.
    hooks: InlineTable,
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
            overrides.lines.push(as_toml(key, text, value.as_ref()));
            match key.trim() {
                "skills.config" => overrides.skills = value,
                "skills" => {
                    overrides.skills = value.and_then(|table| table.as_inline_table()?.get("config").cloned())
                }
                "hooks" => {
                    overrides.hooks =
                        value.as_ref().and_then(Value::as_inline_table).cloned().unwrap_or_default()
                }
                key if key.starts_with("hooks.") => {
                    overrides.hooks.extend(value.map(|value| (&key["hooks.".len()..], value)));
                }
                INSTRUCTIONS | "plugins" | "agents" => {}
                _ => continue,
            }
            overrides.end_of_conflicts = given.index + 1;
        }
        overrides
    }

    pub fn hook_groups(&self, event: &str) -> Vec<String> {
        items(self.hooks.get(event))
    }

    pub fn trusted_hooks(&self) -> Vec<String> {
        let entries = self.hooks.get("state").and_then(Value::as_inline_table).into_iter().flatten();
        entries.map(|(key, state)| format!("{}={state}", quoted(key))).collect()
    }

    pub fn skill_entries(&self) -> Vec<String> {
        items(self.skills.as_ref())
    }
}

/// Each as TOML.
fn items(list: Option<&Value>) -> Vec<String> {
    let items = list.and_then(Value::as_array).into_iter().flatten();
    items.map(|item| item.clone().decorated("", "").to_string()).collect()
}

/// Codex splits a key at every dot, and takes a value that is not TOML as text.
fn as_toml(key: &str, text: &str, value: Option<&Value>) -> String {
    let keys: Vec<_> = key.trim().split('.').map(quoted).collect();
    let value = value.map_or_else(|| quoted(text.trim().trim_matches(['"', '\''])), Value::to_string);
    format!("{}={value}", keys.join("."))
}

/// The instructions that Codex would have without us.
pub fn instructions(
    given: &Overrides,
    args: &[OsString],
    codex: &CodexHome,
    scope: &Scope,
) -> Result<Option<String>> {
    let invoked = Invoked {
        overrides: &given.lines,
        profile: arguments::last_value(args, &["-p", "--profile"]),
        ignores_user_config: arguments::has_flag(args, &["--ignore-user-config"]),
        trusts_project: arguments::has_flag(args, &["--trust"]),
    };
    let settings = CodexSettings::load(&codex.dir, scope, invoked)?;
    let text = settings.get(&[INSTRUCTIONS]).and_then(|value| value.as_str());
    Ok(text.filter(|text| !text.trim().is_empty()).map(str::to_owned))
}
