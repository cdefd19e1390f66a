//! Nothing is collected, or called sound, because a read failed.

use crate::kit::Snapshot;
use crate::support::{PAN, World};

const GC: &str = "skills pack gc";
const CACHE: &[&str] = &[".overdeck/packs", ".overdeck/cache/units-v1", ".overdeck/launch", ".codex"];

/// A pack that was launched just now, and the directory of its mount.
fn launched() -> (World, String) {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("on tools --global").ok();
    world.launch("--agent a1 claude").ok();
    world.launch("codex").ok();
    let mount = world.plan("claude")["mount"].as_str().unwrap().to_owned();
    (world, mount)
}

#[test]
fn what_a_mount_uses_stays_while_that_cannot_be_read() {
    let (world, mount) = launched();
    let before = Snapshot::of(&world, CACHE);
    for path in [&format!("{mount}/units"), &mount, ".overdeck/packs/mounts"] {
        world.denied(path, PAN, GC).fails("Permission denied");
        assert_eq!(Snapshot::of(&world, CACHE).differences(&before), [].into(), "gc, without {path}");

        world.age(".overdeck/cache/last-sweep");
        world.denied(path, PAN, "on tools --global").ok();
        assert_eq!(Snapshot::of(&world, CACHE).differences(&before), [].into(), "the sweep, without {path}");
    }

    world.write(&format!("{mount}/recipe.json"), "{");
    world.pan(GC).ok().never_says("unit");
}

#[test]
fn trusted_commits_stay_while_the_trust_or_the_registry_cannot_be_read() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let earlier = format!(".overdeck/packs/tools/{}", repo.head());
    repo.skill("test").commit();
    world.pan("skills pack update tools --yes").ok();
    world.age(&earlier);

    for path in [".overdeck/trust/tools.json", ".overdeck/trust"] {
        world.denied(path, PAN, GC).fails("tools.json");
    }
    world.write(".overdeck/trust/tools.json", "{");
    world.pan(GC).fails("tools.json");
    world.age(".overdeck/cache/last-sweep");
    world.pan("sync").ok();

    world.link("../unmounted/config.yaml", ".overdeck/config.yaml");
    world.pan(GC).fails("config.yaml is a link to nothing");
    assert!(world.exists(earlier) && world.exists(".overdeck/packs/tools/repo.git"));
}

#[test]
fn the_record_of_a_checkout_stays_while_that_is_out_of_reach() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.project("work/shop").pan("on tools --worktree").ok();
    world.denied("work", PAN, GC).fails("work/shop");
    assert_eq!(world.at("work/shop").mounted(""), ["tools/lint"]);
}

#[test]
fn a_launch_file_that_cannot_be_read_is_not_called_sound() {
    let (world, _) = launched();
    world.write(".overdeck/context/global.md", "Be brief.\n");
    let file = world.launch("claude").ok().value_of("--append-system-prompt-file");
    world.denied(&file, PAN, "skills pack verify").fails("Permission denied");
    world.pan("skills pack verify").ok();
}

#[test]
fn a_mount_that_cannot_be_read_is_neither_called_sound_nor_discarded() {
    let (world, mount) = launched();
    let units = ".overdeck/cache/units-v1/tools";
    let unit = format!("{units}/{}", world.list(units)[0]);
    for path in [units, &format!("{unit}/recipe.json"), &format!("{mount}/recipe.json")] {
        for line in ["skills pack verify", "skills pack sync"] {
            world.denied(path, PAN, line).fails("Permission denied");
        }
    }
    world.pan("skills pack verify").ok();
}
