//! `--harness`.

use crate::fixtures::{ALL_PARTS, all_but, install_in_claude, shop};
use crate::support::skill;

#[test]
fn a_pack_is_off_in_one_harness_until_a_plain_toggle() {
    let shop = shop();
    shop.pan("off kit --harness codex").ok().says("kit (pack) in codex: off at project shop");

    assert!(shop.plan("codex")["mount"].is_null());
    assert_eq!(shop.parts("pi"), ALL_PARTS);
    shop.pan("status").ok().says("only in claude, pi, opencode, copilot");
    shop.pan("list kit").ok().says("off in codex");
    shop.launch("--dry-run codex").ok().says("only in claude");
    let row = &shop.pan("list kit --json").ok().json()["skills"][0];
    assert!(row["differsIn"].get("codex").is_some() && row["toggles"]["codex"]["enabled"] == false, "{row}");

    shop.pan("on kit").ok();
    assert_eq!(shop.parts("codex"), ALL_PARTS);
}

#[test]
fn a_pack_that_is_on_in_another_harness_alone_is_still_listed() {
    let shop = shop();
    shop.pack("tools", &["lint"]);
    shop.pan("on tools --harness pi --global").ok();

    let has_it = |harness| shop.skills(harness).contains(&"tools/lint".to_owned());
    assert!(has_it("pi") && !has_it("claude"));
    shop.pan("list").ok().says("only in pi");
}

#[test]
fn every_kind_of_target_takes_it() {
    let shop = shop();
    shop.write(".claude/skills/mine/SKILL.md", skill("mine"));
    shop.pan("off mine kit/build kit/servers/db --harness claude --harness pi").ok();
    shop.pan("on kit/deploy --manual --harness codex").ok();

    assert_eq!(shop.skills("claude"), ["kit/deploy", "kit/ship"]);
    assert_eq!(shop.parts("pi"), all_but(&["kit/servers/db"]));
    assert_eq!(shop.parts("codex"), ALL_PARTS);
    assert_eq!([shop.manual("codex"), shop.manual("pi")], [vec!["kit/deploy"], vec![]]);
    assert_eq!(shop.plan("codex")["hiddenSkills"].to_string(), "[]");

    shop.pan("off kit").ok();
    install_in_claude(&shop);
    let is_hidden = || shop.launch("claude").ok().stdout.contains(r#""kit@market":false"#);
    shop.pan("off kit@market --harness codex").ok();
    assert!(!is_hidden());
    shop.pan("off kit@market --harness claude").ok();
    assert!(is_hidden());
}

#[test]
fn it_outranks_a_more_exact_name_in_the_same_place() {
    let shop = shop();
    shop.pan("on kit/kit:build").ok();
    shop.pan("off kit/build --harness pi").ok();

    assert_eq!(shop.skills("pi"), ["kit/deploy", "kit/ship"]);
    assert_eq!(shop.skills("claude").len(), 3);
}

#[test]
fn a_saved_group_brings_the_same_to_each_harness() {
    let shop = shop();
    for line in ["off kit --harness pi", "on kit/deploy --manual --harness codex", "off kit/servers/db"] {
        shop.pan(line).ok();
    }
    let seen = |flags: &str| {
        let lines = ["claude", "codex", "pi"].map(|harness| format!("{flags} {harness}"));
        lines.map(|line| (shop.skills(&line), shop.manual(&line), shop.parts(&line)))
    };
    let before = seen("");

    shop.pan("group save now").ok();
    shop.pan("on kit kit/deploy kit/servers/db").ok();
    assert_ne!(seen(""), before);
    assert_eq!(seen("--group now"), before);
}

#[test]
fn an_unknown_harness_is_named() {
    let shop = shop();
    shop.pan("group save odd kit%codx").fails("did you mean codex?");

    let config = shop.read(".overdeck/config.yaml");
    shop.write(
        ".overdeck/config.yaml",
        config.replacen("skills:\n", "skills:\n  pack_overrides: {kit%codx: true}\n", 1),
    );
    shop.pan("doctor").ok().says("`kit%codx` is for codx");
}
