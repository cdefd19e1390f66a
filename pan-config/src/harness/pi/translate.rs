//! A whole plugin for Pi: commands become prompt templates, and an extension registers the servers.

use crate::harness::commands::counted_from_one;
use serde_json::{Map, Value, json};

use crate::harness::servers::Dialect;
use crate::model::{Bundle, TRANSLATED};
use crate::skill::markdown;

pub const SERVERS: Dialect =
    Dialect { local: |script, _| json!({"command": "sh", "args": [script]}), remote };

pub fn prompts_dir() -> String {
    format!("{TRANSLATED}/prompts")
}

pub fn servers_file() -> String {
    format!("{TRANSLATED}/servers.json")
}

pub fn files(bundle: &Bundle<'_>) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for command in &bundle.commands {
        let summary = command.summary();
        let mut fields = vec![("description", summary.as_str())];
        fields.extend(command.argument_hint.as_deref().map(|hint| ("argument-hint", hint)));
        let name = command.name.replace(' ', "-");
        files.push((
            format!("{}/{}:{name}.md", prompts_dir(), bundle.name),
            markdown(&fields, &counted_from_one(&command.body)),
        ));
    }
    let servers = SERVERS.translate(bundle, &mut files);
    if !servers.is_empty() {
        files.push((servers_file(), Value::from(servers).to_string()));
    }
    files
}

/// Pi runs a header that starts with `!` as a command, which nobody was asked about.
fn remote(url: &str, headers: &[(&str, &str)]) -> Option<Value> {
    let inert = |&(name, value): &(&str, &str)| {
        (!value.trim_start().starts_with('!')).then(|| (name.to_owned(), value.into()))
    };
    Some(json!({"url": url, "headers": headers.iter().map(inert).collect::<Option<Map<_, _>>>()?}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_counted_from_one() {
        assert_eq!(counted_from_one("$0 $ARGUMENTS[1] $ARGUMENTS $x $"), "$1 $2 $ARGUMENTS $x $");
    }
}
