//! What `pan`'s commands do: trusting, switching, listing, repairing, sharing and installing.

mod abandoned;
pub mod adopt;
mod compare;
pub mod consent;
mod external;
mod fetch;
pub mod gc;
pub mod group;
pub mod install;
pub mod intake;
pub mod listing;
pub mod offer;
pub mod pins;
mod place;
mod proposal;
pub mod remove;
mod request;
pub mod set;
mod sweep;
pub mod team;
pub mod verify;

pub use place::Whereabouts;
pub use proposal::Proposal;
pub use request::AddRequest;
pub use sweep::{Reclaimed, Report};
