//! The prose that the code digest of format 2 covered, frozen here so that consents stored then still open.
//!
//! It missed all but plain names, so like format 1 it is only held against the commit that the registry has.

use std::collections::HashSet;

use super::code::Code;
use super::mounted::Mounted;
use crate::names::path::leaf;
use crate::skill::SKILL_FILE;

pub fn named_prose<'a>(code: &Code<'a>, is_whole: bool) -> HashSet<&'a str> {
    let mut in_scripts: HashSet<_> =
        code.files.iter().flat_map(|file| &file.content.plain_names).map(String::as_str).collect();
    if !is_whole {
        in_scripts.remove(SKILL_FILE);
    }

    let files = code.files.iter().map(|Mounted { place, source, .. }| (*place, *source));
    let spelled_out = code.spelled_out.iter().map(|(place, _)| (*place, *place));
    files
        .chain(spelled_out)
        .filter(|(place, source)| code.shown.contains(leaf(place)) || in_scripts.contains(leaf(source)))
        .map(|(place, _)| place)
        .collect()
}
