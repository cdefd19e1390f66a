//! Shell completion. The shell's script calls `pan` back, so names come from the live settings.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};
use clap_complete::{ArgValueCandidates, CompleteEnv, CompletionCandidate};
use indexmap::IndexSet;
use pan_config::launch::Options;
use pan_config::listing::{PluginOptions, Rows};
use pan_config::manage::install;
use pan_config::names::SkillId;
use pan_config::state::Trial;
use pan_config::store::consent::CodeState;
use pan_config::store::group::Group;
use pan_config::store::known;
use pan_config::store::targets::Targets;
use pan_config::sys::programs::LAUNCHER;
use pan_config::text::printable;

use crate::app::App;
use crate::shell::Shell;
use crate::terminal;

const VARIABLE: &str = "PAN_COMPLETE";

/// Answers and exits, if a completion script is asking.
pub fn answer_shell(pan: fn() -> clap::Command) {
    let command = || {
        let typed = std::env::args_os().skip_while(|arg| arg != "--").nth(1).unwrap_or_default();
        if !std::path::Path::new(&typed).ends_with(LAUNCHER) {
            return pan();
        }
        let values = [
            ("project", projects()),
            ("group", groups()),
            ("pack", packs()),
            ("plugin", plugins()),
            ("skill", candidates(|app| Ok([skill_names(app)?, part_names(app)?].concat()))),
        ];
        values
            .into_iter()
            .fold(Options::command(), |command, (id, values)| command.mut_arg(id, |arg| arg.add(values)))
    };
    CompleteEnv::with_factory(command).var(VARIABLE).complete();
}

pub fn print_script(shell: Shell) -> Result<()> {
    let completer: &dyn EnvCompleter = match shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
    };
    let (own, mut script) = (install::own_command()?, Vec::new());
    for program in ["pan", LAUNCHER] {
        completer.write_registration(VARIABLE, program, program, &own.to_string_lossy(), &mut script)?;
    }
    terminal::print(&String::from_utf8(script)?);
    Ok(())
}

/// Settings that cannot be read complete to nothing.
fn candidates(names: fn(&App) -> Result<Vec<String>>) -> ArgValueCandidates {
    ArgValueCandidates::new(move || {
        let names = App::new(false).and_then(|app| names(&app)).unwrap_or_default();
        names.iter().map(|name| CompletionCandidate::new(&*printable(name))).collect()
    })
}

fn pack_ids(app: &App) -> Result<Vec<String>> {
    Ok(app.registry()?.iter().map(|entry| entry.id.to_string()).collect())
}

/// Names need no launch to be worked out.
fn rows(app: &App) -> Result<Rows> {
    Ok(Rows::of(&app.workspace(app.here()?)?, &mut Default::default()))
}

fn skill_names(app: &App) -> Result<Vec<String>> {
    Ok(rows(app)?.iter().filter(|row| row.installed.is_none()).map(|row| row.name.clone()).collect())
}

fn part_names(app: &App) -> Result<Vec<String>> {
    Ok(rows(app)?.packs.into_iter().flat_map(|pack| pack.parts).map(|part| part.target).collect())
}

pub fn projects() -> ArgValueCandidates {
    candidates(|app| Ok(app.settings.projects()?.0.iter().map(|project| project.key.clone()).collect()))
}

pub fn packs() -> ArgValueCandidates {
    candidates(pack_ids)
}

pub fn groups() -> ArgValueCandidates {
    candidates(|app| {
        Ok(Group::all(&*app.settings.config()?, &app.registry_at(&app.here()?)?)
            .into_iter()
            .map(|it| it.name)
            .collect())
    })
}

pub fn plugins() -> ArgValueCandidates {
    candidates(|app| {
        let Rows { packs, installed, .. } = rows(app)?;
        let of_packs = packs.into_iter().flat_map(|pack| pack.plugins).map(|plugin| plugin.name);
        Ok(of_packs.chain(installed.into_iter().map(|plugin| plugin.name)).collect())
    })
}

/// The packs and plugins that have code.
pub fn with_code(app: &App) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for pack in rows(app)?.packs.into_iter().filter(|pack| pack.code != CodeState::None) {
        names.push(pack.id.to_string());
        names.extend(pack.plugins.into_iter().filter(|it| it.code != CodeState::None).map(|it| it.name));
    }
    Ok(names)
}

pub fn code_targets() -> ArgValueCandidates {
    candidates(with_code)
}

pub fn plugins_with_options() -> ArgValueCandidates {
    candidates(|app| {
        let plugins = PluginOptions::all(&app.home, &app.registry_here()?)?;
        Ok(plugins.into_iter().filter(|it| !it.declared.is_empty()).map(|it| it.id).collect())
    })
}

/// Those of the plugin that has been typed after `option`.
pub fn option_keys() -> ArgValueCandidates {
    candidates(|app| {
        let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let typed = words.skip_while(|word| word != "option").skip(1).find(|word| !word.starts_with('-'));
        let plugin = PluginOptions::named(&app.home, &app.registry_here()?, &typed.unwrap_or_default())?;
        Ok(plugin.declared.into_iter().map(|option| option.key).collect())
    })
}

pub fn targets() -> ArgValueCandidates {
    candidates(|app| {
        let scope = app.here()?;
        let targets = Targets {
            home: &app.home,
            registry: &app.registry_at(&scope)?,
            scope: &scope,
            turning_on: false,
        };
        let names: IndexSet<_> = targets.names().into_iter().chain(part_names(app)?).collect();
        Ok(names.into_iter().collect())
    })
}

/// The ids of packs, and the sources that have been tried.
pub fn sources() -> ArgValueCandidates {
    candidates(|app| {
        let tried = Trial::all(&app.home)?.into_iter().flat_map(|trial| trial.packs().unwrap_or_default());
        let tried =
            tried.map(|entry| entry.url.to_string().trim_start_matches("https://github.com/").to_owned());
        Ok(pack_ids(app)?.into_iter().chain(tried).collect())
    })
}

pub fn known_packs() -> ArgValueCandidates {
    candidates(|_| Ok(known::all().map(|known| known.id.to_owned()).collect()))
}

pub fn packs_or_skills() -> ArgValueCandidates {
    candidates(|app| {
        Ok(pack_ids(app)?
            .into_iter()
            .chain(skill_names(app)?.into_iter().filter(|name| !SkillId::is_native(name)))
            .collect())
    })
}

/// After `--pack` and its like, the first word of `set` is the state.
pub fn skills_or_states() -> ArgValueCandidates {
    candidates(|app| {
        match std::env::args_os().any(|arg| {
            ["--pack", "--plugin", "--group"].iter().any(|flag| arg.to_string_lossy().starts_with(flag))
        }) {
            true => Ok(["on", "off", "inherit"].map(Into::into).into()),
            false => skill_names(app),
        }
    })
}
