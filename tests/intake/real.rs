//! Our figures and notices, held against what the real harnesses send.

use serde_json::json;

use crate::fixtures::wordy;
use crate::support::real::Real;
use crate::support::skill;

fn size(real: &Real, harness: &str) -> usize {
    real.ask(real, harness, "hello").text().chars().count()
}

#[track_caller]
fn assert_figure_holds(real: &Real, harness: &str, bare: usize) {
    let (growth, figure) = ((size(real, harness) - bare) as f64 / 4.0, real.tokens(harness) as f64);
    assert!(
        (figure - growth).abs() <= growth * 0.2,
        "{harness} grew by {growth} tokens, and we say {figure}"
    );
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn each_figure_is_within_a_fifth_of_the_requests_growth() {
    let real = Real::new();
    let bare = ["claude", "codex", "pi"].map(|harness| (harness, size(&real, harness)));
    real.wordy_pack("tools", 20);
    let kit = real.repo("src/kit");
    for number in 0..5 {
        kit.file(&format!("commands/do-{number}.md"), wordy(&format!("do-{number}")))
            .file(&format!("agents/aide-{number}.md"), wordy(&format!("aide-{number}")));
    }
    kit.commit().add("--whole").ok();
    for target in ["tools", "kit"] {
        real.pan(&format!("on {target} --global")).ok();
        bare.iter().for_each(|(harness, bare)| assert_figure_holds(&real, harness, *bare));
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_overflow_is_the_one_that_claude_code_has_and_the_fix_ends_it() {
    let real = Real::new();
    let bare = size(&real, "claude");
    real.wordy_pack("large", 80);
    real.pan("on large --global").ok();
    let dropped = 80 - real.ask(&real, "claude", "hello").count("END-large") as u64;
    let said = real.status()["costs"][0]["overflow"]["dropped"].as_u64().unwrap();
    assert!(dropped > 10 && said.abs_diff(dropped) <= 2, "{dropped} were dropped, and we say {said}");
    assert_figure_holds(&real, "claude", bare);

    real.pan("doctor").ok().says("\"skillListingBudgetFraction\": 0.02");
    real.write(".claude/settings.json", r#"{"skillListingBudgetFraction": 0.02}"#);
    assert_eq!(real.ask(&real, "claude", "hello").count("END-large"), 80);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_cuts_descriptions_when_we_say_so() {
    let real = Real::new();
    real.write(
        ".codex/config.toml",
        format!("features.omit_skill_descriptions = false\n{}", real.mock.codex_config()),
    );
    let bare = size(&real, "codex");
    for (pack, is_cut) in [("first", false), ("second", true)] {
        real.wordy_pack(pack, 30);
        real.pan(&format!("on {pack} --global")).ok();
        assert_eq!(real.ask(&real, "codex", "hello").count("END-first") < 30, is_cut);
        assert_eq!(real.status()["costs"][1]["overflow"].is_object(), is_cut);
        assert_figure_holds(&real, "codex", bare);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn an_installed_plugin_is_counted_and_hidden_for_one_project() {
    for (harness, verb) in [("claude", "install"), ("codex", "add")] {
        let real = Real::new();
        let (bare, shop, repo) = (size(&real, harness), real.project("shop"), real.repo("src/kit"));
        let market = json!({"name": "market", "owner": {"name": "test"}, "plugins": [{"name": "kit", "source": "./"}]});
        for name in (0..12).map(|number| format!("part-{number:02}")) {
            repo.file(&format!("skills/{name}/SKILL.md"), wordy(&name));
        }
        repo.file(".claude-plugin/marketplace.json", market.to_string())
            .file(".claude-plugin/plugin.json", r#"{"name": "kit", "version": "1.0.0"}"#)
            .commit();
        real.run(harness, ["plugin", "marketplace", "add", "./src/kit"]).ok();
        real.run(harness, ["plugin", verb, "kit@market"]).ok();
        assert_figure_holds(&real, harness, bare);
        shop.pan("off kit@market").ok();
        real.ask(&shop, harness, "hello").lacks("kit:part-00");
        real.ask(&shop, &format!("--plugin kit@market {harness}"), "hello").has_once("kit:part-00");
        real.ask(&real, harness, "hello").has_once("kit:part-00");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_group_brings_its_own_content_and_leaves_native_skills() {
    let real = Real::new();
    real.pack("tools", &["lint", "ship"]);
    real.pack("prose", &["tighten"]);
    for dir in [".claude", ".agents"] {
        real.write(&format!("{dir}/skills/my-own/SKILL.md"), skill("my-own"));
    }
    real.pan("on prose --global").ok();
    real.pan("group save quick tools/lint").ok();
    for harness in ["claude", "codex", "pi"] {
        let sent = real.ask(&real.with_env("PAN_GROUP", "quick"), harness, "hello");
        sent.has("tools:lint").has("my-own").lacks("tools:ship").lacks("prose:tighten");
    }
}
