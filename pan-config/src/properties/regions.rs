//! A region is all that a sync changes, and a launch adds exactly what it lacks.

use proptest::prelude::*;

use super::texts::{awkward, plain, seeded};
use crate::context::blocks::Template;
use crate::context::region;
use crate::harness::Harness;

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
        for harness in Harness::all() {
            for readers in Harness::all().map(|other| vec![harness, other]).chain([Harness::ALL.into()]) {
                let (file, wanted) = (layer.render(&readers), layer.render(&[harness]));
                let got = format!("{file}{}", layer.missing_from(&file, harness));
                for word in (0..7).map(|number| format!("<{number}>")) {
                    prop_assert_eq!(got.matches(&word).count(), wanted.matches(&word).count(), "{} in {}", word, got);
                }
            }
        }
    }
}
