//! What `pan add` knows of earlier tries, so that it asks little about a commit that the user has seen.

use anyhow::Result;
use pan_config::acquire::Wanted;
use pan_config::home::Home;
use pan_config::settings::PackEntry;
use pan_config::state::Trial;
use pan_config::store::consent::{CodeState, CodeStates};

#[derive(Default)]
pub struct Tried {
    /// The plugins that were picked in a try of the very same request.
    pub picked: Option<Vec<String>>,
    trials: Vec<Trial>,
}

impl Tried {
    pub fn before(home: &Home, wanted: &Wanted) -> Result<Self> {
        // A source that is wrong, or a trial that is damaged, only means the usual questions.
        let packs = wanted.trial(home, "try", &[]).and_then(|trial| trial.packs()).unwrap_or_default();
        let names =
            packs.iter().flat_map(|pack| pack.read_options.plugins.iter().cloned().chain(pack.listed_name()));
        Ok(Self { picked: (!packs.is_empty()).then(|| names.collect()), trials: Trial::all(home)? })
    }

    /// The plugins whose code the user allowed when they tried `entry`. `None` if they never did try it.
    pub fn allowed_in(&self, entry: &PackEntry) -> Option<Vec<String>> {
        for trial in &self.trials {
            if let Some(tried) =
                trial.packs().unwrap_or_default().iter().find(|tried| tried.is_same_as(entry))
            {
                return Some(CodeStates::of(&trial.settings, tried).ok()?.with(CodeState::Allowed));
            }
        }
        None
    }
}
