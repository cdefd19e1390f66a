//! `pan try`: become a harness, with a pack for this run alone.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use pan_config::acquire::Request;
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::listing::PluginOptions;
use pan_config::manage::install::{self, Route};
use pan_config::manage::verify;
use pan_config::scope::Scope;
use pan_config::settings::PackEntry;
use pan_config::state::Trial;
use pan_config::store::consent::{CodeState, CodeStates};
use pan_config::store::plugin_data;

use super::source::SourceArgs;
use crate::app::App;
use crate::dialogue::Dialogue;
use crate::terminal::{DIM, Terminal};
use crate::{option, prompt};

#[derive(Args)]
pub struct Try {
    #[command(flatten)]
    source: SourceArgs,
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
        let (wanted, names) = self.source.wanted(&app.settings)?;
        let wanted = wanted.by_source(&app.registry()?);
        plugin_data::record_owners(&app.settings)?;
        let trial = wanted.trial(&app.home, "try", &names)?;
        let inside = App::in_home(trial.home().clone(), app.dir.clone(), Terminal::on_stderr());

        // It ends with the `exec`. By then the trial counts as just used.
        let _lock = trial.lock()?;
        prepare(&inside, &trial, &self.source, &Request::Plugins { wanted, names })?;
        trial.settings.forget();

        // A try registers no project, so outside of one the answers are global.
        let project = app.here_or_global().project.map(|project| project.key);
        let plugins = PluginOptions::of_trial(&app.home, &trial)?;
        option::ask_for_missing(&inside.out, &plugins, project.as_deref())?;

        inside.out.styled(
            DIM,
            format_args!("It is on for this run alone. To keep it: pan add {}", self.source.words()),
        );
        let mut launch = Command::new(&launcher);
        launch.args(["--trial", trial.key()]).env_remove("PAN_LAUNCH");
        if app.out.is_json() {
            launch.args(["--dry-run", "--json"]);
        }
        Err(launch.args(command).exec()).with_context(|| format!("cannot run {launcher}"))
    }
}

/// `app` has the trial's home.
fn prepare(app: &App, trial: &Trial, source: &SourceArgs, request: &Request<'_>) -> Result<()> {
    // A trial whose record is damaged is made again.
    let mut entries = trial.packs().unwrap_or_default();
    if entries.is_empty() || source.reference.is_some() {
        let acquired =
            Dialogue::about_trust_and_code(app, source.answers).acquire(&Scope::default(), request)?;
        entries = acquired.into_iter().map(|pack| pack.entry).collect();
        trial.agree_to(entries.iter().map(|entry| entry.id.clone()).collect())?;
    } else {
        entries = entries.into_iter().map(|entry| reuse(app, source, entry)).collect::<Result<_>>()?;
    }

    for entry in &entries {
        if CodeStates::of(&app.settings, entry)?.of_pack() == CodeState::Withheld {
            app.out
                .styled(DIM, format_args!("The code of {} is withheld; --allow-code lets it run.", entry.id));
        }
    }
    Ok(())
}

fn reuse(app: &App, source: &SourceArgs, entry: PackEntry) -> Result<PackEntry> {
    let PackEntry { id, commit, reference, .. } = &entry;
    verify::check_ready(&app.home, &entry).or_else(|_| verify::repair(&app.home, &entry).map(drop))?;
    app.out.styled(
        DIM,
        format_args!(
            "Reusing {id} @ {}, which you tried before; --ref {reference} fetches again.",
            commit.short()
        ),
    );

    Dialogue::about_trust_and_code(app, source.answers).revisit(entry)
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
