//! `pan doctor`: each warning, and that its fix is one.

use std::fs;

use serde_json::{Value, json};

use crate::fakes::{self, contract, ox_answering, with_bare_path};
use crate::support::{PAN, World};

/// A machine with all three harnesses, and no other program that doctor looks for but git.
fn healthy() -> World {
    let world = World::new();
    world.script("bin/claude", "echo '2.1.0 (Claude Code)'");
    world.script("bin/codex", "echo codex-cli 0.9.0");
    world.script("bin/pi", "echo 1.10.0 >&2");
    world
}

/// The check with this name, or null. Every check that is not ok must have a fix.
fn check(world: &World, name: &str) -> Value {
    let run = with_bare_path(world).pan("doctor --json");
    let checks: Vec<Value> = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(run.status, Some(checks.iter().any(|check| check["status"] == "error").into()));
    assert!(checks.iter().all(|check| (check["status"] == "ok") == check["fix"].is_null()), "{checks:#?}");
    checks.into_iter().find(|check| check["name"] == name).unwrap_or_default()
}

/// Returns the fix.
#[track_caller]
fn expect(world: &World, name: &str, status: &str, detail: &str) -> String {
    let check = check(world, name);
    assert!(
        check["status"] == status && check["detail"].as_str().unwrap().contains(detail),
        "{name}: {check:#}"
    );
    check["fix"].as_str().unwrap_or_default().to_owned()
}

/// Expects a warning, runs its fix, and expects none.
#[track_caller]
fn expect_fixable(world: &World, name: &str, detail: &str) {
    let fix = expect(world, name, "warn", detail);
    world.pan(fix.split_once("run pan ").unwrap().1).ok();
    expect(world, name, "ok", "");
}

#[test]
fn a_new_machine_has_no_warning_and_doctor_writes_nothing() {
    let world = healthy();
    let report = with_bare_path(&world).pan("doctor").ok().silently().never_says("warn").never_says("SageOx");
    report.never_says("bun").says("ok  git            git version ").says("ok  config.yaml    0 packs\n");
    for (harness, version) in
        [("claude", "2.1.0 (Claude Code)"), ("codex", "codex-cli 0.9.0"), ("pi", "1.10.0")]
    {
        expect(&world, harness, "ok", &format!("{version} at {}/bin/{harness}", world.home));
    }
    assert_eq!(world.list(""), ["bin", "tools"]);
}

#[test]
fn missing_git_is_an_error_and_a_harness_is_missed_only_if_all_are() {
    let world = healthy();
    world.script("bin/pi", "echo 'env: node: not found' >&2; exit 127");
    assert!(expect(&world, "pi", "warn", "node: not found").starts_with("run npm install -g "));
    fs::remove_file(world.path("bin/claude")).unwrap();
    expect(&world, "claude", "ok", "not installed");
    fs::remove_dir_all(world.path("bin")).unwrap();
    expect(&world, "claude", "warn", "not on PATH");
    fs::remove_file(world.path("tools/git")).unwrap();
    expect(&world, "git", "error", "not on PATH");
    with_bare_path(&world).pan("doctor").fails("1 check failed");
}

#[test]
fn a_broken_settings_file_is_named_with_its_line_and_the_other_checks_go_on() {
    let world = healthy();
    let place = world.project("shop").at("shop/feature-shop-1");
    place.pan("skills set --pack gone inherit --issue SHOP-1").ok();
    expect(&place, "issue SHOP-1", "ok", "0 toggles");
    for (name, file) in [
        ("issue SHOP-1", "shop/.pan/skill-overrides/SHOP-1.yaml"),
        ("projects.yaml", ".overdeck/projects.yaml"),
        ("config.yaml", ".overdeck/config.yaml"),
    ] {
        world.write(file, "a: 1\nb: c: d\n");
        assert!(expect(&place, name, "error", &format!("{file}:2: ")).ends_with(file));
    }
    expect(&place, "claude", "ok", "2.1.0");
}

#[test]
fn the_fix_for_each_kind_of_broken_pack_or_project_works() {
    let world = healthy();
    let (tools, gstack) = (world.pack("tools", &["lint", "test"]), fakes::gstack(&world));
    gstack.add("gstack").ok();
    expect(&world, "pack tools", "ok", &format!("cached {:.7}, 2 skills", tools.head()));
    fs::remove_dir_all(world.path(".overdeck/packs/tools")).unwrap();
    expect_fixable(&world, "pack tools", "not cached");
    fs::remove_dir_all(world.path(".overdeck/packs/gstack/render")).unwrap();
    expect_fixable(&world, "pack gstack", "not rendered");

    expect(&world, "bun", "ok", "1.3.4");
    fs::remove_file(world.path("bin/bun")).unwrap();
    expect(&world, "bun", "warn", "not on PATH");

    fs::remove_dir_all(world.project("shop").dir).unwrap();
    assert!(expect(&world, "project shop", "warn", "no directory").ends_with("pan project remove shop"));
    world.write(".overdeck/config.yaml", "skills:\n  packs:\n    half: {url: x}\n");
    assert!(expect(&world, "pack half", "warn", "`commit` is missing").ends_with("pan remove half"));
}

