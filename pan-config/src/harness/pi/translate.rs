//! A whole plugin for Pi: commands become prompt templates, and an extension registers the servers.

use crate::harness::commands::counted_from_one;
use serde_json::{Map, Value, json};

use crate::harness::servers::{Dialect, Header};
use crate::model::{Bundle, Translation};
use crate::skill::markdown;

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"command": "sh", "args": [script]}), remote };

pub const PROMPTS_DIR: &str = "prompts";
pub const SERVERS_FILE: &str = "servers.json";

pub fn files(bundle: &Bundle<'_>) -> Translation {
    let mut translation = Translation::default();
    for command in &bundle.commands {
        let summary = command.summary();
        let mut fields = vec![("description", summary.as_str())];
        fields.extend(command.argument_hint.as_deref().map(|hint| ("argument-hint", hint)));
        let name = command.name.replace(' ', "-");
        translation.launch_files.push((
            format!("{PROMPTS_DIR}/{}:{name}.md", bundle.name),
            markdown(&fields, &counted_from_one(&command.body)),
        ));
    }
    let servers = SERVERS.translate(bundle, &mut translation);
    if !servers.is_empty() {
        translation.launch_files.push((SERVERS_FILE.into(), Value::from(servers).to_string()));
    }
    translation
}

/// Pi runs a header that starts with `!` as a command, which nobody was asked about.
fn remote(url: &str, headers: &[Header]) -> Option<Value> {
    let mut kept = Map::new();
    for (name, value) in headers {
        if value.as_str().trim_start().starts_with('!') {
            return None;
        }
        kept.insert(name.clone(), value.as_str().into());
    }
    Some(json!({"url": url, "headers": kept}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_counted_from_one() {
        assert_eq!(counted_from_one("$0 $ARGUMENTS[1] $ARGUMENTS $x $"), "$1 $2 $ARGUMENTS $x $");
    }
}
