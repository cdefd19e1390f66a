//! A plugin's hooks in the form that Copilot runs.

use serde_json::{Map, json};

use crate::harness::hooks::{self, ShellLine};
use crate::harness::shell;
use crate::model::hooks::{Hook, Hooks};
use crate::model::{Bundle, Plugin, Translation};
use crate::text::shell_word;

const START: &str = "SessionStart";
/// Those for which it sends a hook what Claude Code would.
const EVENTS: &[&str] = &[
    START,
    "SessionEnd",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "SubagentStop",
    "Stop",
];

/// Copilot takes a start-up hook's text only from `additionalContext` at the top of an object. This
/// awk program moves it there from `hookSpecificOutput`, or puts plain text there.
const AS_CONTEXT: &str = r#"{ text = text $0 "\n" }
END {
  if (text ~ /^[ \t\r\n]*[{]/) {
    if (sub(/"hookSpecificOutput"[ \t\r\n]*:[ \t\r\n]*[{]/, "", text)) sub(/[}][ \t\r\n]*$/, "", text)
    print text
  } else if (text ~ /[^ \t\r\n]/) {
    gsub(/\\/, "&&", text); gsub(/"/, "\\u0022", text); gsub(/\n/, "\\n", text); gsub(/[\001-\037]/, " ", text)
    print "{\"additionalContext\": \"" text "\"}"
  }
}"#;

fn line_of(hook: &Hook, plugin: &Plugin) -> Option<ShellLine> {
    // It ignores the matcher of a start-up hook, and would run one that is meant for after a compaction.
    let matcher = hook.matcher.as_deref().unwrap_or_default();
    let fits_start = matches!(matcher, "" | "*" | ".*") || matcher.contains("startup");
    if !EVENTS.contains(&hook.event.as_str()) || (hook.event == START && !fits_start) {
        return None;
    }
    ShellLine::of(hook, plugin)
}

/// The plugin's file of hooks, if it has any. Their scripts go to `translation`.
pub fn translate(bundle: &Bundle<'_>, translation: &mut Translation) -> Option<(String, String)> {
    let mut events = Map::new();
    for (number, hook) in bundle.hooks.declared.iter().enumerate() {
        let Some(ShellLine { shell, line }) = line_of(hook, bundle.plugin) else { continue };
        let place = format!("hook-{number}.sh");
        let mut command = format!("{shell} {}", shell_word(bundle.launch_dir.join(&place).as_str()));
        // It starts a hook in the plugin's directory.
        translation
            .launch_files
            .push((place, format!("cd \"${{CLAUDE_PROJECT_DIR:-.}}\"\n{}", shell::script(bundle, &line))));
        if hook.event == START {
            command += &format!(" | awk {}", shell_word(AS_CONTEXT));
        }
        let timeout = hook.timeout_seconds.unwrap_or(600);
        let mut group = json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
        if let Some(matcher) = hook.matcher.as_deref().filter(|it| !it.is_empty() && hook.event != START) {
            group["matcher"] = matcher.into();
        }
        events.entry(&hook.event).or_insert(json!([])).as_array_mut()?.push(group);
    }
    (!events.is_empty()).then(|| ("hooks/hooks.json".into(), json!({"hooks": events}).to_string()))
}

pub fn untranslated(plugin: &Plugin) -> Vec<String> {
    let Hooks { declared, has_modules, .. } = Hooks::of(plugin);
    hooks::describe_lost(declared.iter().filter(|hook| line_of(hook, plugin).is_none()), has_modules)
}
