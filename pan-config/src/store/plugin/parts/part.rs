//! What every kind of part answers, and how its command lines are shown.

use serde_json::{Map, Value};

use crate::model::{File, Files, PartKind};
use crate::skill::Finding;
use crate::store::plugin::declaration::Declaration;
use crate::text::shell_word;

pub struct Part {
    pub kind: PartKind,
    /// The keys of a manifest that declare it.
    pub keys: &'static [&'static str],
    /// Whether a harness loads the file at this path of a plugin by itself. The path is in lower case.
    pub is_loaded: fn(&str) -> bool,
    /// `None` if the plugin has none. What is malformed is noted, and left out.
    pub(in crate::store::plugin) read: fn(&mut Declaration<'_>) -> Option<Value>,
    pub(in crate::store::plugin) describe: fn(&Value) -> Vec<Finding>,
    pub(in crate::store::plugin) write: fn(&Value, &mut Output<'_>),
}

/// What the parts add to a plugin's unit.
pub struct Output<'a> {
    pub root: &'a str,
    pub manifest: Map<String, Value>,
    pub files: Files,
}

impl Output<'_> {
    pub fn json(&mut self, place: &str, value: &Value) {
        self.files.insert(place.to_owned(), File::generated(format!("{value:#}\n")));
    }
}

/// Programs that fetch what they run.
const DOWNLOADERS: [&str; 11] =
    ["npx", "bunx", "dlx", "uvx", "uv", "pipx", "deno", "docker", "podman", "curl", "wget"];
pub const NOT_PINNED: &str = "[not pinned: it may download what it runs]";

/// The command line in `config`, followed by all of its keys but the `harmless` ones.
pub fn command_line(config: &Value, harmless: &[&str]) -> String {
    let mut rest = config.as_object().cloned().unwrap_or_default();
    rest.retain(|key, _| !harmless.contains(&key.as_str()));
    let mut line = String::new();
    if let Some(command) = config["command"].as_str() {
        rest.shift_remove("command");
        line += command;
        let args = config["args"]
            .as_array()
            .and_then(|args| args.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
        if let Some(args) = args {
            rest.shift_remove("args");
            line.extend(args.into_iter().map(|arg| format!(" {}", shell_word(arg))));
        }
    }
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c));
    let downloads = words.any(|word| DOWNLOADERS.contains(&word));
    if !rest.is_empty() {
        line += &format!(" {}", Value::from(rest));
    }
    if downloads {
        line += &format!(" {NOT_PINNED}");
    }
    line.trim_start().to_owned()
}
