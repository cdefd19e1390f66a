//! `pan add`: trust a pack, and turn it on here.

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::acquire::{Acquired, Request, Wanted};
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::listing::{Listing, MissingOption, PackRow, PluginOptions};
use pan_config::manage::set;
use pan_config::manage::set::Setting;
use pan_config::names::PluginId;
use pan_config::scope::Scope;
use pan_config::state::{Place, Subject};
use pan_config::store::consent::CodeStates;
use pan_config::store::known;
use pan_config::sys::disk;
use pan_config::text::{first_few, shell_word};
use serde::Serialize;

use super::route::step_to_route;
use super::source::SourceArgs;
use super::switch::{self, Switched};
use super::tried::Tried;
use crate::app::App;
use crate::dialogue::{Dialogue, Report};
use crate::pack::review::Review;
use crate::terminal::{BOLD, GREEN};
use crate::{option, project, prompt};

#[derive(Args)]
pub struct Add {
    #[command(flatten)]
    source: SourceArgs,

    /// Make a pack of this directory as it is at each launch, with or without git
    #[arg(long, conflicts_with_all = ["plugin", "reference", "path"])]
    link: bool,
    /// Turn it on in every directory
    #[arg(long, short)]
    global: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Added {
    #[serde(flatten)]
    switched: Switched,
    packs: Vec<Report>,
    missing_options: Vec<MissingOption>,
    next: Option<String>,
}

impl Add {
    pub fn run(self, app: &App) -> Result<()> {
        let here = if self.global { Scope::default() } else { app.here()? };
        if !self.global {
            project::require_project(app, &here)?;
        }

        let (wanted, names) = self.source.wanted(&app.settings)?;
        let dialogue = Dialogue {
            spares_other_places: !self.global,
            tried: Tried::before(&app.home, &wanted)?,
            ..Dialogue::about_trust_and_code(app, self.source.answers)
        };
        let folder = self.folder(app, &wanted)?;
        let request = folder.as_deref().map_or(Request::Plugins { wanted, names }, Request::Link);
        let packs = dialogue.acquire(&here, &request)?;

        let place = if self.global { Place::Global } else { Place::Project(project::this_project(app)?.key) };
        let subjects: Vec<_> = packs.iter().flat_map(subjects_of).collect();
        set::store(&app.settings, &place, &subjects, Setting::On)?;

        let names = first_few(subjects.iter().map(Subject::name));
        let wherever =
            place.project().map_or("for every directory".into(), |key| format!("to project {key}"));
        app.out.styled(GREEN, format_args!("Added {names} {wherever}."));
        let switched = switch::follow_up(app, &place, &subjects, Setting::On)?;

        let registry = app.registry_at(&if self.global { here } else { app.here()? })?;
        for Acquired { entry, plugins: picked, .. } in &packs {
            let code = CodeStates::of(&app.settings, registry.pack(&entry.id)?)?;
            let withheld = code.withheld_among(picked);
            if !withheld.is_empty() {
                let targets = code.targets(&entry.id, &withheld);
                app.out.say(format_args!("Its code is withheld. To see and allow it: pan allow {targets}"));
            }
        }
        let missing_options = option::ask_for_missing(&app.out, &plugins_of(app, &packs)?, place.project())?;

        let left_out = switched.listing.as_ref().and_then(|listing| why_left_out(listing, &packs));
        let next = left_out.or_else(|| step_to_route(app));
        let usual = Harness::usual(&app.home);
        app.out
            .styled(BOLD, next.clone().unwrap_or(format!("It applies from the next launch. Run: {usual}")));

        let packs = packs.into_iter().map(|pack| Report::of(app, pack)).collect::<Result<_>>()?;
        app.out.json(&Added { switched, packs, missing_options, next })
    }
}

impl Add {
    /// The one to link: because the user says so, because it is linked already, or because it has no commits.
    fn folder(&self, app: &App, wanted: &Wanted) -> Result<Option<Utf8PathBuf>> {
        let registry = app.registry()?;
        if let Some(linked) = registry.get(&wanted.first).filter(|entry| entry.is_link()) {
            return Ok(Some(linked.url.expose().into()));
        }

        let path = app.home.expand(&wanted.first);
        let Some(dir) = disk::real(&path)?.filter(|dir| dir.is_dir()) else {
            ensure!(
                !self.link,
                problem(format_args!("{path} is not a directory"), "--link takes a folder of this machine")
            );
            return Ok(None);
        };
        if self.link || registry.iter().any(|entry| entry.is_link() && entry.url.expose() == dir) {
            return Ok(Some(dir));
        }

        let is_another_pack =
            registry.ids().any(|id| id == wanted.first) || known::find(&wanted.first).is_some();
        if is_another_pack || disk::exists(&dir.join(".git"))? || disk::exists(&dir.join("HEAD"))? {
            return Ok(None);
        }
        // `--yes` is for a commit, and a link is more than that.
        let is_asked = prompt::is_possible() && !self.source.answers.flags.yes.yes;
        let hint =
            format!("to take it as it is at each launch, run pan add {} --link", shell_word(&wanted.first));
        ensure!(is_asked, problem(format_args!("{dir} is not the top of a git repository"), hint));
        app.out.say(format_args!(
            "{dir} is not the top of a git repository, so it has no commit to pin. It can be linked."
        ));
        Ok(Some(dir))
    }
}

fn subjects_of(Acquired { entry, plugins, .. }: &Acquired<Review>) -> Vec<Subject> {
    if plugins.is_empty() {
        return vec![Subject::Pack(entry.id.to_string())];
    }
    plugins.iter().map(|plugin| Subject::Plugin(PluginId { plugin, pack: &entry.id }.to_string())).collect()
}

/// Those that have just been turned on.
fn plugins_of(app: &App, packs: &[Acquired<Review>]) -> Result<Vec<PluginOptions>> {
    let mut plugins = Vec::new();
    for Acquired { entry, plugins: picked, .. } in packs {
        let of_pack = PluginOptions::of_pack(&app.home, entry)?.into_iter();
        plugins.extend(of_pack.filter(|it| picked.is_empty() || picked.contains(&it.plugin.name)));
    }
    Ok(plugins)
}

/// The one thing to do, if the usual harness would get nothing of one of `packs` here.
fn why_left_out(listing: &Listing, packs: &[Acquired<Review>]) -> Option<String> {
    let is_new = |row: &&PackRow| packs.iter().any(|pack| pack.entry.id == row.id);
    let is_left_out =
        |row: &&PackRow| row.enabled().next().is_none() && !row.plugins.iter().any(|it| it.is_mounted);
    let row = listing.rows.packs.iter().filter(is_new).find(is_left_out)?;

    let of_plugins = row.plugins.iter().map(|plugin| &plugin.state);
    let mut states = of_plugins.chain(row.skills.iter().map(|skill| &skill.state));
    Some(match states.find_map(|state| state.reason.as_ref()) {
        Some(why) => format!("{} does not get it yet: {why}", listing.harness),
        None => format!("It is off at a narrower level here. To turn it on: pan on {} --worktree", row.id),
    })
}