#[test]
fn the_fix_for_a_moved_project_keeps_its_toggles() {
    let world = healthy();
    world.pack("tools", &["lint"]);
    world.project("shop").pan("skills set --pack tools on --project .").ok();
    fs::rename(world.path("shop"), world.path("store")).unwrap();
    let fix = expect(&world, "project shop", "warn", "no directory");
    assert!(fix.starts_with("in its new place, run pan project add --key shop;"), "{fix}");
    world.at("store").pan("project add --key shop").ok();
    assert!(check(&world, "project shop").is_null());
    assert_eq!(world.at("store").mounted(""), ["tools/lint"]);
}

#[test]
fn a_pack_that_claude_code_has_as_a_plugin_too_is_pointed_out() {
    let world = healthy();
    let repo = world.repo("repos/tools");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "their-tools"}"#)
        .skill("lint")
        .commit()
        .add("tools")
        .ok();
    let installed = json!({"plugins": {"their-tools@market": [{"scope": "user"}]}});
    world.write(".claude/plugins/installed_plugins.json", installed.to_string());
    let fix =
        expect(&world, "pack tools", "warn", "also installed as a Claude plugin — skills will appear twice");
    assert_eq!(fix, "run claude plugin uninstall their-tools@market");
    world.write(".claude/settings.json", r#"{"enabledPlugins": {"their-tools@market": false}}"#);
    expect(&world, "pack tools", "ok", "1 skill");
}

#[test]
fn context_is_stale_from_an_edit_until_the_next_sync() {
    let world = healthy();
    world.write(".overdeck/context/global.md", "Be brief.\n");
    expect_fixable(&world, "context", "stale file");
    world.write(".overdeck/context/global.md", "Be thorough.\n");
    expect_fixable(&world, "context", "stale file");
    world.write(".overdeck/context/global.md", b"Not \xff UTF-8\n");
    expect(&world, "context", "warn", "global.md:1");
}

#[test]
fn the_sageox_row_wants_an_ox_built_from_the_trusted_commit() {
    let world = healthy();
    let repo = fakes::sageox(&world);
    repo.add("sageox").ok();
    let (row, trusted) = ("SageOx (ox)", repo.head());
    for commit in [&trusted, &trusted[..12], &format!("{trusted}-dirty")] {
        ox_answering(&world, &contract(commit));
        expect(&world, row, "ok", &trusted[..7]);
    }
    let build = format!("git switch --detach {trusted} && go build -o ~/.local/bin/ox ./cmd/ox");
    for (answer, detail) in [
        (contract(&"0123456789".repeat(4)), format!("built from 0123456, but the pack trusts {trusted:.7}")),
        (contract(""), "does not say which commit".into()),
        ("exit 1".into(), "(no-contract)".into()),
        ("echo 1".into(), "(bad-output)".into()),
        ("/bin/sleep 600".into(), "(timeout)".into()),
    ] {
        ox_answering(&world, &answer);
        assert!(expect(&world, row, "warn", &detail).ends_with(&build));
    }
    fs::remove_file(world.path("bin/ox")).unwrap();
    assert!(expect(&world, row, "warn", "(missing)").ends_with(&build));
}

#[test]
fn shims_that_are_off_path_shadowed_or_stale_are_noticed() {
    let world = healthy();
    let doctor =
        |path: &str| world.with_env("PATH", path.replace('~', world.home.as_str())).pan("doctor").ok();
    world.pan("install").ok();
    let fix = expect(&world, "shims", "warn", ".overdeck/bin is not on PATH");
    doctor("~/bin:~/.overdeck/bin:~/tools")
        .says(&format!("shadowed by {}/bin/claude", world.home))
        .says(&fix);

    let line = fix.strip_prefix("end ~/.bashrc with: ").unwrap();
    let fixed = with_bare_path(&world).run("/bin/sh", ["-c", &format!(r#"{line}; "$0" doctor"#), PAN]).ok();
    fixed.never_says("warn").says(&format!("2.1.0 (Claude Code) at {}/bin/claude", world.home));

    let fixed_path = "~/.overdeck/bin:~/bin:~/tools";
    world.link(world.path("old/pan-launch"), ".overdeck/bin/codex");
    doctor(fixed_path).says("old/pan-launch, which is gone").says("fix: run pan install");
    world.script("old/pan-launch", "");
    doctor(fixed_path).says("not to this pan's launcher").says("fix: run pan install");
    world.pan("install").ok();
    doctor(fixed_path).never_says("warn");
}

#[test]
fn another_pan_is_noticed_on_either_side_of_ours() {
    let world = healthy();
    world.link(PAN, "tools/pan");
    expect(&world, "pan", "ok", "");
    world.script("bin/pan", "echo Overdeck");
    let fix = expect(&world, "pan", "warn", &format!("ahead of this one on PATH: {}/bin/pan", world.home));
    assert!(fix.contains("alias pan-packs="), "{fix}");

    fs::rename(world.path("bin/pan"), world.path("tools/pan")).unwrap();
    world.link(PAN, "bin/pan");
    let fix = expect(&world, "pan", "warn", "behind this one on PATH");
    assert!(fix.ends_with(&format!("alias overdeck-pan={}/tools/pan", world.home)), "{fix}");
}

#[test]
fn ctrl_c_ends_it_without_a_report_that_blames_the_programs() {
    let world = healthy();
    world.script("bin/claude", "kill -INT $PPID; exec /bin/sleep 600");
    assert_eq!(world.pan("doctor").exits(130).warns("interrupted").stdout, "");
}
