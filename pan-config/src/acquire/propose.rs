//! From a request to the commit that it means, fetched and read.

use anyhow::{Result, bail};
use camino::Utf8Path;
use indexmap::IndexSet;

use super::fetch::Fetcher;
use super::pins::{Pin, Pins};
use super::wanted::{identify, refuse_if_registered};
use super::{Proposal, Step, Wanted};
use crate::error::problem;
use crate::git::source::Source;
use crate::git::{Located, Remote};
use crate::names::{PackId, SourceUrl, slugify};
use crate::scope::Scope;
use crate::settings::{Consents, PackEntry, ReadOptions, Settings};
use crate::skill::SKILL_FILE;
use crate::state::{Place, Registry};
use crate::store::marketplace::Catalogue;
use crate::store::{Cached, known, plugin_data};
use crate::sys::lock::Lock;

/// Under this id a marketplace is fetched only to be read.
const LOOKUP_ID: &str = "pan-lookup";

pub enum Request<'a> {
    /// A pack under an id that is not registered yet.
    New(Wanted),
    /// Whole plugins of a source: in the pack that has it already, or else in a new one. With no names,
    /// the user picks.
    Plugins { wanted: Wanted, names: Vec<String> },
    /// The commit that a pack's ref names now. What is not given stays as it is.
    Update {
        id: &'a str,
        pin: Pin<'a>,
        source: Option<&'a str>,
        reference: Option<&'a str>,
        change: &'a dyn Fn(&mut ReadOptions),
    },
    /// The same for the pin in use, following a marketplace's renames, and its entry if that is `listed`.
    Latest { id: &'a str, reference: Option<&'a str>, listed: Option<&'a Wanted> },
    /// The trusted commit that a pack had before its present one.
    Rollback { id: &'a str, pin: Pin<'a> },
    /// A folder, as it is at each launch. The path is a real one.
    Link(&'a Utf8Path),
    /// Exactly the commit of a team file's entry. Only a new pack is pinned.
    Pinned(&'a PackEntry),
}

/// `here` is where the command is run.
pub fn propose<'a>(settings: &'a Settings, here: &Scope, request: &Request<'_>) -> Result<Proposal<'a>> {
    plugin_data::record_owners(settings)?;
    match *request {
        Request::New(ref wanted) => new_pack(settings, wanted),
        Request::Plugins { ref wanted, .. } => plugins(settings, here, wanted),
        Request::Update { id, pin, source, reference, change } => {
            let source = source.map(|typed| Source::parse(typed, &settings.home)).transpose()?;
            update(settings, here, id, pin, source, reference, change)
        }
        Request::Latest { id, reference, listed } => latest(settings, here, id, reference, listed),
        Request::Rollback { id, pin } => rollback(settings, here, id, pin),
        Request::Link(dir) => link(settings, dir),
        Request::Pinned(entry) => pinned(settings, here, entry),
    }
}

fn lock(settings: &Settings, id: &str) -> Result<Lock> {
    let lock = Cached::lock(&settings.home, id)?;
    settings.forget();
    Ok(lock)
}

/// An id that is not registered gets no directory.
fn lock_registered(settings: &Settings, id: &str) -> Result<Lock> {
    Registry::global(settings)?.pack(id)?;
    lock(settings, id)
}

fn new_pack<'a>(settings: &'a Settings, wanted: &Wanted) -> Result<Proposal<'a>> {
    let (id, source) = identify(&settings.home, wanted)?;
    let Err(registered) = refuse_if_registered(settings, &id, wanted) else {
        let lock = lock(settings, &id)?;
        refuse_if_registered(settings, &id, wanted)?;
        return first_commit(settings, id, source, wanted, lock);
    };

    // The marketplace is a pack already, and this may be about one of its entries for other repositories.
    if wanted.read_options.plugins.len() == 1 && wanted.source.is_none() {
        let id = PackId::parse(LOOKUP_ID)?;
        let lock = lock(settings, &id)?;
        if let Ok(marketplace) = first_commit(settings, id, source, wanted, lock) {
            let elsewhere = marketplace.in_its_place(wanted);
            if matches!(elsewhere, Ok(Some(_))) {
                return Ok(marketplace);
            }
            marketplace.withdraw()?;
            elsewhere?;
        }
    }
    Err(registered)
}

