//! The browser runtime, which is a consent of its own.

use super::{BROWSER, STATE, added, interrupted, registry, render, steps};
use crate::fakes::{self, skills_of};
use crate::support::World;

const ON: &str = "skills pack browser gstack on --yes";
const OFF: &str = "skills pack browser gstack off";

#[track_caller]
fn assert_has_browser(world: &World, has_it: bool) {
    assert_eq!(registry(world).contains("browser: true"), has_it);
    assert_eq!(world.mounted(""), skills_of("gstack", if has_it { "browse review" } else { "review" }));
    world.launch("claude").ok().silently();
}

#[test]
fn the_preview_lists_every_download_and_every_path_that_the_build_writes() {
    let (world, repo) = added("");
    let preview = world.pan("skills pack browser gstack").fails("re-run with --yes").stdout;
    let stable = preview.replace(&repo.head(), "<commit>").replace(&repo.head()[..7], "<short>");
    insta::assert_snapshot!(stable.replace(world.home.as_str(), "~"));
    assert_eq!(steps(&world), ["--pack-root"]);
    assert_has_browser(&world, false);

    let files = || {
        world.run("find", [world.path(render(&repo)), world.path(BROWSER), "-type".into(), "f".into()]).stdout
    };
    let before = files();
    world.pan(ON).ok().says(&preview);
    let after = files();
    let written: Vec<_> = after.lines().filter(|file| !before.lines().any(|old| old == *file)).collect();
    assert_eq!(written.len(), 7, "five binaries and two dot files");
    assert!(written.iter().all(|file| preview.lines().any(|listed| file.starts_with(listed.trim()))));
    assert_has_browser(&world, true);

    world.pan("skills pack browser gstack").ok().says("built already");
    assert_eq!(steps(&world), ["--pack-root", "--pack-browser"]);
    world.run(world.plugin("gstack").join("skills/browse/dist/browse").as_str(), ["stop"]).ok();
}

