//! The installations that one pack would take the place of.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::member::{self, Member};
use super::switch;
use crate::acquire::{Proposal, Wanted, under_free_id};
use crate::error::problem;
use crate::git::Remote;
use crate::harness::Installation;
use crate::names::{is_commit, is_slug};
use crate::settings::{PackEntry, Settings};
use crate::state::Registry;
use crate::store::Cached;

/// All that came from one commit of one repository, in one way.
pub struct Candidate {
    pub(super) request: Wanted,
    /// The branch or tag that the installer follows.
    pub(super) followed: Option<String>,
    /// Those that are neither adopted nor skipped yet.
    pub installations: Vec<Installation>,
}

/// Each installation that is passed over, with the reason.
pub type Skipped = Vec<(Installation, String)>;

impl Candidate {
    /// Skips what a pack has already, at whatever commit, and returns what an earlier run left unfinished.
    pub fn meet_packs(
        &mut self,
        settings: &Settings,
        dry_run: bool,
        skipped: &mut Skipped,
    ) -> Result<Vec<(PackEntry, Vec<Member>)>> {
        let home = &settings.home;
        // No pack has a source that is not valid, and `propose` says what is wrong with it.
        let Ok(source) = self.request.source(home) else { return Ok(Vec::new()) };
        let registry = Registry::global(settings)?;
        let adopted = settings.adopted()?;

        let mut unfinished = Vec::new();
        for entry in registry.iter().filter(|entry| entry.url.is_same_repository(&source.url)) {
            let cached = Cached::open(home, entry)?;
            let mut left = Vec::new();
            for member in member::among(home, &self.installations, &cached, &cached.survey()?)? {
                let name = member.subject.name();
                let why = match adopted.find(&member.original(), &entry.id) {
                    Some(adoption) if adoption.pending.is_some() => {
                        left.push(member);
                        continue;
                    }
                    Some(_) => format!("it is a pack already, as {name}"),
                    None => format!("it is a pack already; pan on {name} turns that on"),
                };
                if !dry_run && member.is_skill() && member.doubt.is_none() {
                    switch::supersede(settings, &entry.id, std::slice::from_ref(&member))?;
                }
                self.skip(&member.installation, why, skipped);
            }
            if !left.is_empty() {
                unfinished.push((entry.clone(), left));
            }
        }
        Ok(unfinished)
    }

    /// Fetches the commit, and holds each copy against it. `passes_over` gives a reason to leave one out.
    pub fn propose<'a>(
        &mut self,
        settings: &'a Settings,
        passes_over: impl Fn(&Member) -> Option<String>,
        skipped: &mut Skipped,
    ) -> Result<Option<(Proposal<'a>, Vec<Member>)>> {
        let home = &settings.home;
        let Some(first) = self.installations.first() else { return Ok(None) };
        let is_whole = first.marketplace.is_some();
        let mut request = self.request.clone();
        request.read_options.fix_names = !is_whole && self.installations.iter().any(|it| !is_slug(&it.name));
        let Some(mut proposal) = under_free_id(settings, request, is_whole)? else {
            bail!(problem("another command has just added this source", "run pan adopt again"));
        };

        let mut members = Vec::new();
        for member in member::among(home, &self.installations, &proposal.cached()?, &proposal.survey)? {
            match passes_over(&member) {
                Some(why) => self.skip(&member.installation, why, skipped),
                None => members.push(member),
            }
        }
        let commit = proposal.entry.commit.short();
        let is_absent =
            |it: &mut Installation| !members.iter().any(|member| is_one(&member.installation, it));
        for absent in self.installations.extract_if(.., is_absent) {
            skipped
                .push((absent, format!("its commit cannot be confirmed: {commit} has nothing of that name")));
        }
        if members.is_empty() {
            proposal.withdraw()?;
            return Ok(None);
        }

        if proposal.entry.read_options.whole && proposal.entry.read_options.listed_as.is_none() {
            let names: BTreeSet<_> = members.iter().map(|member| member.installation.name.clone()).collect();
            proposal = proposal.with_plugins(names.into_iter().collect())?;
        }
        // So that `update` goes on where the installer's own update would have.
        if is_commit(&proposal.entry.reference) {
            proposal.entry.reference = match self.followed.clone() {
                Some(followed) => followed,
                // A repository need not have a default branch, and the pack then follows its commit.
                None => Remote::default_branch(&proposal.entry.url)
                    .map_or(proposal.entry.reference, |(branch, _)| branch),
            };
        }
        Ok(Some((proposal, members)))
    }

    /// Takes `installation` off the list of those that are left.
    pub fn done_with(&mut self, installation: &Installation) {
        self.installations.retain(|other| !is_one(other, installation));
    }

    fn skip(&mut self, installation: &Installation, why: String, skipped: &mut Skipped) {
        self.done_with(installation);
        skipped.push((installation.clone(), why));
    }
}

fn is_one(a: &Installation, b: &Installation) -> bool {
    a.installer == b.installer && a.key == b.key && a.project == b.project
}
