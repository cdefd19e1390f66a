//! How a harness starts the bridge at an event.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde::Serialize;
use serde_json::Value;

use super::dialect::{Dialect, EVENTS_FILE};
use crate::harness::draft::{Draft, read_launch_file};
use crate::model::hooks::{Event, LONGEST_TIMEOUT, Verdict};
use crate::model::{Mount, PartKind};
use crate::text::shell_word;

pub const NO_HOOKS: &str = "hooks not applied";

/// The bridge times each hook. A harness that gave up on it sooner would let the call through.
pub const TIMEOUT_SECONDS: u64 = 2 * LONGEST_TIMEOUT.as_secs();

#[derive(Serialize)]
pub struct Invocation {
    program: Utf8PathBuf,
    args: Vec<String>,
    /// The answer that stands if the bridge gives none.
    fallback: Value,
}

impl Invocation {
    /// For all hooks on `event` of the plugins with these launch directories.
    pub fn new(dialect: &Dialect, bridge: &Utf8Path, event: Event, launch_dirs: &[Utf8PathBuf]) -> Self {
        Self::of("hook", dialect, bridge, event, launch_dirs.iter().map(|dir| dir.to_string()))
    }

    /// One for each event that a mounted plugin has hooks for.
    pub fn all(dialect: &Dialect, draft: &mut Draft<'_>, mount: Option<&Mount>) -> BTreeMap<Event, Self> {
        let mut launch_dirs = BTreeMap::<Event, Vec<_>>::new();
        for file in draft.bridge_files(mount, PartKind::Hooks, EVENTS_FILE) {
            let events = draft.journal.attempt(NO_HOOKS, read_launch_file::<Vec<Event>>(&file));
            for event in events.into_iter().flatten() {
                launch_dirs.entry(event).or_default().extend(file.parent().map(Utf8Path::to_owned));
            }
        }

        let bridge = draft.home.bridge();
        launch_dirs
            .into_iter()
            .map(|(event, dirs)| (event, Self::new(dialect, &bridge, event, &dirs)))
            .collect()
    }

    /// For a harness that hands it to a shell.
    pub fn line(&self) -> String {
        format!("{} || {}", self.command(), self.fallback_command())
    }

    /// The line for the hook with this number, among those that a plugin has written for the harness itself.
    /// Its exit code is the hook's own, and so says nothing about the bridge.
    pub fn own_line(
        dialect: &Dialect,
        bridge: &Utf8Path,
        event: Event,
        launch_dir: &Utf8Path,
        number: usize,
    ) -> String {
        let own = Self::of("own-hook", dialect, bridge, event, [launch_dir.to_string(), number.to_string()]);
        let bridge = shell_word(bridge.as_str());
        format!("test -x {bridge} && exec {}; {}", own.command(), own.fallback_command())
    }

    fn of(
        mode: &str,
        dialect: &Dialect,
        bridge: &Utf8Path,
        event: Event,
        operands: impl IntoIterator<Item = String>,
    ) -> Self {
        let mut args = vec![mode.to_owned(), dialect.harness.to_owned(), event.to_string()];
        args.extend(operands);

        let failure = Verdict::failure(event, "pan-bridge is missing or has crashed; start the agent again");
        Self { program: bridge.to_owned(), args, fallback: (dialect.answer)(event, &failure) }
    }

    fn command(&self) -> String {
        let words = [self.program.as_str()].into_iter().chain(self.args.iter().map(String::as_str));
        words.map(shell_word).collect::<Vec<_>>().join(" ")
    }

    fn fallback_command(&self) -> String {
        format!("echo {}", shell_word(&self.fallback.to_string()))
    }
}
