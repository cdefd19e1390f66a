//! What `gc` and `remove` take, and what they leave.

use std::collections::BTreeSet;
use std::io::Read;
use std::process::{Child, Stdio};

use crate::kit::{OWN_TEMPORARY, Snapshot};
use crate::support::{LAUNCHER, World};

const HOMES: &[&str] = &[".overdeck", ".codex", "agent"];

/// An agent that runs until its input is closed.
fn running(world: &World, options: &str) -> Child {
    world.script("waiting/codex", r#"[ "$1" = --help ] || { printf .; read -r _; }"#);
    let mut command = world.with_path_first("waiting").command(LAUNCHER);
    command.args(options.split_whitespace()).arg("codex").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut agent = command.spawn().unwrap();
    agent.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    agent
}

#[test]
fn gc_reclaims_each_kind_of_leftover_and_a_dry_run_only_counts_them() {
    let world = World::new();
    let tools = world.pack("tools", &["lint"]);
    world.launch("--pack tools codex").ok();
    std::fs::remove_dir_all(world.path(".overdeck/packs/mounts")).unwrap();
    let trusted = tools.head();
    tools.file("skills/lint/big.txt", "x".repeat(1 << 20)).commit();
    world.pan("skills pack update tools").fails("Not written");
    world.repo("repos/declined").skill("other").commit();
    world.pan("skills pack add repos/declined").fails("Not written");
    for dir in ["packs", "packs/tools", "packs/mounts"] {
        world.write(&format!(".overdeck/{dir}/.tmp-1/half"), "x");
        world.age(&format!(".overdeck/{dir}/.tmp-1"));
    }
    world.pan("skills pack gc --dry-run").ok().says("Would remove").says("MiB.");

    let before = Snapshot::of(&world, HOMES);
    let foreseen = world.pan("skills pack gc --dry-run --json").ok().json();
    assert_eq!(Snapshot::of(&world, HOMES).differences(&before), [].into());
    let done = world.pan("skills pack gc --json").ok().json();
    assert_eq!((&done["removed"], &done["bytes"]), (&foreseen["removed"], &foreseen["bytes"]));
    assert!((2 << 20..3 << 20).contains(&done["bytes"].as_u64().unwrap()), "{done}");
    let kinds: BTreeSet<_> =
        done["removed"].as_array().unwrap().iter().flat_map(|it| it["kind"].as_str()).collect();
    let expected = [
        "Codex cache link",
        "index",
        "temporary directory",
        "unit",
        "unregistered clone",
        "untrusted commit",
        "untrusted extraction",
    ];
    assert_eq!(kinds, expected.into());

    assert_eq!(world.list(".overdeck/packs"), ["mounts", "tools"]);
    assert_eq!(world.list(".overdeck/packs/tools"), [&trusted, "index-v1", "repo.git"]);
    for emptied in [".overdeck/packs/mounts", ".codex/plugins/cache"] {
        assert_eq!(world.list(emptied), [""; 0]);
    }
    world.pan("skills pack gc").ok().says("Nothing to remove.");
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn gc_spares_a_mount_that_is_recent_or_held() {
    let world = World::new();
    world.pack("tools", &["held", "recent", "stale"]);
    let mount_of =
        |name| world.plan(&format!("--skill tools/{name} codex"))["mount"].as_str().unwrap().to_owned();
    let mounts = ["held", "recent", "stale"].map(mount_of);
    let mut agent = running(&world, "--skill tools/held");
    world.age(&mounts[0]);
    world.age(&mounts[2]);
    let left_by = |line| {
        world.pan(line).ok().says("and freed");
        mounts.each_ref().map(|mount| world.exists(mount))
    };
    assert_eq!(left_by("skills pack gc"), [true, true, false]);
    assert_eq!(left_by("skills pack gc --max-age-days 0"), [true, false, false]);
    agent.wait().unwrap();
    assert_eq!(left_by("skills pack gc --max-age-days 0"), [false, false, false]);
}

#[test]
fn gc_takes_nothing_of_other_programs_and_no_write_that_is_under_way() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.project("shop");
    world.launch("--pack tools codex").ok();
    let (abandoned, under_way) = (format!("shop/{OWN_TEMPORARY}1"), format!("shop/{OWN_TEMPORARY}2"));
    let theirs = ["shop/.tmp-1", ".codex/.tmp-1", ".codex/plugins/cache/market/plugin.json"];
    for path in theirs.into_iter().chain([abandoned.as_str()]) {
        world.write(path, "x");
        world.age(path);
    }
    world.write(&under_way, "x");
    world.pan("skills pack gc --max-age-days 0").ok();
    assert!(!world.exists(abandoned) && world.exists(under_way));
    assert!(theirs.iter().all(|path| world.exists(path)));
}

#[test]
fn gc_takes_nothing_while_the_registry_is_unreadable() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    world.write(".overdeck/config.yaml", "skills: [\n");
    world.pan("skills pack gc --max-age-days 0").fails("config.yaml:");
    assert!(world.exists(format!(".overdeck/packs/tools/{}", repo.head())));
}