fn first_commit<'a>(
    settings: &'a Settings,
    id: PackId,
    source: Source,
    wanted: &Wanted,
    lock: Lock,
) -> Result<Proposal<'a>> {
    let mut proposal =
        Proposal::fetch(settings, &id.clone(), Step::Add, Pins::of_new_pack(), lock, |fetcher| {
            let url = source.url.clone();
            let mut located = source.locate(wanted.reference.as_deref())?;
            let known = known::options(&id);
            let known_ref = known.default_ref.filter(|_| url.is_same_repository(&known.url.into()));
            let reference = match located.reference.take().or(known_ref.map(Into::into)) {
                Some(reference) => reference,
                None => default_branch(&url, &mut located)?,
            };
            fetcher.latest(fetcher.resolve(id, url, reference, wanted.read_options.clone(), located)?)
        })?;
    proposal.listed_in.clone_from(&wanted.listed_in);
    Ok(proposal)
}

fn default_branch(url: &SourceUrl, located: &mut Located) -> Result<String> {
    let (branch, remote) = Remote::default_branch(url)?;
    located.remote = Some(remote);
    Ok(branch)
}

/// A source that is a pack already stays at its commit, unless `wanted` names another ref.
fn plugins<'a>(settings: &'a Settings, here: &Scope, wanted: &Wanted) -> Result<Proposal<'a>> {
    let (id, reference) = loop {
        if let Some(found) = pack_of(settings, here, wanted)? {
            break found;
        }
        if let Some(proposal) = under_free_id(settings, wanted.clone(), true)? {
            return Ok(proposal);
        }
    };

    // A project that has a pin of its own goes on from that.
    let pin = Pin::of(Pin::project_with(here, &id));
    let make_whole = |options: &mut ReadOptions| options.whole = known::can_be_whole(&id, options);
    if reference.is_some() {
        let mut proposal = update(settings, here, &id, pin, None, reference.as_deref(), &make_whole)?;
        proposal.step = Step::Add;
        return Ok(proposal);
    }

    let lock = lock(settings, &id)?;
    let (mut entry, pins) = Pins::of(settings, here, pin, &id, PackEntry::is_same_as)?;
    make_whole(&mut entry.read_options);
    Proposal::fetch(settings, &id, Step::Add, pins, lock, |fetcher| fetcher.pinned(entry))
}

/// The pack that `wanted` is about, with the ref to move it to, if it names one.
fn pack_of(settings: &Settings, here: &Scope, wanted: &Wanted) -> Result<Option<(PackId, Option<String>)>> {
    let registry = Registry::at(settings, here)?;
    if wanted.source.is_none() && registry.mentions(&wanted.first) {
        return Ok(Some((registry.pack(&wanted.first)?.id.clone(), wanted.reference.clone())));
    }

    let source = wanted.source(&settings.home)?;
    let is_twin = |entry: &&PackEntry| !entry.is_link() && entry.url.is_same_repository(&source.url);
    let twins: Vec<_> = registry.iter().filter(is_twin).collect();
    if twins.is_empty() {
        return Ok(None);
    }

    let located = source.locate(wanted.reference.as_deref())?;
    let path = located.path.as_ref().or(wanted.read_options.path.as_ref()).map_or("", String::as_str);
    let path = path.trim_end_matches(SKILL_FILE).trim_start_matches("./").trim_matches(['/', '.']);
    let has_path =
        |entry: &&PackEntry| entry.read_options.path.as_deref().unwrap_or_default().trim_matches('.') == path;
    let Some(twin) = twins.into_iter().find(has_path) else { return Ok(None) };

    // The commit in a marketplace's entry is not one that the user asked for.
    let is_asked_for = |reference: &String| {
        wanted.read_options.listed_as.is_none()
            && (wanted.reference.is_some() || *reference != twin.reference)
    };
    Ok(Some((twin.id.clone(), located.reference.filter(is_asked_for))))
}

/// A new pack. `None` if another command has just taken the id, perhaps for this very source.
pub(crate) fn under_free_id(
    settings: &Settings,
    mut wanted: Wanted,
    whole: bool,
) -> Result<Option<Proposal<'_>>> {
    let (usual, source) = identify(&settings.home, &wanted)?;
    wanted.read_options.whole = whole && known::can_be_whole(&usual, &wanted.read_options);

    let id = free_id(&Registry::global(settings)?, &usual, &source);
    refuse_if_registered(settings, &id, &wanted)?;
    let lock = lock(settings, &id)?;
    if Registry::global(settings)?.mentions(&id) {
        return Ok(None);
    }
    first_commit(settings, id, source, &wanted, lock).map(Some)
}

