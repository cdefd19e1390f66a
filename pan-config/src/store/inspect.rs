//! A look into each file that a mount of the whole pack would hold.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use camino::Utf8Path;

use super::code::Code;
use super::format_2;
use super::mounted::{Inspected, Mounted, place_of};
use super::plugin::own;
use crate::model::{CodeDigest, Files, Survey, Tree};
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

/// Those of today, and the one by which a consent of format 2 knows the same commit.
fn add_code_digests(
    tree: &Tree,
    entries: &[Mounted<'_>],
    mounted: &Files,
    survey: &mut Survey,
) -> Result<()> {
    if survey.code().next().is_none() {
        return Ok(());
    }
    let mut earlier = survey.clone();
    earlier.plugins.iter_mut().for_each(own::withhold);

    let digest_of = |survey: &Survey, at: usize| -> Result<Option<String>> {
        let Some(code) = Code::of(survey, &survey.plugins[at], entries, mounted) else { return Ok(None) };
        Ok(Some(code.digest(&code.named_prose(tree)?)))
    };
    for at in 0..survey.plugins.len() {
        let Some(all) = digest_of(survey, at)? else { continue };
        let has_own = earlier.plugins[at] != survey.plugins[at];
        let without_own = if has_own { digest_of(&earlier, at)? } else { Some(all.clone()) };
        survey.plugins[at].code_digest = Some(CodeDigest { all, without_own });
    }

    let of_pack = Code::of_pack(&earlier, entries, mounted);
    survey.format_2_digest =
        of_pack.map(|code| code.digest(&format_2::named_prose(&code, earlier.is_whole())));
    Ok(())
}
