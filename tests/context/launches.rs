//! What a launch adds and writes, seen through fake harnesses.

use crate::fixture::*;
use crate::support::World;

const WORKSPACE: &str = "work/.overdeck/context/workspace.md";

#[test]
fn someone_who_only_uses_packs_gets_no_context() {
    let place = World::new().project("blog");
    for harness in HARNESSES {
        assert_eq!(place.launch(&format!("{harness} hello")).ok().silently().args(), ["hello"]);
    }
}

#[test]
fn the_workspace_layer_follows_the_branch_and_stays_out_of_git_status() {
    let shop = shop(&World::new());
    commit(&shop);
    let issue = shop.worktree("work", "shop-7");
    let expected = |branch| {
        format!("# Workspace: SHOP-7\n\n**Issue:** SHOP-7\n**Branch:** {branch}\n**Path:** {}", issue.dir)
    };
    assert!(launched(&issue.at("work/src"), "claude").ends_with(&expected("shop-7")));
    assert!(
        shop.read(WORKSPACE).starts_with(&expected("shop-7"))
            && !shop.read(WORKSPACE).contains("project-for")
    );

    git(&issue, "branch -m shop-7-again");
    assert!(launched(&issue, "claude").ends_with(&expected("shop-7-again")));
    assert!(shop.read(WORKSPACE).contains("shop-7-again"));
    assert_eq!(git(&issue, "status --porcelain") + &git(&shop, "status --porcelain"), "");
    assert!(!launched(&shop, "--issue SHOP-7 claude").contains("Workspace"));
}

#[test]
fn a_launch_writes_no_tracked_file_and_nothing_of_pis() {
    let shop = shop(&World::new());
    shop.write(".pi/agent/AGENTS.md", "Mine.\n");
    shop.pack("tools", &["lint"]);
    shop.pan("sync").ok();
    commit(&shop);
    let issue = shop.worktree("work", "shop-7");
    launched(&issue, "pi");
    // Everything is tracked and out of date, the workspace layer too.
    shop.write("work/.overdeck/context/project.md", "Newer.\n");
    git(&issue, "add -Af");
    git(&issue, "branch -m shop-7-again");

    let watched = || ["shop", "work", ".pi", ".claude"].map(|dir| files_below(&shop.path(dir)));
    let before = watched();
    for harness in HARNESSES {
        let context = launched(&issue, &format!("--pack tools --skill other=off {harness}"));
        assert!(context.contains("Newer.") && context.contains("shop-7-again"), "{context}");
    }
    assert_eq!(watched(), before);
    assert_eq!(shop.list(".pi/agent"), ["AGENTS.md"]);
}

#[test]
fn the_workspace_layer_is_not_saved_where_git_would_show_it() {
    let shop = shop(&World::new());
    shop.write("shop/.gitignore", "!.overdeck/context/*.md\n");
    commit(&shop);
    let issue = shop.worktree("work", "shop-7");
    assert!(launched(&issue, "claude").contains("# Workspace: SHOP-7"));
    assert_eq!(git(&issue, "status --porcelain"), "");
}

#[test]
fn a_warm_launch_runs_no_git_and_rewrites_nothing() {
    let issue = shop(&World::new()).worktree("work", "shop-7");
    let cold = HARNESSES.map(|harness| launched(&issue, harness));
    issue.script("bin/git", r#"touch "$HOME/work/git-ran""#);
    let before = files_below(&issue.dir);
    assert_eq!(HARNESSES.map(|harness| launched(&issue, harness)), cold);
    assert_eq!(files_below(&issue.dir), before);
}

#[test]
fn overdecks_workspace_file_is_kept_and_delivered_without_its_copy_of_the_project_layer() {
    let issue = shop(&World::new()).worktree("work", "shop-7");
    let copy = "project-for-all.\n\nproject-for-claude.";
    let file = format!("# Workspace: SHOP-7\n\n---\n\n{copy}\n\n---\n\n## Workspace Status\n");
    issue.write(WORKSPACE, &file);
    let context = launched(&issue, "codex");
    assert_eq!(parts(&context, "project"), parts_for("codex"));
    assert!(context.contains(r"# Workspace: SHOP-7\n\n---\n\n## Workspace Status"), "{context}");
    assert_eq!(issue.read(WORKSPACE), file);
}

#[test]
fn a_launch_adds_the_lines_that_a_stale_region_lacks() {
    let shop = shop(&World::new());
    shop.write(PROJECT, "- Never use tabs\n");
    shop.pan("sync").ok();
    shop.write(PROJECT, "use tabs\n- Never use tabs\n- New\n");
    assert!(launched(&shop, "claude").ends_with("use tabs\n- New"));
}

#[test]
fn the_region_of_a_private_codex_home_is_refreshed_on_every_launch() {
    let world = World::new();
    world.write("agent/AGENTS.md", "Role.\n");
    for name in ["first", "second"] {
        world.write(GLOBAL, layer(name));
        assert_eq!(launched(&world, "--codex-home agent codex exec"), "exec");
        let file = world.read("agent/AGENTS.md");
        assert!(file.starts_with(&format!("Role.\n\n{BEGIN}\n\n{name}-for-all.")), "{file}");
        assert_eq!((parts(&file, name), file.matches(RULE).count()), (parts_for("codex"), 1));
    }
    assert_eq!(backups(&world, "agent/AGENTS.md"), ["Role.\n"]);
    assert!(!world.exists(".codex"));
}

#[test]
fn overdecks_copy_in_a_private_codex_home_becomes_the_region() {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.pan("sync").ok();
    world.write("agent/AGENTS.md", world.read(".overdeck/context/codex-global.md"));
    launched(&world, "--codex-home agent codex");
    assert_eq!(parts(&world.read("agent/AGENTS.md"), "global"), parts_for("codex"));
}

#[test]
fn a_private_codex_home_whose_file_is_a_link_gets_the_layer_as_an_argument() {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.write("shared.md", "Shared.\n");
    world.link("../shared.md", "agent/AGENTS.md");
    assert_eq!(parts(&launched(&world, "--codex-home agent codex"), "global"), parts_for("codex"));
    assert_eq!(world.read("shared.md"), "Shared.\n");
}
