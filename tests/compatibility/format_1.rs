//! Settings, issue files, a team file of version 1, consents and regions.

use crate::comparison::{assert_same_decisions, assert_same_shape};
use crate::recording::{self, Answer, Recording};
use crate::support::World;

fn restored() -> (World, Recording) {
    Recording::restored(include_str!("format-1.json"))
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
    recording.assert_reading_changes_nothing(&world);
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
