//! Which level decides, and what `set` and `list` say.

use serde_json::{Value, json};

use crate::support::{World, skill};

const OPT_IN: &str = "setup-matt-pocock-skills";

/// The skills that are on for the issue after `commands`, and the level that decided about `asked`.
fn outcome(commands: &[&str], asked: &str) -> (Vec<String>, Value) {
    let world = World::new();
    world.pack("mattpocock", &["grilling", "tdd", OPT_IN]);
    let shop = world.project("shop");
    for command in commands {
        shop.pan(&format!("skills set {command}")).ok();
    }
    let listed = shop.pan("skills list --issue SHOP-12 --json").ok().json();
    let rows = listed.as_array().unwrap();
    let enabled: Vec<_> =
        rows.iter().filter(|row| row["enabled"] == true).map(|row| row["name"].as_str().unwrap()).collect();
    assert_eq!(shop.mounted("--issue SHOP-12"), enabled, "the list and the launcher disagree");
    let source =
        rows.iter().find(|row| row["name"] == format!("mattpocock/{asked}")).unwrap()["source"].clone();
    (enabled.iter().map(|name| name.replace("mattpocock/", "")).collect(), source)
}

#[test]
fn a_project_skill_value_beats_the_global_pack() {
    let result = outcome(&["--pack mattpocock on", "mattpocock/tdd off --project shop"], "tdd");
    assert_eq!(result, (vec!["grilling".into()], json!("project")));
}

#[test]
fn an_issue_pack_value_beats_the_global_pack() {
    let result = outcome(&["--pack mattpocock on", "--pack mattpocock off --issue SHOP-12"], "tdd");
    assert_eq!(result, (vec![], json!("issue-pack")));
}

#[test]
fn an_issue_pack_value_beats_a_project_skill() {
    let result = outcome(
        &["mattpocock/grilling on --project shop", "--pack mattpocock off --issue shop-12"],
        "grilling",
    );
    assert_eq!(result, (vec![], json!("issue-pack")));
}

#[test]
fn one_skill_can_be_on_without_its_pack() {
    assert_eq!(outcome(&["mattpocock/grilling on"], "grilling"), (vec!["grilling".into()], json!("global")));
}

#[test]
fn the_pack_toggle_leaves_an_opt_in_skill_off() {
    let result = outcome(&["--pack mattpocock on"], OPT_IN);
    assert_eq!(result, (vec!["grilling".into(), "tdd".into()], json!("default")));
}

#[test]
fn an_opt_in_skill_is_turned_on_by_name() {
    let result = outcome(&[&format!("mattpocock:{OPT_IN} on --project .")], OPT_IN);
    assert_eq!(result, (vec![OPT_IN.into()], json!("project")));
}

#[test]
fn one_launch_beats_every_stored_level() {
    let world = World::new();
    world.pack("tools", &["fmt", "lint"]);
    let shop = world.project("shop");
    shop.pan("skills set --pack tools off --issue SHOP-1").ok();
    assert_eq!(shop.mounted("--issue SHOP-1 --pack tools --skill tools/fmt=off"), ["tools/lint"]);
    assert_eq!(shop.mounted("--skill tools:fmt"), ["tools/fmt"]);
    shop.pan("skills set --pack tools on").ok();
    assert!(shop.mounted("--pack tools=off").is_empty());
    shop.launch("--pack tols claude").ok().warns("unknown pack: tols; did you mean tools?");
    shop.launch("--skill lint claude").ok().warns("did you mean tools/lint?");
    shop.launch("--skill tools/lnt claude").ok().warns("did you mean tools/lint?");
}

#[test]
fn each_level_has_its_own_file_and_inherit_cleans_it() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let shop = world.project("shop");
    let files = || [".overdeck/config.yaml", ".overdeck/projects.yaml"].map(|file| world.read(file));
    let (before, issue_file) = (files(), "shop/.pan/skill-overrides/SHOP-7.yaml");
    shop.pan("skills set --pack tools on").ok().says("tools (pack): on at global");
    shop.pan("skills set tools/lint off --project shop").ok().says("tools/lint: off at project shop");
    shop.pan("skills set --pack tools on --issue shop-7").ok().says("on at issue SHOP-7").says(issue_file);
    assert!(files()[0].ends_with("  pack_overrides:\n    tools: true\n"));
    assert!(files()[1].ends_with("    skill_overrides:\n      tools/lint: false\n"));
    assert!(world.read(issue_file).ends_with("\nissue: SHOP-7\npacks:\n  tools: true\n"));

    for line in
        ["--pack tools inherit", "tools/lint inherit --project shop", "--pack tools inherit --issue SHOP-7"]
    {
        shop.pan(&format!("skills set {line}")).ok();
    }
    assert_eq!(files(), before);
    assert!(!world.exists(issue_file));
}