/// `usual` itself if none is free.
fn free_id(registry: &Registry, usual: &PackId, source: &Source) -> PackId {
    // The id of a special pack is what makes it one.
    if !registry.mentions(usual) || known::is_special(usual) {
        return usual.clone();
    }
    let owner = source.url.essence().rsplit('/').nth(1).map(slugify);
    let with_owner = owner
        .filter(|owner| **owner != **usual && !source.url.is_local())
        .map(|owner| format!("{owner}-{usual}"));
    let numbered = (2..100).map(|number| format!("{usual}-{number}"));
    let mut others = with_owner.into_iter().chain(numbered).filter_map(|id| PackId::parse(&id).ok());
    others.find(|id| !registry.mentions(id)).unwrap_or_else(|| usual.clone())
}

fn update<'a>(
    settings: &'a Settings,
    here: &Scope,
    id: &str,
    pin: Pin<'_>,
    source: Option<Source>,
    reference: Option<&str>,
    change: &dyn Fn(&mut ReadOptions),
) -> Result<Proposal<'a>> {
    let lock = lock_registered(settings, id)?;
    let is_in_step = |here: &PackEntry, global: &PackEntry| {
        here.is_read_like(global) && (reference.is_some() || here.reference == global.reference)
    };
    let (mut entry, pins) = Pins::of(settings, here, pin, id, is_in_step)?;

    let mut located = Located { reference: reference.map(Into::into), ..Located::default() };
    if let Some(source) = source {
        entry.read_options.listed_as.take_if(|_| !source.url.is_same_repository(&entry.url));
        entry.url = source.url.clone();
        located = source.locate(reference)?;
    }
    if located.path.is_some() {
        // The source's path replaces the stored one. Only a `--path` can conflict with it.
        entry.read_options.path = None;
    }
    change(&mut entry.read_options);

    let mut proposal = Proposal::fetch(settings, id, Step::Update, pins, lock, |fetcher| {
        fetcher.latest(resolve_again(fetcher, entry, located)?)
    })?;
    proposal.has_own_ref = reference.is_some();
    Ok(proposal)
}

/// `entry` with its consents, at the commit that its ref, or the one that was `located`, names now.
fn resolve_again(fetcher: &Fetcher<'_>, entry: PackEntry, mut located: Located) -> Result<PackEntry> {
    let PackEntry { id, url, reference, read_options, consents, browser, .. } = entry;
    let reference = located.reference.take().unwrap_or(reference);
    Ok(PackEntry { consents, browser, ..fetcher.resolve(id, url, reference, read_options, located)? })
}

fn latest<'a>(
    settings: &'a Settings,
    here: &Scope,
    id: &str,
    reference: Option<&str>,
    listed: Option<&Wanted>,
) -> Result<Proposal<'a>> {
    let lock = lock_registered(settings, id)?;
    let (mut entry, pins) = Pins::of(settings, here, Pin::InUse, id, |_, _| true)?;

    let mut located = Located { reference: reference.map(Into::into), ..Located::default() };
    if let Some(listed) = listed {
        let source = listed.source(&settings.home)?;
        if !source.url.is_same_repository(&entry.url) {
            entry.url = source.url.clone();
            entry.consents.lapse_all();
        }
        entry.read_options = listed.read_options.clone();
        located = source.locate(listed.reference.as_deref())?;
        if located.reference.is_none() {
            located.reference = Some(default_branch(&entry.url, &mut located)?);
        }
    }

    let mut proposal = Proposal::fetch(settings, id, Step::Update, pins, lock, |fetcher| {
        let mut entry = resolve_again(fetcher, entry, located)?;
        entry.read_options.plugins = renamed_selection(fetcher, &entry)?;
        fetcher.latest(entry)
    })?;
    if !proposal.is_new_source() {
        proposal.edits = Registry::at(settings, here)?.pack(id)?.edits.clone();
    }
    proposal.listed_in = listed.and_then(|listed| listed.listed_in.clone());
    proposal.has_own_ref = reference.is_some();
    Ok(proposal)
}

