//! `pan context diff --harness` also names the user's own files.

use crate::fixture::*;
use crate::layouts::{LAYOUTS, NOTES};
use crate::support::World;

/// Below the home.
fn own_files(place: &World, harness: &str) -> Vec<String> {
    let entries = place.pan(&format!("context diff --harness {harness} --json")).ok().json();
    let own = entries.as_array().unwrap().iter().filter(|entry| entry["layer"] == "own");
    own.map(|entry| entry["source"].as_str().unwrap().replace(&format!("{}/", place.home), "")).collect()
}

#[test]
fn a_hand_written_file_is_named_where_there_is_no_layer() {
    let world = World::new();
    world.repo("blog").file("AGENTS.md", "Notes\n");
    for harness in HARNESSES {
        let shown = world.at("blog/src").pan(&format!("context diff --harness {harness}")).ok();
        shown.says("blog/AGENTS.md (about 2 tokens)").never_says("no context");
    }
    world.pan("context diff --harness codex").ok().says("no context");
}

#[test]
fn each_harness_has_its_own_files_and_one_with_only_a_region_is_none() {
    let shop = shop(&World::new());
    shop.pan("sync").ok();
    assert!(HARNESSES.iter().all(|harness| own_files(&shop, harness).is_empty()));

    shop.write(".claude/CLAUDE.md", "@~/style.md\n");
    for file in ["style.md", "AGENTS.md", ".codex/AGENTS.md", "shop/CLAUDE.local.md", "shop/api/AGENTS.md"] {
        shop.write(file, "Notes\n");
    }
    let api = shop.at("shop/api");
    assert_eq!(own_files(&api, "claude"), [".claude/CLAUDE.md", "style.md", "shop/CLAUDE.local.md"]);
    assert_eq!(own_files(&api, "codex"), [".codex/AGENTS.md", "shop/api/AGENTS.md"]);
    assert_eq!(own_files(&api, "pi"), ["shop/api/AGENTS.md", "AGENTS.md"]);
}

#[test]
fn what_is_shown_holds_the_notes_that_the_real_harnesses_get() {
    for layout in LAYOUTS {
        let shop = layout.lay_out(&World::new());
        shop.pan("sync").ok();
        for (harness, expected) in HARNESSES.into_iter().zip(layout.notes) {
            let mut shown = shop.pan(&format!("context diff --harness {harness}")).ok().stdout;
            shown.extend(own_files(&shop, harness).iter().map(|file| shop.read(file)));
            let notes: Vec<_> = NOTES.into_iter().filter(|notes| shown.contains(notes)).collect();
            assert_eq!(notes.join(" "), expected, "{harness} with {}", layout.name);
        }
    }
}

#[test]
fn own_files_follow_the_layers_in_the_json_and_have_their_keys() {
    let shop = shop(&World::new());
    shop.write("shop/AGENTS.md", "Notes\n");
    let entries = shop.pan("context diff --harness codex --json").ok().json();
    assert_eq!([&entries[0]["layer"], &entries[1]["layer"]], ["project", "own"]);
    for (key, value) in entries[0].as_object().unwrap() {
        assert_eq!(std::mem::discriminant(value), std::mem::discriminant(&entries[1][key]), "{key}");
    }
}
