//! `pan rollback`: take the pin that applies here back a step.

use anyhow::Result;
use clap::Args;
use pan_config::acquire::{Pin, Request};
use pan_config::names::PluginId;

use crate::app::{App, Previewing};
use crate::complete;
use crate::dialogue::{Dialogue, Report, Screens};

#[derive(Args)]
pub struct Rollback {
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
        app.out.json(&Report::of(app, pack)?)
    }
}