/// The selected plugins of `entry` that its commit still lists, under the names that they have there.
fn renamed_selection(fetcher: &Fetcher<'_>, entry: &PackEntry) -> Result<Vec<String>> {
    let ReadOptions { plugins, path, .. } = &entry.read_options;
    if plugins.is_empty() {
        return Ok(Vec::new());
    }
    let cached = Cached::restore(fetcher.home, entry, fetcher.lock)?;
    let catalogue = Catalogue::read(&cached.tree(), path.as_deref().unwrap_or_default())?;
    if catalogue.entries.is_empty() {
        // The survey says what is wrong with its file.
        return Ok(plugins.clone());
    }

    let selection: IndexSet<_> =
        plugins.iter().filter_map(|name| Some(catalogue.follow(name)?.name.clone())).collect();
    if selection.is_empty() {
        // An empty selection would be all of its plugins.
        let message = format!("{} no longer lists {}", entry.id, plugins.join(", "));
        bail!(problem(message, format_args!("keep this commit, or run pan remove {}", entry.id)));
    }
    Ok(selection.into_iter().collect())
}

fn link<'a>(settings: &'a Settings, dir: &Utf8Path) -> Result<Proposal<'a>> {
    let registry = Registry::global(settings)?;
    let (entry, pins) = match registry.iter().find(|entry| entry.is_link() && entry.url.expose() == dir) {
        Some(linked) => (linked.clone(), Pins::staying_at(linked.clone())),
        None => {
            let source = Source::parse(dir.as_str(), &settings.home)?;
            let name = source.derive_id();
            // A known id would bring that pack's behaviour.
            let name = if known::find(&name).is_some() || PackId::parse(&name).is_err() {
                format!("my-{name:.50}")
            } else {
                name
            };
            let id = free_id(&registry, &PackId::parse(name.trim_end_matches('-'))?, &source);
            (PackEntry::of_folder(id, dir), Pins::of_new_pack())
        }
    };

    let (id, lock) = (entry.id.clone(), lock(settings, &entry.id)?);
    let proposal = Proposal::fetch(settings, &id, Step::Add, pins, lock, |fetcher| fetcher.pinned(entry))?;
    if proposal.survey.is_empty() && proposal.current().is_none() {
        let fault = proposal.survey.manifest_error();
        proposal.withdraw()?;
        let hint = "put a skill in skills/NAME/SKILL.md there, or your servers in .mcp.json";
        return Err(fault.unwrap_or_else(|| problem(format_args!("{dir} has no skills or plugins"), hint)));
    }
    Ok(proposal)
}

/// The trusted entry that a rollback would go to.
pub fn earlier(settings: &Settings, here: &Scope, id: &str, pin: Pin<'_>) -> Result<Option<PackEntry>> {
    let (current, pins) = Pins::of(settings, here, pin, id, PackEntry::is_same_as)?;
    Ok(Registry::trust(settings, id)?.before(pins.places.iter().map(Place::pin_name), &current))
}

fn rollback<'a>(settings: &'a Settings, here: &Scope, id: &str, pin: Pin<'_>) -> Result<Proposal<'a>> {
    let lock = lock_registered(settings, id)?;
    let (current, pins) = Pins::of(settings, here, pin, id, PackEntry::is_same_as)?;
    let Some(mut earlier) = earlier(settings, here, id, pin)? else {
        let message = format!("pack {id} has no trusted commit before {}", current.commit.short());
        bail!(problem(message, format_args!("choose one with pan update {id} --ref REF")));
    };

    // The present consent holds there too, if the code is the same. Otherwise that commit's own does.
    earlier.consents = current.consents;
    if !earlier.url.is_same_repository(&current.url) {
        earlier.consents.lapse_all();
    }
    Proposal::fetch(settings, id, Step::Rollback, pins, lock, |fetcher| fetcher.pinned(earlier))
}

fn pinned<'a>(settings: &'a Settings, here: &Scope, pin: &PackEntry) -> Result<Proposal<'a>> {
    let lock = lock(settings, &pin.id)?;
    let registry = Registry::at(settings, here)?;
    let current =
        registry.has(&pin.id).then(|| registry.pinned_pack(&pin.id)).transpose()?.map(PackEntry::unedited);

    let mut entry = PackEntry { consents: Consents::default(), browser: false, ..pin.unedited() };
    if let Some(current) = current.clone() {
        entry.consents = current.consents;
        if current.url.is_same_repository(&pin.url) {
            // This person's way to reach the repository stays.
            (entry.url, entry.browser) = (current.url, current.browser);
        } else {
            entry.consents.lapse_all();
        }
    }
    let pins = current.map_or_else(Pins::of_new_pack, Pins::staying_at);
    Proposal::fetch(settings, &pin.id, Step::Add, pins, lock, |fetcher| fetcher.pinned(entry))
}
