//! What a launch does about Deft: the kill switch, managed mode and the deny list.

use anyhow::Result;
use camino::Utf8Path;

use super::detect::{self, Signals};
use super::flag;
use super::names::{AGENT_ENV_FILE, PACK, PRIVATE_HOME_ENV_FILE};
use crate::model::{Contribution, Journal};
use crate::scope::Scope;
use crate::settings::PackEntry;
use crate::special::seam::LaunchView;
use crate::state::{Decision, Level, Levels, Source};
use crate::sys::{disk, files};

/// A name and its one possible value.
type Variable = (&'static str, &'static str);

const DISABLE: Variable = ("DEFT_DIRECTIVE_DISABLE", "1");
pub(crate) const ORCHESTRATOR: Variable = ("DEFT_ORCHESTRATOR", "overdeck");

const NOT_APPLIED: &str = "deft integration not applied";

/// Commands that would install Deft, or let it change the repository.
const MUTATING_COMMANDS: [&str; 8] = [
    "directive",
    "deft",
    "deft-hook",
    "npx @deftai/directive",
    "npm install @deftai/directive",
    "npm i @deftai/directive",
    "pnpm add @deftai/directive",
    "git config core.hooksPath",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// Not a Directive project.
    ReadOnly,
    /// The pack is off at this level.
    KillSwitch(Level),
    Managed,
    Untouched,
}

impl State {
    pub fn of(signals: &Signals, scope: &Scope, levels: &Levels) -> Self {
        if !signals.is_directive_project() {
            Self::ReadOnly
        } else if let Some(level) = explicitly_off(levels) {
            Self::KillSwitch(level)
        } else if is_managed(scope) {
            Self::Managed
        } else {
            Self::Untouched
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::KillSwitch(_) => "kill switch",
            Self::Managed => "managed",
            Self::Untouched => "untouched",
        }
    }

    fn variable(self) -> Option<Variable> {
        match self {
            Self::KillSwitch(_) => Some(DISABLE),
            Self::Managed => Some(ORCHESTRATOR),
            Self::ReadOnly | Self::Untouched => None,
        }
    }
}

fn is_managed(scope: &Scope) -> bool {
    scope.project.as_ref().is_some_and(|project| project.managed_deft.is_some())
}

/// Off at the global level only repeats the default.
fn explicitly_off(levels: &Levels) -> Option<Level> {
    match levels.pack(PACK) {
        Decision { enabled: false, source: Source::Own(level), .. } if level != Level::Global => Some(level),
        _ => None,
    }
}

/// `None` where Deft plays no part. If that cannot be told, the flag stays as it is.
pub(super) fn contribute(launch: &LaunchView<'_>, journal: &mut Journal) -> Result<Option<Contribution>> {
    let (scope, levels) = (launch.scope, launch.levels);
    let signals = match Signals::at(scope.root()) {
        Ok(signals) => signals,
        Err(error) if launch.pack.is_some() => return Err(error),
        Err(error) => {
            // Every launch comes here, and most users have never heard of Deft.
            if explicitly_off(levels).is_some() || is_managed(scope) {
                journal.warn_about(NOT_APPLIED, &error);
            }
            return Ok(None);
        }
    };

    let state = State::of(&signals, scope, levels);
    let mut contribution = Contribution { summary: state.name().into(), ..Contribution::default() };
    if state == State::ReadOnly {
        contribution.denied_commands.extend(MUTATING_COMMANDS);
    }
    let flag = match state {
        // Every agent in the worktree sees the flag, so a value for one launch leaves it alone.
        _ if levels.launch.packs.contains_key(PACK) || levels.group.is_some() => Ok(()),
        State::KillSwitch(level) => flag::raise(scope, level, journal),
        _ => flag::lower(scope, journal),
    };
    let in_private_home = launch.private_home.map(|dir| dir.join(PRIVATE_HOME_ENV_FILE));
    let env_file = in_private_home.or(launch.agent_dir.map(|dir| dir.join(AGENT_ENV_FILE)));
    let exported = flag.and_then(|()| pass_through(env_file.as_deref(), state.variable(), journal));
    if let Some(variable) = journal.attempt(NOT_APPLIED, exported) {
        contribution.env.extend(variable.map(|(name, value)| (name, value.to_owned())));
        contribution.notices.push(provenance(&signals, state, launch.pack));
        if let State::KillSwitch(_) = state {
            let skills = journal.attempt("deft skills not hidden", detect::pointer_skills(scope.root()));
            contribution.hidden_skills = skills.unwrap_or_default();
        }
    } else {
        // The launch has had its warning.
        let _ = pass_through(env_file.as_deref(), None, journal);
    }
    Ok((state != State::ReadOnly || launch.pack.is_some()).then_some(contribution))
}

fn provenance(signals: &Signals, state: State, mounted: Option<&PackEntry>) -> String {
    let pack = mounted.map_or("off".into(), |entry| format!("{} ({:.12})", entry.reference, entry.commit));
    let project = match signals.engine() {
        _ if state == State::ReadOnly => "not directive".into(),
        Some(version) => format!("directive engine {version}"),
        None => "directive".into(),
    };
    format!("deft: pack {pack}; project {project}; {}", state.name())
}

/// Puts `wanted` in the env file, if the launch has one, and returns the known line that it then holds.
fn pass_through(
    env_file: Option<&Utf8Path>,
    wanted: Option<Variable>,
    journal: &mut Journal,
) -> Result<Option<Variable>> {
    let Some(file) = env_file else { return Ok(wanted) };
    let Some(wanted) = wanted else {
        if disk::is_file(file)? {
            journal.write(file, || files::remove(file))?;
        }
        return Ok(None);
    };
    let line = |(name, value): Variable| format!("{name}={value}\n");
    journal.write(file, || files::write_cache(file, line(wanted)))?;
    let text = if journal.dry_run { Some(line(wanted)) } else { disk::read_text(file)? };
    Ok([DISABLE, ORCHESTRATOR].into_iter().find(|known| text == Some(line(*known))))
}
