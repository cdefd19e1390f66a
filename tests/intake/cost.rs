//! Tokens by harness, and the notice of an overflow.

use crate::support::World;

const DROPS: &str = "Claude Code will drop or cut about";

#[test]
fn each_harness_has_a_figure_of_its_own_and_its_settings_count() {
    let world = World::new();
    world.wordy_pack("tools", 10);
    assert_eq!(
        world.status()["tokensByHarness"].to_string(),
        r#"{"claude":0,"codex":0,"pi":0,"opencode":0,"copilot":0}"#
    );
    world.pan("on tools --global").ok().silently();
    let [claude, codex, pi] = ["claude", "codex", "pi"].map(|harness| world.tokens(harness));
    assert!(codex * 4 < claude && claude < pi, "{claude} {codex} {pi}");
    world.pan("status").ok().says(&format!("about {claude} in claude, {codex} in codex, {pi} in pi"));

    world.write(".codex/config.toml", "features.omit_skill_descriptions = false\n");
    world.write(".claude/settings.json", r#"{"skillListingMaxDescChars": 50}"#);
    assert!(world.tokens("codex") > claude && world.tokens("claude") * 4 < claude);
}

#[test]
fn an_overflow_is_named_with_a_setting_that_ends_it() {
    let shop = World::new().project("shop");
    shop.wordy_pack("large", 55);
    shop.wordy_pack("small", 10);
    shop.pan("on large").ok().silently();
    shop.pan("on small").ok().warns(DROPS).warns("of small").warns("turn off some of large");
    shop.pan("status").ok().says(DROPS);
    shop.pan("doctor").ok().says(DROPS).says("\"skillListingBudgetFraction\": 0.02");
    shop.write(".claude/settings.json", r#"{"skillListingBudgetFraction": 0.02}"#);
    shop.pan("status").ok().never_says(DROPS);
    shop.with_env("ANTHROPIC_MODEL", "claude-haiku-4-5").pan("status").ok().says(DROPS);
}

#[test]
fn status_fits_a_screen_however_much_there_is() {
    let shop = World::new().project("shop");
    for number in 0..20 {
        shop.wordy_pack(&format!("pack{number}"), 4);
        shop.install(&format!("plugin{number}"), false);
    }
    shop.pan("on pack*").ok();
    let status = shop.pan("status").ok().says(DROPS).says("status --full");
    assert!(status.stdout.lines().count() <= 30, "{}", status.stdout);
    shop.pan("status --full").ok().says("pack19 @").says("plugin19@market in Codex");
}

#[test]
fn packs_that_overflow_are_ranked_by_what_they_want_whichever_is_cut() {
    for (larger, smaller) in [("apples", "pears"), ("pears", "apples")] {
        let world = World::new();
        world.wordy_pack(larger, 70);
        world.wordy_pack(smaller, 55);
        world.pan("on apples pears --global").ok();

        world.pan("status").ok().says(&format!("turn off some of {larger}"));
        assert_eq!(world.status()["costs"][0]["shares"][0]["name"], larger);
    }
}

#[test]
fn a_preview_gives_the_figure_that_the_pack_then_has() {
    let world = World::new();
    world.wordy_pack("tools", 10);
    world.pan("on tools --global").ok();

    let previewed = &world.pan("skills pack show tools --json").ok().json()["tokens"];
    assert_eq!(*previewed, world.status()["packs"][0]["tokens"]);
}
