//! The files that a plugin's code adds to its own directory.

use std::fs;

use crate::fixtures::kit;
use crate::support::{Repo, World};

const ADDED: [&str; 3] = ["run.log", "node_modules/left/index.js", "skills/build/notes.md"];

fn allowed_kit(world: &World) -> Repo {
    let repo = kit(world);
    world.pan("skills pack allow-code box on --yes").ok();
    repo
}

fn root(world: &World) -> String {
    world.launch("claude").ok().silently().value_of("--plugin-dir")
}

fn add_files(world: &World) -> String {
    let root = root(world);
    ADDED.iter().for_each(|place| world.write(&format!("{root}/{place}"), place));
    root
}

fn has_added_files(world: &World, root: &str) -> bool {
    let found = ADDED
        .map(|place| fs::read_to_string(world.path(format!("{root}/{place}"))).is_ok_and(|it| it == place));
    assert!(found.iter().all(|it| *it == found[0]), "{found:?}");
    found[0]
}

#[test]
fn they_are_no_damage_and_survive_a_toggle_a_repair_and_gc() {
    let world = World::new();
    allowed_kit(&world);
    let first = add_files(&world);
    world.pan("skills pack verify box").ok();
    world.pan("doctor").ok().never_says("damaged");

    world.pan("off box/ship --global").ok();
    let second = root(&world);
    assert!(second != first && has_added_files(&world, &second));

    world.write(&format!("{second}/scripts/start"), "changed");
    world.write(&format!("{second}/later.log"), "later");
    world.pan("skills pack verify box").exits(1).says("scripts/start").never_says(".log");
    world.pan("skills pack sync box").ok();
    assert!(has_added_files(&world, &second) && world.read(format!("{second}/scripts/start")) != "changed");

    world.write(&format!("{second}/last.log"), "last");
    world.pan("skills pack gc --max-age-days 0").ok();
    assert!(!world.exists(&second));
    let third = root(&world);
    assert!(has_added_files(&world, &third));
    assert_eq!(["later", "last"].map(|name| world.read(format!("{third}/{name}.log"))), ["later", "last"]);
}

#[test]
fn one_that_was_replaced_or_deleted_does_not_come_back() {
    let world = World::new();
    allowed_kit(&world);
    let first = add_files(&world);
    world.pan("off box/ship --global").ok();
    let second = root(&world);

    fs::remove_file(format!("{second}/run.log")).unwrap();
    let notes = format!("{second}/skills/build/notes.md");
    world.write(&format!("{notes}.new"), "newer");
    fs::rename(format!("{notes}.new"), &notes).unwrap();

    world.pan("on box/ship --global").ok();
    assert_eq!(root(&world), first);
    assert!(!world.exists(format!("{first}/run.log")));
    assert_eq!(world.read(format!("{first}/skills/build/notes.md")), "newer");
}

#[test]
fn they_reach_another_harness_and_neither_another_commit_nor_a_mount_without_consent() {
    let world = World::new();
    let repo = allowed_kit(&world);
    add_files(&world);

    let skills = world.launch("pi").ok().value_of("--skill");
    assert!(has_added_files(&world, skills.trim_end_matches("/skills")));

    world.pan("skills pack allow-code box off").ok();
    assert!(!has_added_files(&world, &root(&world)));

    repo.file("README.md", "More.").commit();
    world.pan("skills pack update box --yes").ok();
    world.pan("skills pack allow-code box on --yes").ok();
    assert!(!has_added_files(&world, &root(&world)));
}

#[test]
fn one_that_a_harness_would_load_is_damage_and_is_not_passed_on() {
    #[rustfmt::skip]
    let loaded = [
        "settings.json", "bin/more", "mcp.json", "skills/more/SKILL.md", "commands/more.md", "Agents/more.MD",
        "skills/build/agents/openai.yaml",
    ];
    let world = World::new();
    allowed_kit(&world);
    let first = root(&world);
    loaded.iter().for_each(|place| world.write(&format!("{first}/{place}"), "{}"));
    world.link(world.path("src"), &format!("{first}/skills/linked"));

    let report = world.pan("skills pack verify box").exits(1).stdout;
    world.pan("off box/ship --global").ok();
    let second = root(&world);
    for place in loaded.into_iter().chain(["skills/linked"]) {
        assert!(report.contains(place) && !world.exists(format!("{second}/{place}")), "{place}:\n{report}");
    }
}

#[test]
fn without_consent_any_is_damage() {
    let world = World::new();
    kit(&world);
    add_files(&world);
    world.pan("skills pack verify box").exits(1).says("run.log");
}
