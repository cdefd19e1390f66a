//! `pan update`.

use serde_json::json;

use crate::fixtures::{guards, hooked, marketplace};
use crate::support::real::Real;
use crate::support::terminal::{converse, pan};
use crate::support::{Repo, World, skill};

fn kit(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    hooked(&repo, ".", "kit", "one").commit();
    repo
}

#[test]
fn one_answer_moves_the_pin_and_renews_the_consents_that_there_were() {
    let world = World::new();
    let repo = guards(&world);
    world.pan("add ~/src/guards --global --yes").ok();
    world.pan("allow a b --yes").ok();
    repo.file("a/hooks/start", "echo a2\n").file("c/hooks/start", "echo c2\n").commit().git("tag -am two v2");
    repo.file("a/skills/new/SKILL.md", skill("new")).commit().git("tag v3");

    let update = || pan(&world.with_env("PAGER", "cat"), "update");
    assert_eq!(converse(update(), &[("[y/N]", "n\n")]).0, Some(1));
    assert_eq!(world.hooks_print(), ["a1", "b1"]);

    let (status, shown) = converse(update(), &[("allow the changed code of a?", "d\n"), ("[y/N]", "y\n")]);
    let (screen, pager) = shown.split_once("[y/N]").unwrap();
    let places = ["v2, v3, in 2 commits", "-echo a1", "+echo a2", "a:new"].map(|text| screen.find(text));
    assert!(places.iter().all(Option::is_some) && places.is_sorted(), "{screen}");
    assert!(pager.contains("BODY-new") && !screen.contains("BODY-new"), "{shown}");
    assert_eq!((status, world.hooks_print()), (Some(0), vec!["a2".into(), "b1".into()]));
    world.launch("claude").ok().silently();
}

#[test]
fn with_yes_alone_a_pack_whose_allowed_code_has_changed_stays() {
    let world = World::new();
    let (kit, notes) = (kit(&world), world.repo("src/notes"));
    notes.skill("jot").commit();
    world.pan("add ~/src/kit --global --yes --allow-code").ok();
    world.pan("add ~/src/notes --global --yes").ok();
    kit.file("hooks/start", "echo two\n").commit();
    notes.skill("file").commit();

    let rows = world.pan("update --yes --json").fails("--allow-code").json();
    assert_eq!([&rows[0]["outcome"], &rows[1]["outcome"]], ["stays", "updated"]);
    assert_eq!(world.hooks_print(), ["one"]);
    world.pan("update --yes --allow-code").ok().says("notes is up to date");
    assert_eq!(world.hooks_print(), ["two"]);

    // Prose is no code, and a guard that goes away is a change.
    kit.file("README.md", "More.\n").commit();
    world.pan("update --yes").ok().says("unchanged").says("Commits      change");
    kit.git("rm -q hooks/hooks.json");
    kit.commit();
    world.pan("update --yes").fails("kit stays where it is").says("- kit: hook");
    assert_eq!(world.hooks_print(), ["two"]);
}

