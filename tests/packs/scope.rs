//! Which project and issue a directory belongs to.

mod bare;
mod moves;

use serde_json::json;

use crate::support::World;

#[track_caller]
fn assert_scope(place: &World, line: &str, project: Option<&str>, issue: Option<&str>) {
    let plan = place.plan(line);
    assert_eq!((&plan["project"], &plan["issue"]), (&json!(project), &json!(issue)), "in {}", place.dir);
}

#[test]
fn a_registered_path_matches_by_whole_components_through_tildes_and_links() {
    let world = World::new();
    world.at("src/app/lib/inner");
    world.link(world.path("src/app/lib"), "shortcut");
    let projects =
        format!("projects:\n  app: {{path: ~/src/app/}}\n  lib: {{path: {}}}\n", world.path("shortcut"));
    world.write(".overdeck/projects.yaml", projects);
    assert_scope(&world.at("src/app/docs"), "claude", Some("app"), None);
    assert_scope(&world.at("src/app/lib/inner"), "claude", Some("lib"), None);
    assert_scope(&world.at("src/app2"), "claude", None, None);
    assert_scope(&world.at("src/app2"), "--project app claude", Some("app"), None);
}

#[test]
fn a_worktree_outside_the_project_has_its_project_and_issue_at_any_depth() {
    let world = World::new();
    let shop = world.project("shop");
    shop.worktree("trees/feature-shop-3", "anything");
    assert_scope(&world.at("trees/feature-shop-3/src/deep"), "claude", Some("shop"), Some("SHOP-3"));
    shop.worktree("trees/other", "fix/utf-8/shop-4-crash");
    assert_scope(&world.at("trees/other/src"), "claude", Some("shop"), Some("SHOP-4"));
}

#[test]
fn the_issue_comes_from_the_flag_then_the_place_then_the_environment() {
    let world = World::new().with_env("OVERDECK_ISSUE_ID", "shop-9");
    let shop = world.project("shop");
    let tree = shop.worktree("shop/workspaces/feature-shop-3", "shop-4");
    assert_scope(&tree, "--issue shop-1 claude", Some("shop"), Some("SHOP-1"));
    assert_scope(&tree, "claude", Some("shop"), Some("SHOP-3"));
    assert_scope(&shop, "claude", Some("shop"), Some("SHOP-9"));
    assert_scope(&world.at("elsewhere"), "claude", Some("shop"), Some("SHOP-9"));
}

#[test]
fn codex_is_resolved_for_the_directory_that_it_is_sent_to() {
    let world = World::new();
    world.project("shop");
    for line in ["codex -C shop", "codex exec --cd=shop hi", "codex -Cshop"] {
        assert_scope(&world, line, Some("shop"), None);
    }
    assert_scope(&world.at("shop"), "codex -C ..", None, None);
}

#[test]
fn projects_are_added_listed_and_removed() {
    let world = World::new();
    world.repo("My Shop");
    let inside = world.at("My Shop/src");
    inside.pan("project add").ok().says("Registered project my-shop");
    inside.pan("project add --issue-prefix sh").ok().says("Kept project my-shop");
    let expected = json!([{"key": "my-shop", "path": world.path("My Shop"), "issuePrefixes": ["SH"]}]);
    assert_eq!(world.pan("project list --json").ok().json(), expected);
    world.at("other").pan("project add --key my-shop").fails("belongs to the project at");
    world.pan("project add missing").fails("missing is not a directory");
    inside.pan("project remove .").ok();
    inside.pan("skills list --project .").fails("run pan project add");
}

#[test]
fn a_source_folder_that_looks_like_a_workspace_is_not_one() {
    let world = World::new();
    world.project("shop").worktree("trees/feature-shop-3", "work");
    assert_scope(
        &world.at("trees/feature-shop-3/src/feature-flags-2"),
        "claude",
        Some("shop"),
        Some("SHOP-3"),
    );
    assert!(world.at("shop/src/feature-flags-2").launch("claude").ok().args().is_empty());
}

#[test]
fn a_project_keeps_its_toggles_through_a_move_and_a_further_prefix() {
    let world = World::new();
    world.pack("tools", &["fmt", "lint"]);
    let shop = world.project("shop");
    shop.pan("skills set --pack tools on --project .").ok();
    shop.pan("skills set tools/fmt off --issue SHOP-3").ok();
    std::fs::rename(&shop.dir, world.path("store")).unwrap();
    let store = world.at("store");
    store.pan("project add --key shop --issue-prefix SH").ok().says("(issue prefix SHOP, SH)");
    assert_eq!(store.mounted("--issue SHOP-3"), ["tools/lint"]);
    world.at("other").pan("project add --issue-prefix SH").ok().warns("project shop has the prefix SH too");
    store.pan("project remove shop").ok().says("tools: was on");
}

#[test]
fn a_reftable_repository_has_its_branch_in_every_worktree_and_in_a_rebase() {
    for format in ["sha1", "sha256"] {
        let world = World::new();
        let shop = world.at("shop");
        let git = |place: &World, line: &str| {
            let line = format!("-c user.name=test -c user.email=test@example.invalid {line}");
            place.run("git", line.split(' '))
        };
        let created =
            git(&shop, &format!("init -b shop-12-fix --ref-format=reftable --object-format={format}"));
        if created.stderr.contains("ref-format") {
            eprintln!("skipped: reftables need git 2.45");
            return;
        }
        shop.pan("project add").ok();
        assert_scope(&shop, "claude", Some("shop"), Some("SHOP-12"));
        for _ in 0..3 {
            git(&shop, "commit --allow-empty -m change").ok();
        }
        let tree = shop.worktree("tree", &format!("{}/shop-13", "long".repeat(50)));
        git(&tree, "rebase --exec false HEAD~1").exits(1);
        assert_scope(&tree, "claude", Some("shop"), Some("SHOP-13"));
        git(&tree, "rebase --abort").ok();
        assert_scope(&tree, "claude", Some("shop"), Some("SHOP-13"));

        for line in ["switch -c shop-14", "update-ref AUTO_MERGE HEAD", "pack-refs --all", "tag v1"] {
            git(&shop, line).ok();
            assert_scope(&shop, "claude", Some("shop"), Some("SHOP-14"));
        }
        git(&shop, "switch --detach").ok();
        assert_scope(&shop, "claude", Some("shop"), None);
    }
}

#[test]
fn a_key_that_makes_no_issue_prefix_is_pointed_out() {
    let world = World::new();
    for key in ["2048", "web3"] {
        world.at(key).pan("project add").ok().warns("pan project add --issue-prefix PREFIX");
    }
    world.at("2048").pan("project add --issue-prefix game").ok().silently().says("(issue prefix GAME)");
}
