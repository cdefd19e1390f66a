//! Text around and inside regions, which the whole-binary tests use too.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{BEGIN, END};

pub fn seeded(cases: u32) -> Config {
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

pub fn plain() -> impl Strategy<Value = String> {
    text_with(&["", "Notes", "\t", "<!-- note -->", "---"])
}

pub fn awkward() -> impl Strategy<Value = String> {
    text_with(&["", "Notes", "```", "```sh", "````", "~~~", "<!--", BEGIN, END])
}
