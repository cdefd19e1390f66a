//! `pan status`.

use serde_json::json;

use crate::support::World;

#[test]
fn status_says_what_an_agent_here_would_get_and_why() {
    let world = World::new();
    world.pack("tools", &["fmt", "lint"]);
    world.pack("other", &["one"]);
    let tree = world.project("shop").worktree("shop/workspaces/feature-shop-3", "work");
    world.write("shop/.overdeck/context/project.md", "Use tabs.\n");
    for line in ["--pack tools on", "--pack other on --project shop", "--pack other off --issue shop-3"] {
        tree.pan(&format!("skills set {line}")).ok();
    }
    let shown = tree
        .pan("status")
        .ok()
        .says("Project      shop")
        .says("Issue        SHOP-3")
        .says("stale; run pan sync");
    shown.says("on (global), 2 skills").says("off (issue)").says("not through pan-launch").never_says("Deft");

    world.pan("install").ok();
    let status = tree.with_path_first(".overdeck/bin").pan("status --json").ok().json();
    assert_eq!(status["packs"][1]["skills"], json!(tree.mounted("")));
    assert_eq!(status["tokens"]["packs"], status["packs"][1]["tokens"]);
    assert_eq!(
        status["harnesses"][0],
        json!({"harness": "claude", "program": world.path("bin/claude"), "throughLauncher": true})
    );
}

#[test]
fn someone_who_only_uses_packs_is_not_told_to_sync() {
    let tree = World::new().project("shop").worktree("shop/workspaces/feature-shop-3", "work");
    tree.pan("status").ok().says("Context      workspace").never_says("stale");
}

#[test]
fn doctor_names_toggles_that_have_no_effect() {
    let world = World::new();
    world
        .write(".overdeck/config.yaml", "skills:\n  overrides:\n    a/b: of\n    a:c: false\n    a/d: off\n");
    world
        .pan("doctor")
        .ok()
        .says("config.yaml:3: `a/b` is neither")
        .says("config.yaml:4: `a:c` is written `a/c`")
        .never_says("a/d");
}

#[test]
fn the_log_says_why_each_choice_was_made_and_only_when_asked() {
    let world = World::new();
    let commit = world.pack("tools", &["fmt", "lint"]).head();
    let tree = world.project("shop").worktree("elsewhere", "shop-3-fix");
    tree.pan("skills set --pack tools on --project shop").ok();
    tree.pan("skills set tools/lint off --issue SHOP-3").ok();
    let quiet = tree.launch("claude").ok().silently();
    let logged = tree.with_env("PAN_LOG", "debug").launch("claude").ok();
    assert_eq!(logged.stdout, quiet.stdout);
    logged
        .warns("[pan debug] project: shop, since")
        .warns("issue: SHOP-3, by the name of the branch")
        .warns(&format!("pin: tools is at {}", &commit[..7]))
        .warns("toggle: tools/fmt is on (project-pack)")
        .warns("toggle: tools/lint is off (issue)");
}

#[test]
fn status_does_not_count_skills_that_the_launch_refuses() {
    let shop = World::new().project("shop");
    shop.repo("repos/ox")
        .file("extensions/skills/a/SKILL.md", crate::support::skill("a"))
        .commit()
        .add("sageox")
        .ok();
    shop.pan("skills set --pack sageox on").ok();
    let status = shop.pan("status --json").ok().json();
    assert_eq!((&status["packs"][0]["skills"], &status["tokens"]["packs"]), (&json!([]), &json!(0)));
    assert_eq!(status["warnings"], shop.plan("claude")["warnings"]);
}
