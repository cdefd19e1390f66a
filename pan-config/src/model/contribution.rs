//! What a pack adds to a launch besides files.

use std::collections::BTreeSet;

use crate::names::PackId;

/// A name with its value.
type Variable = (&'static str, String);

#[derive(Debug, Default)]
pub struct Contribution {
    /// A few words for `pan status`.
    pub summary: String,
    /// The pack whose skills depend on this: a harness gets both, or neither.
    pub bound_to: Option<PackId>,
    /// For the harness's process.
    pub env: Vec<Variable>,
    /// For the commands that the harness runs.
    pub session_env: Vec<Variable>,
    pub hooks: Vec<Hook>,
    /// Command prefixes that the agent may not run.
    pub denied_commands: Vec<&'static str>,
    /// Native skills, by directory name.
    pub hidden_skills: BTreeSet<String>,
    pub notices: Vec<String>,
}

#[derive(Debug)]
pub struct Hook {
    pub event: &'static str,
    /// For a shell.
    pub command: String,
}
