//! The questions about a proposal, and storing the answers.

use anyhow::Result;

use super::{Offer, Proposal, Step, consent};
use crate::listing::CodeState;
use crate::model::Index;
use crate::settings::PackEntry;

/// The person who is asked.
pub trait User {
    /// What they were shown before they agreed.
    type Review;

    /// The names of the plugins to take. None means all that the repository itself has.
    fn pick(&self, offer: &Offer<'_>) -> Result<Vec<String>>;

    /// Fails unless they agree to the commit.
    fn review(&self, proposal: &Proposal<'_>) -> Result<Self::Review>;

    /// Asked where the commit has code that no consent covers.
    fn allows_code(&self, proposal: &Proposal<'_>) -> Result<bool>;

    /// The project to pin in place of the global pin, if the change is for that alone.
    fn project_to_pin(&self, proposal: &Proposal<'_>) -> Result<Option<String>>;

    /// Told once the pins have moved.
    fn pinned(&self, proposal: &Proposal<'_>) -> Result<()>;
}

/// A pack that is trusted now.
pub struct Acquired<R> {
    pub entry: PackEntry,
    /// The entry that it had before.
    pub previous: Option<PackEntry>,
    /// Those that were picked. None stands for the whole pack.
    pub plugins: Vec<String>,
    /// `None` if there was nothing new to agree to.
    pub review: Option<R>,
}

/// A proposal with all its answers, none of which is stored yet.
pub struct Agreed<'a, R> {
    pub proposal: Proposal<'a>,
    review: Option<R>,
    /// The digest of the code that the user has just allowed.
    allowed: Option<String>,
}

pub fn settle<U: User>(proposal: Proposal<'_>, user: &U) -> Result<Acquired<U::Review>> {
    ask(proposal, user)?.store(user)
}

/// Asks whatever the user has not answered before.
pub fn ask<'a, U: User>(proposal: Proposal<'a>, user: &U) -> Result<Agreed<'a, U::Review>> {
    let is_a_move = proposal.step != Step::Add && !proposal.changes_nothing()?;
    let mut review = None;
    if !proposal.is_trusted || is_a_move {
        proposal.check_requirements()?;
        review = Some(user.review(&proposal)?);
    }

    let code = CodeState::of(&proposal.cached()?, &Index::from(&proposal.survey));
    let mut allowed = None;
    if code == CodeState::Withheld && user.allows_code(&proposal)? {
        allowed = proposal.survey.code_digest.clone();
    }
    Ok(Agreed { proposal, review, allowed })
}

impl<R> Agreed<'_, R> {
    pub fn store(self, user: &impl User) -> Result<Acquired<R>> {
        let Self { mut proposal, review, mut allowed } = self;
        if !proposal.is_trusted && allowed.is_some() {
            proposal.entry.allow_code = allowed.take();
        }

        if !proposal.changes_nothing()? {
            if let Some(key) = user.project_to_pin(&proposal)? {
                proposal.pins.confine_to(key);
            }
            proposal.accept()?;
            user.pinned(&proposal)?;
        }

        // Moving a pin keeps the consents that a trusted commit has, so a new one is stored by itself.
        if allowed.is_some() {
            consent::record(proposal.settings, &proposal.entry, |entry| entry.allow_code = allowed.clone())?;
            proposal.entry.allow_code = allowed;
        }
        Ok(Acquired { entry: proposal.entry, previous: proposal.pins.current, plugins: Vec::new(), review })
    }
}