#[test]
fn add_with_browser_shows_both_previews_and_checks_both_steps_first() {
    let world = World::new();
    let repo = fakes::gstack(&world);
    repo.file("pack-mode.json", r#"{"packMode": 1}"#).commit();
    repo.add("gstack --browser").fails("has no pack-mode.json with packBrowser: 1");
    assert!(steps(&world).is_empty());
    repo.add("older --adapter gstack-runtime").ok();
    world.pan("skills pack browser older").fails("with packBrowser: 1").never_says("Downloads");

    repo.git("revert --no-edit HEAD");
    repo.add("gstack --browser").ok().says("Pack gstack\n").says("Browser runtime of gstack");
    world.pan("skills set --pack gstack on").ok();
    assert_has_browser(&world, true);
}

#[test]
fn a_pack_without_a_runtime_or_a_render_has_no_browser_to_build() {
    let (world, repo) = added("");
    world.pack("tools", &["lint"]).add("more --browser").fails("pack more has no browser runtime");
    world.launch("--skill gstack/browse claude").ok().warns("; run pan skills pack browser gstack\n");
    world.pan("skills pack browser tools").fails("pack tools has no browser runtime");
    world.pan("skills pack browser gstakc").fails("did you mean gstack?");
    std::fs::remove_dir_all(world.path(render(&repo))).unwrap();
    world.pan(ON).fails("not rendered; run pan skills pack sync gstack");
}

#[test]
fn a_build_that_fails_or_is_interrupted_records_nothing_and_leaves_the_render_as_it_was() {
    let (world, repo) = added("");
    let before = world.list(render(&repo));
    let assert_unchanged = || {
        assert_eq!(world.list(render(&repo)), before);
        assert_has_browser(&world, false);
    };
    world
        .with_env("SETUP_FAULT", "--pack-browser:fail")
        .pan(ON)
        .fails("browser build of pack gstack failed\n  | ");
    assert_unchanged();
    world.with_env("SETUP_FAULT", "--pack-browser:no-marker").pan(ON).fails("did not write");
    assert_unchanged();
    interrupted(&world, ON, "--pack-browser").exits(130);
    assert_unchanged();
    world.script("bin/bun", "echo 1.2.0");
    world.pan(ON).fails("| setup: bun 1.3.3 or newer is required");
    assert_unchanged();
}

#[test]
fn add_keeps_the_pack_when_only_its_browser_build_fails() {
    let world = World::new().with_env("SETUP_FAULT", "--pack-browser:fail");
    fakes::gstack(&world).add("gstack --browser").fails("gstack is added, but has no browser runtime");
    assert_eq!(world.mounted("--pack gstack"), ["gstack/review"]);
}

#[test]
fn a_missing_runtime_costs_its_skills_until_sync_builds_it() {
    let (world, repo) = added("--browser");
    std::fs::remove_file(world.path(render(&repo)).join(".gstack-pack-browser.json")).unwrap();
    let warning = "[launcher] WARNING: gstack browser runtime not built; run pan skills pack sync gstack\n";
    assert_eq!(world.launch("claude").ok().stderr, warning);
    assert_eq!((world.mounted(""), steps(&world).len()), (skills_of("gstack", "review"), 2));
    world.pan("skills pack sync gstack").ok();
    assert_has_browser(&world, true);

    std::fs::remove_dir_all(world.path(BROWSER)).unwrap();
    world.pan("doctor").ok().says("its Chromium is missing").says("fix: run pan doctor --fix");
    world.pan("doctor --fix").ok();
    assert!(world.exists(format!("{BROWSER}/playwright")));
}

#[test]
fn an_update_shows_the_browser_rows_and_builds_before_it_moves_the_commit() {
    let (world, repo) = added("--browser");
    let trusted = repo.head();
    repo.file("package.json", r#"{"dependencies": {"left-pad": "1.3.0"}}"#).commit();
    let update = "skills pack update gstack --yes";
    world
        .with_env("SETUP_FAULT", "--pack-browser:fail")
        .pan(update)
        .fails("browser build")
        .says("left-pad@1.3.0");
    assert!(registry(&world).contains(&trusted));
    assert_has_browser(&world, true);

    assert_eq!(
        world.pan(&format!("{update} --json")).ok().json()["browser"]["downloads"][0],
        "left-pad@1.3.0"
    );
    assert!(registry(&world).contains(&repo.head()));
    assert_has_browser(&world, true);
}

#[test]
fn off_renders_again_without_the_runtime_and_keeps_the_state() {
    let (world, repo) = added("--browser");
    let (older, older_commit) = (render(&repo), repo.head());
    repo.commit();
    world.pan("skills pack update gstack --yes").ok();
    world.write(&format!("{STATE}/config.yaml"), "mine");

    world.pan(OFF).ok().says("browser runtime of gstack is gone");
    assert_has_browser(&world, false);
    assert!(!world.exists(BROWSER) && !world.exists(format!("{}/node_modules", render(&repo))));
    assert!(world.exists(format!("{older}/node_modules")), "an older render is left to gc");
    assert_eq!(world.read(format!("{STATE}/config.yaml")), "mine");

    // The older render lost its Chromium too, so it has to be built again.
    world.pan(ON).ok();
    let runs = steps(&world).len();
    world.pan(&format!("skills pack update gstack --ref {older_commit} --yes")).ok();
    assert_eq!(steps(&world)[runs..], ["--pack-browser"]);
}

#[test]
fn off_withdraws_the_consent_and_keeps_the_old_render_when_the_new_one_fails() {
    let (world, repo) = added("--browser");
    let assert_old_render_works = || {
        assert_eq!(world.list(format!("{}/..", render(&repo))), [repo.head()]);
        assert!(world.exists(format!("{}/browse/dist/browse", render(&repo))));
        assert_has_browser(&world, false);
    };
    world.with_env("SETUP_FAULT", "--pack-root:fail").pan(OFF).fails("the browser runtime is still on disk");
    assert_old_render_works();
    interrupted(&world, OFF, "--pack-root").exits(130);
    assert_old_render_works();
    world.pan(OFF).ok();
    assert!(!world.exists(BROWSER));
}

#[test]
fn off_withdraws_the_consent_even_without_a_cache() {
    let (world, _) = added("--browser");
    std::fs::remove_dir_all(world.path(".overdeck/packs")).unwrap();
    world.pan(OFF).ok();
    world.pan("skills pack sync gstack").ok();
    assert_has_browser(&world, false);
}
