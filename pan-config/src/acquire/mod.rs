//! The one way in which a commit becomes trusted and pinned.
//!
//! ```text
//! request ─ propose ─▶ commit and contents ─ pick ─▶ plugins ─ settle ─▶ questions ─▶ pin
//! ```
//!
//! `add`, `try`, `adopt`, `import`, `update` and `rollback` differ in their [`Request`], and in the
//! settings that get the pin.

mod carry;
pub mod consent;
pub(crate) mod external;
mod fetch;
mod marketplaces;
mod offer;
mod pins;
mod proposal;
mod propose;
mod settle;
pub mod updates;
mod wanted;

use anyhow::Result;
pub use carry::Rename;
pub use marketplaces::by_marketplace;
pub use offer::{Offer, Offered, offered};
pub use pins::Pin;
pub use proposal::{Proposal, Step};
pub(crate) use propose::under_free_id;
pub use propose::{Request, earlier, propose};
pub use settle::{Acquired, Agreed, User, ask, settle};
pub use wanted::Wanted;

use crate::scope::Scope;
use crate::settings::Settings;

/// One for the repository, and one for each plugin that was picked and lives in another.
pub fn acquire<U: User>(
    settings: &Settings,
    here: &Scope,
    request: &Request<'_>,
    user: &U,
) -> Result<Vec<Acquired<U::Review>>> {
    let proposal = propose(settings, here, request)?;
    match request {
        Request::Plugins { names, .. } => acquire_plugins(Offer::of(proposal)?, names, here, user),
        Request::New(wanted) => match proposal.in_its_place(wanted).transpose() {
            None => Ok(vec![settle(proposal, user)?]),
            Some(elsewhere) => {
                proposal.withdraw()?;
                acquire(settings, here, &Request::New(elsewhere?), user)
            }
        },
        _ => Ok(vec![settle(proposal, user)?]),
    }
}

fn acquire_plugins<U: User>(
    offer: Offer<'_>,
    names: &[String],
    here: &Scope,
    user: &U,
) -> Result<Vec<Acquired<U::Review>>> {
    let settings = offer.proposal.settings;
    let names = if names.is_empty() && offer.is_open() { user.pick(&offer)? } else { names.to_vec() };
    let (elsewhere, own) = offer.proposal.split(&names, &Wanted::default())?;

    let mut acquired = Vec::new();
    if own.is_empty() && !elsewhere.is_empty() {
        offer.proposal.withdraw()?;
    } else {
        acquired.push(settle(offer.narrow_to(&own)?, user)?);
    }

    for wanted in elsewhere {
        acquired.extend(acquire(settings, here, &Request::Plugins { wanted, names: Vec::new() }, user)?);
    }
    Ok(acquired)
}
