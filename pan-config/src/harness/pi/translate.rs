//! A whole plugin for Pi: commands become prompt templates, and an extension registers the servers.

use super::{hooks, servers};
use crate::harness::commands::counted_from_one;
use crate::model::{Bundle, Translation};
use crate::skill::markdown;

pub const PROMPTS_DIR: &str = "prompts";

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
    servers::translate(bundle, &mut translation);
    hooks::DIALECT.subscribe(&bundle.hooks.declared, &mut translation);
    translation
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_counted_from_one() {
        assert_eq!(counted_from_one("$0 $ARGUMENTS[1] $ARGUMENTS $x $"), "$1 $2 $ARGUMENTS $x $");
    }
}
