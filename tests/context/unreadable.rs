//! No file is written, deleted or called up to date because a read failed.

use crate::fixture::{GLOBAL, PROJECT, files_below, layer, shop};
use crate::support::{PAN, World};

const MANIFEST: &str = ".overdeck/.sync-manifest.json";

fn synced() -> World {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.write(".claude/CLAUDE.md", "My notes.\n");
    let shop = shop(&world);
    shop.pan("sync").ok();
    shop
}

#[test]
fn a_layer_that_cannot_be_read_leaves_its_regions_alone() {
    let shop = synced();
    let regions = || [".claude/CLAUDE.md", "shop/CLAUDE.md", "shop/AGENTS.md"].map(|file| shop.read(file));
    let before = regions();
    for path in [GLOBAL, PROJECT, ".overdeck/context", "shop/.overdeck/context"] {
        for line in ["sync", "sync --check"] {
            shop.denied(path, PAN, line).fails("Permission denied").never_says("is gone");
        }
    }
    shop.link("../../unmounted/global.md", GLOBAL);
    shop.pan("sync").fails("global.md is a link to nothing");
    assert_eq!(regions(), before);
}

#[test]
fn a_project_out_of_reach_is_named_and_the_rest_is_synced() {
    let world = synced().at("");
    world.project("work/blog");
    world.write(GLOBAL, "Be brief.\n");
    world.denied("work", PAN, "sync").fails("work/blog");
    assert!(world.read(".claude/CLAUDE.md").contains("Be brief."));
}

#[test]
fn notes_that_cannot_be_read_get_no_second_file_beside_them() {
    for (notes, other) in [("shop/CLAUDE.md", "shop/AGENTS.md"), ("shop/AGENTS.md", "shop/CLAUDE.md")] {
        let shop = shop(&World::new());
        shop.write(notes, "Our notes.\n");
        shop.denied(notes, PAN, "sync").fails(notes);
        assert!(!shop.exists(other), "{other} would hide {notes}");
        assert_eq!(shop.read(notes), "Our notes.\n");
    }
}

#[test]
fn detach_names_a_file_whose_region_it_could_not_look_for() {
    for file in [".claude/CLAUDE.md", "shop/AGENTS.md"] {
        let shop = synced();
        for line in ["context detach", "uninstall"] {
            shop.denied(file, PAN, line).fails(file).never_says("No file has a region");
        }
        shop.pan("context detach").ok().says(file);
    }
}

#[test]
fn a_manifest_that_cannot_be_read_is_named_and_kept() {
    let shop = synced();
    shop.write(GLOBAL, "Be brief.\n");
    let before = files_below(&shop.path(".claude"));
    for line in ["sync", "context detach"] {
        shop.denied(MANIFEST, PAN, line).fails(MANIFEST);
    }
    shop.write(MANIFEST, "{");
    for line in ["sync", "context detach"] {
        shop.pan(line).fails(MANIFEST).warns("correct or delete");
    }
    assert_eq!((shop.read(MANIFEST), files_below(&shop.path(".claude"))), ("{".into(), before));
}
