//! Moving in: what other installers have put here, as packs. Nothing of theirs is changed.

mod copy;
mod skills_cli;

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;

use super::offer::first_proposal;
use super::set::{Level, Setting};
use super::{AddRequest, Proposal, external};
use crate::git::{self, Remote};
use crate::harness::{Harness, Installation};
use crate::home::Home;
use crate::model::{Discovery, Survey, Tree};
use crate::names::{Commit, PackId, PluginId, SkillId, SourceUrl, is_commit};
use crate::scope::{self, Named, Scope};
use crate::settings::{Adopted, AdoptedSkill, PackEntry, Projects};
use crate::state::{Item, Registry, Subject};
use crate::store::Cached;
use crate::store::marketplace::{self, Location};
use crate::sys::files;

/// All that came from one commit of one repository, in one way.
pub struct Candidate {
    request: AddRequest,
    pub members: Vec<Installation>,
}

/// An installation, and what it is in the proposed pack.
pub struct Member {
    pub installation: Installation,
    pub subject: Subject,
    /// Why the pack may not be what the user has now.
    pub doubt: Option<String>,
    has_code: bool,
}

/// Each installation that is passed over, with the reason.
pub type Skipped = Vec<(Installation, String)>;

pub fn find(home: &Home, here: &Scope, skipped: &mut Skipped) -> Result<Vec<Candidate>> {
    let mut installations = Vec::new();
    for harness in Harness::all() {
        installations.extend(harness.installations(&harness.config_dir(home))?);
    }
    let mut candidates = IndexMap::new();
    for mut installation in installations.into_iter().chain(skills_cli::installations(home, here)?) {
        match request_for(&mut installation) {
            Err(why) => skipped.push((installation, format!("{why:#}"))),
            Ok(request) => {
                let AddRequest { first, reference, read_options, .. } = &request;
                let source = SourceUrl::from(request.source.as_ref().unwrap_or(first)).essence();
                // One record from a repository must not take the user's own along when it is skipped.
                let kind = (installation.marketplace.is_some(), installation.is_recorded_in_repository);
                let key = (source, reference.clone(), read_options.listed_as.clone(), kind);
                candidates
                    .entry(key)
                    .or_insert(Candidate { request, members: Vec::new() })
                    .members
                    .push(installation);
            }
        }
    }
    Ok(candidates.into_values().collect())
}

fn request_for(installation: &mut Installation) -> Result<AddRequest> {
    let source = installation.source.clone().context("it does not come from a git repository")?;
    if installation.project.as_ref().is_some_and(|dir| !dir.is_dir()) || !installation.files.is_dir() {
        bail!("its files or its project are gone");
    }
    let mut request = AddRequest {
        first: source.clone(),
        reference: installation.reference.clone(),
        ..AddRequest::default()
    };
    let Some(clone) = &installation.marketplace else { return Ok(request) };
    let tree = Tree::working(clone);
    let entries =
        marketplace::entries(&tree, "", marketplace::file_in(&tree, ""), &[], &mut Discovery::default())?;
    let likely_commit = match entries.iter().find(|entry| entry.name == installation.name) {
        Some(entry) if matches!(entry.location, Location::External) => {
            request = external::request_for(entry, &source.into(), &AddRequest::default())?;
            installation.reference = entry.value["source"]["ref"].as_str().map(Into::into);
            None
        }
        _ => git::ask(clone, &["rev-parse", "HEAD"]).ok().and_then(|head| Commit::parse(head.stdout.trim())),
    };
    request.reference =
        installation.commit.clone().or(likely_commit).map(|commit| commit.to_string()).or(request.reference);
    Ok(request)
}

impl Candidate {
    /// Leaves out the members that a pack has already, at whatever commit.
    pub fn drop_added(&mut self, home: &Home, skipped: &mut Skipped) -> Result<()> {
        let (registry, Ok(source)) = (Registry::load_global(home)?, self.request.source(home)) else {
            return Ok(());
        };
        for entry in registry.iter().filter(|entry| entry.url.is_same_repository(&source.url)) {
            let Ok(survey) = Cached::open(home, entry).and_then(|cached| cached.survey()) else { continue };
            self.members.retain(|installation| {
                let found = locate(installation, entry, &survey).map(|found| found.subject);
                skipped.extend(found.iter().map(|subject| {
                    (
                        installation.clone(),
                        format!("it is a pack already; pan on {} turns that on", subject.name()),
                    )
                }));
                found.is_none()
            });
        }
        Ok(())
    }

