//! The kill switch's flag file.

use super::{DISABLED, exported, shop};
use crate::support::World;

const WORKTREE: &str = "shop/workspaces/feature-shop-1";
const FLAG: &str = "shop/workspaces/feature-shop-1/.deft-directive-disable";
const EXCLUDE: &str = "shop/.git/info/exclude";
const MARKER: &str = "# overdeck:deft-directive-disable\n";

/// The worktree of SHOP-1, for which the pack is off.
fn worktree() -> World {
    let shop = shop();
    shop.pan("skills set --pack deft off --issue SHOP-1").ok();
    shop.worktree(WORKTREE, "feature/shop-1")
}

/// How often the repository's `info/exclude` names the flag.
fn exclusions(place: &World) -> usize {
    let text = std::fs::read_to_string(place.path(EXCLUDE)).unwrap_or_default();
    text.lines().filter(|line| *line == "/.deft-directive-disable").count()
}

fn git(place: &World, line: &str) -> String {
    place.run("git", line.split(' ')).ok().stdout
}

#[test]
fn the_flag_comes_and_goes_with_the_toggle_and_git_never_sees_it() {
    let place = worktree();
    place.write(EXCLUDE, "*.swp");
    place.at(&format!("{WORKTREE}/src")).launch("claude").ok().warns("; kill switch\n");
    let undo = "pan skills set --pack deft inherit --issue SHOP-1";
    assert_eq!(place.read(FLAG), format!("{MARKER}# To undo: {undo}\n"));
    assert_eq!(git(&place, "status --porcelain"), "");

    place.pan(&undo.replace("pan ", "")).ok();
    place.launch("codex").ok().warns("; untouched\n");
    assert!(!place.exists(FLAG));

    place.pan("skills set --pack deft off --project shop").ok();
    place.launch("pi").ok();
    assert!(place.read(FLAG).ends_with("--pack deft inherit --project shop\n"));
    assert!(place.read(EXCLUDE).starts_with("*.swp\n") && exclusions(&place) == 1);
}

#[test]
fn a_flag_that_is_ignored_already_adds_no_exclusion() {
    let place = worktree();
    place.write(&format!("{WORKTREE}/.gitignore"), ".deft-*\n");
    place.launch("claude").ok();
    assert!(place.exists(FLAG) && exclusions(&place) == 0);
}

#[test]
fn outside_an_issues_worktree_there_is_only_the_variable() {
    let shop = shop();
    shop.pan("skills set --pack deft off --project shop").ok();
    for place in [shop.clone(), shop.worktree("review", "feature/shop-1"), shop.at("shop/feature-shop-2")] {
        assert_eq!(exported(&place, ""), DISABLED);
        assert_eq!(git(&place, "ls-files --others :(top)*.deft-directive-disable"), "");
    }
}

#[test]
fn a_flag_of_the_users_own_is_never_touched() {
    let place = worktree();
    let own = format!("# Mine\n{MARKER}");
    place.write(FLAG, &own);
    place.launch("claude").ok().never_says("WARNING");
    place.pan("skills set --pack deft on --issue SHOP-1").ok();
    place.launch("claude").ok().never_says("WARNING");
    assert_eq!(place.read(FLAG), own);
    place.pan("skills deft status").ok().says("Flag file    your own");

    place.write("elsewhere", MARKER);
    place.link(place.path("elsewhere"), FLAG);
    place.launch("claude").ok();
    assert!(place.path(FLAG).is_symlink());
}

#[test]
fn a_tracked_flag_is_neither_deleted_nor_written() {
    let place = worktree();
    place.write(FLAG, MARKER);
    git(&place, "add .deft-directive-disable");
    place.launch("--issue SHOP-2 claude").ok().warns("is tracked by git");
    assert_eq!(place.read(FLAG), MARKER);

    std::fs::remove_file(place.path(FLAG)).unwrap();
    place.launch("claude").ok().warns("is tracked by git");
    assert_eq!((exported(&place, "").as_str(), place.exists(FLAG)), (DISABLED, false));
}

#[test]
fn a_git_that_fails_leaves_the_flag_and_removes_the_env_file() {
    let place = worktree();
    place.launch("--agent a1 claude").ok();
    place.pan("skills set --pack deft on --issue SHOP-1").ok();
    place.script("bin/git", "echo 'fatal: detected dubious ownership' >&2; exit 128");
    let launch =
        place.launch("--agent a1 claude").ok().warns("WARNING: deft integration not applied: git cannot");
    assert!(launch.value_of("--plugin-dir").contains("/deft/"));
    assert!(place.exists(FLAG) && !place.exists(".overdeck/launch/a1/deft.env"));
}

#[test]
fn neither_a_one_launch_value_nor_a_dry_run_changes_the_flag() {
    let place = worktree();
    assert_eq!(place.plan("claude")["writes"][0], place.path(FLAG).as_str());
    assert_eq!(exported(&place, "--pack deft=off"), DISABLED);
    assert!(!place.exists(FLAG) && exclusions(&place) == 0);

    place.launch("claude").ok();
    assert_eq!(exported(&place, "--pack deft"), "");
    assert!(place.exists(FLAG));
}

#[test]
fn a_launch_that_finds_the_flag_in_place_runs_no_git() {
    let place = worktree();
    place.launch("claude").ok();
    place.script("bin/git", r#"echo "$*" >>"$HOME/git.log""#);
    place.launch("claude").ok().warns("; kill switch\n");
    assert!(!place.exists("git.log"));
}

#[test]
fn the_flag_stays_while_the_projects_files_cannot_be_read() {
    let place = worktree();
    for signal in ["AGENTS.md", ".deft/core/VERSION"] {
        let _ = std::fs::remove_file(place.dir.join(signal));
    }
    let package = format!("{WORKTREE}/package.json");
    place.write(&package, r#"{"devDependencies": {"@deftai/directive": "0.92.0"}}"#);
    place.launch("claude").ok().warns("; kill switch\n");
    place.denied(&package, crate::support::LAUNCHER, "claude").ok().warns("package.json: Permission denied");
    assert!(place.exists(FLAG));
}
