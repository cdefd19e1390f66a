//! `pan rollback`: take the pin that applies here back a step.

use anyhow::Result;
use clap::Args;
use pan_config::acquire::{Pin, Request};
use pan_config::error::one_line;
use pan_config::names::PluginId;
use pan_config::store::Cached;

use crate::app::{App, Previewing};
use crate::dialogue::{Dialogue, Report, Screens};
use crate::{complete, terminal};

#[derive(Args)]
pub struct Rollback {
    /// The pack, or one of its plugins
    #[arg(add = complete::packs())]
    pack: String,
    #[command(flatten)]
    flags: Previewing,
}

impl Rollback {
    pub fn run(self, app: &App) -> Result<()> {
        let dialogue = Dialogue { screens: Screens::Short, ..Dialogue::about_trust(app, self.flags) };
        let mut pack = dialogue
            .acquire_one(&Request::Rollback { id: PluginId::pack_of(&self.pack), pin: Pin::InUse })?;
        pack.entry = dialogue.offer_lapsed_code(pack.entry)?;
        for merge in Cached::open(&app.home, &pack.entry)?.merges.iter().filter(|merge| merge.has_failed()) {
            terminal::warn(one_line(&merge.problem(&pack.entry.id)));
        }
        app.out.json(&Report::of(app, pack)?)
    }
}
