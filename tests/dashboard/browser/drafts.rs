//! Typed text is never lost, and never lands in another layer.

use super::engines::Engine;
use super::page::{BACKSPACE, CONTROL, Page};
use super::{GLOBAL, in_both_browsers};
use crate::support::World;

const PROJECT: &str = "shop/.overdeck/context/project.md";

in_both_browsers!(
    drafts_are_marked_and_outlast_the_server,
    each_layer_has_its_own_undo_by_typed_run,
    a_sync_saves_first,
);

fn drafts_are_marked_and_outlast_the_server(engine: Engine) {
    let world = World::new();
    world.project("shop");
    let page = Page::open_in(engine, &world, "#context");
    page.type_into("#text", "For all.")
        .choose("shop")
        .shows("h1", "project shop")
        .type_into("#text", "For shop.");
    page.click("#skills-link").shows("h1", "Skills").stop_the_server();

    page.click("#context-link").shows("#error", "has stopped").lists("#text", &["For shop."]);
    page.shows("#drafts", "Unsaved text in the global layer.")
        .click("#drafts a")
        .lists("#text", &["For all."]);
    page.click("#save").shows("#failure", "has stopped").lists("#text", &["For all."]);
    page.shows("#drafts", "the layer of shop");
}

fn each_layer_has_its_own_undo_by_typed_run(engine: Engine) {
    let world = World::new();
    world.project("shop");
    world.write(GLOBAL, "One.\nTwo.");
    world.write(PROJECT, "Shop.");
    let (page, undo) = (Page::open_in(engine, &world, "#context"), [CONTROL, "z"].concat());
    page.lists("#text", &["One.\nTwo."]).type_into("#text", &(BACKSPACE.repeat(4) + "Three."));

    page.choose("shop").lists("#text", &["Shop."]).type_into("#text", &(undo.repeat(2) + " Mine."));
    page.lists("#text", &["Shop. Mine."]);
    page.choose("Global")
        .lists("#text", &["One.\nThree."])
        .type_into("#text", &undo)
        .lists("#text", &["One.\n"]);
    page.press(&undo).lists("#text", &["One.\nTwo."]).lists("#layer-state", &["Saved"]);
    page.press(&[CONTROL, "y"].concat()).lists("#text", &["One.\n"]);
    page.choose("shop").lists("#text", &["Shop. Mine."]).type_into("#text", &undo).lists("#text", &["Shop."]);
}

fn a_sync_saves_first(engine: Engine) {
    let world = World::new();
    let page = Page::open_in(engine, &world, "#context");
    page.type_into("#text", "A first rule.").click("#sync").shows("#toast", "Synced");
    assert!(world.read(".claude/CLAUDE.md").contains("A first rule."));
    page.type_into("#text", " More.").click("#save").lists("#layer-state", &["Saved"]).hides("#conflict");
    assert_eq!(world.read(GLOBAL), "A first rule. More.");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn messages_are_true_and_stay_while_they_hold() {
    let world = World::new();
    world.write(GLOBAL, "A rule.\n");
    world.write(".claude/CLAUDE.md", "My notes.\n");
    let page = Page::open(&world, "#context");
    page.double_click("#sync").hides("#stale").shows("#sync-report", "CLAUDE.md is kept at");
    page.holds("/^Synced [1-9]/.test(document.getElementById('toast').innerText)");

    // Nothing can be saved or synced while a directory has the lock's place.
    std::fs::remove_file(world.path(".overdeck/context.lock")).unwrap();
    world.at(".overdeck/context.lock");
    page.away(|| world.write(GLOBAL, "Another rule.\n"));
    page.click("#sync").shows("#toast", "Nothing could be synced").shows("#sync-report", "context.lock");
    page.type_into("#text", "More.").click("#save").shows("#failure", "context.lock");
    page.type_into("#text", " Still more.").shows("#preview", "Still more.").away(|| ());
    page.shows("#failure", "context.lock")
        .shows("#sync-report", "context.lock")
        .shows("#sync-report", "is kept at");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_conflict_shows_a_diff_and_a_merge_is_saved_with_a_backup() {
    let world = World::new();
    let long: String = (0..300).map(|number| format!("Rule {number}.\n")).collect();
    world.write(GLOBAL, &long);
    let page = Page::open(&world, "#context");
    page.shows("#text", "Rule 299.").evaluate("document.getElementById('text').focus()");
    page.press(&[CONTROL, super::page::END, "Mine.\n"].concat());
    world.write(GLOBAL, format!("{long}Theirs.\n"));
    page.press(&[CONTROL, "s"].concat()).shows("#conflict", "changed on disk");
    page.lists("#conflict-diff :is(.removed, .added)", &["-Theirs.\n", "+Mine.\n"]);
    assert!(!page.texts("#conflict-diff")[0].contains("Rule 1."));

    page.press("Theirs.\n").lists("#conflict-diff :is(.removed, .added)", &["+Mine.\n"]);
    page.click("#save").hides("#conflict").shows("#sync-report", "global.md is kept at");
    assert_eq!(world.read(GLOBAL), format!("{long}Mine.\nTheirs.\n"));
    let run = format!(".overdeck/backups/{}/context", world.list(".overdeck/backups")[0]);
    assert_eq!(world.read(format!("{run}/{}", world.list(&run)[0])), format!("{long}Theirs.\n"));
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn the_preview_says_what_only_the_launcher_brings() {
    let world = World::new();
    let shop = world.project("shop");
    world.write("shop/AGENTS.md", "Our notes.\n");
    world.write(PROJECT, "For all.\n{{#harness:pi}}\nFor Pi.\n{{/harness:pi}}\n");
    shop.pan("sync").ok();
    let page = Page::open(&shop, "#context?project=shop");
    page.click("[value=pi]").shows("#preview", "For all. For Pi.").lists("#launcher-only pre", &["For Pi."]);
    page.click("[value=codex]").lists("#preview", &["For all."]).hides("#launcher-only");
    page.fits_in(340).logged_no_error();
}
