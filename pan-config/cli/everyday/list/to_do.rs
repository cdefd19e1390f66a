//! What waits for the user in a pack, as `pan list` and the dashboard say it.

use std::fmt::{self, Display};

use pan_config::error::one_line;
use pan_config::listing::{Listing, PackRow};
use pan_config::names::PluginId;
use pan_config::store::consent::CodeState;
use serde::Serialize;

use crate::advice;

#[derive(Serialize)]
pub struct ToDo {
    message: String,
    /// The end of the sentence, kept apart so that it can be copied.
    command: Option<String>,
}

impl ToDo {
    pub fn all(listing: &Listing, pack: &PackRow) -> Vec<Self> {
        let mut all = Vec::new();
        let mut advise =
            |message: &str, command| all.push(Self { message: message.into(), command: Some(command) });

        if let Some(update) = &pack.update {
            advise(&format!("{} is available; run", update.version()), format!("pan update {}", pack.id));
        }
        if let Some(targets) = pack.code_to_allow(CodeState::Lapsed) {
            advise("code that you allowed has changed, and is off; run", format!("pan allow {targets}"));
        }
        if let Some(targets) = pack.code_to_allow(CodeState::Withheld) {
            advise("some code is withheld; to see it, run", format!("pan allow {targets}"));
        }
        for option in listing.missing_options.iter().filter(|it| pack.id == *PluginId::pack_of(&it.plugin)) {
            advise(&format!("{}; run", option.message()), option.command.clone());
        }

        let failed = pack.edits.iter().filter(|edit| edit.merge.has_failed());
        let failed = failed.map(|edit| one_line(&edit.merge.problem(&pack.id)));
        let warnings = pack.warnings.iter().map(|warning| advice::with_our_repair(warning));
        all.extend(failed.chain(warnings).map(|message| Self { message, command: None }));
        all
    }
}

impl Display for ToDo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.command.as_ref().map_or(Ok(()), |command| write!(f, " {command}"))
    }
}
