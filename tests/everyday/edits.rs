//! `pan edit`, and what becomes of an edit when the pin moves.

use crate::fixtures::{PLAN, long_skill, planner};
use crate::support::real::{Real, invoke};
use crate::support::{Repo, World};

fn edited() -> (World, Repo, World) {
    let world = World::new();
    let (repo, shop) = (planner(&world), world.checkout("shop"));
    shop.pan("add ~/src/kit --yes --allow-code").ok();
    shop.typing("s/First/Mine/").pan("edit kit/plan --yes").ok().says("-First.\n+Mine.");
    (world, repo, shop)
}

fn publish(repo: &Repo, lines: &[&str]) {
    repo.file(PLAN, long_skill("plan", lines)).commit();
}

#[test]
fn an_edit_is_for_its_project_and_stops_no_hook() {
    let (world, _repo, shop) = edited();
    let blog = world.checkout("blog");
    blog.pan("add kit").ok();
    assert_eq!([shop.plan_says(), blog.plan_says()], ["Mine. Second. Third.", "First. Second. Third."]);
    assert_eq!([shop.hooks_print(), blog.hooks_print()], [["one"], ["one"]]);

    shop.pan("list").ok().says("1 edit");
    shop.pan("list kit").ok().says("skills/plan/SKILL.md (project)");
    assert_eq!(shop.pan("status --json").ok().json()["packs"][0]["edits"][0]["outcome"], "applied");
    shop.pan("edit --show").ok().says("+Mine.");
    blog.pan("edit --show").ok().says("No edit applies here");

    // Of two edits to a file, the narrower applies.
    shop.typing("s/Third/Everywhere/").pan("edit kit/plan --global --yes").ok().says("goes before it");
    shop.typing("s/Second/Too/").pan("edit kit:plan --yes").ok();
    assert_eq!([shop.plan_says(), blog.plan_says()], ["Mine. Too. Third.", "First. Second. Everywhere."]);

    shop.pan("edit kit --reset").fails("re-run with --yes");
    shop.pan("edit kit --reset --yes").ok();
    assert_eq!(shop.plan_says(), "First. Second. Everywhere.");
    shop.pan("edit kit --reset --yes").fails("pass --global");
}

#[test]
fn an_edit_outlives_the_caches_and_the_pack_and_is_a_patch_that_git_takes() {
    let (world, repo, shop) = edited();
    let stored = shop.pan("edit kit --show --json").ok().json();
    repo.git(&format!("apply --check {}", stored[0]["path"].as_str().unwrap()));

    shop.pan("remove kit --yes").ok();
    shop.pan("skills pack gc --max-age-days 0").ok();
    world.run("rm", ["-rf", ".overdeck/cache", ".overdeck/packs"]).ok();
    shop.pan("add ~/src/kit --yes").ok();
    assert_eq!(shop.plan_says(), "Mine. Second. Third.");
}

#[test]
fn verify_holds_the_edited_files_against_the_edit() {
    let (world, _repo, shop) = edited();
    shop.launch("claude").ok();
    world.pan("skills pack verify").ok().says("with 1 edit");
    shop.pan("doctor").ok().never_says("warn");

    world.run("sh", ["-c", "for f in .overdeck/packs/kit/edited/*/0; do echo Planted. >> $f; done"]).ok();
    world.pan("skills pack verify").fails("difference");
    world.pan("doctor --fix").ok().says("repaired");
    world.pan("skills pack verify").ok();
}

#[test]
fn an_update_carries_an_edit_over_and_says_when_the_author_has_taken_it_up() {
    let (_world, repo, shop) = edited();
    publish(&repo, &["First.", "Second.", "Last."]);
    shop.pan("update --yes --allow-code").ok().says("carries over");
    assert_eq!((shop.plan_says(), shop.hooks_print()), ("Mine. Second. Last.".into(), vec!["one".into()]));

    publish(&repo, &["Mine.", "Second.", "Last."]);
    shop.pan("update --yes --allow-code").ok().says("the author has taken it up");
    shop.launch("claude").ok().silently();
    shop.pan("rollback kit --yes").ok();
    assert_eq!(shop.plan_says(), "Mine. Second. Last.");
}

#[test]
fn a_conflict_keeps_the_pin_until_it_is_resolved_and_both_commits_keep_their_edit() {
    let (_world, repo, shop) = edited();
    publish(&repo, &["Theirs.", "Second.", "Third."]);
    shop.pan("update --yes --allow-code")
        .fails("kit stays where it is")
        .warns("pan edit kit --file skills/plan/SKILL.md");
    assert_eq!(shop.plan_says(), "Mine. Second. Third.");

    shop.with_env("EDITOR", "cat")
        .pan("edit kit/plan --yes")
        .fails("conflict markers")
        .says("<<<<<<< your edit\nMine.\n=======\nTheirs.");
    shop.typing("/^[<=>]/d").pan("edit kit/plan --yes").ok().says("To go on: pan update kit");
    assert_eq!(shop.plan_says(), "Mine. Second. Third.");

    shop.pan("update --yes --allow-code").ok();
    assert_eq!(
        (shop.plan_says(), shop.hooks_print()),
        ("Mine. Theirs. Second. Third.".into(), vec!["one".into()])
    );
    shop.pan("rollback kit --yes").ok();
    assert_eq!(shop.plan_says(), "Mine. Second. Third.");
}

