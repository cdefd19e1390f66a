//! `pan remove`: take a pack out of this project, and off the machine once nothing else uses it.

use anyhow::Result;
use clap::Args;
use pan_config::manage::leave::Leaving;
use pan_config::manage::set::{self, Setting};
use pan_config::names::PluginId;
use pan_config::scope::Scope;
use pan_config::state::{Place, Subject};
use pan_config::store::targets::Targets;
use pan_config::text::enumerated;
use serde::Serialize;

use crate::app::{App, Yes};
use crate::pack::upkeep;
use crate::terminal::{DIM, GREEN};
use crate::{advice, complete, project};

#[derive(Args)]
pub struct Remove {
    /// A pack, or PLUGIN@PACK
    #[arg(value_name = "PACK", required = true, add = complete::packs())]
    targets: Vec<String>,
    /// Also where it was added with --global
    #[arg(long, short)]
    global: bool,
    #[command(flatten)]
    yes: Yes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Removed {
    target: String,
    /// `None` outside a project.
    project: Option<String>,
    /// Whether its pack has left the machine.
    deleted: bool,
    kept_because: Vec<String>,
}

impl Remove {
    pub fn run(self, app: &App) -> Result<()> {
        let here = app.here()?;
        let registry = app.registry_at(&here)?;
        let targets = Targets { home: &app.home, registry: &registry, scope: &here, turning_on: false };

        let mut subjects = Vec::new();
        for typed in &self.targets {
            // A pack whose entry or cache is broken can be removed too.
            let is_an_id = registry.ids().any(|id| id == typed);
            let found = if is_an_id {
                vec![Subject::Pack(typed.clone())]
            } else {
                targets.packs_or_plugins(typed)?
            };
            if found.is_empty() {
                registry.pack(PluginId::pack_of(typed))?;
                targets.find(typed)?;
            }
            subjects.extend(found);
        }
        let removed: Vec<_> =
            subjects.iter().map(|subject| self.remove(app, &here, subject)).collect::<Result<_>>()?;
        app.out.json(&removed)
    }

    fn remove(&self, app: &App, here: &Scope, subject: &Subject) -> Result<Removed> {
        let (out, name, pack) = (&app.out, subject.name(), PluginId::pack_of(subject.name()));
        let is_global = self.global || project::require_project(app, here).is_err();
        let leaving = Leaving::of(&app.settings, here, subject, is_global)?;
        let (is_deleted, has_work) =
            (leaving.other_users.is_empty(), leaving.has_values() || leaving.is_on_anyway);
        let place = if is_global { "every directory" } else { "this project" };

        let stays = format!(
            "{pack} stays on this machine, since {}.",
            enumerated(leaving.other_users.iter().take(3).map(String::as_str), "and")
        );
        match (has_work, is_deleted) {
            (true, true) => out.say(format_args!("This takes {name} out of {place}. Nothing else uses {pack}, so it leaves this machine too, with your trust in it.")),
            (false, true) => out.say(format_args!("Nothing uses {pack}. This takes it off this machine, with your trust in it.")),
            (true, false) => out.say(format_args!("This takes {name} out of {place}. {stays}")),
            (false, false) => out.say(format_args!("{name} is not on here. {stays}")),
        }
        if has_work || is_deleted {
            out.confirm(self.yes, "Remove it?", format_args!("remove {name}"))?;
            leaving.clear(&app.settings)?;
        }

        if leaving.is_on_anyway {
            let place =
                if is_global { Place::Global } else { Place::Project(project::this_project(app)?.key) };
            set::store(&app.settings, &place, std::slice::from_ref(subject), Setting::Off)?;
        }
        if is_deleted {
            upkeep::delete(app, pack, &format!("Removed {pack} from this machine."))?.finished()?;
        } else if has_work {
            out.styled(GREEN, format_args!("Removed {name} from {place}."));
            advice::about_strays(app, here);
        }

        if leaving.is_in_team_file {
            out.styled(DIM, format_args!("To take it from the team and this machine too, run pan export, and then pan remove {pack} again"));
        } else if leaving.is_on_anyway && !is_global && name == pack {
            out.styled(DIM, format_args!("To take it out everywhere: pan remove {pack} --global"));
        }
        Ok(Removed {
            target: name.to_owned(),
            project: app.here()?.project.map(|project| project.key),
            deleted: is_deleted,
            kept_because: leaving.other_users,
        })
    }
}
