//! The pins of a team file, checkout by checkout.

use crate::releases::tools;
use crate::support::real::Real;
use crate::support::{Repo, World};

const FILE: &str = "shop/.overdeck/packs.yaml";

/// The project `shop`, whose committed team file pins `v1`.
fn exported(world: &World) -> (World, Repo) {
    let (shop, repo) = (world.project("shop"), tools(world));
    repo.add("tools --ref v1").ok();
    shop.pan("skills set --pack tools on --project .").ok();
    shop.pan("skills export").ok();
    shop.commit_all();
    (shop, repo)
}

/// One person bumps the pack on a branch, and `mate` follows. `release_in` says what a launch gets.
fn bump_import_switch_roll_back_and_collect(mate: &World, release_in: impl Fn(&World) -> u8) {
    let author = World::new();
    let (shop, _) = exported(&author);
    mate.git(&format!("clone -q {} shop", shop.dir));
    let (main, blog) = (mate.at("shop"), mate.project("blog"));
    main.pan("skills import --yes").ok();
    blog.pan("skills set --pack tools on --project .").ok();

    let bump = shop.worktree("bump", "bump");
    bump.pan("skills pack update tools --ref v2 --yes").ok();
    assert_eq!([&bump, &shop].map(World::release), [2, 1]);
    bump.pan("status").ok().says("behind").says("pinned by this checkout");
    bump.pan("skills export").ok();
    bump.commit_all();

    main.git("fetch -q");
    let review = main.worktree("review", "review");
    review.git("merge -q origin/bump");
    let warnings = review.plan("claude")["warnings"].as_array().unwrap().clone();
    assert_eq!((warnings.len(), release_in(&review)), (1, 1));
    assert!(warnings[0].as_str().unwrap().contains("pan import"));
    review.pan("status").ok().says("ahead of this machine");
    review.pan("skills export").fails("run pan import first");
    review.pan("skills import --yes").ok();
    assert_eq!([&review, &main, &blog].map(&release_in), [2, 1, 1]);
    main.pan("status").ok().says("in step with this machine");

    main.git("checkout -q --detach origin/bump");
    assert_eq!(release_in(&main), 2);
    main.launch("--strict --dry-run claude").ok();
    main.git("checkout -q main");

    review.pan("skills pack rollback tools --yes").ok();
    mate.pan("skills pack gc --max-age-days 0").ok();
    assert_eq!([&review, &main].map(&release_in), [1, 1]);
    // Without a terminal, any question would fail.
    review.pan("skills import").ok().says("which you trust already");
    assert_eq!([&review, &main, &blog].map(&release_in), [2, 1, 1]);
}

#[test]
fn each_checkout_gets_its_own_commit() {
    bump_import_switch_roll_back_and_collect(&World::new(), World::release);
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn each_checkout_sends_its_own_commit_to_the_model() {
        let real = Real::new();
        bump_import_switch_roll_back_and_collect(&real, |place| {
            let sent = real.ask(place, "claude", "hello");
            sent.has_once("RELEASE-");
            (1..=3).find(|number| sent.count(&format!("RELEASE-{number}")) == 1).unwrap()
        });
    }
}

#[test]
fn a_move_in_a_checkout_holds_until_the_files_pin_changes() {
    let world = World::new();
    let (shop, repo) = exported(&world);
    world.pan("skills pack update tools --ref v3 --yes").ok();
    assert_eq!(shop.release(), 1);
    shop.pan("skills export").ok().never_says("→");

    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    assert_eq!([&shop, &world].map(World::release), [2, 3]);
    let file = shop.read(FILE);
    shop.write(FILE, file.replace(&repo.git("rev-parse v1"), &repo.git("rev-parse v3")));
    assert_eq!(shop.release(), 3);
}

#[test]
fn another_way_of_reading_is_a_new_question() {
    for option in ["whole: true", "path: skills", "adapter: plain", "fix_names: true"] {
        let world = World::new();
        let (shop, _) = exported(&world);
        shop.write(FILE, shop.read(FILE).replace("    ref:", &format!("    {option}\n    ref:")));
        shop.launch("claude").ok().warns("have not trusted");
        assert_eq!(shop.plan("claude")["packs"][0]["pinnedBy"], "global", "{option}");
        shop.pan("skills import").fails("not imported");
        shop.pan("skills import --yes").ok();
        assert_eq!(shop.plan("claude")["packs"][0]["pinnedBy"], "team-file", "{option}");
    }
}

#[test]
fn a_withdrawn_commit_is_not_used_and_export_does_not_undo_the_file() {
    let world = World::new();
    let (shop, repo) = exported(&world);
    shop.pan("skills pack update tools --ref v2 --project . --yes").ok();
    shop.pan("skills export").ok();
    shop.pan("skills pack unpin tools").ok();
    world.pan(&format!("skills pack distrust tools {}", repo.git("rev-parse v2"))).ok();
    assert_eq!(shop.release(), 1);
    shop.pan("skills export").fails("run pan import first");
}

#[test]
fn a_file_that_was_never_imported_chooses_nothing_and_can_be_silenced() {
    let world = World::new();
    let (shop, _) = exported(&world);
    world.pan("skills pack update tools --ref v2 --yes").ok();
    world.git("clone -q shop clone");
    let clone = world.at("clone");
    clone.launch("claude").ok().warns("run pan import");
    assert_eq!((clone.mounted(""), clone.release()), (vec![], 2));

    clone.pan("skills import --dismiss").ok();
    clone.launch("claude").ok().silently();
    clone.launch("--strict claude").exits(125);
    clone.write("clone/.overdeck/packs.yaml", shop.read(FILE) + "# More.\n");
    clone.launch("claude").ok().warns("run pan import");
}

#[test]
fn an_unreadable_file_costs_a_warning() {
    let world = World::new();
    let (shop, _) = exported(&world);
    world.pan("skills pack update tools --ref v2 --yes").ok();
    for broken in ["<<<<<<< HEAD\npacks: {\n", "version: 9\n", "packs: {tools: {commit: 1}}"] {
        shop.write(FILE, broken);
        shop.launch("claude").ok().warns("the team's pins are not applied").warns("packs.yaml:");
        assert_eq!(shop.release(), 2);
    }
}

#[test]
fn an_update_before_the_import_cannot_undo_a_colleagues_bump() {
    let world = World::new();
    let (shop, repo) = exported(&world);
    shop.write(FILE, shop.read(FILE).replace(&repo.git("rev-parse v1"), &repo.git("rev-parse v3")));
    shop.pan("skills pack update tools --project . --yes").ok();
    shop.pan("status").ok().says("ahead of this machine");
    shop.pan("skills export").fails("run pan import first");
}

#[test]
fn a_home_whose_global_pin_moved_without_a_record_can_still_export() {
    let world = World::new();
    let (shop, repo) = exported(&world);
    world.pan("skills pack update tools --ref v2 --yes").ok();
    world.run("rm", ["-r", ".overdeck/trust"]).ok();
    world.pan("skills pack update tools --ref v3 --yes").ok();
    shop.pan("skills export").ok();
    assert!(shop.read(FILE).contains(&repo.git("rev-parse v3")));
}
