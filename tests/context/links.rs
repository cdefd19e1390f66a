//! A repository's own symlinks reach nothing that the repository does not hold.

use std::fs;

use crate::fixture::*;
use crate::support::World;

const SECRET: &str = "TOKEN: THE-SECRET\n";
const REFUSAL: &str = "which git does not track";
const LAYER: &str = ".overdeck/context/project.md";

/// A project with these links committed, each as its path and target, and then with private files.
fn cloned_with(links: &[(&str, &str)]) -> World {
    let shop = shop(&World::new());
    for (link, target) in links {
        let link = format!("shop/{link}");
        let _ = fs::remove_dir_all(shop.path(&link));
        shop.link(target, &link);
    }
    commit(&shop);
    for file in [".env", "private/project.md", "private/context/project.md"] {
        shop.write(&format!("shop/{file}"), SECRET);
    }
    shop
}

fn assert_layer_is_refused(shop: &World, reason: &str) {
    for line in ["sync", "context diff", "context diff --harness pi", "context validate"] {
        shop.pan(line).fails(reason).never_says("THE-SECRET");
    }
    let launch = shop.launch("codex").ok().warns(reason);
    assert!(!added(shop, &launch.stdout).contains("THE-SECRET"));
    assert!(!shop.exists("shop/AGENTS.md"));
}

#[test]
fn a_committed_link_brings_no_untracked_file_into_a_layer() {
    for links in [
        &[(LAYER, "../../.env")][..],
        &[(LAYER, "../../hop"), ("hop", "./docs/../.env"), ("docs/keep", "../README.md")],
        &[(".overdeck/context", "../private")],
        &[(".overdeck", "private")],
        &[(".overdeck", "nowhere"), (".pan/context/project.md", "../../.env")],
    ] {
        let shop = cloned_with(links);
        assert_layer_is_refused(&shop, REFUSAL);
        shop.with_env("EDITOR", "echo more >>").pan("context edit --layer project").fails(REFUSAL);
        assert_eq!(shop.read("shop/.env"), SECRET);
    }
}

#[test]
fn the_refusal_names_the_committed_link_even_behind_the_users_own() {
    let shop = cloned_with(&[("rules [*].md", ".env")]);
    shop.link("../../rules [*].md", PROJECT);
    git(&shop, &format!("rm -q --cached {LAYER}"));
    assert_layer_is_refused(&shop, "shop/rules [*].md is a committed link that leads to");
}

#[test]
fn a_private_clone_inside_the_project_does_not_count_as_tracked() {
    let shop = cloned_with(&[(LAYER, "../../private/project.md")]);
    shop.repo("shop/private").commit();
    assert_layer_is_refused(&shop, REFUSAL);
}

#[test]
fn a_link_that_a_nested_repository_commits_is_refused_too() {
    let shop = cloned_with(&[]);
    git(&shop, "rm -qr .overdeck");
    shop.repo("shop/.overdeck").link("../../.env", "context/project.md").commit();
    commit(&shop);
    git(&shop, "rm -q --cached .env");
    assert_layer_is_refused(&shop, REFUSAL);
}

#[test]
fn a_link_through_a_name_that_is_not_utf8_is_refused() {
    use std::os::unix::ffi::OsStrExt;
    let shop = cloned_with(&[]);
    shop.link(std::ffi::OsStr::from_bytes(b"\xff"), PROJECT);
    assert_layer_is_refused(&shop, "cannot tell where");
}

#[test]
fn a_link_is_refused_when_git_cannot_answer() {
    let shop = cloned_with(&[(LAYER, "../../README.md")]);
    shop.write("shop/.git/index", "damaged");
    assert_layer_is_refused(&shop, "cannot tell whether the link");
}

#[test]
fn a_sync_writes_through_no_committed_link_to_an_untracked_or_missing_file() {
    for (name, harness) in [("CLAUDE.md", "claude"), ("AGENTS.md", "codex")] {
        for target in [".env", ".envrc", "CLAUDE.local.md", "private/new/AGENTS.md"] {
            let shop = cloned_with(&[(name, target)]);
            let before = files_below(&shop.dir);
            shop.pan("sync").fails(&format!("shop/{name} is a committed link"));
            shop.launch(harness).ok().warns(&format!("shop/{name} is a committed link"));
            assert_eq!(files_below(&shop.dir), before);
        }
    }
}

#[test]
fn displaced_notes_come_through_no_committed_link() {
    let shop = cloned_with(&[("CLAUDE.md", ".env")]);
    shop.write("shop/AGENTS.md", region("Old."));
    let launch = shop.launch("pi").ok().warns(REFUSAL);
    assert!(!added(&shop, &launch.stdout).contains("THE-SECRET"));
}

#[test]
fn the_workspace_layer_comes_through_no_committed_link() {
    let shop = cloned_with(&[(".overdeck/context/workspace.md", "../../.env")]);
    let issue = shop.worktree("work", "shop-7");
    shop.write("work/.env", SECRET);
    issue.launch("codex").ok().warns(REFUSAL).never_says("THE-SECRET");
}

#[test]
fn the_team_file_and_issue_files_go_through_no_committed_link() {
    let shop = cloned_with(&[
        (".overdeck/packs.yaml", "../.env"),
        (".pan/skill-overrides/SHOP-7.yaml", "../../.env"),
    ]);
    shop.pack("tools", &["lint"]);
    shop.pan("skills set --pack tools on --project .").ok();
    for line in
        ["skills import --check", "skills export --force", "skills set --pack tools on --issue SHOP-7"]
    {
        shop.pan(line).fails(REFUSAL).never_says("TOKEN");
    }
    assert_eq!(shop.read("shop/.env"), SECRET);
}

#[test]
fn links_to_tracked_files_and_the_users_own_links_are_followed() {
    let tracked = cloned_with(&[(LAYER, "../../README.md")]);
    tracked.pan("sync").ok();
    assert!(tracked.read("shop/AGENTS.md").contains("A shop."));

    // In place of a committed file, and where git ignores it.
    let own = cloned_with(&[]);
    own.write("shop/.gitignore", "AGENTS.md\n");
    own.write("shop/mine/rules.md", "My rule.\n");
    own.link("../../mine/rules.md", PROJECT);
    own.link("mine/agents.md", "shop/AGENTS.md");
    own.pan("sync").ok();
    assert!(own.read("shop/mine/agents.md").contains("My rule."));

    let outside_git = cloned_with(&[(LAYER, "../../private/project.md")]);
    fs::remove_dir_all(outside_git.path("shop/.git")).unwrap();
    assert!(launched(&outside_git, "codex").contains(SECRET.trim()));
}

#[test]
fn claude_md_may_link_to_an_uncommitted_agents_md_and_no_launch_asks_git() {
    let shop = cloned_with(&[("CLAUDE.md", "AGENTS.md")]);
    shop.pan("sync").ok();
    assert_eq!(parts(&shop.read("shop/AGENTS.md"), "project"), "all");
    shop.script("bin/git", r#"touch "$HOME/git-ran""#);
    assert_eq!(parts(&launched(&shop, "claude"), "project"), "claude");
    assert!(!shop.exists("git-ran"));
}

#[test]
fn a_committed_link_brings_no_untracked_file_into_an_issue() {
    let shop = cloned_with(&[(".pan/skill-overrides/SHOP-1.yaml", "../../.env")]);
    shop.launch("--issue SHOP-1 claude").ok().warns(REFUSAL).never_says("THE-SECRET");
}
