//! A launch as one value, which is either shown or carried out.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result};
use camino::Utf8Path;

use super::Options;
use super::decide::Launch;
use crate::harness::{Draft, Harness, InstalledFlags};
use crate::home::{self, Home};
use crate::listing::Listing;
use crate::model::variables::{LAUNCH_DIR_VARIABLE, PROJECT_VARIABLE};
use crate::model::{Additions, Journal};
use crate::resolve::Agent;
use crate::special;
use crate::sys::lock::Lock;
use crate::sys::{disk, env, files, programs};

#[derive(Default)]
pub struct Plan {
    /// All of the harness's arguments: the user's and ours.
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, String>,
    /// Inherited variables that held for another launch alone.
    pub unset: Vec<&'static str>,
    pub additions: Additions,
    /// For a dry run, unless the settings are broken.
    pub listing: Option<Listing>,
    pub journal: Journal,
    /// Why the launch was left alone, if it was.
    pub passed_through: Option<&'static str>,
}

impl Plan {
    pub fn untouched(args: &[OsString], reason: &'static str) -> Self {
        Self { args: args.to_vec(), passed_through: Some(reason), ..Self::default() }
    }

    /// `program` is `None` in a dry run of a harness that is not installed.
    pub fn new(options: &Options, command: &OsStr, args: &[OsString], program: Option<&Path>) -> Self {
        let mut plan = Self { args: args.to_vec(), ..Self::default() };
        plan.journal.dry_run = options.dry_run;
        if let Err(error) = plan.extend(options, command, program) {
            plan.journal.warn_about("skill packs and context not applied", &error);
        }
        plan
    }

    fn extend(&mut self, options: &Options, command: &OsStr, program: Option<&Path>) -> Result<()> {
        let harness = options.harness.with_context(|| {
            format!("{} is not {}; say which it is with --harness", command.display(), Harness::names("or"))
        })?;
        if let Some(dir) = &options.private_home {
            self.env.insert(harness.facts().config_variable.into(), dir.to_string());
        }
        if !harness.starts_agent(&self.args) {
            self.passed_through = Some("these arguments start no agent");
            return Ok(());
        }
        let home = &Home::from_env()?;
        let flags = InstalledFlags::new(home, program, harness.facts());
        if flags.is_namesake() {
            self.passed_through = Some("this is another program with the harness's name");
            return Ok(());
        }
        let mut dir = home::working_directory()?;
        if let Some(other) = harness.directory_in(&self.args) {
            dir = files::real_path(&dir.join(other));
        }
        let chosen =
            harness.config_dir_in(&self.args).and_then(|dir| camino::absolute_utf8(home.expand(dir)).ok());
        let config_dir = options.private_home.clone().or(chosen).unwrap_or_else(|| harness.config_dir(home));

        // Keeps gc out until the journal holds every file that the harness will read.
        let _packs = Lock::shared_briefly(&home.packs());
        let agent = &Agent {
            harness,
            config_dir,
            is_private: options.private_home.is_some(),
            name: options.agent.clone(),
            builds_mount: true,
        };
        let launch = Launch { home, dir: &dir, flags: &options.flags, agent, is_strict: options.strict };
        if options.dry_run {
            (self.additions, self.listing) = launch.decide(&mut self.journal);
        } else {
            self.additions = launch.recall_or_decide(&mut self.journal);
        }

        self.export();
        let offered = self.offer_bridge(home, &dir);
        self.journal.attempt("hooks and servers will fail", offered);
        harness.apply(&mut Draft {
            home,
            facts: harness.facts(),
            config_dir: &agent.config_dir,
            is_private: agent.is_private,
            agent: agent.name.as_deref(),
            additions: &self.additions,
            flags,
            env: &mut self.env,
            args: &mut self.args,
            journal: &mut self.journal,
        });
        Ok(())
    }

    /// Makes this program the one that runs the code of the mounted plugins, and tells it of this launch.
    fn offer_bridge(&mut self, home: &Home, dir: &Utf8Path) -> Result<()> {
        let Additions { mount, scope, .. } = &self.additions;
        if mount.iter().flat_map(|mount| &mount.units).all(|unit| unit.bridged.is_empty()) {
            return Ok(());
        }

        let project = scope.project.as_ref().map(|project| project.key.clone());
        self.env.insert(LAUNCH_DIR_VARIABLE.into(), dir.to_string());
        self.env.insert(PROJECT_VARIABLE.into(), project.unwrap_or_default());

        let (own, _) = programs::own().context("cannot tell where pan-launch is; move it to a plain path")?;
        if disk::link_target(&home.bridge())?.as_ref() != Some(own) {
            files::symlink(own, &home.bridge())?;
        }
        Ok(())
    }

    fn export(&mut self) {
        for (name, value) in special::ALL.iter().flat_map(|integration| integration.facts().own_variables) {
            if env::variable_os(name).is_some_and(|inherited| inherited == *value) {
                self.unset.push(name);
            }
        }
        for (name, value) in self.additions.contributions.iter().flat_map(|contribution| &contribution.env) {
            self.env.insert((*name).to_owned(), value.clone());
        }
    }

    /// Every variable that the agent's own commands inherit from this launch.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let of_session =
            self.additions.contributions.iter().flat_map(|contribution| &contribution.session_env);
        let of_session = of_session.map(|(name, value)| (*name, value.as_str()));
        self.env.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(of_session)
    }
}
