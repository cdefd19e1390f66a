//! Scripts that run a plugin's hooks and servers with the variables that Claude Code would give them.

use std::collections::BTreeSet;

use serde_json::Value;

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

pub enum Piece<'a> {
    Text(&'a str),
    /// `${name}` or `${name:-default}`.
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
}

pub fn pieces(mut template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = template.split_once("${")
        && let Some((inside, after)) = rest.split_once('}')
    {
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        pieces.extend([Piece::Text(before), Piece::Variable { name, default }]);
        template = after;
    }
    pieces.push(Piece::Text(template));
    pieces.retain(|piece| !matches!(piece, Piece::Text("")));
    pieces
}

pub fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Turns a program with `args` and `env` into a line of shell, in which only its variables expand.
pub struct Exec<'a> {
    plugin: &'a Plugin,
    /// Those that it takes from the user's environment.
    pub variables: BTreeSet<String>,
}

impl<'a> Exec<'a> {
    pub fn new(plugin: &'a Plugin) -> Self {
        Self { plugin, variables: BTreeSet::new() }
    }

    /// `None` if it needs an option that has no default, or is malformed.
    pub fn line(&mut self, config: &Value) -> Option<String> {
        let mut line = String::from("exec env");
        for (name, value) in config["env"].as_object().into_iter().flatten() {
            line += &format!(" {}={}", is_variable(name).then_some(name)?, self.word(value.as_str()?)?);
        }
        for word in [&config["command"]].into_iter().chain(config["args"].as_array().into_iter().flatten()) {
            line += &format!(" {}", self.word(word.as_str()?)?);
        }
        Some(line)
    }

    fn word(&mut self, template: &str) -> Option<String> {
        let piece = |piece| match piece {
            Piece::Text(text) => Some(shell_word(text).into_owned()),
            Piece::Variable { name, default } if is_variable(name) => {
                self.variables.extend((!OWN_VARIABLES.contains(&name)).then(|| name.to_owned()));
                let escaped = default
                    .unwrap_or_default()
                    .chars()
                    .flat_map(|c| "\"$`\\".contains(c).then_some('\\').into_iter().chain([c]));
                Some(format!("\"${{{name}:-{}}}\"", escaped.collect::<String>()))
            }
            Piece::Variable { name, .. } => {
                let default = self.plugin.manifest.get("userConfig")?[name.strip_prefix("user_config.")?]
                    .get("default")?;
                Some(
                    shell_word(&default.as_str().map_or_else(|| default.to_string(), str::to_owned))
                        .into_owned(),
                )
            }
        };
        let word: String = pieces(template).into_iter().map(piece).collect::<Option<_>>()?;
        Some(if word.is_empty() { "''".into() } else { word })
    }
}
