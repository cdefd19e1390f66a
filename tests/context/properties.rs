//! For any text around it, a region is all that a sync changes.

use pan_config::context::blocks::Template;
use pan_config::context::region;
use pan_config::harness::Harness;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::fixture::{BEGIN, END, PROJECT, shop};
use crate::support::World;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

/// Lines of `special` words and of noise, with any line ends.
fn text_with(special: &'static [&'static str]) -> impl Strategy<Value = String> {
    let noise = prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
    let line = prop_oneof![prop::sample::select(special).prop_map(String::from), noise];
    let end = prop::sample::select(&["\n", "\n", "\n", "\r\n", "  \n", "\n\n\n", "\r", ""][..]);
    let lines = prop::collection::vec((line, end).prop_map(|(line, end)| line + end), 0..7);
    (prop::sample::select(&["", "", "\u{feff}"][..]), lines)
        .prop_map(|(bom, lines)| format!("{bom}{}", lines.concat()))
}

fn plain() -> impl Strategy<Value = String> {
    text_with(&["", "Notes", "\t", "<!-- note -->", "---"])
}

fn awkward() -> impl Strategy<Value = String> {
    text_with(&["", "Notes", "```", "```sh", "````", "~~~", "<!--", BEGIN, END])
}

/// Each numbered word is unique, and may stand in blocks, on its own line or within one.
fn layers() -> impl Strategy<Value = String> {
    let audience = prop::sample::subsequence(&["claude", "codex", "pi"][..], 0..3);
    let end = || prop::sample::select(&["\n", "\n\n", " ", ""][..]);
    prop::collection::vec((audience, end(), end()), 1..7).prop_map(|words| {
        let word = |(number, (names, inner, outer)): (usize, (Vec<&str>, &str, &str))| {
            let tags =
                |mark| names.iter().map(|name| format!("{{{{{mark}harness:{name}}}}}")).collect::<String>();
            format!("{}{inner}<{number}>{inner}{}{outer}", tags('#'), tags('/'))
        };
        words.into_iter().enumerate().map(word).collect()
    })
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn a_new_region_is_appended_and_can_be_taken_out_exactly(notes in awkward(), content in awkward()) {
        if matches!(region::content(&notes), Ok(None)) && let Ok(synced) = region::with(&notes, &content) {
            prop_assert!(synced.starts_with(&notes));
            prop_assert_eq!(&region::with(&synced, &content).unwrap(), &synced);
            prop_assert_eq!(region::without(&synced).unwrap(), notes);
        }
    }

    #[test]
    fn only_text_with_a_marker_or_a_fence_is_ever_refused(notes in plain(), content in awkward()) {
        prop_assert!(region::with(&notes, &content).is_ok());
    }

    #[test]
    fn a_file_and_a_launch_together_hold_each_word_once(source in layers()) {
        let layer = Template::parse(&source);
        for harness in Harness::ALL {
            for readers in Harness::ALL.map(|other| vec![harness, other]).into_iter().chain([Harness::ALL.into()]) {
                let (file, wanted) = (layer.render(&readers), layer.render(&[harness]));
                let got = format!("{file}{}", layer.missing_from(&file, harness));
                for word in (0..7).map(|number| format!("<{number}>")) {
                    prop_assert_eq!(got.matches(&word).count(), wanted.matches(&word).count(), "{} in {}", word, got);
                }
            }
        }
    }
}

#[test]
fn sync_keeps_every_byte_outside_the_region_and_is_idempotent() {
    let shop = shop(&World::new());
    let around = || prop_oneof![3 => plain(), 1 => awkward()];
    let synced = std::cell::Cell::new(0);
    proptest!(seeded(150), |(above in around(), below in around(), layer in awkward())| {
        let (above, below) = (format!("{above}\n{BEGIN}"), format!("{END}\n{below}"));
        let before = format!("{above}\nOld.\n{below}");
        shop.write("shop/AGENTS.md", &before);
        shop.write(PROJECT, format!("New.\n{layer}"));
        let first = shop.pan("context sync --layer project");
        let after = shop.read("shop/AGENTS.md");
        if first.status == Some(0) {
            // A fence may have made the old region a quotation, which stays whole.
            prop_assert!(after.starts_with(&before) || (after.starts_with(&above) && after.ends_with(&below)));
            prop_assert!(after.contains("New."));
            shop.pan("context sync --layer project").ok().never_says("Wrote");
            synced.set(synced.get() + 1);
        } else {
            first.fails("AGENTS.md:");
            prop_assert_eq!(&after, &before);
        }
        prop_assert_eq!(shop.read("shop/AGENTS.md"), after);
    });
    assert!(synced.get() > 100, "only {} cases were synced", synced.get());
}
