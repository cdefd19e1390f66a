//! The first minutes of a new user, on the real harnesses.

use crate::fixtures::kit;
use crate::support::real::Real;
use crate::support::terminal::{converse, pan};

const BOTH_YES: [(&str, &str); 2] = [("Trust this commit?", "y\n"), ("Allow this code?", "y\n")];

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn try_and_add_each_bring_skills_and_start_up_text() {
    let real = Real::new();
    let (_repo, shop) = (kit(&real), real.checkout("shop"));
    let (status, shown) = converse(pan(&shop, "try ~/src/kit -- claude -p first-try"), &BOTH_YES);
    assert_eq!(status, Some(0), "{shown}");
    real.mock.sent("first-try", shown).has_once("kit:build").has_once("The kit greets");
    real.ask(&shop, "claude", "hello").lacks("kit:build");

    assert_eq!(converse(pan(&shop, "add ~/src/kit"), &[("Keep it, and allow that code?", "y\n")]).0, Some(0));
    real.ask(&shop, "claude", "hello").has_once("kit:build").has_once("The kit greets");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn an_installed_plugin_is_adopted_and_arrives_once_where_it_was_installed() {
    for (installer, verb) in [("claude", "install"), ("codex", "add")] {
        let real = Real::new();
        kit(&real);
        real.run(installer, ["plugin", "marketplace", "add", "./src/kit"]).ok();
        real.run(installer, ["plugin", verb, "kit@market"]).ok();
        let report = real.pan("adopt --yes --allow-code --json").ok().json();
        let arrives_once = || {
            real.ask(&real, installer, "hello").has_once("kit:build").has_once("The kit greets");
            let other = if installer == "claude" { "codex" } else { "claude" };
            real.ask(&real, other, "hello").lacks("kit:build").lacks("The kit greets");
        };
        arrives_once();
        real.run("sh", ["-c", report["adopted"][0]["removal"].as_str().unwrap()]).ok();
        real.ask_plain(&real, installer, "hello").lacks("kit:build");
        arrives_once();
    }
}
