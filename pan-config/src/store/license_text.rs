//! Telling a licence by its text.

use std::collections::HashSet;

/// The name and text of each licence that `build.rs` lists.
const USUAL: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/licenses.rs"));
const LEAST_LIKENESS: f32 = 0.9;
/// Several times the longest of those texts.
const MAX_BYTES: usize = 128 << 10;

pub(super) fn recognize(text: &str) -> Option<&'static str> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let found = word_pairs(text);
    // One of quite another length cannot be alike.
    let comparable =
        USUAL.iter().filter(|(_, usual)| (text.len() / 2..text.len() * 2).contains(&usual.len()));
    let scored = comparable.map(|(name, usual)| (likeness(&found, &word_pairs(usual)), *name));
    let (score, name) = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= LEAST_LIKENESS).then_some(name)
}

/// Each two words in a row, so that line breaks, markup and case play no part. Nor does whose copyright it is.
fn word_pairs(text: &str) -> HashSet<String> {
    let terms = text.lines().filter(|line| !is_notice(line));
    let words = terms.flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric()));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.windows(2).map(|pair| pair.join(" ").to_lowercase()).collect()
}

fn is_notice(line: &str) -> bool {
    line.trim_start().starts_with("Copyright")
}

/// Dice's coefficient.
fn likeness(one: &HashSet<String>, other: &HashSet<String>) -> f32 {
    2.0 * one.intersection(other).count() as f32 / (one.len() + other.len()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_text_is_told_from_the_others_whoever_holds_the_copyright() {
        for (name, text) in USUAL {
            let signed = format!("Copyright (c) 2026 The Example Project and its contributors\n\n{text}");
            assert_eq!(recognize(&signed), Some(*name));
        }
    }
}
