//! A look into each file that a mount of the whole pack would hold.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use camino::Utf8Path;

use super::code::Code;
use super::format_2;
use super::mounted::{Inspected, Mounted, place_of};
use super::plugin::own;
use crate::model::{Files, Survey, Tree};
use crate::names::path::below;
use crate::skill::Finding;
use crate::text::Digest;

/// Fills in all that `survey` says about the content of files.
pub fn inspect(tree: &Tree, mounted: &Files, survey: &mut Survey) -> Result<()> {
    let mut entries = Vec::new();
    let mut digests: BTreeMap<Option<usize>, Digest> = BTreeMap::new();
    let owners: HashMap<_, _> = survey.skills.iter().map(place_of).zip(0..).collect();
    let owner_of =
        |place: &str| Utf8Path::new(place).ancestors().find_map(|it| owners.get(it.as_str())).copied();
    for (place, file) in mounted {
        match (&file.source, &file.text) {
            (Some(source), _) => {
                entries.push(Mounted { place, source, content: Inspected::read(tree, source)? })
            }
            (None, text) => {
                digests.entry(owner_of(place)).or_default().add(text.as_deref().unwrap_or_default());
            }
        }
    }

    add_code_digests(tree, &entries, mounted, survey)?;

    for Mounted { place, source, content: file } in entries {
        let owner = owner_of(place);
        digests.entry(owner).or_default().add(place).add(&file.digest);
        if file.executable || source.ends_with(".sh") {
            survey.executables.push(source.to_owned());
        }
        if file.names_transcript && !place.contains("test") {
            let holders = survey.plugins.iter_mut().filter(|plugin| below(place, plugin.place()).is_some());
            holders.for_each(|plugin| plugin.reads_transcript = true);
        }
        if file.lfs_pointer {
            survey.lfs_pointers.push(source.to_owned());
        }
        if let Some(hidden) = file.hidden {
            let notes = owner.map_or(&mut survey.linked_notes, |owner| &mut survey.skills[owner].notes);
            notes.push(Finding::new("hidden Unicode", format!("{source}: {hidden}")));
        }
    }
    for list in [&mut survey.executables, &mut survey.lfs_pointers] {
        list.sort();
        list.dedup();
    }
    for (owner, digest) in digests {
        match owner {
            Some(owner) => survey.skills[owner].digest = digest.short(),
            None => survey.linked_digest = digest.short(),
        }
    }
    Ok(())
}

/// That of today, and those by which earlier consents know the same commit.
fn add_code_digests(
    tree: &Tree,
    entries: &[Mounted<'_>],
    mounted: &Files,
    survey: &mut Survey,
) -> Result<()> {
    let Some(code) = Code::of(survey, entries, mounted) else { return Ok(()) };
    let digest = code.digest(&code.named_prose(tree)?);

    let mut earlier = survey.clone();
    earlier.plugins.iter_mut().for_each(own::withhold);
    if let Some(code) = Code::of(&earlier, entries, mounted) {
        survey.format_2_digest = Some(code.digest(&format_2::named_prose(&code, earlier.is_whole())));
        survey.digest_without_own = if earlier.plugins == survey.plugins {
            Some(digest.clone())
        } else {
            Some(code.digest(&code.named_prose(tree)?))
        };
    }

    survey.code_digest = Some(digest);
    Ok(())
}