#[test]
fn check_moves_nothing_and_status_repeats_it_offline() {
    let world = World::new();
    let (repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("add ~/src/kit --yes").ok();
    shop.pan("update --check").ok().says("kit is up to date");
    let before = world.read(".overdeck/config.yaml");

    repo.skill("more").commit().git("tag v2");
    world.pan("update --check").ok().says("No pack is on here");
    world.pan("update --check --all").exits(1).says("1 update available").says("→ v2");
    assert_eq!(world.read(".overdeck/config.yaml"), before);

    world.run("mv", ["src/kit", "src/away"]).ok();
    shop.pan("status").ok().says("kit v2; run pan update kit");
    shop.pan("update --check").exits(1).never_says("up to date");
    assert_eq!(
        shop.pan("status --json").ok().json()["packs"][0]["update"]["commit"].as_str().unwrap().len(),
        40
    );

    world.run("mv", ["src/away", "src/kit"]).ok();
    shop.pan("update --yes").ok();
    shop.pan("status").ok().never_says("pan update");
}

#[test]
fn it_moves_the_pin_that_applies_here_and_no_other() {
    let world = World::new();
    let (repo, shop, blog) = (kit(&world), world.checkout("shop"), world.checkout("blog"));
    for place in [&shop, &blog] {
        place.pan("add ~/src/kit --yes --allow-code").ok();
    }
    shop.pan("skills export").ok();
    repo.file("hooks/start", "echo two\n").commit();
    shop.pan("update --yes --allow-code").ok().says("To share that: pan export");
    assert_eq!([shop.hooks_print(), blog.hooks_print()], [["two"], ["one"]]);

    blog.pan("skills pack update kit --project . --yes").ok();
    repo.file("hooks/start", "echo three\n").commit();
    blog.pan("update --yes --allow-code").ok().says("in project blog");
    assert_eq!([shop.hooks_print(), blog.hooks_print()], [["two"], ["three"]]);
    assert!(!world.read(".overdeck/config.yaml").contains(&repo.head()));
}

#[test]
fn a_tag_is_not_called_up_to_date_while_there_is_a_later_one() {
    let world = World::new();
    let repo = kit(&world);
    repo.git("tag v1.9");
    world.pan("add ~/src/kit --ref v1.9 --global --yes").ok();
    repo.skill("more").commit().git("tag v1.10");
    repo.skill("next").commit().git("tag v2.0-rc1");

    world.pan("update").ok().says("pan update kit --ref v1.10").never_says("up to date");
    world.pan("update kit --ref v1.10 --yes").ok().says("added more");
    world.pan("update").ok().says("up to date");
}

#[test]
fn a_rename_carries_the_selection_the_toggles_and_the_options_and_no_consent() {
    let world = World::new();
    let (repo, shop) = (guards(&world), world.checkout("shop"));
    let manifest = |name| json!({"name": name, "userConfig": {"room": {"type": "string", "title": "R", "description": "R"}}});
    repo.file("a/.claude-plugin/plugin.json", manifest("a").to_string()).commit();
    shop.pan("add ~/src/guards --plugin a --plugin b --yes --allow-code").ok();
    shop.pan("option a room attic").ok();
    shop.pan("off guards/a:use-a").ok();

    repo.git("mv a z");
    let entries = ["z", "b", "c"].map(|name| json!({"name": name, "source": format!("./{name}")}));
    let listing = json!({"name": "market", "plugins": entries, "renames": {"a": "m", "m": "z"}});
    repo.file("z/.claude-plugin/plugin.json", manifest("z").to_string());
    repo.file("z/skills/kept/SKILL.md", skill("kept"))
        .file(".claude-plugin/marketplace.json", listing.to_string())
        .commit();

    shop.pan("update --yes").fails("stays where it is");
    shop.pan("update --yes --allow-code").ok().says("a → z").warns("pan allow z@guards");
    assert_eq!(shop.gets(), ["b:use-b", "z:kept"]);
    assert_eq!(shop.hooks_print(), ["b1"]);
    shop.launch("claude").ok().warns("pan allow z@guards");
    shop.pan("option z").ok().says("attic");

    // With nothing left of it, the selection must not turn into everything.
    marketplace(&repo, json!([{"name": "c", "source": "./c"}])).commit();
    shop.pan("update --yes --allow-code").fails("guards no longer lists");
}

/// Release `number` has the shapes of those of superpowers: a wrapper, a script without an extension that prints a
/// skill, a version in several manifests, notes that a script names, and many tests.
fn release(repo: &Repo, number: usize) {
    let hook = json!({"type": "command", "command": r#""${CLAUDE_PLUGIN_ROOT}/hooks/run-hook.cmd" session-start"#, "timeout": 30 + number / 4});
    let version = json!({"name": "powers", "version": format!("6.{number}.0")}).to_string();
    let lines =
        |word: &str| (0..200).map(|line| format!("# {word} {line} of {}\n", number / 2)).collect::<String>();

    repo.file(".claude-plugin/plugin.json", &version).file("package.json", &version);
    repo.file("hooks/hooks.json", json!({"hooks": {"SessionStart": [{"hooks": [hook]}]}}).to_string());
    repo.script("hooks/run-hook.cmd", r#"exec sh "$(dirname "$0")/$1""#);
    repo.file(
        "hooks/session-start",
        lines("step") + r#"tail -n 1 "$(dirname "$0")/../skills/using/SKILL.md""#,
    );
    repo.file(
        "skills/using/SKILL.md",
        format!("{}{}You have powers {number}.\n", skill("using"), lines("rule")),
    );
    repo.file("README.md", lines("word")).script("scripts/bump.sh", "grep version README.md");
    for other in 0..15 {
        repo.script(&format!("tests/test-{other}.sh"), &lines("check"))
            .skill(&format!("skill-{}", other + number));
    }
    repo.commit().git(&format!("tag v6.{number}.0"));
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn ten_releases_in_a_row_each_take_one_screen_and_one_answer_and_the_hook_runs() {
        let real = Real::new();
        let (repo, shop) = (real.repo("src/powers"), real.checkout("shop"));
        release(&repo, 0);
        shop.pan("add ~/src/powers --yes --allow-code").ok();

        for number in 1..=10 {
            release(&repo, number);
            let (status, shown) = converse(pan(&shop.with_env("COLUMNS", 80), "update"), &[("[y/N]", "y\n")]);
            assert_eq!(status, Some(0), "{shown}");
            assert!(shown.lines().count() <= 60 && shown.contains(&format!("v6.{number}.0")), "{shown}");
            real.ask(&shop, "claude", "hello").has_once(&format!("You have powers {number}."));
        }
    }
}
