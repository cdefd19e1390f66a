//! A marketplace's entry that lives in another repository, as a request for that one.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::wanted::{Wanted, derived_id};
use crate::error::problem;
use crate::names::{SourceUrl, is_commit, slugify};
use crate::settings::{Marketplace, ReadOptions};
use crate::store::Cached;
use crate::store::marketplace::{Catalogue, Entry, Location};

/// The kinds of source that are git repositories. Others, such as an archive, may have a `url` too.
const GIT_KINDS: [&str; 4] = ["github", "url", "git", "git-subdir"];

/// Of the plugins with these `names`: what to add for those that live in other repositories, and the rest.
pub(super) fn split(
    marketplace: &Cached<'_>,
    root: &str,
    names: &[String],
    like: &Wanted,
) -> Result<(Vec<Wanted>, Vec<String>)> {
    let pack = marketplace.entry;
    let mut catalogue = Catalogue::default();
    if !names.is_empty() && pack.read_options.listed_as.is_none() {
        catalogue = Catalogue::read(&marketplace.tree(), root)?;
    }
    let listed_in = Marketplace {
        name: catalogue.name,
        url: pack.url.clone(),
        reference: Some(pack.reference.clone()).filter(|reference| !is_commit(reference)),
        path: root.to_owned(),
    };

    let (mut elsewhere, mut rest) = (Vec::new(), Vec::new());
    for name in BTreeSet::from_iter(names) {
        match catalogue.entries.iter().find(|entry| entry.name == *name) {
            Some(entry @ Entry { location: Location::External, .. }) => {
                elsewhere.push(request_for(entry, &listed_in, like)?)
            }
            _ => rest.push(name.clone()),
        }
    }
    Ok((elsewhere, rest))
}

/// What to add for one `entry` of a marketplace, as a pack of its own.
pub(crate) fn request_for(entry: &Entry, listed_in: &Marketplace, request: &Wanted) -> Result<Wanted> {
    let Entry { name, value, location } = entry;
    let text = |key: &str| value["source"][key].as_str().map(str::to_owned);
    let (url, reference, path) = match location {
        Location::Here(dir) => {
            (listed_in.url.expose().to_owned(), listed_in.reference.clone(), Some(dir.clone()))
        }
        _ => (git_repository(entry, listed_in)?, text("sha").or(text("ref")), text("path")),
    };
    let first = match request.source {
        Some(_) => request.first.clone(),
        None => derived_id(&slugify(name), request)?.to_string(),
    };
    let mut listed_as = value.as_object().cloned().unwrap_or_default();
    listed_as.shift_remove("source");
    Ok(Wanted {
        first,
        source: Some(url),
        reference,
        listed_in: Some(listed_in.clone()),
        read_options: ReadOptions {
            path,
            plugins: Vec::new(),
            listed_as: Some(serde_json::to_string(&listed_as)?),
            ..request.read_options.clone()
        },
    })
}

fn git_repository(entry: &Entry, listed_in: &Marketplace) -> Result<String> {
    let repository = as_written(entry)?;
    let is_shorthand = repository.split('/').count() == 2
        && !repository.contains(':')
        && !repository.starts_with(['.', '/', '~']);
    let url = if is_shorthand { format!("https://github.com/{repository}") } else { repository.to_owned() };

    let is_on_this_machine = SourceUrl::from(&url).is_local() || !url.contains(':');
    if is_on_this_machine && !listed_in.url.is_local() {
        bail!(problem(
            format_args!("the plugin {} names a path of this machine, {url}", entry.name),
            "if you trust that, add it by its path"
        ));
    }
    Ok(url)
}

fn as_written(entry: &Entry) -> Result<&str> {
    let why = match (entry.value["source"]["source"].as_str(), entry.repository()) {
        (Some(kind), _) if !GIT_KINDS.contains(&kind) => format!("its source is of the kind `{kind}`"),
        (_, Some(repository)) => return Ok(repository),
        (_, None) => "its entry names none".into(),
    };
    bail!(problem(
        format_args!("the plugin {} is not in a git repository: {why}", entry.name),
        "only a commit can be pinned; install it with the harness"
    ))
}
