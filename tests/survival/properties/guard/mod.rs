//! Whatever a pack holds, its mount has no code without consent, and with it none that was not shown.

mod cases;
mod real;
mod sequences;

use std::collections::BTreeSet;

use serde_yaml::{Mapping, Value};

use crate::support::World;

const INERT: [&str; 7] =
    ["name", "description", "when_to_use", "argument-hint", "metadata", "version", "license"];

/// The commands that Claude Code finds in a skill's body, by its rules as measured.
fn inline_commands(body: &str) -> Vec<String> {
    let pattern = |pattern| regex::Regex::new(pattern).unwrap();
    static PATTERNS: std::sync::OnceLock<[regex::Regex; 3]> = std::sync::OnceLock::new();
    let [span, inline, fence] = PATTERNS
        .get_or_init(|| [r"`[^`\n]+`", r"(?:^|[\s\u{feff}])!`([^`]+)`", r"(?s)```!(.*?)```"].map(pattern));
    let masked = span.replace_all(body, |found: &regex::Captures<'_>| {
        let is_kept = body[..found.get(0).unwrap().start()].ends_with(['!', '`']);
        if is_kept { found[0].to_owned() } else { "` `".to_owned() }
    });
    inline.captures_iter(&masked).chain(fence.captures_iter(body)).map(|found| found[1].to_owned()).collect()
}

/// Every entry that is not known to be inert.
fn live_fields(yaml: &str) -> Vec<String> {
    let fields: Mapping = serde_yaml::from_str(yaml).unwrap_or_else(|error| panic!("{error} in {yaml:?}"));
    assert_eq!(yaml.lines().count(), fields.len(), "{yaml:?}");
    let mut merged = Value::Mapping(fields.clone());
    merged.apply_merge().unwrap();
    assert_eq!(merged.as_mapping(), Some(&fields), "{yaml:?}");
    let live = fields.iter().filter(|(key, _)| !INERT.contains(&key.as_str().unwrap()));
    live.map(|(key, value)| format!("{key:?}: {value:?}")).collect()
}

fn live_code(world: &World, cases: &[cases::Case]) -> Vec<String> {
    let plugin = world.plugin("p");
    let mut live = Vec::new();
    for case in cases {
        let dir = plugin.join("skills").join(&case.name);
        let text = world.read(dir.join("SKILL.md"));
        let (frontmatter, body) = text.strip_prefix("---\n").unwrap().split_once("---").unwrap();
        live.extend(live_fields(frontmatter));
        live.extend(inline_commands(body));
        if world.exists(dir.join("agents/openai.yaml")) {
            live.extend(live_fields(&world.read(dir.join("agents/openai.yaml"))));
        }
    }
    live
}

/// Each `mark-<case>-<number>-` in `text`.
fn marks(text: &str) -> BTreeSet<String> {
    let mark = regex::Regex::new(r"mark-s\d+-\d+-").unwrap();
    mark.find_iter(text).map(|found| found.as_str().to_owned()).collect()
}

#[test]
fn hostile_skills_are_mounted_without_code_and_then_with_only_what_was_shown() {
    let (world, cases) = (World::new(), cases::generate(1, 400));
    let repo = world.repo("repos/p");
    cases::commit(&repo, &cases);
    repo.add("p").ok().never_says("left out to be safe");
    assert_eq!(live_code(&world, &cases), [""; 0]);

    let shown = marks(&world.pan("skills pack allow-code p on --yes").ok().stdout);
    let allowed = marks(&live_code(&world, &cases).concat());
    assert!(allowed.len() > 100, "only {} commands were made", allowed.len());
    assert_eq!(allowed.difference(&shown).collect::<Vec<_>>(), [""; 0]);
}
