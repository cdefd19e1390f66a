//! What a launch does about Deft: the kill switch, managed mode and the deny list.

use std::collections::BTreeSet;

use anyhow::Result;
use camino::Utf8Path;
use serde::Serialize;

use super::{PACK, Signals, detect};
use crate::git;
use crate::launch::{Additions, Journal};
use crate::names::IssueId;
use crate::scope::Scope;
use crate::settings::PackEntry;
use crate::sys::files;
use crate::toggles::{Level, Levels, Source};

const FLAG_FILE: &str = ".deft-directive-disable";
const FLAG_MARKER: &str = "# overdeck:deft-directive-disable";

const DISABLE: (&str, &str) = ("DEFT_DIRECTIVE_DISABLE", "1");
pub const ORCHESTRATOR: (&str, &str) = ("DEFT_ORCHESTRATOR", "overdeck");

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
    KillSwitch,
    Managed,
    Untouched,
}

impl State {
    pub fn of(signals: &Signals, scope: &Scope, levels: &Levels) -> Self {
        if !signals.is_directive_project() {
            Self::ReadOnly
        } else if is_explicitly_off(levels) {
            Self::KillSwitch
        } else if scope.project.as_ref().is_some_and(|project| project.managed_deft.is_some()) {
            Self::Managed
        } else {
            Self::Untouched
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::KillSwitch => "kill switch",
            Self::Managed => "managed",
            Self::Untouched => "untouched",
        }
    }
}

fn is_explicitly_off(levels: &Levels) -> bool {
    let decision = levels.pack(PACK);
    !decision.enabled && matches!(decision.source, Source::Own(level) if level != Level::Global)
}

/// The project's own Deft skills, if the kill switch hides them.
pub fn hidden_skills(scope: &Scope, levels: &Levels) -> BTreeSet<String> {
    let killed = is_explicitly_off(levels) && Signals::at(scope.root()).is_directive_project();
    if killed { detect::pointer_skills(scope.root()) } else { BTreeSet::new() }
}

/// `mounted` is the registry entry whose Deft skills this launch has.
pub(crate) fn apply(
    scope: &Scope,
    levels: &Levels,
    mounted: Option<&PackEntry>,
    env_file: Option<&Utf8Path>,
    additions: &mut Additions,
    journal: &mut Journal,
) {
    let signals = Signals::at(scope.root());
    let state = State::of(&signals, scope, levels);
    if state == State::ReadOnly && mounted.is_some() {
        additions.denied_commands.extend(MUTATING_COMMANDS);
    }
    // The flag is seen by every agent in the worktree, so a one-launch value leaves it alone.
    let flag =
        if levels.launch.packs.contains_key(PACK) { Ok(()) } else { update_flag(scope, state, journal) };
    match flag.and_then(|()| exports(state, env_file, journal)) {
        Ok(exports) => {
            additions.env.extend(exports.into_iter().map(|(name, value)| (name, value.to_owned())));
            additions.hidden_skills.extend(hidden_skills(scope, levels));
            if state != State::ReadOnly || mounted.is_some() {
                journal.notices.push(provenance(&signals, state, mounted));
            }
        }
        Err(error) => {
            journal.warn_about("deft integration not applied", &error);
            let _ = exports(State::Untouched, env_file, journal);
        }
    }
}

fn provenance(signals: &Signals, state: State, mounted: Option<&PackEntry>) -> String {
    let pack = mounted
        .map_or_else(|| "off".into(), |entry| format!("{} ({})", entry.reference, &entry.commit[..12]));
    let project = match signals.engine() {
        _ if state == State::ReadOnly => "not directive".into(),
        Some(version) => format!("directive engine {version}"),
        None => "directive".into(),
    };
    format!("deft: pack {pack}; project {project}; {}", state.name())
}

/// With an env file, what it holds after the write decides, and only the two known lines count.
fn exports(
    state: State,
    env_file: Option<&Utf8Path>,
    journal: &mut Journal,
) -> Result<Vec<(&'static str, &'static str)>> {
    let wanted = match state {
        State::KillSwitch => Some(DISABLE),
        State::Managed => Some(ORCHESTRATOR),
        State::ReadOnly | State::Untouched => None,
    };
    let line = |(name, value): (&str, &str)| format!("{name}={value}");
    match (env_file, wanted) {
        (Some(file), Some(wanted)) => {
            journal.write(file, || files::write_cache(file, line(wanted) + "\n"))?
        }
        (Some(file), None) if file.exists() => journal.write(file, || files::remove(file))?,
        _ => {}
    }
    let Some(file) = env_file.filter(|_| !journal.dry_run) else { return Ok(wanted.into_iter().collect()) };
    let text = files::read_text(file)?.unwrap_or_default();
    Ok([DISABLE, ORCHESTRATOR]
        .into_iter()
        .filter(|allowed| text.lines().any(|it| it == line(*allowed)))
        .collect())
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Flag {
    pub present: bool,
    pub overdeck_owned: bool,
}

impl Flag {
    pub fn at(root: &Utf8Path) -> Self {
        let path = root.join(FLAG_FILE);
        let metadata = path.symlink_metadata().ok();
        let text = metadata.as_ref().filter(|metadata| metadata.is_file()).and_then(|_| files::peek(&path));
        Self {
            present: metadata.is_some(),
            overdeck_owned: text.is_some_and(|text| text.lines().next() == Some(FLAG_MARKER)),
        }
    }
}

fn update_flag(scope: &Scope, state: State, journal: &mut Journal) -> Result<()> {
    let root = scope.root();
    let (path, flag) = (root.join(FLAG_FILE), Flag::at(root));
    let create_for =
        IssueId::of_directory(files::name(root)).filter(|_| state == State::KillSwitch && !flag.present);
    let delete = state != State::KillSwitch && flag.overdeck_owned;
    if create_for.is_none() && !delete {
        return Ok(());
    }
    if git::is_tracked(root, FLAG_FILE)? {
        journal.warn(format!("{path} is tracked by git, so it was left as it is"));
        return Ok(());
    }
    journal.write(&path, || {
        let Some(issue) = create_for else { return files::remove(&path) };
        if let Some(checkout) = &scope.checkout
            && !git::ask(root, &["check-ignore", "-q", FLAG_FILE])?.succeeded()
        {
            checkout.exclude(&format!("/{FLAG_FILE}"))?;
        }
        let text =
            format!("{FLAG_MARKER}\n# To undo: pan skills set --pack {PACK} inherit --issue {issue}\n");
        files::create_once(&path, text)
    })
}