#[test]
fn remove_leaves_nothing_of_the_pack_in_any_codex_home() {
    let world = World::new();
    world.pack("doomed", &["lint"]);
    world.pack("kept", &["test"]);
    world.write("agent/alone/config.toml", "model = \"mine\"\n");
    world.launch("--pack doomed codex").ok().silently();
    world.with_env("CODEX_HOME", world.path("agent/moved")).launch("--pack doomed codex").ok().silently();
    world.launch("--pack doomed --codex-home agent/alone codex").ok().silently();
    world.launch("--pack doomed --pack kept --codex-home agent/both codex").ok().silently();
    let mut agent = running(&world, "--pack doomed --pack kept");

    world.pan("skills pack remove doomed").ok();
    assert_eq!(Snapshot::of(&world, &[".codex", "agent"]).mentions("doomed"), [""; 0]);
    assert_eq!(world.list("agent/moved/plugins/cache"), [""; 0]);
    assert_eq!(world.read("agent/alone/config.toml"), "model = \"mine\"\n");
    assert!(world.read("agent/both/config.toml").contains("kept@overdeck-packs"));
    // The one link that is left belongs to the running agent, which keeps its other pack.
    let [link] = &world.list(".codex/plugins/cache")[..] else { panic!("not one link") };
    assert_eq!(world.list(format!(".codex/plugins/cache/{link}")), ["kept"]);
    agent.wait().unwrap();
}

#[test]
fn a_pack_that_left_a_held_mount_is_whole_when_it_is_added_again() {
    let world = World::new();
    let repo = world.pack("back", &["lint"]);
    world.pack("kept", &["test"]);
    let mut agent = running(&world, "--pack back --pack kept");
    world.pan("skills pack remove back").ok();
    repo.add("back").ok();
    assert_eq!(world.mounted("--pack back --pack kept"), ["back/lint", "kept/test"]);
    world.pan("skills pack verify").ok();
    agent.wait().unwrap();
}

const LAST_SWEEP: &str = ".overdeck/cache/last-sweep";

/// A home with an unused mount, a declined clone, a trial and a render, all untouched for years.
fn neglected() -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.launch("--pack tools claude").ok();
    for name in ["declined", "tried"] {
        world.repo(&format!("repos/{name}")).skill("other").commit();
    }
    world.pan("skills pack add repos/declined").fails("Not written");
    world.pan("try repos/tried --yes -- claude").ok();
    world.write(".overdeck/packs/tools/render/0/built", "x");
    world.write(".overdeck/packs/declined/state/notes", "x");
    Snapshot::of(&world, &[".overdeck"]).paths().for_each(|path| world.age(path));
    world
}

#[test]
fn the_daily_sweep_takes_old_mounts_and_clones_and_nothing_that_needs_the_network() {
    let world = neglected();
    let mut agent = running(&world, "--skill tools/lint");
    world
        .list(".overdeck/packs/mounts")
        .iter()
        .for_each(|it| world.age(&format!(".overdeck/packs/mounts/{it}")));
    let before = world.list(".overdeck/packs/mounts");
    for line in ["status", "doctor", "skills list", "skills pack gc --dry-run"] {
        world.pan(line).ok();
    }
    assert_eq!((before.len(), world.list(".overdeck/packs/mounts")), (2, before));

    world.pan("skills set --pack tools on").ok();
    assert_eq!(world.list(".overdeck/packs/mounts").len(), 1, "the agent's stays");
    assert_eq!(world.list(".overdeck/packs/declined"), ["state"]);
    assert!(world.exists(".overdeck/packs/tools/render/0/built"));
    std::fs::remove_dir_all(world.path("repos")).unwrap();
    assert_eq!(world.mounted(""), ["tools/lint"]);
    assert_eq!(world.list(".overdeck/trials").len(), 1);
    world.pan("skills pack verify").ok();
    drop(agent.stdin.take());
    agent.wait().unwrap();
}

#[test]
fn the_daily_sweep_keeps_to_its_day_its_switch_and_its_turn() {
    let world = neglected();
    let is_swept = || {
        world.pan("skills set --pack tools on").ok();
        world.list(".overdeck/packs/mounts").is_empty()
    };
    world.write(LAST_SWEEP, "");
    assert!(!is_swept());
    world.age(LAST_SWEEP);

    let config = world.read(".overdeck/config.yaml");
    world.write(".overdeck/config.yaml", config.replace("skills:\n", "skills:\n  auto_gc: off\n"));
    assert!(!is_swept());
    world.pan("doctor").ok().says("KiB of files for launches").says("skills.auto_gc is off");
    world.write(".overdeck/config.yaml", config);

    let starting_launch = std::fs::File::open(world.path(".overdeck/packs")).unwrap();
    starting_launch.lock_shared().unwrap();
    assert!(!is_swept());
    starting_launch.unlock().unwrap();
    assert!(is_swept());
}
