//! What the team file, its groups and an issue file can and cannot switch.

use crate::fixtures::{ALL_PARTS, all_but, install_in_claude, shop};
use crate::support::World;

const TEAM_FILE: &str = "shop/.overdeck/packs.yaml";
const START: &str = "kit/hooks/SessionStart";

fn append(shop: &World, text: &str) {
    shop.write(TEAM_FILE, shop.read(TEAM_FILE) + text);
}

#[test]
fn a_teammate_gets_each_switch_by_import() {
    let shop = shop();
    for line in [
        "off SessionStart",
        "on kit/servers/db",
        "on kit/deploy --manual",
        "off kit/build --harness pi",
        "export",
    ] {
        shop.pan(line).ok();
    }
    shop.pan("import --check").ok();
    assert!(!shop.read(TEAM_FILE).contains("servers/db"));

    let theirs = World::new().project("shop");
    theirs.write(TEAM_FILE, shop.read(TEAM_FILE));
    theirs.pan("list").ok().warns("pan import");
    theirs.pan("import --check").fails("differs").says(START);
    theirs
        .pan("import --yes --allow-code")
        .ok()
        .says("kit/deploy, manual: on")
        .says("kit/build in pi: off")
        .never_says("%");
    assert_eq!(theirs.parts("codex"), all_but(&[START]));
    assert_eq!(theirs.manual("codex"), ["kit/deploy"]);
    assert_eq!(theirs.skills("pi"), ["kit/deploy", "kit/ship"]);
}

#[test]
fn status_names_a_skill_that_is_off_and_a_pack_that_one_harness_lacks() {
    let shop = shop();
    shop.pan("off kit/build").ok();
    shop.pan("off kit --harness codex").ok();
    shop.pan("status").ok().says("kit/build: off").says("kit: on (project), but off in codex");
}

#[test]
fn each_finer_switch_takes_the_third_version() {
    let shop = World::new().project("shop");
    shop.pack("tools", &["lint"]);
    for (line, version) in [("", 1), ("--manual", 3), ("", 1), ("--harness pi", 3)] {
        shop.pan(&format!("on tools/lint {line}")).ok();
        shop.pan("export").ok();
        assert!(shop.read(TEAM_FILE).contains(&format!("version: {version}")), "{line}");
    }
}

#[test]
fn an_issue_file_can_only_turn_a_server_off() {
    let shop = shop();
    shop.pan(&format!("off {START} --issue SHOP-1")).fails("use --worktree");
    shop.pan("on kit/servers/db --issue SHOP-1 --harness pi").fails("use --worktree");

    shop.pan("off kit/servers/db SessionStart --global").ok();
    shop.write(
        "shop/.pan/skill-overrides/SHOP-1.yaml",
        "packs: {kit: true, kit@kit%pi: true}\nskills:\n  kit/servers/db: true\n  kit/kit:hooks/SessionStart%pi: true\n  \
         kit/hooks/UserPromptSubmit: false\n  kit/kit:hooks/UserPromptSubmit%pi: false\n  kit/servers/web: false\n",
    );
    for harness in ["claude", "pi"] {
        assert_eq!(shop.parts(&format!("--issue SHOP-1 {harness}")), ["kit/hooks/UserPromptSubmit"]);
    }
    shop.launch("--dry-run --issue SHOP-1 pi").ok().says("the issue file cannot turn kit/servers/db on");
}

#[test]
fn the_team_file_turns_no_part_on() {
    let shop = shop();
    shop.pan("export").ok();
    let without = shop.read(TEAM_FILE);
    shop.pan("off SessionStart").ok();
    shop.pan("export").ok();

    let with = shop.read(TEAM_FILE);
    shop.write(TEAM_FILE, with.replace("SessionStart: false", "SessionStart: true"));
    shop.pan("import --yes").fails("cannot turn `kit/hooks/SessionStart` on");

    shop.write(TEAM_FILE, without);
    shop.pan("import --yes").ok().says("stays off");
    assert_eq!(shop.parts("claude"), all_but(&[START]));
}

#[test]
fn a_group_of_the_team_turns_no_part_on_and_none_off_before_an_import() {
    let shop = shop();
    shop.pan("export").ok();
    append(
        &shop,
        "groups:\n  quiet: [kit, kit/*/Session*=off]\n  loud: [kit, kit/servers/db, kit/servers/db%pi]\n",
    );

    assert_eq!(shop.parts("--group quiet claude"), ALL_PARTS);
    shop.launch("--group quiet claude").ok().warns("until you run pan import");
    shop.pan("import --check").fails("run pan import");
    shop.pan("import").exits(1).says("kit/*/Session*=off");
    shop.pan("import --yes").ok();
    assert_eq!(shop.parts("--group quiet claude"), all_but(&[START]));

    shop.pan("off db SessionStart").ok();
    shop.pan("skills set --group loud on --project shop").ok();
    shop.pan("skills set --group quiet inherit --project shop").ok();
    assert_eq!(shop.parts("--group loud pi"), all_but(&[START, "kit/servers/db"]));
}

#[test]
fn no_harness_lets_a_repository_hide_an_installed_plugin_that_has_hooks() {
    let shop = shop();
    install_in_claude(&shop);
    shop.pan("off kit").ok();
    shop.pan("off kit@market --harness claude --issue SHOP-1").fails("which has hooks");
    shop.pan("off kit@market --harness claude").ok();
    shop.pan("export").ok();
    assert!(shop.read(TEAM_FILE).contains("kit@market@installed%claude"));

    shop.pan("skills set --plugin kit@market inherit --project shop").ok();
    shop.pan("import --yes").ok();
    shop.launch("claude").ok().never_says("kit@market");
    shop.pan("status").ok().says("the team file cannot hide it");
}
