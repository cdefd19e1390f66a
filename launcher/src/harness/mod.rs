//! One module per harness, which turns a launch's additions into that harness's arguments.

mod claude;
mod codex;
mod codex_config;
mod codex_mode;
mod pi;

use std::ffi::OsString;

use pan_config::harness::Harness;
use pan_config::launch::{Additions, Journal, Launch};

use crate::probe::Probe;

const NO_PACKS: &str = "skill packs not applied";
const NO_OVERRIDES: &str = "skill overrides not applied";
const NO_CONTEXT: &str = "context not applied";

/// Linux takes up to 128 KiB in one argument, its terminator included.
const MAX_ARGUMENT_BYTES: usize = (128 << 10) - 1;

pub trait Driver {
    /// If not, as for `login`, the arguments are passed on untouched.
    fn starts_agent(&self, args: &[OsString]) -> bool;

    /// The directory that the arguments send the agent to.
    fn directory<'a>(&self, _args: &'a [OsString]) -> Option<&'a str> {
        None
    }

    /// The configuration directory that the arguments choose.
    fn config_dir<'a>(&self, _args: &'a [OsString]) -> Option<&'a str> {
        None
    }

    /// The words of its `--help` that [`Self::apply`] depends on.
    fn features(&self) -> &'static [&'static str];

    fn apply(&self, draft: &mut Draft<'_>);
}

pub fn driver(harness: Harness) -> &'static dyn Driver {
    match harness {
        Harness::Claude => &claude::Claude,
        Harness::Codex => &codex::Codex,
        Harness::Pi => &pi::Pi,
    }
}

/// A plan while a driver works on it.
pub struct Draft<'a> {
    pub launch: Launch<'a>,
    pub additions: &'a Additions,
    pub probe: Probe<'a>,
    pub args: &'a mut Vec<OsString>,
    pub journal: &'a mut Journal,
}

impl Draft<'_> {
    /// Whether the installed release has `feature`. If not, warns of `loss`.
    fn can_use(&mut self, feature: &str, loss: &str) -> bool {
        let has_it = self.probe.has(feature);
        if !has_it {
            let harness = self.launch.harness;
            self.journal.warn(format!("{loss}: this release of {harness} has no {feature}; upgrade it"));
        }
        has_it
    }

    /// Ours go before the user's, where neither `--` nor a subcommand can hide them.
    fn prepend(&mut self, flag: &str, values: impl IntoIterator<Item = impl Into<OsString>>) {
        self.insert(0, flag, values);
    }

    fn insert(&mut self, at: usize, flag: &str, values: impl IntoIterator<Item = impl Into<OsString>>) {
        self.args.splice(at..at, values.into_iter().flat_map(|value| [flag.into(), value.into()]));
    }

    fn replace(&mut self, (index, argument): (usize, OsString)) {
        self.args[index] = argument;
    }
}