#[test]
fn set_says_when_a_narrower_level_still_decides() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let shop = world.project("shop");
    shop.pan("skills set --pack tools off --project .").ok().never_says("still");
    shop.pan("skills set --pack tools on").ok().says("it is still off (project)");
}

#[test]
fn mistyped_names_get_the_nearest_one() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".claude/skills/review/SKILL.md", skill("review"));
    let shop = world.project("shop");
    shop.pan("skills set --pack tool on").fails("unknown pack: tool; did you mean tools?");
    shop.pan("skills set tools/lnit on").fails("unknown skill: tools/lnit; did you mean tools/lint?");
    shop.pan("skills set lint on").fails("did you mean tools/lint?");
    shop.pan("skills set tools on").fails("use pan skills set --pack tools");
    shop.pan("skills set reveiw off").fails("did you mean review?");
    shop.pan("skills list --project shpo").fails("unknown project: shpo; did you mean shop?");
    shop.pan("skills set review off --issue XY-1").fails("no registered project owns issue XY-1");
    shop.pan("skills set pan-plan off").fails("core skill cannot be overridden: pan-plan");
    shop.pan("skills set on").fails("nothing to switch");
}

#[test]
fn the_list_shows_what_a_launch_here_would_get() {
    let world = World::new();
    world.pack("tools", &["fmt", "lint"]);
    world.write(".claude/skills/review/SKILL.md", skill("review"));
    world.write("shop/.agents/skills/deploy/SKILL.md", skill("deploy"));
    let shop = world.project("shop");
    for line in ["--pack tools on --project .", "tools/fmt off --project .", "review off"] {
        shop.pan(&format!("skills set {line}")).ok();
    }
    insta::with_settings!({filters => vec![(r"\([0-9a-f]{7}\)", "(COMMIT)")]}, {
        insta::assert_snapshot!(shop.pan("skills").ok().stdout, @"
        Levels: project shop, global

        Native skills
        NAME    STATE  SOURCE   DESCRIPTION
        deploy  on     default  ABOUT-deploy.
        review  off    global   ABOUT-review.

        Pack tools @ main (COMMIT): on (project), 1 of 2 skills on, about 7 tokens
        NAME        STATE  SOURCE        DESCRIPTION
        tools/fmt   off    project       ABOUT-fmt.
        tools/lint  on     project-pack  ABOUT-lint.
        ");
    });
    shop.pan("skills list --global").ok().says("0 of 2 skills on").never_says("deploy");
    let expected = json!({
        "name": "deploy", "kind": "skill", "plugin": null, "description": "ABOUT-deploy.", "core": false, "projectSkill": true, "global": null,
        "project": null, "issue": null, "worktree": null, "enabled": true, "source": "default", "pack": null, "optIn": false, "tokens": 10,
        "edited": false,
        "installed": null, "lastUsed": null,
    });
    assert_eq!(shop.pan("skills list --json").ok().json()[0], expected);
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("skills list").ok().never_says("\x1b");
    let forced = world.with_env("CLICOLOR_FORCE", 1);
    forced.pan("skills list").ok().says("\x1b[");
    forced.with_env("NO_COLOR", 1).pan("skills list").ok().never_says("\x1b");
}

#[test]
fn native_skills_in_groups_count_where_a_harness_finds_them() {
    let world = World::new();
    world.write(".codex/skills/group/nested/SKILL.md", skill("nested"));
    world.write(".claude/skills/group/unseen/SKILL.md", skill("unseen"));
    world.pan("skills set nested off --global").ok();
    world.pan("skills list").ok().says("nested  off").never_says("unseen");
}
