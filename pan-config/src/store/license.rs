//! A pack's licence.

use spdx::detection::TextData;

use super::carried;
use crate::model::{Kind, Tree};
use crate::names::path::leaf;

/// Overdeck's names, for a file whose first line is such a title.
const FAMILIES: [&str; 4] = ["MIT", "Apache", "BSD", "GPL"];
const TITLE_WORDS: [&str; 7] = ["the", "gnu", "license", "licence", "version", "clause", "v"];

/// The texts that any other file is compared with.
#[rustfmt::skip]
const USUAL: [&str; 27] = [
    "0BSD", "AGPL-3.0", "Apache-2.0", "Artistic-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSD-4-Clause", "BSL-1.0",
    "BUSL-1.1", "CC-BY-4.0", "CC-BY-NC-4.0", "CC-BY-NC-ND-4.0", "CC-BY-NC-SA-4.0", "CC-BY-SA-4.0", "CC0-1.0",
    "Elastic-2.0", "EPL-2.0", "EUPL-1.2", "GPL-2.0", "GPL-3.0", "ISC", "LGPL-2.1", "LGPL-3.0", "MIT", "MIT-0",
    "MPL-2.0", "Unlicense",
];
const LEAST_LIKENESS: f32 = 0.9;
/// Several times the longest of those texts.
const MAX_BYTES: usize = 128 << 10;

/// The licence at `root`, or else that of the repository around it. [`Tree::checked`] says whether it stands.
pub fn of(tree: &Tree, root: &str) -> Option<String> {
    let manifest = carried::manifest(tree, root);
    if let Some(declared) = manifest["license"].as_str().filter(|text| !text.trim().is_empty()) {
        return Some(declared.to_owned());
    }
    let mut texts: Vec<_> = files_in(tree, root).iter().filter_map(|path| tree.text(path).ok()?).collect();
    texts.retain(|text| !text.trim().is_empty());
    if texts.is_empty() && !root.is_empty() {
        return of(tree, "");
    }
    let names = texts.iter().filter_map(|text| by_title(text).or_else(|| by_text(text)));
    let names: Vec<_> = names.collect::<indexmap::IndexSet<_>>().into_iter().collect();
    (!names.is_empty()).then(|| names.join(", "))
}

pub(crate) fn files_in(tree: &Tree, dir: &str) -> Vec<String> {
    let files = tree.children(dir).into_iter().filter(|(path, kind)| *kind == Kind::File && is_license(path));
    files.map(|(path, _)| path).collect()
}

/// `LICENSE`, `Licence.txt`, `LICENSE-MIT`, `COPYING.LESSER` and the like.
fn is_license(path: &str) -> bool {
    let name = leaf(path).to_ascii_lowercase();
    name.split(['.', '-', '_']).any(|word| matches!(word, "license" | "licence" | "copying" | "unlicense"))
}

fn by_title(text: &str) -> Option<&'static str> {
    let title = text.lines().find(|line| !line.trim().is_empty())?.replace("GPLv", "GPL v");
    let is_filler =
        |word: &str| word.is_empty() || TITLE_WORDS.iter().any(|it| word.eq_ignore_ascii_case(it));
    let words: Vec<_> = title.split(|c: char| !c.is_alphabetic()).filter(|word| !is_filler(word)).collect();
    FAMILIES.into_iter().find(|family| !words.is_empty() && words.iter().all(|word| word == family))
}

fn by_text(text: &str) -> Option<&'static str> {
    if text.len() > MAX_BYTES {
        return None;
    }
    let found = TextData::new(text);
    let likeness = |name: &'static str| {
        let usual = spdx::license_id(name)?.text();
        // The list's LGPL has the whole GPL after it, which projects keep in another file.
        let usual = usual.split_once("\nGNU GENERAL PUBLIC LICENSE\n").map_or(usual, |(lesser, _)| lesser);
        // Preparing a text is slow, and one of quite another length cannot be alike.
        let is_comparable = (text.len() / 2..text.len() * 2).contains(&usual.len());
        is_comparable.then(|| (found.match_score(&TextData::new(usual)), name))
    };
    let (score, name) = USUAL.into_iter().filter_map(likeness).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (score >= LEAST_LIKENESS).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_text_is_told_from_the_others() {
        for name in USUAL.into_iter().filter(|name| *name != "LGPL-3.0") {
            assert_eq!(by_text(spdx::license_id(name).unwrap().text()), Some(name));
        }
    }
}
