//! A save loses nothing of the file's, and the page says how the file stands.

use super::GLOBAL;
use super::page::{CONTROL, END, Page};
use crate::support::World;

/// The texts that were kept, oldest first.
fn backups(world: &World) -> Vec<String> {
    let dirs =
        world.list(".overdeck/backups").into_iter().map(|run| format!(".overdeck/backups/{run}/context"));
    dirs.map(|dir| world.read(format!("{dir}/{}", world.list(&dir)[0]))).collect()
}

fn save(page: &Page) -> &Page {
    page.click("#save").lists("#layer-state", &["Saved"])
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn undoing_a_change_from_disk_and_saving_keeps_a_backup() {
    let world = World::new();
    world.write(GLOBAL, "Original.");
    let (page, undo) = (Page::open(&world, "#context"), [CONTROL, "z"].concat());
    page.lists("#text", &["Original."]).away(|| world.write(GLOBAL, "Theirs."));

    page.lists("#text", &["Theirs."]).type_into("#text", &undo).lists("#text", &["Original."]);
    save(&page);
    assert_eq!(world.read(GLOBAL), "Original.");
    assert_eq!(backups(&world), ["Theirs."]);
    page.shows("#sync-report", "global.md is kept at");

    save(page.type_into("#text", " More."));
    assert_eq!(backups(&world), ["Theirs."], "the user's own text needs none");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn undoing_a_discard_keeps_a_backup_also_after_another_save() {
    let world = World::new();
    world.write(GLOBAL, "Original.");
    let (page, undo) = (Page::open(&world, "#context"), [CONTROL, "z"].concat());
    page.lists("#text", &["Original."]).replace("#text", "Mine.");
    world.write(GLOBAL, "Theirs.");
    page.click("#save").click("#discard").lists("#text", &["Theirs."]);
    save(page.type_into("#text", " More."));

    save(page.type_into("#text", &undo.repeat(2)).lists("#text", &["Mine."]));
    assert_eq!(world.read(GLOBAL), "Mine.");
    assert_eq!(backups(&world), ["Theirs. More."]);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn a_refused_save_comes_into_view_in_a_small_window() {
    let world = World::new();
    world.write(GLOBAL, "A rule.\n".repeat(100));
    let (page, control_s) = (Page::open(&world, "#context"), [CONTROL, "s"].concat());
    let type_at_the_end = |text: &str| {
        page.evaluate("document.getElementById('text').focus()");
        page.press(&[CONTROL, END, text].concat()).evaluate("scrollBy(0, 1000)");
    };
    page.resize(500, 400).shows("#text", "A rule.").shows("#stale", "out of date");

    type_at_the_end("Mine.");
    world.write(GLOBAL, "Theirs.");
    page.press(&control_s).shows("#conflict-diff", "-Theirs.").has_in_view("#conflict p");
    page.has_in_view("#discard");

    type_at_the_end(" More.");
    page.stop_the_server().press(&control_s).has_in_view("#failure");
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn saved_text_follows_its_file_while_the_window_keeps_the_focus() {
    let world = World::new();
    let page = Page::open(&world, "#context");
    save(page.type_into("#text", "Mine.")).click("#sync").hides("#stale").shows("#toast", "Synced");

    page.type_into("#text", " More.");
    world.write(GLOBAL, "Theirs.");
    page.shows("#layer-state", "the file has changed").lists("#text", &["Mine. More."]);
    page.press(&[CONTROL, "z"].concat()).lists("#text", &["Theirs."]).lists("#layer-state", &["Saved"]);

    world.write(GLOBAL, "Theirs again.");
    page.lists("#text", &["Theirs again."]).shows("#preview", "Theirs again.");
    page.press(&[CONTROL, "y"].concat()).lists("#text", &["Mine. More."]);
}
