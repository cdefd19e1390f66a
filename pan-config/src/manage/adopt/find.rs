//! From the installers' records to the packs that would take their place.

use anyhow::Result;
use camino::Utf8Path;
use indexmap::IndexMap;

use super::candidate::{Candidate, Skipped};
use super::skills_cli;
use crate::acquire::{Wanted, external};
use crate::git;
use crate::harness::{Harness, Installation};
use crate::home::Home;
use crate::model::Tree;
use crate::names::{Commit, SourceUrl};
use crate::scope::Scope;
use crate::settings::Marketplace;
use crate::store::marketplace::{Catalogue, Location};
use crate::sys::disk;

/// Where an installation's files came from.
enum Origin {
    Git {
        request: Box<Wanted>,
        /// The branch or tag that the installer follows.
        followed: Option<String>,
    },
    /// With the reason why no pack can be made of it.
    Other(String),
}

pub fn find(home: &Home, here: &Scope, skipped: &mut Skipped) -> Result<Vec<Candidate>> {
    let mut installations = Vec::new();
    for harness in Harness::all() {
        installations.extend(harness.installations(&harness.config_dir(home))?);
    }
    installations.extend(skills_cli::installations(home, here)?);

    let mut candidates = IndexMap::new();
    for installation in installations {
        let (request, followed) = match origin_of(&installation)? {
            Origin::Git { request, followed } => (*request, followed),
            Origin::Other(why) => {
                skipped.push((installation, why));
                continue;
            }
        };

        let source = SourceUrl::from(request.source.as_ref().unwrap_or(&request.first)).essence();
        // One record from a repository must not take the user's own along when it is skipped.
        let kind = (installation.marketplace.is_some(), installation.is_recorded_in_repository);
        let key = (source, request.reference.clone(), request.read_options.listed_as.clone(), kind);
        let candidate = Candidate { request, followed, installations: Vec::new() };
        candidates.entry(key).or_insert(candidate).installations.push(installation);
    }
    Ok(candidates.into_values().collect())
}

fn origin_of(installation: &Installation) -> Result<Origin> {
    let not_git = || Ok(Origin::Other("it does not come from a git repository".into()));
    let Some(source) = &installation.source else { return not_git() };
    for dir in installation.project.iter().chain([&installation.files]) {
        if !disk::is_dir(dir)? {
            return Ok(Origin::Other("its files or its project are gone".into()));
        }
    }

    let mut followed = installation.reference.clone();
    let mut request = Wanted { first: source.clone(), reference: followed.clone(), ..Default::default() };
    let mut commit = installation.commit.clone();
    if let Some(clone) = &installation.marketplace {
        let Catalogue { name, entries, .. } = Catalogue::read(&Tree::working(clone), "")?;
        let listed_in =
            Marketplace { name, url: source.into(), reference: followed.clone(), path: String::new() };
        let entry = entries.iter().find(|entry| entry.name == installation.name);

        if let Some(entry) = entry.filter(|entry| matches!(entry.location, Location::External)) {
            request = match external::request_for(entry, &listed_in, &Wanted::default()) {
                Ok(request) => request,
                Err(refusal) => return Ok(Origin::Other(format!("{refusal:#}"))),
            };
            followed = entry.value["source"]["ref"].as_str().map(Into::into);
        } else if commit.is_none() {
            commit = head_of(clone);
        }
    }

    if is_plain_directory(request.source.as_ref().unwrap_or(&request.first).as_ref())? {
        return not_git();
    }
    if let Some(commit) = commit {
        request.reference = Some(commit.to_string());
    }
    Ok(Origin::Git { request: Box::new(request), followed })
}

/// Only a guess at what was installed: the copy is held against whichever commit is fetched.
fn head_of(clone: &Utf8Path) -> Option<Commit> {
    Commit::parse(git::ask(clone, &["rev-parse", "HEAD"]).ok()?.stdout.trim())
}

/// Whether `source` is a directory of this machine, and not the top of a repository.
fn is_plain_directory(source: &Utf8Path) -> Result<bool> {
    if !source.is_absolute() || !disk::is_dir(source)? {
        return Ok(false);
    }
    Ok(!disk::exists(&source.join(".git"))? && !disk::exists(&source.join("HEAD"))?)
}
