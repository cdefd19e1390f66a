//! A plugin's hooks, for a harness that does not read them as Claude Code does.

use super::shell::Exec;
use crate::model::Plugin;
use crate::model::hooks::{Command, Hook, Shell};

/// A hook as a line for a shell.
pub struct ShellLine {
    pub shell: &'static str,
    pub line: String,
}

impl ShellLine {
    /// `None` if no line can stand for `hook`.
    pub fn of(hook: &Hook, plugin: &Plugin) -> Option<Self> {
        // No other harness knows `if`, and so would run that hook too often.
        if hook.condition.is_some() {
            return None;
        }

        let shell = match hook.shell {
            Shell::Sh => "sh",
            Shell::Bash => "bash",
            Shell::Other => return None,
        };
        let line = match hook.command.as_ref()? {
            Command::Line(line) => line.clone(),
            Command::Program(program) => Exec::new(plugin).line(program)?,
        };
        Some(Self { shell, line })
    }
}

/// How a preview names the hooks that are `lost`, and the plugin's modules if it has any.
pub fn describe_lost<'a>(lost: impl Iterator<Item = &'a Hook>, has_modules: bool) -> Vec<String> {
    let mut lost: Vec<_> = lost.map(|hook| format!("a {} hook", hook.event)).collect();
    lost.dedup();
    if has_modules {
        lost.push("the hook modules".into());
    }
    lost
}
