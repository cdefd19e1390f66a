//! The marketplaces that this machine knows, and what they list now.

use anyhow::{Context, Result, bail};
use camino::Utf8Path;

use super::{Wanted, external};
use crate::error::{problem, unknown};
use crate::git::source::Source;
use crate::git::{Remote, Repository};
use crate::harness::Harness;
use crate::harness::installed::KnownMarketplace;
use crate::home::Home;
use crate::model::Tree;
use crate::names::{PluginId, SourceUrl, is_commit};
use crate::settings::{Marketplace, PackEntry, ReadOptions, Settings};
use crate::state::Registry;
use crate::store::Cached;
use crate::store::marketplace::{self, Catalogue};
use crate::sys::disk;
use crate::sys::files::Staging;
use crate::text::{enumerated, shell_word};

/// Fetches each marketplace at most once.
pub(super) struct Marketplaces<'a> {
    settings: &'a Settings,
    fetched: Vec<(Marketplace, Catalogue)>,
}

impl<'a> Marketplaces<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, fetched: Vec::new() }
    }

    /// The one whose entry `pack` follows. `None` also if the user has chosen a ref of their own.
    pub fn followed_by(&mut self, pack: &PackEntry) -> Result<Option<Marketplace>> {
        let Some(name) = pack.listed_name() else { return Ok(None) };
        let trust = Registry::trust(self.settings, &pack.id)?;

        // Format 2 recorded neither the marketplace nor the choice.
        let has_changed = || trust.approved.first().is_some_and(|first| first.reference != pack.reference);
        let is_own = trust.own_refs.contains(&pack.reference) || (trust.listed_in.is_none() && has_changed());
        if is_own && !is_commit(&pack.reference) {
            return Ok(None);
        }
        if trust.listed_in.is_some() {
            return Ok(trust.listed_in);
        }

        let home = &self.settings.home;
        for KnownMarketplace { marketplace, copy } in known(self.settings)? {
            let lists_it = |catalogue: &Catalogue| {
                let wanted =
                    catalogue.follow(&name).map(|it| external::request_for(it, &marketplace, &named(pack)));
                let source = wanted.and_then(|wanted| wanted.ok()?.source(home).ok());
                source.is_some_and(|source| pack.url.is_same_repository(&source.url))
            };
            let is_it = match copy {
                Some(copy) if disk::is_dir(&copy)? => {
                    lists_it(&Catalogue::read(&Tree::working(&copy), &marketplace.path)?)
                }
                // Most likely the pack has nothing to do with one that does not answer.
                _ => self.latest(&marketplace).is_ok_and(lists_it),
            };
            if is_it {
                return Ok(Some(marketplace));
            }
        }
        Ok(None)
    }

    pub fn latest(&mut self, marketplace: &Marketplace) -> Result<&Catalogue> {
        let at = match self.fetched.iter().position(|(other, _)| other == marketplace) {
            Some(at) => at,
            None => {
                let catalogue = fetch(&self.settings.home, marketplace);
                let catalogue =
                    catalogue.with_context(|| format!("cannot read the marketplace {}", marketplace.name))?;
                self.fetched.push((marketplace.clone(), catalogue));
                self.fetched.len() - 1
            }
        };
        Ok(&self.fetched[at].1)
    }
}

/// A request that keeps the id and the reading of `pack`.
pub(super) fn named(pack: &PackEntry) -> Wanted {
    Wanted {
        first: pack.id.to_string(),
        source: Some(pack.url.expose().to_owned()),
        read_options: pack.read_options.clone(),
        ..Wanted::default()
    }
}

