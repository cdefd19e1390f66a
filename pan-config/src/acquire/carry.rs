//! What a pack takes along from one commit to the next: its consents, and its plugins under new names.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

use crate::model::{Index, Plugin, Survey};
use crate::settings::{Consents, PackEntry};
use crate::store::Cached;
use crate::store::marketplace::Catalogue;

#[derive(Clone, Serialize)]
pub struct Rename {
    pub from: String,
    pub to: String,
}

/// The consents that `new` has: those of `old` whose code is the same, and any that it was `approved` with.
///
/// `new` comes with those to carry over. Each of them that no longer holds stays, as lapsed.
pub(super) fn consents(
    old: Option<&Cached<'_>>,
    new: &Cached<'_>,
    approved: Option<&PackEntry>,
) -> Result<Consents> {
    let index = new.index()?;
    let carried = match old {
        Some(old) => old.by_plugin(&new.entry.consents, &old.index()?)?,
        None => new.entry.consents.clone(),
    };
    let own = new.by_plugin(&approved.map(|entry| entry.consents.clone()).unwrap_or_default(), &index)?;
    let heirs = match old {
        Some(old) if carried.by_plugin.keys().any(|name| !has_plugin(&index, name)) => {
            heirs(old, new, &carried)?
        }
        _ => Vec::new(),
    };

    let before = old.map(Cached::index).transpose()?;
    let before: HashMap<_, _> = before.iter().flat_map(Index::code_digests).collect();

    let mut consents = own;
    for (plugin, digest) in index.code_digests() {
        match carried.by_plugin.get(plugin) {
            // Those to edits of the same code hold too.
            Some(digests) if before.get(plugin) == Some(&digest) => consents.add(plugin, digests),
            Some(digests) => consents.add(
                plugin,
                [&digest.all].into_iter().chain(&digest.without_own).filter(|it| digests.contains(*it)),
            ),
            None if carried.of_pack.is_some() || heirs.contains(plugin) => consents.add(plugin, None),
            None => {}
        }
    }
    Ok(consents)
}

fn has_plugin(index: &Index, name: &str) -> bool {
    index.plugins.iter().any(|plugin| plugin.name == name)
}

/// The plugins that take the place of one with a consent. They do not get it, and must not stop in silence.
fn heirs(old: &Cached<'_>, new: &Cached<'_>, consents: &Consents) -> Result<Vec<String>> {
    let survey = new.survey()?;
    if old.entry.read_options.whole != new.entry.read_options.whole {
        return Ok(survey.plugins.into_iter().map(|plugin| plugin.name).collect());
    }
    let with_consent =
        renames(old, new)?.into_iter().filter(|rename| consents.by_plugin.contains_key(&rename.from));
    Ok(with_consent.map(|rename| rename.to).collect())
}

/// The plugins of `old` that `new` has under another name.
pub(super) fn renames(old: &Cached<'_>, new: &Cached<'_>) -> Result<Vec<Rename>> {
    let (before, after) = (old.survey()?, new.survey()?);
    let gone: Vec<_> = before.authored().filter(|plugin| after.plugin(&plugin.name).is_none()).collect();
    if gone.is_empty() {
        return Ok(Vec::new());
    }

    let catalogue = Catalogue::read(&new.tree(), &after.root)?;
    let is_listed_alone = new.entry.read_options.listed_as.is_some();
    let rename = |plugin: &Plugin| {
        let by_marketplace = catalogue.follow(&plugin.name).and_then(|entry| after.plugin(&entry.name));
        let in_its_place =
            || newcomers(&before, &after).find(|other| is_listed_alone || other.root == plugin.root);
        let heir = by_marketplace.or_else(in_its_place)?;
        Some(Rename { from: plugin.name.clone(), to: heir.name.clone() })
    };
    Ok(gone.into_iter().filter_map(rename).collect())
}

fn newcomers<'a>(before: &'a Survey, after: &'a Survey) -> impl Iterator<Item = &'a Plugin> {
    after.authored().filter(|plugin| before.plugin(&plugin.name).is_none())
}
