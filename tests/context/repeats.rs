//! A hand-written file that was copied into a layer, and not moved.

use std::time::{Duration, Instant};

use crate::fixture::*;
use crate::support::World;

const COMMANDS: [&str; 4] = ["context validate", "sync", "context sync", "sync --check"];
const NOTES: &str = "# Shop\n\n\
                     - Run `make test` before every commit.\n\
                     - Use tabs.\n\n\
                     Prices are whole cents, and never floats. Ask before you\n\
                     add a dependency.\n";

/// The warning, which every command has to give alike, and with success.
fn warning(place: &World) -> Option<String> {
    let said = COMMANDS.map(|command| {
        let stdout = place.pan(command).ok().stdout;
        stdout.lines().filter(|line| line.contains("layer repeats")).map(str::to_owned).collect::<Vec<_>>()
    });
    assert!(said.iter().all(|lines| lines.len() <= 1 && *lines == said[0]), "{said:#?}");
    said[0].first().cloned()
}

#[track_caller]
fn assert_warns(place: &World, file: &str, line: usize, count: &str) {
    let warning = warning(place).unwrap_or_else(|| panic!("no warning of {file}"));
    assert!(warning.starts_with(&format!("{}:{line}: warning: ", place.path(file))), "{warning}");
    assert!(warning.contains(&format!("repeats {count} of")), "{warning}");
}

fn shop_with(own: &str, layer: &str) -> World {
    let shop = shop(&World::new());
    shop.write("shop/CLAUDE.md", own);
    shop.write(PROJECT, layer);
    shop
}

#[test]
fn a_copy_is_named_with_its_size_its_first_line_and_the_way_out() {
    let shop = shop_with(NOTES, NOTES);
    let (file, layer) = (shop.path("shop/CLAUDE.md"), shop.path(PROJECT));
    let message = format!(
        "the project layer repeats 4 lines of this file, so agents get that text twice, starting with \
         \"Run `make test` before every commit.\"; delete that text here, or in {layer}"
    );
    let note = format!("{file}:3: warning: {message}");
    assert_eq!(warning(&shop), Some(note.clone()));
    assert_eq!(shop.pan("sync --json").ok().json()["notes"][0], note);
    let reports = shop.pan("context validate --json").ok().json();
    let fault = serde_json::json!({"line": 3, "error": false, "message": message});
    let expected = serde_json::json!({"layer": "own", "file": file, "faults": [fault]});
    assert_eq!(reports.as_array().unwrap().last(), Some(&expected));

    shop.write("shop/CLAUDE.md", shop.read("shop/CLAUDE.md").replacen(NOTES, "", 1));
    shop.pan("sync").ok();
    assert_eq!(warning(&shop), None);
}

#[test]
fn every_file_that_a_harness_reads_counts_in_both_delivery_modes() {
    let in_project = ["CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md"];
    let global =
        [".claude/CLAUDE.md", ".codex/AGENTS.md", ".codex/AGENTS.override.md", ".pi/agent/AGENTS.md"];
    let in_project = in_project.map(|name| (format!("shop/{name}"), PROJECT));
    for (file, layer) in in_project.into_iter().chain(global.map(|name| (name.to_owned(), GLOBAL))) {
        for config in ["", BY_LAUNCH] {
            let shop = shop(&World::new());
            shop.write(CONFIG, config);
            shop.write(&file, NOTES);
            shop.write(layer, NOTES);
            assert_warns(&shop, &file, 3, "4 lines");
        }
    }
}

