//! The packs and toggles as one scope sees them. Launches, lists and the dashboard all ask here.

mod levels;
mod pins;
mod registry;
mod subject;
mod trial;

use anyhow::Result;

pub(crate) use levels::Item;
pub use levels::{Decision, Level, Levels, Source, on_or_off, stored_for, toggle_label};
pub use pins::Chooser;
pub use registry::Registry;
pub use subject::Subject;
pub use trial::Trial;

use crate::home::Home;
use crate::scope::Scope;
use crate::settings::Config;

pub struct State {
    pub registry: Registry,
    pub levels: Levels,
}

impl State {
    pub fn at(home: &Home, config: &Config, scope: &Scope) -> Result<Self> {
        let (registry, levels) = (Registry::at(home, config, scope), Levels::load(home, config, scope)?);
        Ok(Self {
            levels: Levels { hidden_by_team: registry.team_file.hidden_plugins.clone(), ..levels },
            registry,
        })
    }
}
