//! What the real harnesses list after an adoption, and the way back to them.

use super::install_copies;
use super::uninstall::{as_the_last_release_wrote, commands};
use crate::fixtures::kit;
use crate::support::real::Real;
use crate::support::skill;
use crate::support::terminal::{converse, pan};

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_skill_that_was_copied_for_each_agent_is_listed_once() {
    let real = Real::with_all();
    let (mine, ours, shop) = (real.repo("src/mine"), real.repo("src/ours"), real.checkout("shop"));
    mine.file("skills/two-words/SKILL.md", skill("Two Words")).commit();
    ours.skill("deploy").commit();
    install_copies(&real, &mine, "Two Words", "two-words", "", &[".claude", ".agents", ".pi/agent"]);
    install_copies(&real, &ours, "deploy", "deploy", "shop/", &[".claude", ".agents", ".pi"]);
    assert_eq!(converse(pan(&shop, "adopt"), &[("Trust this commit?", "y\n"); 2]).0, Some(0));

    // For a model that it does not know, Codex lists paths and no descriptions.
    real.ask(&shop, "codex", "hello").has_once("two-words/SKILL.md").has_once("deploy/SKILL.md");
    for harness in ["claude", "pi", "opencode"] {
        real.ask(&shop, harness, "hello").has_once("ABOUT-Two Words").has_once("ABOUT-deploy");
    }
    // It cannot hide a project's skill.
    real.ask(&shop, "copilot", "hello").has_once("ABOUT-Two Words");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_commands_that_uninstall_prints_bring_a_plugin_back() {
    for (installer, verb) in [("claude", "install"), ("codex", "add")] {
        let real = Real::new();
        kit(&real);
        real.run(installer, ["plugin", "marketplace", "add", "./src/kit"]).ok();
        real.run(installer, ["plugin", verb, "kit@market"]).ok();
        let report = real.pan("adopt --yes --allow-code --json").ok().json();
        let remove = || real.run("sh", ["-c", report["adopted"][0]["removal"].as_str().unwrap()]).ok();
        let comes_back = || {
            real.ask_plain(&real, installer, "hello").lacks("kit:build");
            real.run("sh", ["-c", &commands(&real).join(" && ")]).ok();
            real.ask_plain(&real, installer, "hello").has_once("kit:build");
            assert_eq!(commands(&real), [""; 0]);
        };

        if installer == "claude" {
            real.run(installer, ["plugin", "disable", "kit@market"]).ok();
            comes_back();
        }

        remove();
        real.run(installer, ["plugin", "marketplace", "remove", "market"]).ok();
        comes_back();

        remove();
        as_the_last_release_wrote(&real);
        comes_back();
    }
}
