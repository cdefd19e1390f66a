//! What an earlier launch tells a later one, through the environment.
//!
//! A later launch is one of two things. Either the program that we started was a wrapper that
//! looked the harness up again and found us, so the launch is already complete. Or an agent is
//! starting another agent, which gets a fresh launch without the variables of the outer one.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::os::unix::process::parent_id;
use std::path::PathBuf;

use pan_config::launch::Plan;
use pan_config::text::Digest;
use serde::{Deserialize, Serialize};

use crate::invocation::Invocation;

pub const VARIABLE: &str = "PAN_LAUNCH_VIA";

/// Identical launches in a row that prove a loop, when process ids do not.
const ROUNDS_OF_A_LOOP: u32 = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Lineage {
    pid: u32,
    /// Of the working directory and the harness.
    place: String,
    /// How many arguments were passed on, and their digest.
    args: (usize, String),
    /// Whether those arguments held some of ours.
    extended: bool,
    /// How often this same launch has come back to us.
    pub rounds: u32,
    /// The programs that it has been handed to.
    pub tried: Vec<PathBuf>,
    /// Each variable that it set: a digest of the value, and the one before.
    exported: BTreeMap<String, (String, Option<String>)>,
    #[serde(skip)]
    pub is_complete: bool,
}

impl Lineage {
    pub fn of(invocation: &Invocation) -> Self {
        let inherited = env::var(VARIABLE).ok().and_then(|text| serde_json::from_str::<Self>(&text).ok());
        let Some(outer) = inherited else { return Self::default() };
        let tail = invocation.args.len().checked_sub(outer.args.0).map(|start| &invocation.args[start..]);
        let same_place = outer.place == place(invocation);
        let same_args = same_place && tail.is_some_and(|tail| fingerprint(tail) == outer.args);
        // An agent's own command is its child too, and ends in its arguments if it has none.
        let is_wrapper_child =
            outer.pid == parent_id() && (outer.exported.is_empty() || invocation.args.len() == outer.args.0);
        let is_complete = (same_place && outer.pid == std::process::id())
            || (same_args && (outer.extended || is_wrapper_child || outer.rounds >= ROUNDS_OF_A_LOOP));
        Self {
            rounds: if is_complete || same_args { outer.rounds.saturating_add(1) } else { 0 },
            tried: if is_complete { outer.tried } else { Vec::new() },
            is_complete,
            ..outer
        }
    }

    /// The variables of an outer launch that nobody has changed since, with their former values.
    pub fn leftovers(&self) -> impl Iterator<Item = (String, Option<String>)> {
        let untouched = self
            .exported
            .iter()
            .filter(|(name, (ours, _))| env::var(name).is_ok_and(|value| digest(&value) == *ours));
        untouched.map(|(name, (_, before))| (name.clone(), before.clone()))
    }

    /// The value of [`VARIABLE`] for a harness that is about to start with `plan`.
    pub fn pass_on(mut self, invocation: &Invocation, program: PathBuf, plan: &Plan) -> String {
        if !self.is_complete {
            let exports =
                plan.variables().map(|(name, value)| (name.to_owned(), (digest(value), env::var(name).ok())));
            (self.exported, self.extended) = (exports.collect(), plan.args != invocation.args);
        }
        self.tried.push(program);
        let next =
            Self { pid: std::process::id(), place: place(invocation), args: fingerprint(&plan.args), ..self };
        serde_json::to_string(&next).unwrap_or_default()
    }
}

fn digest(value: &str) -> String {
    Digest::default().add(value).short()
}

fn place(invocation: &Invocation) -> String {
    let dir = env::current_dir().unwrap_or_default();
    let harness = invocation.options.harness.map_or("", |harness| harness.name());
    Digest::default().add(dir.as_os_str().as_encoded_bytes()).add(harness).short()
}

fn fingerprint(args: &[OsString]) -> (usize, String) {
    let mut digest = Digest::default();
    for arg in args {
        digest.add(arg.as_encoded_bytes());
    }
    (args.len(), digest.short())
}
