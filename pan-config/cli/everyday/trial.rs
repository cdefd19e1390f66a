//! `pan try`: become a harness, with a pack for this run alone.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::manage::install::{self, Route};
use pan_config::manage::listing::CodeState;
use pan_config::manage::{AddRequest, offer, verify};
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::Trial;
use pan_config::store::Cached;

use super::take::Wanted;
use crate::app::App;
use crate::prompt;
use crate::terminal::{DIM, Terminal};

#[derive(Args)]
pub struct Try {
    #[command(flatten)]
    wanted: Wanted,
    /// The harness and its arguments [default: the one that is installed]
    #[arg(last = true, value_name = "COMMAND")]
    #[arg(value_hint = ValueHint::Other)]
    command: Vec<OsString>,
}

impl Try {
    pub fn run(self, app: &App) -> Result<()> {
        let command =
            if self.command.is_empty() { vec![installed_harness(app)?.name().into()] } else { self.command };
        let launcher = install::launcher()?;
        let request = self.wanted.request().by_source(&app.registry().unwrap_or_default());
        let trial = offer::trial_of(&app.home, &request, "try", &self.wanted.plugin)?;
        let inside = App { home: trial.home.clone(), dir: app.dir.clone(), out: Terminal::on_stderr() };
        // It ends with the `exec`. By then the trial counts as just used.
        let _lock = trial.lock()?;
        prepare(&inside, &trial, &self.wanted, &request)?;

        let mut launch = Command::new(&launcher);
        launch.args(["--trial", trial.key()]).env_remove("PAN_LAUNCH");
        if app.out.is_json() {
            launch.args(["--dry-run", "--json"]);
        }
        Err(launch.args(command).exec()).with_context(|| format!("cannot run {launcher}"))
    }
}

fn prepare(app: &App, trial: &Trial, wanted: &Wanted, request: &AddRequest) -> Result<()> {
    let mut entries = trial.packs().unwrap_or_default();
    if entries.is_empty() || wanted.reference.is_some() {
        let taken = wanted.take(app, request, &Scope::default(), |_| Ok(()))?;
        entries = taken.into_iter().map(|taken| taken.entry).collect();
        trial.agree_to(entries.iter().map(|entry| entry.id.clone()).collect())?;
    } else {
        entries = entries.into_iter().map(|entry| reuse(app, wanted, entry)).collect::<Result<_>>()?;
    }
    for entry in &entries {
        let cached = Cached::open(&app.home, entry)?;
        if CodeState::of(&cached, &cached.index()?) == CodeState::Withheld {
            app.out
                .styled(DIM, format_args!("The code of {} is withheld; --allow-code lets it run.", entry.id));
        }
    }
    Ok(())
}

fn reuse(app: &App, wanted: &Wanted, entry: PackEntry) -> Result<PackEntry> {
    let PackEntry { id, commit, reference, .. } = &entry;
    verify::check_ready(&app.home, &entry).or_else(|_| verify::repair(&app.home, &entry).map(drop))?;
    app.out.styled(
        DIM,
        format_args!(
            "Reusing {id} @ {}, which you tried before; --ref {reference} fetches again.",
            commit.short()
        ),
    );
    wanted.consents.allow_later(app, entry)
}

fn installed_harness(app: &App) -> Result<Harness> {
    let installed: Vec<_> = Route::all(&app.home)
        .into_iter()
        .filter(|route| route.program.is_some())
        .map(|route| route.harness)
        .collect();
    match installed[..] {
        [] => bail!(problem(
            format_args!("none of {} is on PATH", Harness::names("and")),
            "install one, or give its path after --"
        )),
        [only] => Ok(only),
        _ if prompt::is_possible() => Ok(installed[prompt::one_of(
            "Which agent?",
            installed.iter().map(|it| it.facts().title.to_owned()).collect(),
        )?]),
        [first, ..] => bail!(problem(
            "several agents are installed",
            format_args!("name one, as in pan try SOURCE -- {first}")
        )),
    }
}
