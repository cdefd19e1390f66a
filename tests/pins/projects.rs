//! The global pin and those of projects, going back, and withdrawing trust.

use serde_json::json;

use crate::releases::{release, tools};
use crate::support::{Repo, World};

fn at_v1() -> (World, Repo) {
    let world = World::new();
    let repo = tools(&world);
    repo.add("tools --ref v1").ok();
    (world, repo)
}

fn has_objects(world: &World, commit: &str) -> bool {
    world.run("git", ["--git-dir", ".overdeck/packs/tools/repo.git", "cat-file", "-e", commit]).status
        == Some(0)
}

#[test]
fn a_project_has_its_own_pin_until_it_is_unpinned() {
    let (world, _) = at_v1();
    let (shop, blog) = (world.project("shop"), world.project("blog"));
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok().says("project shop");
    assert_eq!([&shop, &blog, &world].map(World::release), [2, 1, 1]);
    for line in ["status", "skills list", "skills pack list --offline"] {
        shop.pan(line).ok().says("pinned by the project");
        blog.pan(line).ok().never_says("pinned by");
    }
    shop.launch("--dry-run claude").ok().says("pinned by the project");
    assert_eq!(shop.plan("claude")["packs"][0]["pinnedBy"], "project");

    shop.pan("skills pack update tools --ref v3 --yes").ok().says("In this directory it is still at");
    assert_eq!([&shop, &blog].map(World::release), [2, 3]);
    let log = world.pan("skills pack log tools --json").ok().json();
    assert_eq!(
        [0, 1, 2].map(|row| &log[row]["usedBy"]),
        [&json!(["global"]), &json!(["project shop"]), &json!([])]
    );
    world.pan("skills pack unpin tools --project shop").ok();
    assert_eq!(shop.release(), 3);
}

#[test]
fn a_rollback_is_offline_keeps_its_consent_and_still_follows_its_branch() {
    let world = World::new();
    let repo = tools(&world);
    repo.add("tools").ok();
    world.pan("skills pack rollback tools --yes").fails("no trusted commit before");
    world.pan("skills pack allow-code tools on --yes").ok();
    release(&repo, 4);
    world.pan("skills pack update tools --yes").ok();
    assert!(!world.lint().contains("allowed-tools"));
    world.pan("skills pack gc --max-age-days 0").ok();

    world.run("mv", ["repos", "away"]).ok();
    world.pan("skills pack rollback tools").fails("re-run with --yes to go back");
    world.pan("skills pack rollback tools --yes").ok().says("pan skills pack distrust tools");
    assert!(world.lint().contains("Tool3"));
    world.run("mv", ["away", "repos"]).ok();
    world.pan("skills pack list").ok().says("update available");
}

#[test]
fn each_place_goes_back_along_its_own_steps() {
    let (world, _) = at_v1();
    let shop = world.project("shop");
    shop.pan("skills pack update tools --ref v3 --project . --yes").ok();
    for tag in ["v2", "v3"] {
        world.pan(&format!("skills pack update tools --ref {tag} --yes")).ok();
    }
    world.pan("skills pack rollback tools --project shop --yes").ok();
    assert_eq!([&shop, &world].map(World::release), [1, 3]);
    for expected in [2, 1] {
        world.pan("skills pack rollback tools --yes").ok();
        assert_eq!(world.release(), expected);
    }
}

#[test]
fn a_withdrawn_consent_does_not_come_back_with_a_rollback() {
    let (world, _) = at_v1();
    world.pan("skills pack allow-code tools on --yes").ok();
    world.pan("skills pack update tools --ref v2 --yes").ok();
    world.pan("skills pack allow-code tools off").ok();
    world.pan("skills pack rollback tools --yes").ok();
    assert!(!world.lint().contains("allowed-tools"));
}

#[test]
fn consent_is_given_to_the_commit_that_applies_here() {
    let (world, _) = at_v1();
    let shop = world.project("shop");
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    shop.pan("skills pack allow-code tools on --yes").ok().says("Tool2");
    assert!(shop.lint().contains("Tool2") && !world.lint().contains("allowed-tools"));
}

#[test]
fn gc_keeps_what_is_trusted_and_prunes_the_rest() {
    let (world, repo) = at_v1();
    let commits = ["v1", "v2", "v3"].map(|tag| repo.git(&format!("rev-parse {tag}")));
    let kept = || commits.each_ref().map(|commit| has_objects(&world, commit));
    world.pan("skills pack update tools --ref v2 --yes").ok();
    world.pan("skills pack diff tools --ref v3").ok();
    world.pan("skills pack gc --dry-run").ok().says("untrusted commit");
    assert_eq!(kept(), [true; 3]);
    world.pan("skills pack gc").ok();
    assert_eq!(kept(), [true, true, false]);

    world
        .pan(&format!("skills pack distrust tools {}", &commits[1][..7]))
        .fails("is the pin of tools at global");
    world.pan("skills pack distrust tools 0000000").fails("unknown trusted commit");
    world.pan("skills pack rollback tools --distrust --yes").ok().says("no longer trusted");
    world.pan("skills pack gc").ok();
    assert_eq!(kept(), [true, false, false]);
    world.pan("skills pack verify").ok();
    world.pan("skills pack update tools --ref v3 --yes").ok();
    assert_eq!(world.release(), 3);
}

