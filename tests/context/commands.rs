//! `pan context list`, `edit`, `diff` and `validate`.

use serde_json::json;

use crate::fixture::*;
use crate::support::World;

#[test]
fn list_shows_the_layers_of_the_working_directory() {
    let shop = shop(&World::new());
    let issue = shop.worktree("work", "shop-7");
    let entry = |layer, file, exists| json!({"layer": layer, "file": shop.path(file), "exists": exists});
    assert_eq!(
        issue.pan("context list --json").ok().json(),
        json!([
            entry("global", GLOBAL, false),
            entry("project", PROJECT, true),
            entry("workspace", "work/.overdeck/context/workspace.md", false)
        ])
    );
    issue.pan("context list").ok().says("(assembled at launch)").says("context-sources");
    assert_eq!(
        shop.pan("context list --layer project --json").ok().json(),
        json!([entry("project", PROJECT, true)])
    );
    shop.pan("context list --layer workspace").ok().says("not in an issue's worktree");
}

#[test]
fn a_layer_in_an_unregistered_checkout_is_pointed_out_and_not_applied() {
    let world = World::new();
    world.repo("shop");
    world.write(PROJECT, layer("project"));
    let shop = world.at("shop");
    for line in ["sync", "context list", "context diff --harness pi"] {
        shop.pan(line).ok().says("run pan project add").never_says("project-for-all");
    }
    assert!(!shop.exists("shop/CLAUDE.md") && !launched(&shop, "pi").contains("project-for"));
}

#[test]
fn edit_seeds_the_layer_and_prefers_visual_to_editor_to_nano() {
    let world = World::with_home("my home");
    world.script("bin/nano", r#"echo "nano" >>"$1""#);
    world.script("bin/ed", r#"echo "$1" >>"$2""#);
    let editor = world.with_env("EDITOR", "ed editor");
    for place in [&world, &editor, &editor.with_env("VISUAL", "ed visual")] {
        place.pan("context edit").ok().says("pan sync");
    }
    assert!(world.read(GLOBAL).ends_with("-->\nnano\neditor\nvisual\n"));

    editor.project("blog").at("blog/src").pan("context edit --layer project").ok();
    assert!(world.read("blog/.overdeck/context/project.md").ends_with("-->\neditor\n"));
}

#[test]
fn edit_says_what_went_wrong() {
    let world = World::new();
    world.pan("context edit --layer project").fails("pan project add");
    world.pan("context edit --layer workspace").fails("edit the project layer");
    world.with_env("EDITOR", "false").pan("context edit").fails("the editor false failed");
    world.with_env("EDITOR", "echo '{{/harness:pi}}' >>").pan("context edit").fails("global.md:2: ");
}

#[test]
fn diff_shows_what_sync_would_change() {
    let shop = shop(&World::new());
    shop.pan("sync").ok();
    shop.pan("context diff").ok().says("Nothing would change");
    shop.write(PROJECT, layer("project").replace("for-claude", "changed"));
    let before = files_below(&shop.home);
    shop.pan("context diff").ok().says("\n-project-for-claude.\n+project-changed.\n").never_says("AGENTS.md");
    assert_eq!(files_below(&shop.home), before);
}

#[test]
fn diff_for_a_harness_shows_each_layer_and_what_carries_it() {
    let shop = shop(&World::new());
    shop.write(GLOBAL, layer("global"));
    shop.pan("sync").ok();
    commit(&shop);
    let issue = shop.worktree("work", "shop-7");
    let before = files_below(&shop.home);
    for (name, harness) in [("claude-code", "claude"), ("codex", "codex"), ("pi", "pi"), ("ohmypi", "pi")] {
        let shown =
            issue.pan(&format!("context diff --harness {name}")).ok().says(RULE).says("# Workspace: SHOP-7");
        assert_eq!(
            ["global", "project"].map(|name| parts(&shown.stdout, name)),
            [0; 2].map(|_| parts_for(harness))
        );
    }
    issue.pan("context diff --harness pi").ok().says("work/AGENTS.md, pan-launch");
    let project = &issue.pan("context diff --harness pi --json").ok().json()[1];
    assert_eq!(project["fromLauncher"], "project-for-pi.");
    assert_eq!(files_below(&shop.home), before);
    issue.pan("context diff --harness cursor").fails("claude, codex, pi");
}

#[test]
fn validate_gives_file_and_line_and_fails_only_for_errors() {
    let shop = shop(&World::new());
    shop.write(GLOBAL, "One\n{{#harness:cladue}}x{{/harness:cladue}}\n{{ #harness:pi }}\n");
    shop.write(CONFIG, "context:\n  rules:\n    context-source: false\n");
    shop.pan("context validate")
        .ok()
        .says("global.md:2: warning: no harness is called cladue")
        .says("global.md:3: warning: this is not a tag")
        .says("project.md: ok")
        .warns("did you mean context-sources?");

    shop.write(GLOBAL, b"\xff");
    shop.write(PROJECT, "{{/harness:pi}}\n\n{{#harness:codex}}\n");
    shop.pan("context validate")
        .fails("3 errors")
        .warns("global.md:1: not UTF-8")
        .says("project.md:1: error: {{/harness:pi}} closes")
        .says("project.md:3: error: {{#harness:codex}} is never closed");
}
