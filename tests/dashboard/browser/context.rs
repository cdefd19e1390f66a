//! The Context page.

use super::GLOBAL;
use super::page::{CONTROL, Page};
use crate::support::World;

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_layer_is_edited_previewed_saved_and_synced() {
    let world = World::new();
    let shop = world.project("shop");
    shop.pan("sync").ok();
    let page = Page::open(&shop, "");
    page.shows("h1", "project shop").click("#context-link").shows("#layer-state", "Not created yet");

    let broken = "Use <b>tabs</b>.\n{{#harness:codex}}\nFor Codex.\n";
    page.type_into("#text", broken).shows("#faults", "Line 2, error: {{#harness:codex}} is never closed");
    page.type_into("#text", "{{/harness:codex}}\n").hides("#faults button");
    page.lists("#preview", &["Use <b>tabs</b>."]);
    page.click("[value=codex]").shows("#preview", "Use <b>tabs</b>. For Codex.").hides("#stale");

    page.click("#save").shows("#stale", "out of date");
    assert_eq!(world.read("shop/.overdeck/context/project.md"), format!("{broken}{{{{/harness:codex}}}}\n"));
    shop.pan("sync --check").exits(1);

    page.click("#sync").hides("#stale");
    assert!(world.read("shop/CLAUDE.md").contains("Use <b>tabs</b>."));
    assert!(!world.read("shop/CLAUDE.md").contains("For Codex."));
    shop.pan("sync --check").ok();
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_save_over_a_changed_file_is_refused_and_keeps_the_typed_text() {
    let world = World::new();
    world.project("shop");
    world.write(GLOBAL, "Original.");
    let page = Page::open(&world, "#context");
    page.lists("#text", &["Original."]).replace("#text", "Mine.");
    world.write(GLOBAL, "Theirs.");

    // Reading the layer again on the way back must not make the draft count as up to date.
    page.choose("shop").lists("#text", &[""]);
    page.choose("Global").lists("#text", &["Mine."]);
    page.click("#save").shows("#conflict", "changed on disk").shows("#conflict-diff", "-Theirs.");
    page.lists("#text", &["Mine."]);
    assert_eq!(world.read(GLOBAL), "Theirs.");

    page.click("#overwrite").hides("#conflict").lists("#layer-state", &["Saved"]);
    assert_eq!(world.read(GLOBAL), "Mine.");

    page.replace("#text", "Mine again.");
    world.write(GLOBAL, "Theirs again.");
    page.type_into("#text", &format!("{CONTROL}s")).click("#discard").lists("#text", &["Theirs again."]);
    assert_eq!(world.read(GLOBAL), "Theirs again.");
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn the_file_that_a_first_sync_creates_is_no_conflict() {
    let world = World::new();
    let page = Page::open(&world, "#context");
    page.click("#sync").hides("#stale").replace("#text", "A rule.");
    page.click("#save").shows("#stale", "out of date").hides("#conflict");
    assert_eq!(world.read(GLOBAL), "A rule.");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_sync_says_what_stopped_it_and_where_a_backup_went() {
    let world = World::new();
    world.write(GLOBAL, "A rule.\n{{/harness:pi}}\n");
    world.write(".claude/CLAUDE.md", "My notes.\n");
    let page = Page::open(&world, "#context");
    page.shows("#sync-report", "global.md:2");

    page.click("#faults button").press("B").lists("#text", &["A rule.\nB\n"]);
    page.click("#save").hides("#sync-report .error");
    page.click("#sync").shows("#sync-report", "CLAUDE.md is kept at").hides("#stale");
    let rendered = world.read(".claude/CLAUDE.md");
    assert!(rendered.contains("My notes.") && rendered.contains("A rule.\nB"), "{rendered}");
    page.logged_no_error();
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_malformed_layer_has_no_preview() {
    let world = World::new();
    let page = Page::open(&world, "#context");
    page.type_into("#text", "For all.\n{{#harness:codex}}\n").shows("#faults", "never closed");
    page.shows("[aria-label=Preview]", "Nothing of this would be synced").hides("#preview");

    page.type_into("#text", "{{/harness:codex}}\n").shows("#preview", "For all.").hides("#malformed");
}
