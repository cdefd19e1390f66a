//! `pan try`.

use crate::fixtures::{colours, kit, names_in};
use crate::support::World;

#[test]
fn it_starts_the_harness_and_leaves_nothing_on() {
    let world = World::new();
    let (_repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("try ~/src/kit -- claude").fails("--yes");
    let run = shop.pan("try ~/src/kit --yes -- claude hi").ok().warns("kit 1.0.0").warns("withheld");
    assert_eq!((run.args()[0], run.args().last()), ("--plugin-dir", Some(&"hi")));
    assert!(
        world.exists(format!("{}/commands/ship.md", run.value_of("--plugin-dir"))) && !world.has_hooks(&run)
    );
    assert_eq!(shop.launch("claude").ok().args(), [""; 0]);
    assert!(!world.exists(".overdeck/config.yaml") && !world.exists(".overdeck/projects.yaml"));
    assert_eq!(shop.run("git", ["status", "--porcelain", "--ignored"]).ok().stdout, "");
    shop.launch("--pack kit claude").ok().warns("unknown pack");
    shop.pan("status").ok().says("kit: for pan try alone");
    shop.pan("doctor").ok().says("trial kit");
}

#[test]
fn a_second_try_needs_no_question_and_no_source() {
    let world = World::new();
    let repo = world.repo("src/tools");
    repo.skill("lint").commit();
    world
        .run(
            "git",
            ["config", "--global", &format!("url.{}.insteadOf", repo.dir), "https://github.com/o/tools"],
        )
        .ok();
    let names = |line: &str| names_in(&world.pan(&format!("--json try {line} -- claude")).ok().json());
    assert_eq!(names("o/tools --yes"), ["tools:lint"]);
    repo.skill("test").commit();
    world.script("bin/git", "exit 1");
    world.pan("try https://github.com/o/tools.git -- claude").ok().warns("Reusing tools").warns("--ref main");
    assert_eq!(names("o/tools"), ["tools:lint"]);

    std::fs::remove_file(world.path("bin/git")).unwrap();
    world.pan("try o/tools --ref main -- claude").fails("--yes");
    assert_eq!(names("o/tools"), ["tools:lint"]);
    assert_eq!(names("o/tools --ref main --yes"), ["tools:lint", "tools:test"]);
    assert_eq!(names("o/tools --ref main"), ["tools:lint", "tools:test"]);
}

#[test]
fn its_trust_and_consent_serve_try_alone() {
    let world = World::new();
    let (_repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("try ~/src/kit --yes -- claude").ok();
    assert!(world.has_hooks(&shop.pan("try ~/src/kit --allow-code -- claude").ok().warns("ran-hook")));
    assert!(world.has_hooks(&shop.pan("try ~/src/kit -- claude").ok()));
    shop.pan("add ~/src/kit").fails("--yes");
    shop.pan("add ~/src/kit --yes").ok();
    assert!(!world.has_hooks(&shop.launch("claude").ok()));
    assert!(world.has_hooks(&shop.pan("try kit -- claude").ok()));
}

#[test]
fn it_joins_what_is_on_and_takes_plugins_from_elsewhere() {
    let world = World::new();
    let (_repo, shop) = (colours(&world), world.checkout("shop"));
    shop.pan("add ~/src/colours --plugin red --yes").ok();
    let plan = shop.pan("try ~/src/colours --plugin blue --plugin green --yes --json -- claude").ok().json();
    assert_eq!(names_in(&plan), ["red:paint-red", "blue:paint-blue", "green:paint-green"]);
    shop.pan("try ~/src/colours --plugin red -- claude").fails("--yes");
}

#[test]
fn without_a_command_it_starts_the_only_harness() {
    let world = World::new();
    kit(&world);
    world.pan("try src/kit --yes").fails("several agents");
    ["claude", "codex"]
        .iter()
        .for_each(|name| std::fs::remove_file(world.path(format!("bin/{name}"))).unwrap());
    world.pan("try src/kit --yes").ok().value_of("--skill");
    std::fs::remove_file(world.path("bin/pi")).unwrap();
    world.pan("try src/kit --yes").fails("is on PATH");
}

#[test]
fn gc_collects_a_trial_and_its_trust() {
    let world = World::new();
    kit(&world);
    world.pan("try src/kit --yes -- claude").ok();
    world.pan("skills pack gc").ok().says("Nothing to remove");
    world.pan("skills pack gc --max-age-days 0").ok().says("trial");
    assert_eq!(world.list(".overdeck/trials"), [""; 0]);
    world.pan("try src/kit -- claude").fails("--yes");
}
