//! Today's binaries open what an earlier release wrote, and answer as it did.
//!
//! `record` made `format-1.json` with that release's binaries. It is never edited by hand.

#[path = "../support/mod.rs"]
mod support;

mod recording;

use serde_json::Value;

use recording::{Answer, Recording};
use support::World;

const FORMAT_1: &str = include_str!("format-1.json");

/// The keys whose values say which skills are on, why, and with what consent.
#[rustfmt::skip]
const DECISIONS: &[&str] = &[
    "name", "id", "key", "url", "ref", "commit", "enabled", "source", "global", "project", "issue", "pack",
    "optIn", "skills", "hiddenSkills", "code", "upload", "standing", "issuePrefixes", "contextStale",
    "teamFileAhead", "layer", "exists",
];

/// The recorded machine, with its pack caches fetched again.
fn restored() -> (World, Recording) {
    let world = World::new();
    let recording = Recording::restore(FORMAT_1, &world);
    world.pan("skills pack sync").ok();
    (world, recording)
}

fn type_of(value: &Value) -> std::mem::Discriminant<Value> {
    std::mem::discriminant(value)
}

/// Each element of `old` with its counterpart in `new`: the one of the same name, or else at the same place.
fn paired<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<(&'a Value, Option<&'a Value>)> {
    let counterpart = |index: usize, element: &Value| match element.get("name") {
        Some(name) => new.iter().find(|candidate| candidate.get("name") == Some(name)),
        None => new.get(index),
    };
    old.iter().enumerate().map(|(index, element)| (element, counterpart(index, element))).collect()
}

/// Keys may be added, and a null may gain a value. Nothing may go, or change its type.
fn assert_same_shape(old: &Value, new: &Value, at: &str) {
    match (old, new) {
        (Value::Null, _) => {}
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let at = format!("{at}.{key}");
                assert_same_shape(value, new.get(key).unwrap_or_else(|| panic!("{at} is gone")), &at);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            for (element, counterpart) in paired(old, new) {
                match counterpart {
                    Some(counterpart) => assert_same_shape(element, counterpart, &format!("{at}[]")),
                    None => assert!(!element.is_object(), "{at} has lost {element}"),
                }
            }
        }
        _ => assert_eq!(type_of(old), type_of(new), "{at} was {old}, and is {new}"),
    }
}

fn assert_same_decisions(old: &Value, new: &Value, at: &str) {
    match old {
        Value::Object(fields) => {
            for (key, value) in fields {
                let holds_objects = value.get(0).is_some_and(Value::is_object);
                if holds_objects || DECISIONS.contains(&key.as_str()) {
                    assert_same_decisions(value, &new[key], &format!("{at}.{key}"));
                }
            }
        }
        Value::Array(elements) => {
            let now = new.as_array().unwrap_or_else(|| panic!("{at} is no list"));
            assert_eq!(elements.len(), now.len(), "{at} was {old}, and is {new}");
            for (element, counterpart) in paired(elements, now) {
                assert_same_decisions(element, counterpart.unwrap_or(&Value::Null), &format!("{at}[]"));
            }
        }
        _ => assert_eq!(old, new, "{at}"),
    }
}

#[test]
fn every_recorded_json_key_is_still_there_with_its_type() {
    let (world, recording) = restored();
    for answer in &recording.answers {
        assert_same_shape(&answer.json, &answer.ask_again(&world), &answer.command);
    }
}

#[test]
fn skills_toggles_and_consents_are_the_same() {
    let (world, recording) = restored();
    // These two list checks and files, of which a release may have more.
    let decides = |answer: &&Answer| !["doctor", "context diff"].iter().any(|it| answer.command.contains(it));
    for answer in recording.answers.iter().filter(decides) {
        assert_same_decisions(&answer.json, &answer.ask_again(&world), &answer.command);
    }
}

#[test]
fn allowed_code_is_still_mounted_and_no_other() {
    let (world, _) = restored();
    let launch = world.at("shop").launch("claude").ok().silently();
    let plugins = launch.values_of("--plugin-dir");
    let text_of = |file: &str| {
        let path = plugins.iter().map(|dir| format!("{dir}/skills/{file}")).find(|path| world.exists(path));
        world.read(path.unwrap_or_else(|| panic!("no {file} in {plugins:?}")))
    };
    assert!(text_of("guard/SKILL.md").contains("sh scripts/check.sh"));
    assert!(text_of("guard/SKILL.md").contains("Bash(git status)"));
    assert_eq!(text_of("guard/scripts/check.sh"), "echo checked\n");
    assert!(!text_of("sneak/SKILL.md").contains("never-allowed"));
}

#[test]
fn a_launch_adds_the_same_context() {
    let (world, recording) = restored();
    let launches: Vec<_> =
        recording.answers.iter().filter(|it| it.command.starts_with("pan-launch")).collect();
    assert!(launches.iter().any(|launch| launch.json["context"] != ""));
    for launch in launches {
        assert_eq!(launch.ask_again(&world)["context"], launch.json["context"], "{}", launch.command);
    }
}

#[test]
fn the_checks_pass_and_no_file_is_rewritten() {
    let (world, recording) = restored();
    let shop = world.at("shop");
    for line in ["sync --check", "skills import --check", "skills pack verify", "doctor", "sync"] {
        shop.pan(line).ok();
    }
    for answer in &recording.answers {
        answer.ask_again(&world);
    }
    for harness in ["claude", "codex", "pi"] {
        shop.launch(harness).ok().silently();
    }
    for file in &recording.files {
        assert_eq!(world.read(&file.path), file.text, "{}", file.path);
    }
}

#[test]
fn the_manifest_still_tells_our_regions_from_edited_ones() {
    let (world, _) = restored();
    world.write("shop/.overdeck/context/project.md", "A new rule.\n");
    world.pan("sync").ok().says("shop/AGENTS.md").never_says("backup");
}

#[test]
fn the_wider_digest_decides_from_the_next_update_on() {
    for (changed, expected) in [("docs/notes.md", "allowed"), ("lib/helper.sh", "withheld")] {
        let (world, _) = restored();
        let before = world.read(".overdeck/config.yaml");
        world.pan("skills pack update hooked").ok().says("up to date");
        assert_eq!(world.read(".overdeck/config.yaml"), before);

        world.write(&format!("repos/hooked/{changed}"), "echo changed\n");
        recording::commit(&world, "repos/hooked");
        assert_eq!(world.pan("skills pack update hooked --yes --json").ok().json()["code"], expected);
        assert_eq!(world.pan("skills pack show hooked --json").ok().json()["code"], expected);
    }
}

#[test]
fn a_stored_consent_does_not_cover_code_that_its_prompt_overlooked() {
    let (world, recording) = restored();
    let file = "repos/hooked/skills/guard/SKILL.md";
    world.write(file, world.read(file).replacen("---\n", "---\n\"<<\": {mcpServers: overlooked}\n", 1));
    let old = &recording.commits.iter().find(|source| source.dir == "repos/hooked").unwrap().id;
    // Format 1 kept the consent across this change, since it did not see it.
    let new = recording::commit(&world, "repos/hooked");
    world.write(".overdeck/config.yaml", world.read(".overdeck/config.yaml").replace(old, &new));
    world.pan("skills pack sync").ok();
    world.pan("skills pack show hooked").ok().says("Withheld").says("overlooked");
}
