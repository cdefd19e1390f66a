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
    shown
        .says("on (global), 2 of 2 skills on")
        .says("off (issue), 0 of 1")
        .says("not through pan-launch")
        .never_says("Deft");

    world.pan("install").ok();
    let status = tree.with_path_first(".overdeck/bin").pan("status --json").ok().json();
    assert_eq!(status["packs"][1]["skills"], json!(tree.mounted("")));
    assert_eq!(status["tokens"]["packs"], status["packs"][1]["tokens"]);
    assert_eq!(
        status["harnesses"][0],
        json!({"harness": "claude", "program": world.path("bin/claude"), "throughLauncher": true})
    );
}