    /// Fetches the commit, and holds each copy against it. `passes_over` gives a reason to leave one out.
    pub fn propose(
        &self,
        home: &Home,
        passes_over: impl Fn(&Member) -> Option<String>,
        skipped: &mut Skipped,
    ) -> Result<Option<(Proposal, Vec<Member>)>> {
        let Some(first) = self.members.first() else { return Ok(None) };
        let mut proposal = first_proposal(home, self.request.clone(), first.marketplace.is_some())?;
        let (tree, mut members) = (proposal.cached(home)?.contents()?.tree, Vec::new());
        for installation in &self.members {
            let commit = proposal.entry.commit.short();
            let Some(Found { subject, dir, has_code }) =
                locate(installation, &proposal.entry, &proposal.survey)
            else {
                skipped.push((
                    installation.clone(),
                    format!("its commit cannot be confirmed: {commit} has nothing of that name"),
                ));
                continue;
            };
            let doubt = copy::first_difference(&installation.files, &tree, &dir)?.map(|file| match installation.commit {
                Some(_) => format!("its copy was edited: {file} differs from {commit}"),
                None => format!("its commit cannot be confirmed: {file} differs from {commit}, so the copy was edited or the source has moved on"),
            });
            let member = Member { installation: installation.clone(), subject, doubt, has_code };
            match passes_over(&member) {
                Some(why) => skipped.push((member.installation, why)),
                None => members.push(member),
            }
        }
        if members.is_empty() {
            return proposal.withdraw(home).map(|()| None);
        }
        if proposal.survey.is_whole && proposal.entry.read_options.listed_as.is_none() {
            let names =
                std::collections::BTreeSet::from_iter(members.iter().map(|it| it.installation.name.clone()));
            proposal = proposal.with_plugins(home, names.into_iter().collect())?;
        }
        // So that `update` goes on where the installer's own update would have.
        let branch = || Remote::default_branch(&proposal.entry.url).ok().map(|(branch, _)| branch);
        if is_commit(&proposal.entry.reference)
            && let Some(followed) = first.reference.clone().or_else(branch)
        {
            proposal.entry.reference = followed;
        }
        Ok(Some((proposal, members)))
    }
}

struct Found {
    subject: Subject,
    /// In the repository.
    dir: String,
    has_code: bool,
}

fn locate(installation: &Installation, entry: &PackEntry, survey: &Survey) -> Option<Found> {
    let (pack, name) = (&*entry.id, &installation.name);
    if installation.marketplace.is_none() {
        let skill = survey
            .skills
            .iter()
            .find(|skill| Item::named(&skill.name).name == name || skill.alias.as_ref() == Some(name))?;
        let subject = Subject::Skill(SkillId { pack, name: &skill.name }.to_string());
        return Some(Found { subject, dir: skill.dir.clone(), has_code: !skill.code.is_empty() });
    }
    // A marketplace may list a plugin under another name than its manifest's.
    let manifest =
        crate::harness::installed::read_json(&installation.files.join(".claude-plugin/plugin.json")).ok();
    let named = |name: &str| survey.plugins.iter().find(|plugin| plugin.name == name);
    let plugin = named(name).or_else(|| named(manifest.as_ref()?["name"].as_str()?))?;
    let subject = Subject::Plugin(PluginId { plugin: &plugin.name, pack }.to_string());
    Some(Found { subject, dir: plugin.root.clone(), has_code: !plugin.code.is_empty() })
}

/// Turns each member of the trusted pack `id` on where its installation is on, and off where that is off here.
pub fn switch_over(home: &Home, here: &Scope, id: &PackId, members: &[Member]) -> Result<()> {
    Adopted::update(home, |adopted| {
        for Member { installation, subject, has_code, .. } in members {
            match SkillId::parse(subject.name()) {
                None => drop(adopted.plugins.insert(installation.key.clone())),
                Some(SkillId { name, .. }) => {
                    let copy = files::real_path(&installation.files);
                    adopted.skills.retain(|known| known.copy != copy);
                    adopted.skills.push(AdoptedSkill {
                        copy,
                        pack: id.clone(),
                        skill: name.to_owned(),
                        has_code: *has_code,
                    });
                }
            }
        }
    })?;
    let installed_here: Vec<_> =
        crate::harness::installed::all(home, here)?.into_iter().map(|(_, plugin)| plugin).collect();
    let mut writes: IndexMap<_, Vec<_>> = IndexMap::new();
    for Member { installation: Installation { key, project, is_on, .. }, subject, .. } in members {
        let mut states =
            installed_here.iter().filter(|plugin| plugin.key == *key).map(|plugin| plugin.is_on).peekable();
        if *is_on && project.is_none() && states.peek().is_some() && states.all(|is_on| !is_on) {
            writes.entry((Some(here.root().to_owned()), false)).or_default().push(subject.clone());
        }
        if *is_on || project.is_some() {
            writes.entry((project.clone(), *is_on)).or_default().push(subject.clone());
        }
    }
    for ((dir, is_on), subjects) in writes {
        let mut scope = Scope::default();
        if let Some(dir) = dir {
            let projects = Projects::load(home)?;
            scope.project = match Scope::at(&files::real_path(&dir), &projects, &Named::default())?.project {
                None => Some(Projects::add_unnamed(home, &scope::draft_project(&dir, &projects)?)?),
                registered => registered,
            };
        }
        Level::narrowest_of(scope).store(home, &subjects, if is_on { Setting::On } else { Setting::Off })?;
    }
    Ok(())
}