#[test]
fn removing_a_pack_ends_its_pins_and_its_trust() {
    let (world, repo) = at_v1();
    let shop = world.project("shop");
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    world.pan("skills pack remove tools").ok();
    repo.add("tools --ref v3").ok();
    shop.launch("claude").ok().silently();
    assert_eq!(shop.release(), 3);
    world.pan("skills pack rollback tools --yes").fails("no trusted commit before");
}

#[test]
fn sync_restores_every_commit_that_is_in_use() {
    let (world, _) = at_v1();
    let shop = world.project("shop");
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    world.run("rm", ["-r", ".overdeck/packs"]).ok();
    world.pan("skills pack sync").ok();
    assert_eq!([&shop, &world].map(World::release), [2, 1]);
}

#[test]
fn a_broken_record_of_trust_costs_a_warning_and_loses_nothing() {
    let (world, _) = at_v1();
    let shop = world.project("shop");
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    let record = world.read(".overdeck/trust/tools.json");
    for broken in ["{".to_owned(), record.replace("\"version\": 1", "\"version\": 2")] {
        world.write(".overdeck/trust/tools.json", &broken);
        shop.launch("claude").ok().warns("trust/tools.json");
        assert_eq!(shop.release(), 1);
        world.pan("skills pack update tools --ref v3 --yes").fails("trust/tools.json");
        world.pan("skills pack gc").exits(1);
        assert_eq!(world.read(".overdeck/trust/tools.json"), broken);
    }
    world.write(".overdeck/trust/tools.json", format!("\u{feff}{}", record.replace('\n', "\r\n")));
    assert_eq!(shop.release(), 2);
}

#[test]
fn the_stored_form_of_trust_stays_readable() {
    let (world, repo) = at_v1();
    let entry = |tag: &str, consent| {
        let options = json!({"adapter": null, "path": null, "plugins": [], "fix_names": false, "whole": false, "listed_as": null});
        json!({"id": "tools", "url": repo.dir, "ref": tag, "commit": repo.git(&format!("rev-parse {tag}")), "read_options": options, "allow_code": consent, "browser": false})
    };
    world.pan("skills pack update tools --ref v2 --yes").ok();
    let steps = [entry("v1", None::<&str>), entry("v2", None)];
    let stored: serde_json::Value = world.read(".overdeck/trust/tools.json").parse().unwrap();
    assert_eq!(
        stored,
        json!({"version": 1, "approved": steps, "withdrawn": [], "history": {"global": steps}})
    );
}

#[test]
fn updates_at_once_each_keep_their_pin_and_their_trust() {
    let (world, _) = at_v1();
    let projects = ["a", "b", "c", "d"].map(|key| world.project(key));
    std::thread::scope(|scope| {
        for (project, tag) in projects.iter().zip(["v2", "v3", "v2", "v3"]) {
            scope.spawn(move || {
                project.pan(&format!("skills pack update tools --ref {tag} --project . --yes")).ok()
            });
            scope.spawn(move || project.pan("skills set tools/lint on --worktree").ok());
            scope.spawn(move || project.pan("skills set --pack tools off --worktree").ok());
        }
        scope.spawn(|| world.pan("skills pack gc --max-age-days 0").ok());
    });
    assert_eq!(projects.each_ref().map(World::release), [2, 3, 2, 3]);
    for project in &projects {
        assert_eq!(project.plan("claude")["packs"][0]["source"], "worktree");
        assert_eq!(project.mounted(""), ["tools/lint"]);
    }
}

#[test]
fn a_diff_can_be_short_or_about_one_skill_and_an_update_names_left_over_toggles() {
    let world = World::new();
    let repo = world.pack("tools", &["lint", "ship"]);
    world.pan("skills set tools/ship on").ok();
    repo.git("rm -rq skills/ship");
    release(&repo, 1);
    let files = world.pan("skills pack diff tools --stat --json").ok().json()["files"].clone();
    assert_eq!((&files[1]["path"], &files[1]["added"]), (&json!("skills/ship/SKILL.md"), &json!(0)));
    world.pan("skills pack diff tools --stat").ok().says("skills/lint/SKILL.md").never_says("RELEASE");
    world.pan("skills pack diff tools/lint").ok().says("RELEASE-1").never_says("ship");
    world.pan("skills pack diff tools/lnit").fails("lint");
    world
        .pan("skills pack update tools --yes")
        .ok()
        .says("tools/ship: on at global, which would switch nothing");
}

#[test]
fn a_consent_that_is_taken_out_of_config_yaml_is_withdrawn_from_every_commit() {
    let (world, _) = at_v1();
    world.pan("skills pack allow-code tools on --yes").ok();
    world.pan("skills pack update tools --ref v2 --yes").ok();
    world.pan("skills pack allow-code tools on --yes").ok();
    let config = world.read(".overdeck/config.yaml");
    world.write(".overdeck/config.yaml", config.replace("allow_code", "was"));
    world.pan("skills pack rollback tools --yes").ok();
    assert!(!world.lint().contains("allowed-tools"));
}
