//! What comes twice, what is called and off, and what is never used.

use serde_json::json;

use crate::support::{PAN, World, skill};

/// Runs the command that `status` gives for the one duplicate, and checks that it ends it.
fn end_duplicate(shop: &World, expected: &str) {
    let duplicates = shop.status()["duplicates"].clone();
    assert_eq!((duplicates[0]["command"].as_str(), &duplicates[1]), (Some(expected), &json!(null)));
    shop.pan("status").ok().says(expected);
    shop.pan("doctor").ok().says(expected);
    shop.run("sh", ["-c", &expected.replacen("pan", PAN, 1)]).ok();
    assert_eq!(shop.status()["duplicates"], json!([]));
}

#[test]
fn a_skill_that_arrives_twice_is_named_with_the_command_that_ends_it() {
    let shop = World::new().project("shop");
    let repo = shop.pack("tools", &["lint", "kit-skill"]);
    shop.write(".agents/skills/lint/SKILL.md", skill("lint"));
    shop.pan("on tools").ok().says("Twice: lint: from your own skills, and from pack tools");
    end_duplicate(&shop, "pan off lint");

    shop.install("kit", false);
    end_duplicate(&shop, "pan off kit@market@installed");

    repo.add("twin").ok();
    shop.pan("on twin --worktree").ok();
    end_duplicate(&shop, "pan off twin --worktree");
}

#[test]
fn two_skills_that_only_share_a_name_are_no_duplicates() {
    let shop = World::new().project("shop");
    shop.pack("tools", &["review"]);
    shop.write(".claude/skills/review/SKILL.md", "---\ndescription: Looks over a manuscript.\n---\nRead.\n");
    shop.pan("on tools").ok().never_says("Twice");
}

#[test]
fn turning_off_a_skill_that_a_mounted_one_calls_gives_a_note() {
    let shop = World::new().project("shop");
    let repo = shop.repo("repos/tools");
    repo.skill("lint")
        .skill("first")
        .file("skills/ship/SKILL.md", skill("ship") + "First use tools:lint, first.\n");
    repo.commit().add("tools").ok();
    shop.pan("on tools").ok();
    let note = "tools/lint is off, and is called by name in tools/ship";
    shop.pan("off tools/lint").ok().says(note);
    shop.pan("off tools/first").ok().never_says("called");
    shop.pan("status").ok().says(note);
    shop.pan("off tools/ship").ok();
    assert_eq!(shop.status()["calledButOff"], json!([]));
}

#[test]
fn use_comes_from_the_harnesss_record_and_a_strange_record_is_no_data() {
    let world = World::new();
    world.pack("tools", &["lint", "ship", "test"]);
    world.pan("on tools/lint tools/ship --global").ok();
    let unused = || world.pan("skills list --unused --json").ok().json();
    for strange in ["", "{", "{}", r#"{"skillUsage": []}"#, r#"{"skillUsage": {"tools:lint": 3}}"#] {
        world.write(".claude.json", strange);
        world.pan("skills list --unused").ok().silently().says("No data");
        assert_eq!(unused(), json!([]));
    }
    let used = json!({"usageCount": 2, "lastUsedAt": 1_790_000_000_000_u64});
    world.write(".claude.json", json!({"skillUsage": {"tools:lint": used}}).to_string());
    world.pan("skills list").ok().says("2026-09-21").says("never");
    assert_eq!((&unused()[0]["name"], &unused()[1]), (&json!("tools/ship"), &json!(null)));
}
