//! Notices name what is wrong, leave room for the page, and go when their cause does.

use super::page::{CONTROL, Page, id};
use super::{GLOBAL, NAMES};
use crate::support::World;

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn many_notices_are_folded() {
    let world = World::new();
    let toggles: String = (0..16).map(|number| format!("    s{number}: ture\n")).collect();
    world.write(".overdeck/config.yaml", format!("skills:\n  overrides:\n{toggles}"));
    let page = Page::open(&world, "");
    page.shows("#overview", "`s0` is neither on nor off");
    assert_eq!(page.texts("#overview .notice").len(), 3);

    page.has_in_view("#listing h2").click("#overview summary").shows("#overview", "`s15` is neither");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_refused_switch_is_forgotten_once_its_file_is_mended() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let (page, config) = (Page::open(&world, ""), world.read(".overdeck/config.yaml"));
    page.lists(NAMES, &["tools/lint"]);
    world.write(".overdeck/config.yaml", "bad: [\n");
    page.click(&id("pack:tools:on")).shows("#error", "config.yaml").hides(NAMES);

    page.away(|| world.write(".overdeck/config.yaml", config)).lists(NAMES, &["tools/lint"]).hides("#error");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_failed_save_and_a_failed_sync_are_forgotten_once_their_files_are_mended() {
    let world = World::new();
    world.project("shop");
    world.write("shop/.overdeck/context/project.md", "For shop.\n");
    world.write(GLOBAL, "{{/harness:pi}}\n");
    let page = Page::open(&world, "#context");
    page.click("#sync").shows("#toast", "1 error").shows("#sync-report", "global.md:1");
    page.away(|| world.write(GLOBAL, "A rule.\n"))
        .shows("#stale", "out of date")
        .hides("#sync-report .error");

    let projects = world.read(".overdeck/projects.yaml");
    page.type_into("#text", "More.");
    world.write(".overdeck/projects.yaml", "bad: [\n");
    page.press(&[CONTROL, "s"].concat()).shows("#failure", "projects.yaml").shows("#error", "projects.yaml");
    page.away(|| world.write(".overdeck/projects.yaml", projects)).hides("#error").hides("#failure");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn pan_install_ends_the_advice_to_run_it() {
    let world = World::new();
    let page = Page::open(&world, "");
    page.shows("#bypasses", "pan install");
    page.away(|| drop(world.pan("install").ok())).hides("#bypasses");

    // A terminal that has the shims and does not use them still bypasses the launcher.
    drop(page);
    Page::open(&world, "").shows("#bypasses", "not through pan-launch");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_broken_record_of_trust_is_named_once() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".overdeck/trust/tools.json", "{");
    let page = Page::open(&world, "");
    page.shows("#overview", "trust/tools.json").lists(NAMES, &["tools/lint"]);
    assert_eq!(page.texts("#overview")[0].matches("trust/tools.json").count(), 1);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_broken_list_of_installed_plugins_is_named() {
    let world = World::new();
    world.write(".claude/plugins/installed_plugins.json", "{");
    Page::open(&world, "").shows("#overview .warning", "installed_plugins.json");
}
