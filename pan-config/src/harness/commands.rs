//! A plugin's commands and agents, for a harness that has them in another form.

use std::collections::HashSet;

use crate::model::{Bundle, Prompt};
use crate::names::plain_name;

const ARGUMENTS_NOTE: &str = "Below, `$ARGUMENTS` stands for what the user wrote along with this skill's name, and `$0`, `$1` and so on for its words.";

/// Each command, with a plain name that no skill or other command of the plugin has.
pub fn named<'a>(bundle: &'a Bundle<'_>) -> impl Iterator<Item = (String, &'a Prompt)> {
    let of_skills: HashSet<_> = bundle.skills.iter().map(|name| plain_name(name).to_lowercase()).collect();
    let mut taken = of_skills.clone();
    bundle.commands.iter().map(move |command| {
        let suffix =
            if of_skills.contains(&plain_name(&command.name).to_lowercase()) { "-command" } else { "" };
        (distinct(&format!("{}{suffix}", command.name), &mut taken), command)
    })
}

/// Each agent, with a plain name that no other has.
pub fn agents<'a>(bundle: &'a Bundle<'_>) -> impl Iterator<Item = (String, &'a Prompt)> {
    let mut taken = HashSet::new();
    bundle.agents.iter().map(move |agent| (distinct(&agent.name, &mut taken), agent))
}

/// `name` made plain, and numbered if that makes it one of those `taken`.
fn distinct(name: &str, taken: &mut HashSet<String>) -> String {
    let plain = plain_name(name);
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    [plain.clone()]
        .into_iter()
        .chain(numbered)
        .find(|name| taken.insert(name.to_lowercase()))
        .unwrap_or_default()
}

/// Nothing fills in the arguments of a skill, so the model is told what they stand for.
pub fn as_skill_body(body: &str) -> String {
    let takes_arguments = ["$ARGUMENTS", "$0", "$1"].iter().any(|sign| body.contains(sign));
    if takes_arguments { format!("{ARGUMENTS_NOTE}\n\n{body}") } else { body.to_owned() }
}

/// Claude Code's first argument is `$0` or `$ARGUMENTS[0]`, and others start at `$1`.
pub fn counted_from_one(body: &str) -> String {
    let renumbered = |after: &str| {
        let indexed = after.strip_prefix("ARGUMENTS[").and_then(|rest| rest.split_once(']'));
        let (digits, rest) = indexed
            .unwrap_or(after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len())));
        digits
            .parse::<u8>()
            .map_or_else(|_| format!("${after}"), |index| format!("${}{rest}", u16::from(index) + 1))
    };
    let mut pieces = body.split('$');
    pieces.next().map(str::to_owned).into_iter().chain(pieces.map(renumbered)).collect()
}
