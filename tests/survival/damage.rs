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
