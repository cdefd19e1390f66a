//! A marketplace's entry that lives in another repository, as a request for that one.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::wanted::{Wanted, derived_id};
use crate::error::problem;
use crate::model::Discovery;
use crate::names::{SourceUrl, slugify};
use crate::settings::ReadOptions;
use crate::store::Cached;
use crate::store::marketplace::{self, Entry, Location};

/// The kinds of source that are git repositories. Others, such as an archive, may have a `url` too.
const GIT_KINDS: [&str; 4] = ["github", "url", "git", "git-subdir"];

/// Of the plugins with these `names`: what to add for those that live in other repositories, and the rest.
pub(super) fn split(
    marketplace: &Cached<'_>,
    root: &str,
    names: &[String],
    like: &Wanted,
) -> Result<(Vec<Wanted>, Vec<String>)> {
    let mut entries = Vec::new();
    if !names.is_empty() && marketplace.entry.read_options.listed_as.is_none() {
        let tree = marketplace.tree();
        entries = marketplace::entries(
            &tree,
            root,
            marketplace::file_in(&tree, root),
            &[],
            &mut Discovery::default(),
        )?;
    }

    let (mut elsewhere, mut rest) = (Vec::new(), Vec::new());
    for name in BTreeSet::from_iter(names) {
        match entries.iter().find(|entry| entry.name == *name) {
            Some(entry @ Entry { location: Location::External, .. }) => {
                elsewhere.push(request_for(entry, &marketplace.entry.url, like)?)
            }
            _ => rest.push(name.clone()),
        }
    }
    Ok((elsewhere, rest))
}

/// What to add for an external `entry` of the marketplace at `listed_at`.
pub(crate) fn request_for(entry: &Entry, listed_at: &SourceUrl, request: &Wanted) -> Result<Wanted> {
    let Entry { name, value, .. } = entry;
    let repository = git_repository(entry)?;
    let is_shorthand = repository.split('/').count() == 2
        && !repository.contains(':')
        && !repository.starts_with(['.', '/', '~']);
    let url = if is_shorthand { format!("https://github.com/{repository}") } else { repository.to_owned() };
    let is_on_this_machine = SourceUrl::from(&url).is_local() || !url.contains(':');
    if is_on_this_machine && !listed_at.is_local() {
        bail!(problem(
            format_args!("the plugin {name} names a path of this machine, {url}"),
            "if you trust that, add it by its path"
        ));
    }
    let first = match request.source {
        Some(_) => request.first.clone(),
        None => derived_id(&slugify(name), request)?.to_string(),
    };
    let text = |key: &str| value["source"][key].as_str().map(str::to_owned);
    let mut listed_as = value.as_object().cloned().unwrap_or_default();
    listed_as.shift_remove("source");
    Ok(Wanted {
        first,
        source: Some(url),
        reference: text("sha").or(text("ref")),
        read_options: ReadOptions {
            path: text("path"),
            plugins: Vec::new(),
            listed_as: Some(serde_json::to_string(&listed_as)?),
            ..request.read_options.clone()
        },
    })
}

fn git_repository(entry: &Entry) -> Result<&str> {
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
