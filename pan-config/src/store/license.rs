//! A pack's licence.

use super::{carried, license_text};
use crate::model::{Kind, Tree};
use crate::names::path::leaf;

/// Overdeck's names, for a file whose first line is such a title.
const FAMILIES: [&str; 4] = ["MIT", "Apache", "BSD", "GPL"];
const TITLE_WORDS: [&str; 7] = ["the", "gnu", "license", "licence", "version", "clause", "v"];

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
    let names = texts.iter().filter_map(|text| by_title(text).or_else(|| license_text::recognize(text)));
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
