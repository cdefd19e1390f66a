//! Caches are written without waiting for the disk, so a power cut can leave their files empty.

use crate::kit::Snapshot;
use crate::support::World;

fn with_a_mount() -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.plugin("tools");
    world
}

fn empty_files_under(world: &World, dir: &str) {
    for path in Snapshot::of(world, &[dir]).files(|_| true).paths() {
        std::fs::remove_file(world.path(path)).unwrap();
        world.write(path, "");
    }
}

#[track_caller]
fn assert_sync_repairs(world: &World) {
    world.pan("skills pack verify").fails("run pan skills pack sync");
    world.pan("skills pack sync").ok();
    world.pan("skills pack verify").ok();
    assert!(world.read(world.plugin("tools").join("skills/lint/SKILL.md")).contains("BODY-lint"));
}

#[test]
fn a_mount_whose_files_are_all_empty_is_noticed_and_repaired() {
    let world = with_a_mount();
    empty_files_under(&world, ".overdeck/packs/mounts");
    assert_sync_repairs(&world);
}

#[test]
fn a_mount_without_its_plugin_is_noticed_and_repaired() {
    let world = with_a_mount();
    std::fs::remove_dir_all(world.plugin("tools")).unwrap();
    assert_sync_repairs(&world);
}

#[test]
fn a_damaged_clone_is_fetched_again() {
    for dir in ["tools/repo.git/objects", "tools/repo.git/refs", "tools/repo.git", ""] {
        let world = with_a_mount();
        empty_files_under(&world, &format!(".overdeck/packs/{dir}"));
        world.pan("skills pack sync").ok();
        world.pan("skills pack verify").ok();
        world.pan("skills pack update tools").ok().says("up to date");
    }
}

#[test]
fn sync_keeps_the_clone_when_only_the_remote_is_gone() {
    let world = with_a_mount();
    std::fs::remove_dir_all(world.path("repos/tools")).unwrap();
    std::fs::remove_dir_all(world.plugin("tools")).unwrap();
    assert_sync_repairs(&world);
}

#[test]
fn a_launch_mends_a_mount_that_it_sees_is_damaged() {
    let damages: [fn(&World); 5] = [
        |world| empty_files_under(world, ".overdeck/packs/mounts"),
        |world| std::fs::remove_dir_all(world.plugin("tools")).unwrap(),
        |world| std::fs::remove_dir_all(world.plugin("tools").join("skills")).unwrap(),
        |world| std::fs::remove_dir_all(world.plugin("tools").join(".claude-plugin")).unwrap(),
        |world| world.write(world.plugin("tools").join("skills/lint/SKILL.md").as_str(), ""),
    ];
    for damage in damages {
        let world = with_a_mount();
        damage(&world);
        let plugin = world.launch("--pack tools claude").ok().silently().value_of("--plugin-dir");
        assert!(world.read(format!("{plugin}/skills/lint/SKILL.md")).contains("BODY-lint"));
        world.pan("skills pack verify").ok();
    }
}

#[test]
fn a_launch_does_not_mount_an_emptied_cache() {
    let world = with_a_mount();
    empty_files_under(&world, ".overdeck/packs");
    world
        .launch("--pack tools claude")
        .ok()
        .warns("the cache of pack tools is damaged; run pan doctor --fix");
}

#[test]
fn a_damaged_launch_file_is_found_and_never_used() {
    let world = with_a_mount();
    world.write(".overdeck/context/global.md", "RULE\n");
    let context = || world.launch("claude").ok().silently().value_of("--append-system-prompt-file");
    for damage in ["", "OTHER"] {
        world.write(&context(), damage);
        assert!(world.read(context()).contains("RULE"));
    }
    world.write(&context(), "");
    assert_sync_repairs(&world);
}

#[test]
fn doctor_and_sync_find_what_a_launch_does_not_look_at() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    repo.skill("lint").file("skills/lint/rules.txt", "Rules").commit().add("tools").ok();
    world.write(".overdeck/context/global.md", "RULE\n");
    let launched = || world.launch("--pack tools claude").ok();
    let in_mount = format!("{}/skills/lint/rules.txt", launched().value_of("--plugin-dir"));
    let in_cache = format!(".overdeck/packs/tools/{}/skills/lint/rules.txt", repo.head());
    for file in [launched().value_of("--append-system-prompt-file"), in_mount, in_cache] {
        world.write(&file, "");
        world.pan("doctor").ok().says("damaged").says("pan doctor --fix");
        world.pan("sync").ok();
        world.pan("doctor").ok().never_says("damaged");
        world.pan("skills pack verify").ok();
    }
}
