//! All four layers arrive exactly once.

use crate::fixture::*;
use crate::support::World;
use crate::support::real::Real;

fn four_layers(config: &str) -> (Real, World) {
    let real = Real::new();
    real.write(CONFIG, config);
    real.write(GLOBAL, layer("global"));
    let shop = shop(&real);
    shop.pan("sync").ok();
    (real, shop)
}

#[track_caller]
fn assert_each_once(real: &Real, place: &World, line: &str) {
    let sent = real.ask(place, line, "hello");
    let harness = line.rsplit(' ').next().unwrap();
    for name in ["global", "project"] {
        assert_eq!(parts(&sent.text(), name), parts_for(harness), "the {name} layer, for {line}");
    }
    sent.has_once(RULE).has_once("# Workspace: SHOP-7").has_once("**Branch:** shop-7").lacks("{{#harness");
    assert!(!sent.stderr.contains("[launcher]"), "{}", sent.stderr);
    assert_eq!(git(place, "status --porcelain"), "");
}

fn assert_delivered(config: &str) {
    let (real, shop) = four_layers(config);
    let uncommitted = shop.worktree("shop/workspaces/feature-shop-7", "shop-7");
    real.write("shop/.gitignore", "workspaces/\n");
    commit(&shop);
    let nested = shop.worktree("shop/workspaces/again", "shop-7-again");
    shop.worktree("outside", "shop-7-outside");
    for place in [&uncommitted, &nested, &shop.at("outside/src")] {
        for harness in HARNESSES {
            assert_each_once(&real, place, harness);
        }
    }
    real.write("agent/config.toml", real.mock.codex_config());
    assert_each_once(&real, &nested, "--codex-home ~/agent codex");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_an_issue_worktree_files_and_the_launcher_deliver_each_layer_once() {
    assert_delivered("");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn in_an_issue_worktree_the_launcher_alone_delivers_each_layer_once() {
    assert_delivered(BY_LAUNCH);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn regions_left_from_delivery_by_files_are_not_repeated() {
    let (real, shop) = four_layers("");
    commit(&shop);
    real.write(CONFIG, BY_LAUNCH);
    let issue = shop.worktree("work", "shop-7");
    for harness in HARNESSES {
        assert_each_once(&real, &issue, harness);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn any_characters_arrive_as_they_were_written() {
    let real = Real::new();
    let text = "\"q\" 'q' \\n \\u00e9 é 日本 🦀 `${x}` $& $' </script> \"\"\"\ttab";
    real.write(GLOBAL, text);
    for harness in HARNESSES {
        real.ask(&real.at("work"), harness, "hello").has_once(text);
    }
}
