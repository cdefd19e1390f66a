//! What OpenCode runs when a user types a skill or a command: any `!` with text in backticks after it.
//!
//! Unlike Claude Code it needs no space before that, and passes over no code span. It fills in the
//! arguments first, so one of those can join the two characters, or end in the `!`.

use anyhow::{Result, ensure};

use crate::skill::Finding;
use crate::skill::inline_shell::LABEL;

const MARKER: &str = "!`";

/// `body` with a space wherever a command could start, but for those that are `allowed`.
pub fn disarmed(body: &str, allowed: &[Finding]) -> Result<String> {
    let is_allowed = |command: &str| allowed.iter().any(|it| it.kind == LABEL && it.detail == command.trim());
    let (mut text, mut rest) = (String::with_capacity(body.len()), body);
    while let Some(next) = rest.chars().next() {
        let command = rest.strip_prefix(MARKER).and_then(|after| Some(after.split_once('`')?.0));
        let kept =
            command.filter(|it| is_allowed(it)).map_or(next.len_utf8(), |it| MARKER.len() + it.len() + 1);
        let follows_mark = text.ends_with('!') && matches!(next, '`' | '$');
        if follows_mark || (next == '`' && ends_in_argument(&text)) {
            text.push(' ');
        }
        text.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    for after in text.split(MARKER).skip(1) {
        let command = after.split('`').next().unwrap_or_default();
        ensure!(is_allowed(command), "it would run `{command}`, which was not allowed");
    }
    Ok(text)
}

fn ends_in_argument(text: &str) -> bool {
    let before = text.trim_end_matches(|c: char| c == '$' || c.is_ascii_digit() || c.is_ascii_uppercase());
    // An empty `$1` may stand in the middle of `$ARGUMENTS`.
    let mut names = text[before.len()..].split('$').skip(1);
    names.any(|name| name == "ARGUMENTS" || name.starts_with(|c: char| c.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_an_allowed_command_stays_and_other_text_is_left_alone() {
        let allowed = [Finding::new(LABEL, "date")];
        let body = "Now: !`date`, x!`rm`, `wow!` and `$HOME`, or `$1`. Done!";
        assert_eq!(
            disarmed(body, &allowed).unwrap(),
            "Now: !`date`, x! `rm`, `wow! ` and `$HOME`, or `$1 `. Done!"
        );
    }

    proptest! {
        #[test]
        fn no_argument_completes_a_command(
            pieces in prop::collection::vec(prop::sample::select(&["!", "`", "$", "1", "$1", "$ARG", "UMENTS", "$ARGUMENTS", "x", " "][..]), 0..12),
            argument in prop::sample::select(&["", "wow!", "`x`"][..]),
        ) {
            let text = disarmed(&pieces.concat(), &[]).unwrap();
            let numbered = regex::Regex::new(r"\$\d+").unwrap().replace_all(&text, argument);
            prop_assert!(!numbered.replace("$ARGUMENTS", argument).contains(MARKER), "{text}");
        }
    }
}