#[test]
fn a_partial_or_reformatted_copy_counts() {
    let rewrapped = "* Run `make test`\n  before every commit.\n* Use tabs.\n\n\
                     Prices are whole cents,\nand never floats. Ask before you add a dependency.\n";
    for (own, layer, line, count) in [
        (NOTES, rewrapped, 3, "4 lines"),
        (rewrapped, NOTES, 1, "5 lines"),
        (&NOTES.replace('\n', "\r\n"), NOTES, 3, "4 lines"),
        (NOTES, &format!("\u{feff}{}", NOTES.replace('\n', "\r\n")), 3, "4 lines"),
        (NOTES, "Be kind. Prices are whole cents, and never floats.\n", 6, "1 line"),
        ("- Use tabs\n- Mine\n- No semicolons\n", "1. No semicolons\n2. Use tabs\n", 1, "2 lines"),
        (
            "別の話。提出する前に必ず\nテストを実行する。\n",
            "提出する前に必ずテストを実行する。\n",
            1,
            "2 lines",
        ),
    ] {
        assert_warns(&shop_with(own, layer), "shop/CLAUDE.md", line, count);
    }
}

#[test]
fn what_any_two_files_share_raises_no_alarm() {
    let frame = "# Instructions for agents in this repository\n\nHow we build and test our software\n===\n\n---\n\n\
                 <!-- markdownlint-disable line-length\nno-inline-html no-bare-urls -->\n\
                 | The command to run | What that command does |\n|---|---|\n| ONE | ONE |\n\n\
                 For example:\n\n```shell-session-with-a-long-name\nONE\nnpm install\nONE again\n```\n\n\
                 Be concise.\n\nThe rest is about ONE.\n\nBe concise.\n";
    assert_eq!(warning(&shop_with(&frame.replace("ONE", "mine"), &frame.replace("ONE", "ours"))), None);
}

#[test]
fn text_for_a_harness_that_does_not_read_the_file_is_no_repeat() {
    let block = |harness| format!("{{{{#harness:{harness}}}}}\n{NOTES}{{{{/harness:{harness}}}}}\n");
    assert_eq!(warning(&shop_with(NOTES, &block("codex"))), None);
    assert_warns(&shop_with(NOTES, &block("claude")), "shop/CLAUDE.md", 3, "4 lines");
}

#[test]
fn a_region_is_no_repeat_and_lines_below_it_keep_their_numbers() {
    let former = format!("<!-- BEGIN PANOPTICON CONTEXT -->\n{NOTES}<!-- END PANOPTICON CONTEXT -->\n");
    assert_eq!(warning(&shop_with(&former, NOTES)), None);

    let shop = shop_with(&format!("{}{NOTES}", region("Old.")), NOTES);
    shop.pan("context validate").ok().says("CLAUDE.md:8: warning");
    shop.pan("sync").ok().says("CLAUDE.md:14: warning");
    assert_warns(&shop, "shop/CLAUDE.md", 14, "4 lines");
}

#[test]
fn imports_and_links_are_followed_once_and_never_out_of_the_project() {
    let shop = shop_with("@docs/style.md\n", NOTES);
    shop.write("shop/docs/style.md", NOTES);
    assert_warns(&shop, "shop/docs/style.md", 3, "4 lines");

    let shop = shop_with(NOTES, NOTES);
    shop.link("CLAUDE.md", "shop/AGENTS.md");
    assert_warns(&shop, "shop/CLAUDE.md", 3, "4 lines");

    let shop = shop_with("@../outside.md\n", NOTES);
    shop.write("outside.md", NOTES);
    shop.link("../outside.md", "shop/CLAUDE.local.md");
    assert_eq!(warning(&shop), None);
}

#[test]
fn an_import_of_the_layer_itself_is_what_has_to_go() {
    let warning = warning(&shop_with("@.overdeck/context/project.md\n", NOTES)).unwrap();
    assert!(warning.ends_with("remove the import or link that leads a harness to this file"), "{warning}");
}

#[test]
fn a_long_copy_takes_no_long_time() {
    let text: String = (0..20_000).map(|number| format!("Rule {number} holds\n")).collect();
    let shop = shop_with(&text, &text);
    let start = Instant::now();
    shop.pan("context validate").ok().says("repeats 20000 lines");
    assert!(start.elapsed() < Duration::from_secs(20), "{:?}", start.elapsed());
}
