//! Whatever files a project has, the layer arrives once and the user's notes still do.

use serde_json::json;

use crate::fixture::*;
use crate::layouts::{LAYOUTS, NOTES, put};
use crate::support::World;
use crate::support::real::Real;

#[track_caller]
fn assert_received(real: &Real, place: &World, harness: &str, notes: &str, case: &str) {
    let sent = real.ask(place, harness, "hello");
    let found = NOTES.map(|notes| vec![notes; sent.count(notes)]).concat().join(" ");
    assert_eq!((parts(&sent.text(), "project"), &*found), (parts_for(harness), notes), "{harness}: {case}");
}

fn assert_table(harness: &str) {
    let column = HARNESSES.iter().position(|name| *name == harness).unwrap();
    for layout in LAYOUTS {
        let real = Real::new();
        let shop = layout.lay_out(&real);
        if layout.name.contains("teammate") {
            assert_received(&real, &shop, harness, layout.notes[column], "before a sync");
        }
        shop.pan("sync").ok();
        assert_received(&real, &shop, harness, layout.notes[column], layout.name);
    }
}

fn synced(files: &[(&str, &str)]) -> (Real, World) {
    let real = Real::new();
    let shop = shop(&real);
    files.iter().for_each(|(name, text)| put(&real, name, text));
    shop.pan("sync").ok();
    (real, shop)
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_table_holds_for_claude() {
    assert_table("claude");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_table_holds_for_codex() {
    assert_table("codex");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_table_holds_for_pi() {
    assert_table("pi");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn notes_added_to_our_agents_md_reach_claude_at_once_and_plain_claude_after_a_sync() {
    let (real, shop) = synced(&[]);
    real.write("shop/AGENTS.md", format!("A-notes\n\n{}", real.read("shop/AGENTS.md")));
    assert_received(&real, &shop, "claude", "A-notes", "before a sync");
    shop.pan("sync").ok();
    let plain = real.ask_plain(&shop, "claude", "hello");
    assert_eq!((parts(&plain.text(), "project"), plain.count("A-notes")), (parts_for("claude"), 1));
    assert_received(&real, &shop.at("shop/src"), "claude", "A-notes", "in a subdirectory");
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn imports_count_where_claude_follows_them() {
    for (name, text, notes) in [
        ("CLAUDE.md", "@docs/more.md\n", "A-notes"),
        ("CLAUDE.md", "A stray ` mark.\n\n**@~/shop/AGENTS.md**\n", "A-notes"),
        ("CLAUDE.md", "Not `@AGENTS.md`.\n<!-- @AGENTS.md -->\n\n~~~\n@AGENTS.md\n~~~\n", ""),
        ("CLAUDE.md", "<!--\nNothing yet.\n-->\n", "A-notes"),
        (".claude/CLAUDE.md", "-> ../AGENTS.md", "A-notes"),
    ] {
        let (real, shop) =
            synced(&[(name, text), ("docs/more.md", "@../AGENTS.md\n"), ("AGENTS.md", "A-notes\n")]);
        assert_received(&real, &shop, "claude", notes, text);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn from_a_subdirectory_claude_follows_an_import_only_with_approval() {
    let (real, shop) = synced(&[("CLAUDE.md", "@AGENTS.md\n"), ("AGENTS.md", "A-notes\n")]);
    assert_received(&real, &shop.at("shop/src"), "claude", "", "not approved");
    let approved = json!({"projects": {shop.dir.as_str(): {"hasClaudeMdExternalIncludesApproved": true}}});
    real.write(".claude.json", approved.to_string());
    assert_received(&real, &shop.at("shop/src"), "claude", "A-notes", "approved");
    commit(&shop);
    assert_received(
        &real,
        &shop.worktree("work", "other").at("work/src"),
        "claude",
        "A-notes",
        "in a worktree",
    );
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_launcher_steps_in_where_another_file_hides_the_region() {
    let (real, shop) = synced(&[("AGENTS.md", "A-notes\n")]);
    real.write("CLAUDE.md", "C-notes\n");
    real.write("shop/AGENTS.override.md", "");
    for (harness, notes) in HARNESSES.into_iter().zip(["C-notes", "", "C-notes"]) {
        assert_received(&real, &shop, harness, notes, "hidden");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_launcher_steps_in_where_codex_skips_the_region() {
    let (real, shop) = synced(&[("AGENTS.md", &format!("A-notes\n{}", "Filler é.\n".repeat(3300)))]);
    let distrust = format!("projects.\"{}\".trust_level = \"untrusted\"", shop.dir);
    let roomy = "project_doc_max_bytes = 100000";
    for (settings, notes) in [
        (String::new(), "A-notes"),
        (roomy.into(), "A-notes"),
        (format!("{roomy}\n{distrust}"), ""),
        (format!("{roomy}\nproject_root_markers = []"), ""),
    ] {
        real.write(".codex/config.toml", format!("{settings}\n{}", real.mock.codex_config()));
        assert_received(&real, &shop.at("shop/src"), "codex", notes, &settings);
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn codex_that_falls_back_to_claude_md_gets_the_layer_once() {
    let (real, shop) = synced(&[("CLAUDE.md", "C-notes\n")]);
    let fallback = "project_doc_fallback_filenames = [\"CLAUDE.md\"]";
    real.write(".codex/config.toml", format!("{fallback}\n{}", real.mock.codex_config()));
    assert_received(&real, &shop, "codex", "C-notes", fallback);
}
