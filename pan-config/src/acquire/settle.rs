//! The questions about a proposal, and storing the answers.

use anyhow::Result;

use super::{Offer, Proposal, Rename, Step, consent};
use crate::model::Index;
use crate::settings::PackEntry;
use crate::state::Registry;

/// The person who is asked.
pub trait User {
    /// What they were shown before they agreed.
    type Review;

    /// The names of the plugins to take. None means all that the repository itself has.
    fn pick(&self, offer: &Offer<'_>) -> Result<Vec<String>>;

    /// Fails unless they agree to the commit.
    fn review(&self, proposal: &Proposal<'_>) -> Result<Self::Review>;

    /// Whether that answer is for the [`Proposal::renewable`] code too.
    fn renews_code(&self) -> bool;

    /// Those of `plugins` whose code they allow. No consent covers any of these yet.
    fn allowed_code(
        &self,
        proposal: &Proposal<'_>,
        plugins: Vec<String>,
        review: Option<&Self::Review>,
    ) -> Result<Vec<String>>;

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
    pub renames: Vec<Rename>,
    /// `None` if there was nothing new to agree to.
    pub review: Option<R>,
}

/// A proposal with all its answers, none of which is stored yet.
pub struct Agreed<'a, R> {
    pub proposal: Proposal<'a>,
    review: Option<R>,
}

pub fn settle<U: User>(proposal: Proposal<'_>, user: &U) -> Result<Acquired<U::Review>> {
    ask(proposal, user)?.store(user)
}

/// Asks whatever the user has not answered before.
pub fn ask<'a, U: User>(mut proposal: Proposal<'a>, user: &U) -> Result<Agreed<'a, U::Review>> {
    let is_a_move = proposal.step != Step::Add && !proposal.changes_nothing()?;
    let mut review = None;
    if !proposal.is_trusted() || is_a_move {
        proposal.check_requirements()?;
        proposal.require_merges()?;
        review = Some(user.review(&proposal)?);
        if user.renews_code() {
            proposal.renew_consents()?;
        }
    }

    let withheld = proposal.code()?.withheld_among(&proposal.picked);
    let allowed =
        if withheld.is_empty() { withheld } else { user.allowed_code(&proposal, withheld, review.as_ref())? };
    if !allowed.is_empty() {
        proposal.entry.consents =
            consent::granted(&proposal.cached()?, &Index::from(&proposal.survey), &allowed)?;
    }
    Ok(Agreed { proposal, review })
}

impl<R> Agreed<'_, R> {
    pub fn store(self, user: &impl User) -> Result<Acquired<R>> {
        let Self { mut proposal, review } = self;
        let mut renames = Vec::new();
        if !proposal.changes_nothing()? {
            if let Some(key) = user.project_to_pin(&proposal)? {
                proposal.pins.confine_to(key);
            }
            renames = proposal.renames()?;
            proposal.accept()?;
            user.pinned(&proposal)?;
        }

        // A commit that was trusted already may have been stored with the consents that it had.
        let Proposal { settings, entry, approved, picked, pins, .. } = proposal;
        if let Some(approved) = approved.filter(|approved| approved.consents != entry.consents)
            && Registry::trusted(settings, &entry)?.is_none_or(|stored| stored.consents != entry.consents)
        {
            consent::record(settings, &approved, |stored| stored.consents = entry.consents.clone())?;
        }
        Ok(Acquired { entry, previous: pins.current, plugins: picked, renames, review })
    }
}
