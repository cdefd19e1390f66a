//! Scripts that run a plugin's hooks with the variables that Claude Code would give them.

use serde_json::Value;

use crate::model::program::{Piece, Program, Template};
use crate::model::{Bundle, Plugin};
use crate::text::shell_word;

const OWN_VARIABLES: [&str; 3] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"];

/// `line`, after those variables are set.
pub fn script(bundle: &Bundle<'_>, line: &str) -> String {
    let ([root, data, project], dir) = (OWN_VARIABLES, shell_word(bundle.data_dir));
    format!(
        "export {root}={} {data}={dir} {project}=\"$PWD\"\n[ -d {dir} ] || mkdir -p {dir}\n{line}\n",
        shell_word(bundle.dir)
    )
}

/// Turns a program with `args` and `env` into a line of shell, in which only its variables expand.
pub struct Exec<'a> {
    plugin: &'a Plugin,
}

impl<'a> Exec<'a> {
    pub fn new(plugin: &'a Plugin) -> Self {
        Self { plugin }
    }

    /// `None` if it needs an option that has no default.
    pub fn line(&self, program: &Program) -> Option<String> {
        let mut line = String::from("exec env");
        for (name, value) in &program.env {
            line += &format!(" {name}={}", self.word(value)?);
        }
        for word in [&program.command].into_iter().chain(&program.args) {
            line += &format!(" {}", self.word(word)?);
        }
        Some(line)
    }

    fn word(&self, template: &Template) -> Option<String> {
        let mut word = String::new();
        for piece in template.pieces() {
            match piece {
                Piece::Text(text) => word += &shell_word(text),
                Piece::Option { key, .. } => word += &shell_word(&self.default_of(key)?),
                Piece::Variable { name, default } => {
                    word += &format!("\"${{{name}:-{}}}\"", inert_in_quotes(default.unwrap_or_default()));
                }
            }
        }
        Some(if word.is_empty() { "''".into() } else { word })
    }

    fn default_of(&self, option: &str) -> Option<String> {
        match self.plugin.manifest.get("userConfig")?[option].get("default")? {
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }
    }
}

fn inert_in_quotes(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if "\"$`\\".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
