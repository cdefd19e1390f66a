//! The editor behaves as an ordinary one does.

use super::engines::Engine;
use super::page::{CONTROL, END, HOME, Page};
use super::{GLOBAL, in_both_browsers};
use crate::support::World;

in_both_browsers!(undo_and_redo_scroll_to_what_they_change, a_save_ends_a_step_of_undo);

fn undo_and_redo_scroll_to_what_they_change(engine: Engine) {
    let world = World::new();
    world.write(GLOBAL, "A rule.\n".repeat(300));
    let page = Page::open_in(engine, &world, "#context");
    let (first, last) = ("#lines > :first-child", "#lines > :last-child");
    let go_to_the_top = || page.press(&[CONTROL, HOME].concat()).has_in_view(first);
    page.shows("#stale", "out of date").evaluate("document.getElementById('text').focus()");
    page.press(&[CONTROL, END, "Mine."].concat()).has_in_view(last);

    go_to_the_top().press(&[CONTROL, "z"].concat()).has_in_view(last);
    go_to_the_top().press(&[CONTROL, "y"].concat()).has_in_view(last);
    page.press(" More.").shows("#text", "A rule. Mine. More.");
}

fn a_save_ends_a_step_of_undo(engine: Engine) {
    let world = World::new();
    let page = Page::open_in(engine, &world, "#context");
    page.type_into("#text", &["One.", CONTROL, "s"].concat()).lists("#layer-state", &["Saved"]);
    page.press(" Two.").lists("#text", &["One. Two."]);
    page.press(&[CONTROL, "z"].concat()).lists("#text", &["One."]).lists("#layer-state", &["Saved"]);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn shortcuts_work_with_caps_lock_and_in_another_alphabet() {
    let world = World::new();
    let page = Page::open(&world, "#context");
    page.type_into("#text", "One.").press_control_and("KeyS", "S").lists("#layer-state", &["Saved"]);
    page.press(" Two.").press_control_and("KeyS", "ы").lists("#layer-state", &["Saved"]);
    assert_eq!(world.read(GLOBAL), "One. Two.");
    page.press_control_and("KeyZ", "я").lists("#text", &["One."]);
}

#[test]
#[ignore = "needs chromium and chromedriver: run contrib/test"]
fn the_editor_and_its_redo_outlast_the_server() {
    let world = World::new();
    world.write(GLOBAL, "Original.");
    let page = Page::open(&world, "#context");
    page.lists("#text", &["Original."]).type_into("#text", " Mine.").stop_the_server();
    page.press(&[CONTROL, "s"].concat()).shows("#error", "has stopped");

    page.type_into("#text", &[CONTROL, "z"].concat()).lists("#text", &["Original."]);
    page.shows("#layer-state", "the file cannot be checked");
    page.press(&[CONTROL, "y"].concat()).lists("#text", &["Original. Mine."]);
}
