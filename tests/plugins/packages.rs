//! A plugin's npm packages.

use serde_json::json;

use crate::fixtures::hooks;
use crate::support::{Repo, World};

/// It logs its arguments and the files that it was given.
const NPM: &str = r#"echo "$* in $(ls -A | xargs)" >> "$HOME/npm.log"
[ ! -e "$HOME/offline" ] || { echo "npm error no network" >&2; exit 1; }
mkdir -p node_modules/left-pad && echo padded > node_modules/left-pad/index.js"#;
const INSTALL: &str = "ci --ignore-scripts in package-lock.json package.json\n";

fn publish(world: &World) -> Repo {
    world.script("bin/npm", NPM);
    let repo = world.repo("src/padder");
    repo.skill("pad")
        .file(".claude-plugin/plugin.json", r#"{"name": "padder"}"#)
        .file("hooks/hooks.json", hooks("SessionStart", "node ${CLAUDE_PLUGIN_ROOT}/start.js"))
        .file("package.json", json!({"dependencies": {"left-pad": "1"}}).to_string())
        .file("package-lock.json", "{}")
        .file(".npmrc", "git=./mine")
        .commit();
    repo
}

fn has_packages(world: &World) -> bool {
    let launch = world.launch("claude").ok();
    assert!(launch.stderr.lines().all(|line| line.ends_with("run pan allow padder")), "{}", launch.stderr);
    let root = launch.value_of("--plugin-dir");
    assert!(world.exists(format!("{root}/skills/pad/SKILL.md")));
    world.exists(format!("{root}/node_modules/left-pad/index.js"))
}

#[test]
fn a_consent_that_names_them_installs_them_once_and_nothing_else_does() {
    let world = World::new();
    let repo = publish(&world);
    world.pan("add src/padder --global --yes").ok();
    world.pan("skills pack sync").ok();
    assert!(!has_packages(&world) && !world.exists("npm.log"));

    world
        .pan("skills pack allow-code padder on --yes")
        .ok()
        .says("padder: left-pad")
        .says("npm ci --ignore-scripts");
    assert!(has_packages(&world));
    world.pan("skills pack verify padder").ok();

    repo.file("README.md", "More.").commit();
    world.pan("skills pack update padder --yes").ok();
    world.pan("skills pack gc --max-age-days 0").ok();
    assert!(has_packages(&world));
    assert_eq!(world.read("npm.log"), INSTALL);

    repo.file("package-lock.json", "{ }").commit();
    world.pan("skills pack update padder --yes").ok();
    assert!(!has_packages(&world));
    assert_eq!(world.read("npm.log"), INSTALL);
}

#[test]
fn a_consent_that_did_not_name_them_installs_none_and_status_says_so() {
    let world = World::new();
    publish(&world);
    world.pan("add src/padder --global --yes --allow-code").ok();
    // As a home of format 2 has it.
    for dir in ["packs/padder/packages", "packs/padder/added", "cache/units-v1", "../npm.log"] {
        world.run("rm", ["-rf", world.path(format!(".overdeck/{dir}")).as_str()]).ok();
    }

    world.pan("skills pack sync").ok();
    assert!(!has_packages(&world) && !world.exists("npm.log"));
    world.pan("status").ok().says("not installed; run pan allow padder@padder");
}

#[test]
fn if_the_installer_fails_the_rest_works_and_sync_tries_again() {
    let world = World::new();
    publish(&world);
    world.write("offline", "");
    world.pan("add src/padder --global --yes --allow-code").ok().warns("no network");
    assert!(!has_packages(&world));
    world.pan("status").ok().says("no network").says("pan doctor --fix");
    world.pan("doctor").ok().says("no network");
    assert_eq!(world.read("npm.log"), INSTALL);

    std::fs::remove_file(world.path("offline")).unwrap();
    world.pan("skills pack sync padder").ok().silently();
    assert!(has_packages(&world));
    world.pan("status").ok().never_says("not installed;");
}

#[test]
fn a_trial_gets_them() {
    let world = World::new();
    publish(&world);
    let root = world.pan("try src/padder --yes --allow-code -- claude").ok().value_of("--plugin-dir");
    assert!(world.exists(format!("{root}/node_modules/left-pad/index.js")));
}

#[test]
fn with_them_ours_takes_the_place_of_an_installed_plugin_that_has_them() {
    let world = World::new();
    publish(&world);
    world.write("theirs/.claude-plugin/plugin.json", r#"{"name": "padder"}"#);
    world.write("theirs/node_modules/left-pad/index.js", "");
    let records = json!({"plugins": {"padder@market": [{"installPath": world.path("theirs")}]}});
    world.write(".claude/plugins/installed_plugins.json", records.to_string());

    world.pan("add src/padder --global --yes").ok();
    world.launch("claude").ok().warns("lacks its npm packages");
    world.pan("skills pack allow-code padder on --yes").ok().says("takes the place of");
    assert!(has_packages(&world));
}
