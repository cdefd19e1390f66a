//! The packs that need more than their skills mounted. All that is particular to one is in its folder.

pub mod deft;
mod gstack;
mod runtime;
pub mod sageox;
mod seam;

pub use runtime::{BrowserPlan, Daemon, Leftovers, Runtime};
pub use seam::Facts;
pub(crate) use seam::{Integration, LaunchView};

use crate::settings::{Adapter, Projects};

pub const ALL: &[&dyn Integration] = &[&gstack::Gstack, &deft::Deft, &sageox::Sageox];

pub(crate) fn with_id(id: &str) -> Option<&'static dyn Integration> {
    ALL.iter().copied().find(|integration| integration.facts().known.id == id)
}

/// The one whose own adapter this is.
pub fn with_adapter(adapter: Adapter) -> Option<&'static dyn Integration> {
    ALL.iter().copied().find(|integration| integration.facts().own_adapter == Some(adapter))
}

impl Leftovers {
    /// Of every special pack, in every registered project.
    pub fn in_projects(projects: &Projects) -> Self {
        let mut all = Self::default();
        for Self { directories, daemons } in ALL.iter().map(|integration| integration.leftovers(projects)) {
            all.directories.extend(directories);
            all.daemons.extend(daemons);
        }
        all
    }
}
