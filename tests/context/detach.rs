//! Removing the regions of one layer, and no others.

use crate::fixture::*;
use crate::support::World;

const ADVICE: &str = "pan context detach --layer project";

/// `~/shop` with notes of its own, beside a second synced project.
fn synced() -> World {
    let shop = shop(&World::new());
    shop.project("blog").write("blog/.overdeck/context/project.md", "Blog rule.\n");
    shop.write("shop/CLAUDE.md", "Notes\n");
    shop.write("shop/AGENTS.md", "");
    shop.pan("sync").ok();
    shop
}

#[test]
fn the_advice_for_an_emptied_or_deleted_layer_removes_that_projects_regions_alone() {
    for is_deleted in [false, true] {
        let shop = synced();
        shop.write(PROJECT, "\n");
        if is_deleted {
            std::fs::remove_file(shop.path(PROJECT)).unwrap();
        }
        shop.pan("sync").ok().says(ADVICE);
        let others = || [".claude", ".overdeck/context", "blog"].map(|dir| files_below(&shop.path(dir)));
        let before = others();
        shop.pan("context detach --layer project --dry-run")
            .ok()
            .says("-project-for-all.")
            .never_says("blog");
        shop.at("shop/src").pan("context detach --layer project").ok().never_says("next sync");
        assert_eq!(shop.read("shop/CLAUDE.md"), "Notes\n");
        assert!(!shop.exists("shop/AGENTS.md"));
        assert_eq!(others(), before);
        shop.pan("sync --check").ok().never_says("detach");
    }
}

#[test]
fn the_global_layer_can_be_detached_alone() {
    let shop = synced();
    let before = files_below(&shop.dir);
    shop.pan("context detach --layer global").ok();
    assert!(!shop.exists(".claude/CLAUDE.md") && !shop.exists(".overdeck/context/pi-global.md"));
    assert_eq!(files_below(&shop.dir), before);
}

#[test]
fn the_global_region_is_never_taken_for_a_projects() {
    let world = World::new();
    let dotfiles = world.project(".claude");
    dotfiles.pan("sync").ok();
    dotfiles.pan("sync").ok().never_says(ADVICE);
    dotfiles.pan("context detach --layer project").ok();
    assert!(world.read(".claude/CLAUDE.md").contains(RULE));
}

#[test]
fn a_worktree_that_uses_the_main_checkouts_layer_gets_no_such_advice() {
    let shop = synced();
    git(&shop, "add CLAUDE.md AGENTS.md");
    git(&shop, "commit -qm regions");
    shop.worktree("work", "other").pan("sync").ok().never_says(ADVICE);
}

#[test]
fn detaching_one_layer_says_what_went_wrong() {
    let world = World::new();
    world.pan("context detach --layer project").fails("is not in a project");
    world.pan("context detach --layer workspace").fails("detach global or project");
}
