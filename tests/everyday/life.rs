//! `list`, `rollback`, `remove`, `export` and `import`, and a new machine.

use serde_json::json;

use crate::fixtures::{guards, hooked};
use crate::support::terminal::{converse, pan};
use crate::support::{Repo, World};

fn kit(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    hooked(&repo, ".", "kit", "one").commit();
    repo
}

#[test]
fn list_has_a_row_for_each_pack_here_and_opens_one() {
    let world = World::new();
    let (shop, blog) = (world.checkout("shop"), world.checkout("blog"));
    let (_kit, _guards) = (kit(&world), guards(&world));
    shop.pan("list").ok().says("No packs yet");
    shop.pan("add ~/src/guards --yes").ok();
    shop.pan("off b@guards").ok();
    blog.pan("add ~/src/kit --yes").ok();

    shop.pan("list")
        .ok()
        .says("2 skills")
        .says("pan allow a@guards c@guards")
        .says("1 other pack")
        .never_says("kit");
    assert_eq!(shop.pan("list --json").ok().json().as_array().unwrap().len(), 1);
    shop.pan("list --all").ok().says("kit");
    shop.pan("list guards")
        .ok()
        .says("b@guards")
        .says("guards/use-a")
        .says("SessionStart")
        .never_says("use-b");
    shop.pan("list b@guards").ok().says("guards/use-b").never_says("use-a");
    shop.pan("list gaurds").fails("did you mean guards?");
}

#[test]
fn rollback_brings_back_the_commit_and_its_code_here_alone() {
    let world = World::new();
    let (repo, shop, blog) = (kit(&world), world.checkout("shop"), world.checkout("blog"));
    shop.pan("add ~/src/kit --yes --allow-code").ok();
    blog.pan("add kit").ok();
    shop.pan("rollback kit --yes").fails("no trusted commit before");
    repo.file("hooks/start", "echo two\n").commit();
    shop.pan("update --yes --allow-code").ok();
    shop.pan("export").ok();

    world.run("rm", ["-rf", "src/kit"]).ok();
    shop.pan("rollback kit").fails("re-run with --yes").says("+echo one");
    shop.pan("rollback kit --yes").ok().silently();
    assert_eq!([shop.hooks_print(), blog.hooks_print()], [["one"], ["two"]]);
}

#[test]
fn remove_deletes_a_pack_only_once_nothing_uses_it() {
    let world = World::new();
    let (_repo, shop, blog) = (kit(&world), world.checkout("shop"), world.checkout("blog"));
    for place in [&shop, &blog] {
        place.pan("add ~/src/kit --yes").ok();
    }
    shop.pan("off kit/use-kit --worktree").ok();
    shop.pan("remove kit").fails("re-run with --yes");
    assert!(world.read(".overdeck/projects.yaml").matches("kit: true").count() == 2);

    shop.pan("remove kit --yes").ok().says("since it is on in project blog");
    assert_eq!([shop.gets().len(), blog.gets().len()], [0, 1]);
    blog.pan("group save mine kit").ok();
    blog.pan("remove kit --yes").ok().says("the group mine has it");
    blog.pan("group remove mine").ok();

    assert_eq!(blog.pan("remove kit --yes --json").ok().json()[0]["deleted"], true);
    assert!(!world.exists(".overdeck/packs/kit"));
    shop.pan("add ~/src/kit --yes").ok().never_says("Old toggles");
    shop.pan("remove kti --yes").fails("did you mean kit?");
}

#[test]
fn remove_turns_off_here_what_is_on_everywhere_and_takes_single_plugins() {
    let world = World::new();
    let (_repo, shop) = (guards(&world), world.checkout("shop"));
    shop.pan("add ~/src/guards --global --yes").ok();
    shop.pan("remove a --yes").ok();
    assert_eq!(shop.gets(), ["b:use-b", "c:use-c"]);
    shop.pan("remove guards --yes").ok().says("pan remove guards --global");
    assert_eq!([shop.gets().len(), world.gets().len()], [0, 3]);
    shop.pan("remove guards --global --yes").ok().says("Removed guards from this machine");
}

#[test]
fn a_pack_that_the_team_file_names_stays_until_that_is_exported() {
    let world = World::new();
    let (_repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("add ~/src/kit --yes --allow-code").ok();
    shop.pan("export").ok().says("pan import");
    let colleague = shop.with_env("OVERDECK_HOME", world.path("colleague"));
    colleague.pan("import --yes --allow-code").ok().never_says("Adapter");
    assert_eq!(colleague.hooks_print(), ["one"]);

    shop.pan("remove kit --yes").ok().says("you share it with the team");
    shop.launch("claude").ok().silently();
    shop.pan("export").ok();
    shop.pan("remove kit --yes").ok().says("Removed kit from this machine");
}

#[test]
fn a_new_machine_needs_its_dotfiles_and_doctor_fix() {
    let world = World::new();
    let (repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("add ~/src/kit --yes --allow-code").ok();
    shop.pan("export").ok();
    repo.file("hooks/start", "echo two\n").commit();
    world.pan("update kit --yes --allow-code").ok();
    world.write(".overdeck/context/global.md", "Be brief.\n");

    world
        .run(
            "sh",
            ["-c", "mkdir new && cd .overdeck && cp -r config.yaml projects.yaml trust context ../new"],
        )
        .ok();
    let new = shop.with_env("OVERDECK_HOME", world.path("new"));
    new.pan("doctor").ok().says("run pan doctor --fix");
    new.pan("status").ok().says("run pan doctor --fix").never_says("pan skills");
    new.pan("doctor --fix").ok().says("fetched").never_says("run pan doctor --fix");

    assert_eq!(new.hooks_print(), ["one"]);
    assert!(!world.exists(".claude/CLAUDE.md") && !world.exists("shop/CLAUDE.md"));

    world.run("rm", ["-rf", "new/packs", "src/kit"]).ok();
    new.pan("doctor --fix").fails("failed");
}

#[test]
fn add_after_try_asks_one_question_which_names_the_code() {
    for (flag, question, prints) in
        [(" --allow-code", "Keep it, and allow that code?", json!(["one"])), ("", "Keep it?", json!([]))]
    {
        let world = World::new();
        let (_repo, shop) = (kit(&world), world.checkout("shop"));
        shop.pan(&format!("try ~/src/kit --yes{flag} -- claude")).ok().warns("To keep it: pan add");

        let (status, shown) = converse(pan(&shop, "add ~/src/kit"), &[(question, "y\n")]);
        assert_eq!((status, json!(shop.hooks_print())), (Some(0), prints), "{shown}");
        assert_eq!(shown.contains("on SessionStart"), !flag.is_empty(), "{shown}");
        assert!(shown.lines().count() <= 8, "{shown}");
    }
}

#[test]
fn what_was_allowed_in_a_try_is_not_kept_by_yes_or_for_another_commit() {
    let world = World::new();
    let (repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("try ~/src/kit --yes --allow-code -- claude").ok();
    shop.pan("add ~/src/kit --yes").ok();
    assert_eq!(shop.hooks_print(), [""; 0]);
    shop.pan("remove kit --yes").ok();

    shop.pan("try ~/src/kit --yes --allow-code -- claude").ok();
    repo.skill("more").commit();
    let answers = [("Trust this commit?", "y\n"), ("Allow this code?", "n\n")];
    assert_eq!(converse(pan(&shop, "add ~/src/kit"), &answers).0, Some(0));
}