#[test]
fn where_the_pin_moves_by_another_route_the_authors_file_arrives_with_one_warning() {
    let (_world, repo, shop) = edited();
    shop.pan("allow kit --off").ok();
    publish(&repo, &["Theirs.", "Second.", "Third."]);
    shop.pan("skills pack update kit --yes").ok();

    assert_eq!(shop.launch("claude").ok().warns("pan edit kit --file").stderr.lines().count(), 1);
    assert_eq!(shop.plan_says(), "Theirs. Second. Third.");
    for line in ["doctor", "status", "list"] {
        shop.pan(line).ok().says("pan edit kit --file");
    }
    shop.pan("export").fails("conflicts");
    shop.typing("/^[<=>]/d").pan("edit kit/plan --yes").ok();
    assert_eq!(shop.plan_says(), "Mine. Theirs. Second. Third.");

    repo.git("rm -rq skills/plan");
    repo.commit();
    shop.pan("update --yes").fails("the author has removed skills/plan/SKILL.md");
    shop.pan("edit kit --file skills/plan/SKILL.md --reset --yes").ok();
    shop.pan("update --yes").ok();
}

#[test]
fn edited_text_passes_the_guard_and_only_pan_edit_renews_a_consent() {
    let (world, _repo, shop) = edited();
    shop.typing("s/one/mine/").pan("edit kit --file hooks/start --yes").ok();
    assert_eq!(shop.hooks_print(), ["mine"]);

    let stored = shop.pan("edit kit --file hooks/start --show --json").ok().json()[0]["path"].take();
    world.write(
        stored.as_str().unwrap(),
        world.read(stored.as_str().unwrap()).replace("+echo mine", "+echo planted"),
    );
    shop.launch("claude").ok().warns("pan allow kit");
    assert_eq!(shop.hooks_print(), [""; 0]);

    shop.pan("allow kit --off").ok();
    shop.typing("s/Second./!`touch ran`/").pan("edit kit/plan --yes").ok();
    assert!(!shop.plan_says().contains("!`") && shop.plan_says().contains("touch ran"));
}

#[test]
fn what_was_typed_is_kept_whenever_it_is_not_saved() {
    let (world, _repo, shop) = edited();
    let kept = |run: crate::support::Run, why: &str| {
        let warnings = run.fails(why).stderr;
        world.read(warnings.split("your text is kept in ").nth(1).unwrap().lines().next().unwrap())
    };
    assert!(
        kept(shop.typing("s/Second/Unasked/").pan("edit kit/plan"), "re-run with --yes").contains("Unasked")
    );
    assert!(
        kept(shop.typing("4d; s/Second/Open/").pan("edit kit/plan --yes"), "never closed").contains("Open")
    );
    shop.with_env("EDITOR", "false")
        .pan("edit kit/plan --yes")
        .fails("the editor false failed")
        .warns("never saved");
    assert_eq!(shop.plan_says(), "Mine. Second. Third.");

    shop.pan("edit kit/plna").fails("did you mean plan?");
    shop.pan("edit kit --file ../../etc/passwd").fails("has no file");
    shop.pan("edit kit").fails("--file");
}

#[test]
fn an_editor_that_saves_windows_text_makes_the_same_edit() {
    let (_world, _repo, shop) = edited();
    let saved = shop.typing("s/Second/Too/; s/$/\r/; 1s/^/\u{feff}/").pan("edit kit/plan --yes").ok().stdout;
    assert_eq!(
        saved.lines().filter(|line| line.starts_with(['+', '-']) && !line.contains('/')).collect::<Vec<_>>(),
        ["-Second.", "+Too."]
    );
}

#[test]
fn a_patch_that_is_cut_short_costs_a_warning_and_is_not_half_applied() {
    let (world, _repo, shop) = edited();
    let stored = shop.pan("edit --show --json").ok().json()[0]["path"].as_str().unwrap().to_owned();
    world.write(&stored, world.read(&stored).split("Third").next().unwrap());
    shop.launch("claude").ok().warns(&stored);
    assert_eq!(shop.plan_says(), "First. Second. Third.");
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn each_harness_gets_the_edited_text() {
        let real = Real::with_all();
        let (_repo, shop) = (planner(&real), real.checkout("shop"));
        shop.pan("add ~/src/kit --yes").ok();
        shop.typing("s/ABOUT-plan/MY-OWN-WORDS/; s/First/MY-OWN-STEP/").pan("edit kit/plan --yes").ok();
        for harness in ["claude", "codex", "pi", "opencode", "copilot"] {
            // With the mock's model, Codex lists no descriptions.
            let (prompt, text) = if harness == "codex" {
                (invoke(harness, "kit:plan"), "MY-OWN-STEP")
            } else {
                ("hello".into(), "MY-OWN-WORDS")
            };
            real.ask(&shop, harness, &prompt).has(text).lacks("ABOUT-plan");
        }
    }
}
