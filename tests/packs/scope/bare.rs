//! The worktrees of a bare repository are one project.

use serde_json::json;

use super::assert_scope;
use crate::support::World;

/// A bare repository at `repository`, with the worktrees `shop/main` and `shop/other`.
fn with_worktrees(repository: &str) -> (World, World, World) {
    let world = World::new();
    world.repo("origin").file("apps/web/README.md", "A project.\n").commit();
    world.run("git", ["clone", "-q", "--bare", "origin", repository]).ok();
    let bare = world.at(repository);
    bare.run("git", ["worktree", "add", "-q", world.path("shop/main").as_str(), "main"]).ok();
    let other = bare.worktree("shop/other", "shop-7");
    (world.clone(), world.at("shop/main"), other)
}

#[test]
fn it_is_the_same_project_wherever_it_is_added() {
    for repository in ["shop/.bare", "shop.git"] {
        for place in ["shop/main", "shop/other/apps", repository] {
            let (world, main, other) = with_worktrees(repository);
            world.at(place).pan("project add").ok().silently().says("Registered project shop");
            other.pan("project add").ok().says("Kept project shop");
            let expected = json!([{"key": "shop", "path": main.dir, "issuePrefixes": ["SHOP"]}]);
            assert_eq!(world.pan("project list --json").ok().json(), expected);
            assert_scope(&main, "claude", Some("shop"), None);
            assert_scope(&world.at("shop/other/apps"), "claude", Some("shop"), Some("SHOP-7"));
            assert_scope(&world.at("origin"), "claude", None, None);
        }
    }
}

#[test]
fn the_directory_around_the_worktrees_is_the_project_too_and_an_outer_project_is_not() {
    let (world, _, other) = with_worktrees("shop/.bare");
    world.write("shop/.git", "gitdir: ./.bare\n");
    world.pan("project add --key outer").ok();
    world.at("shop").pan("project add").ok().says("shop/main");
    assert_scope(&world.at("shop"), "claude", Some("shop"), None);
    assert_scope(&other, "claude", Some("shop"), Some("SHOP-7"));
}

#[test]
fn issue_files_are_shared_and_layers_and_team_files_are_each_worktrees_own() {
    let (world, main, other) = with_worktrees("shop/.bare");
    world.pack("tools", &["fmt", "lint"]);
    main.pan("project add").ok();
    other.pan("skills set --pack tools on --project .").ok();
    other.pan("skills set tools/fmt off --issue SHOP-7").ok();
    assert!(world.exists("shop/main/.pan/skill-overrides/SHOP-7.yaml"));
    assert_eq!(other.mounted(""), ["tools/lint"]);
    assert_eq!(main.mounted(""), ["tools/fmt", "tools/lint"]);

    let context = || other.plan("claude")["context"].to_string();
    world.write("shop/main/.overdeck/context/project.md", "Main rule.\n");
    assert!(context().contains("Main rule."));
    world.write("shop/other/.overdeck/context/project.md", "Other rule.\n");
    assert!(context().contains("Other rule.") && !context().contains("Main rule."));
    other.pan("skills export").ok();
    assert!(
        world.exists("shop/other/.overdeck/packs.yaml") && !world.exists("shop/main/.overdeck/packs.yaml")
    );
}

#[test]
fn the_project_outlives_the_worktree_that_it_was_registered_at() {
    let (_world, main, other) = with_worktrees("shop/.bare");
    main.pan("project add").ok();
    other.run("git", ["worktree", "remove", main.dir.as_str()]).ok();
    assert_scope(&other, "claude", Some("shop"), Some("SHOP-7"));
    other.pan("status").ok().says("pan project add --key shop");
    other.pan("project add").ok().says(&format!("Kept project shop at {}", other.dir));
}

#[test]
fn an_entry_for_one_worktree_keeps_working_and_can_be_extended() {
    let (world, main, other) = with_worktrees("shop/.bare");
    world.write(".overdeck/projects.yaml", "projects:\n  other: {path: ~/shop/other}\n");
    assert_scope(&other, "claude", Some("other"), None);
    main.pan("project add").ok().says("Kept project other");
    assert_scope(&main, "claude", Some("other"), None);
}

#[test]
fn a_folder_of_one_worktree_stands_for_that_folder_in_all() {
    let (world, main, other) = with_worktrees("shop.git");
    main.pan("project add apps/web").ok().says("Registered project web");
    assert_scope(&world.at("shop/other/apps/web/src"), "claude", Some("web"), None);
    assert_scope(&other, "claude", None, None);
}
