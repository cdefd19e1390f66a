//! Consent, plugin by plugin.

use serde_json::json;

use crate::fixtures::{guards, hooked};
use crate::support::World;
use crate::support::terminal::{converse, pan};

const NOTHING: [&str; 0] = [];

#[test]
fn a_consent_is_for_one_plugin() {
    let world = World::new();
    let (_repo, shop) = (guards(&world), world.checkout("shop"));
    shop.pan("add ~/src/guards --plugin a --yes --allow-code").ok();
    shop.pan("add ~/src/guards --plugin b --yes").ok().says("pan allow b@guards");
    assert_eq!(shop.hooks_print(), ["a1"]);
    shop.pan("add ~/src/guards --plugin c --yes --allow-code").ok();
    assert_eq!(shop.hooks_print(), ["a1", "c1"]);
    shop.launch("claude").ok().silently();

    shop.pan("allow b").fails("re-run with --yes").says("b: hook: on SessionStart").never_says("a: hook");
    shop.pan("allow b --yes").ok();
    shop.pan("allow a@guards c --off").ok();
    assert_eq!(shop.hooks_print(), ["b1"]);
    let status = shop.pan("status --json").ok().json();
    assert_eq!(
        [&status["packs"][0]["code"], &status["packs"][0]["allowed"]],
        [&json!("withheld"), &json!(["b"])]
    );

    shop.pan("allow guards --yes").ok();
    assert_eq!(shop.hooks_print(), ["a1", "b1", "c1"]);
    shop.pan("skills pack allow-code guards off").ok();
    assert_eq!(shop.hooks_print(), NOTHING);
    shop.pan("skills pack allow-code guards on --yes").ok();
    assert_eq!(shop.hooks_print(), ["a1", "b1", "c1"]);
}

#[test]
fn a_target_that_is_wrong_or_ambiguous_allows_nothing() {
    let world = World::new();
    guards(&world);
    hooked(&world.repo("src/other"), ".", "a", "other").commit();
    world.pan("add ~/src/guards --global --yes").ok();
    world.pan("add ~/src/other --global --yes").ok();

    world.pan("allow b a --yes").fails("write a@guards or a@other");
    world.pan("allow b gaurds --yes").fails("did you mean guards?");
    world.pan("allow guards/use-a --yes").fails("consent is for a whole plugin");
    assert_eq!(world.hooks_print(), NOTHING);
}

#[test]
fn the_review_leads_with_what_runs_and_the_pager_has_all_of_it_in_that_order() {
    let world = World::new();
    let repo = world.repo("src/kit");
    hooked(&repo, ".", "kit", "hello; python3 lib/main.py")
        .file("lib/main.py", "from core.rules import check\nopen('data/my notes.txt')\n")
        .file("lib/core/rules.py", "RULES\n")
        .file("data/my notes.txt", "NOTES\n")
        .file("other/start", "NAMESAKE\n")
        .script("a-test.sh", "A TEST")
        .commit();
    world.pan("add ~/src/kit --global --yes").ok();

    let (status, shown) =
        converse(pan(&world.with_env("PAGER", "cat"), "allow kit"), &[("[y/N]", "r\n"), ("[y/N]", "n\n")]);
    let (screen, pager) = shown.split_once("[y/N]").unwrap();
    assert_eq!(status, Some(1));
    assert!(screen.contains("hooks/start, lib/main.py, lib/core/rules.py, data/my notes.txt"), "{screen}");
    assert!(screen.contains("2 other files") && !screen.contains("a-test.sh"), "{screen}");

    let places = ["on SessionStart", "echo hello", "import check", "RULES", "NOTES", "A TEST", "NAMESAKE"]
        .map(|text| pager.find(text));
    assert!(places.iter().all(Option::is_some) && places.is_sorted(), "{places:?} in {pager}");
}

#[test]
fn a_lapsed_consent_costs_a_line_until_it_is_given_again_or_withdrawn() {
    for way_out in ["allow a --yes", "allow a --off"] {
        let world = World::new();
        let repo = guards(&world);
        world.pan("add ~/src/guards --global --yes").ok();
        world.pan("allow a b --yes").ok();
        repo.file("a/hooks/start", "echo a2\n").file("c/hooks/start", "echo c2\n").commit();
        world.pan("skills pack update guards --yes").ok().says("pan allow a@guards");

        assert_eq!(world.hooks_print(), ["b1"]);
        for flags in ["", "--strict"] {
            let launch = world.launch(&format!("{flags} claude")).ok().warns("run pan allow a@guards\n");
            assert_eq!(launch.stderr.lines().count(), 1, "{}", launch.stderr);
        }
        world.launch("--plugin a@guards=off claude").ok().silently();
        world.pan("doctor").ok().says("run pan allow a@guards");
        world.pan("status").ok().says("run pan allow a@guards");
        assert_eq!(world.pan("status --json").ok().json()["packs"][0]["lapsed"], json!(["a"]));

        // An update renews what ran before it, and nothing else.
        repo.file("a/hooks/start", "echo a3\n").commit();
        world.pan("update --yes --allow-code").ok().warns("pan allow a@guards");
        assert_eq!(world.hooks_print(), ["b1"]);

        world.pan(way_out).ok();
        world.launch("claude").ok().silently();
        world.pan("doctor").ok().never_says("pan allow");
    }
}

#[test]
fn a_pin_that_goes_to_a_commit_which_never_had_the_consent_is_a_lapse() {
    let world = World::new();
    let (repo, shop) = (guards(&world), world.checkout("shop"));
    shop.pan("add ~/src/guards --plugin a --yes").ok();
    shop.pan("skills export").ok();
    repo.file("a/hooks/start", "echo a2\n").commit();
    world.pan("update guards --yes").ok();
    world.pan("allow a --yes").ok();

    shop.launch("claude").ok().warns("pan allow guards");
    assert_eq!(shop.hooks_print(), NOTHING);
}

#[test]
fn a_team_file_says_whose_code_to_ask_about_and_grants_nothing() {
    let world = World::new();
    let (_repo, shop) = (guards(&world), world.checkout("shop"));
    shop.pan("add ~/src/guards --yes").ok();
    shop.pan("allow a --yes").ok();
    shop.pan("skills export").ok().says("+ guards (plugins whose code teammates are asked to allow): a");
    assert!(shop.read("shop/.overdeck/packs.yaml").contains("version: 3"));

    let colleague = shop.with_env("OVERDECK_HOME", world.path("colleague"));
    colleague.pan("skills import --yes").ok().warns("pan allow a@guards");
    assert_eq!(colleague.hooks_print(), NOTHING);
    colleague.launch("claude").ok().silently();
    colleague.pan("skills import --check").fails("asks about that code").says("the team runs the code of a");

    assert_eq!(converse(pan(&colleague, "skills import"), &[("Allow this code?", "y\n")]).0, Some(0));
    assert_eq!(colleague.hooks_print(), ["a1"]);
    colleague.pan("skills import --check").ok();

    let ci = shop.with_env("OVERDECK_HOME", world.path("ci"));
    ci.pan("skills import --yes --allow-code").ok();
    assert_eq!(ci.hooks_print(), ["a1"]);
}