/// If `typed` is `PLUGIN@MARKETPLACE`, and no `SOURCE@REF`: a request for that marketplace, and the plugin.
pub fn by_marketplace(settings: &Settings, typed: &str) -> Result<Option<(Wanted, String)>> {
    let Some(PluginId { plugin, pack: name }) = PluginId::parse(typed) else { return Ok(None) };
    if typed.contains(['/', ':']) || Source::parse(typed, &settings.home).is_ok() {
        return Ok(None);
    }

    let (registry, known) = (Registry::global(settings)?, known(settings)?);
    let of_pack = |pack: &PackEntry| Marketplace {
        name: name.to_owned(),
        url: pack.url.clone(),
        reference: None,
        path: pack.read_options.path.clone().unwrap_or_default(),
    };
    let is_one = |a: &Marketplace, b: &Marketplace| a.url.is_same_repository(&b.url) && a.path == b.path;
    let mut found = Vec::from_iter(registry.get(name).map(of_pack));
    for other in known.iter().map(|known| &known.marketplace).filter(|it| it.name == name) {
        found.extend((!found.iter().any(|first| is_one(first, other))).then(|| other.clone()));
    }

    let wanted = match &found[..] {
        [] if crate::store::known::find(name).is_some() => Wanted { first: name.into(), ..Wanted::default() },
        [] => {
            let names = known.iter().map(|it| &*it.marketplace.name).chain(registry.ids());
            let otherwise =
                format!("name its repository: pan add OWNER/REPO --plugin {}", shell_word(plugin));
            return Err(unknown("marketplace", name, names, otherwise));
        }
        [only] => match registry.iter().find(|pack| is_one(&of_pack(pack), only)) {
            Some(pack) => {
                Wanted { first: registry.get(name).unwrap_or(pack).id.to_string(), ..Wanted::default() }
            }
            None => Wanted {
                first: only.url.expose().to_owned(),
                reference: only.reference.clone(),
                read_options: ReadOptions {
                    path: Some(only.path.clone()).filter(|it| !it.is_empty()),
                    ..ReadOptions::default()
                },
                ..Wanted::default()
            },
        },
        several => {
            let urls: Vec<_> = several.iter().map(|it| it.url.to_string()).collect();
            bail!(problem(
                format_args!("{name} could be {}", enumerated(urls.iter().map(String::as_str), "or")),
                format_args!("name the repository: pan add SOURCE --plugin {}", shell_word(plugin))
            ));
        }
    };
    Ok(Some((wanted, plugin.to_owned())))
}

/// Those that are packs, those that led to packs, and those that the user has added to a harness.
fn known(settings: &Settings) -> Result<Vec<KnownMarketplace>> {
    let (home, mut all) = (&settings.home, Vec::new());
    for pack in Registry::global(settings)?.iter() {
        all.extend(of_pack(home, pack)?);
        let listed_in = settings.trust(pack)?.listed_in;
        all.extend(listed_in.map(|marketplace| KnownMarketplace { marketplace, copy: None }));
    }
    for harness in Harness::all() {
        all.extend(harness.marketplaces(&harness.config_dir(home))?);
    }
    Ok(all)
}

fn of_pack(home: &Home, pack: &PackEntry) -> Result<Option<KnownMarketplace>> {
    let cached = Cached::at(home, pack);
    if pack.read_options.listed_as.is_some() || !disk::is_dir(&cached.extraction())? {
        return Ok(None);
    }
    let path = pack.read_options.path.clone().unwrap_or_default();
    let name = Catalogue::read(&cached.tree(), &path)?.name;
    let reference = Some(pack.reference.clone()).filter(|reference| !is_commit(reference));

    let marketplace = Marketplace { name, url: pack.url.clone(), reference, path };
    Ok((!marketplace.name.is_empty())
        .then(|| KnownMarketplace { marketplace, copy: Some(cached.extraction()) }))
}

/// Nothing of it is kept, since nobody has trusted it.
fn fetch(home: &Home, Marketplace { url, reference, path, .. }: &Marketplace) -> Result<Catalogue> {
    if let Some(dir) = plain_directory(url)? {
        return Catalogue::read(&Tree::working(dir), path);
    }

    let scratch = Staging::inside(&home.packs())?;
    let repository = Repository::open_or_create(&scratch.path().join("repo.git"), url)?;
    let commit = match reference {
        Some(reference) => repository.resolve(url, None, reference)?,
        None => {
            let (branch, remote) = Remote::default_branch(url)?;
            repository.resolve(url, Some(remote), &branch)?
        }
    };

    let files = Staging::inside(scratch.path())?;
    let tree = Tree::new(files.path(), repository.extract(&commit, files.path())?);
    let catalogue = Catalogue::read(&tree, path)?;
    anyhow::ensure!(
        !catalogue.entries.is_empty(),
        "{} of {url} lists no plugins",
        marketplace::file_in(&tree, path)
    );
    Ok(catalogue)
}

/// A harness takes a directory for a marketplace, with or without git.
fn plain_directory(url: &SourceUrl) -> Result<Option<&Utf8Path>> {
    let dir = Utf8Path::new(url.expose());
    let is_plain =
        dir.is_absolute() && disk::is_dir(&dir.join(".claude-plugin"))? && !disk::exists(&dir.join(".git"))?;
    Ok(is_plain.then_some(dir))
}
