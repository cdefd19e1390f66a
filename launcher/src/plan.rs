//! A launch as one value, which is either shown or carried out.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;

use anyhow::{Context, Result};
use pan_config::home::{self, Home};
use pan_config::launch::{Additions, Journal, Launch};
use pan_config::special::deft;
use pan_config::sys::files;
use pan_config::sys::lock::Lock;

use crate::environment::{TemporaryVariable, set_variable};
use crate::harness::{self, Draft};
use crate::invocation::Invocation;
use crate::lineage::Lineage;
use crate::probe::Probe;
use crate::program::Program;

#[derive(Default)]
pub struct Plan {
    /// All of the harness's arguments: the user's and ours.
    pub args: Vec<OsString>,
    pub env: BTreeMap<String, String>,
    pub additions: Additions,
    pub journal: Journal,
    /// Why the launch was left alone, if it was.
    pub passed_through: Option<&'static str>,
}

impl Plan {
    /// `program` is `None` in a dry run of a harness that is not installed.
    pub fn new(invocation: &Invocation, lineage: &Lineage, program: Option<&Program>) -> Self {
        let mut plan = Self { args: invocation.args.clone(), ..Self::default() };
        plan.journal.dry_run = invocation.options.dry_run;
        if env::var_os("PAN_LAUNCH").is_some_and(|value| value.eq_ignore_ascii_case("off")) {
            plan.passed_through = Some("PAN_LAUNCH is off");
        } else if lineage.is_complete {
            plan.passed_through = Some("this launch has been through pan-launch already");
        } else {
            lineage.leftovers().for_each(|(name, before)| set_variable(&name, before.as_deref()));
            if let Err(error) = plan.extend(invocation, program) {
                plan.journal.warn_about("skill packs and context not applied", &error);
            }
        }
        plan
    }

    fn extend(&mut self, invocation: &Invocation, program: Option<&Program>) -> Result<()> {
        let options = &invocation.options;
        let harness = options.harness.with_context(|| {
            format!(
                "{} is not claude, codex or pi; say which it is with --harness",
                invocation.command.display()
            )
        })?;
        if let Some(dir) = &options.codex_home {
            self.env.insert("CODEX_HOME".into(), dir.to_string());
        }
        let driver = harness::driver(harness);
        if !driver.starts_agent(&self.args) {
            self.passed_through = Some("these arguments start no agent");
            return Ok(());
        }
        let home = Home::from_env()?;
        let mut dir = home::working_directory()?;
        if let Some(other) = driver.directory(&self.args) {
            dir = files::real_path(&dir.join(other));
        }
        // The option means the same as the variable, which is what the library goes by.
        let _moved =
            driver.config_dir(&self.args).map(|dir| TemporaryVariable::set(harness.config_variable(), dir));

        // Keeps gc out until the journal holds every file that the harness will read.
        let _packs = Lock::shared_briefly(&home.packs());
        let launch = Launch { home: &home, options, harness, dir: &dir };
        self.additions = launch.additions(&mut self.journal);
        self.export();
        let probe = Probe::new(&home, program.map(|program| program.path.as_path()), driver.features());
        driver.apply(&mut Draft {
            launch,
            additions: &self.additions,
            probe,
            args: &mut self.args,
            journal: &mut self.journal,
        });
        Ok(())
    }

    fn export(&mut self) {
        // Only a launch of ours or of Overdeck's sets this value, and it holds for one project.
        let (name, value) = deft::launch::ORCHESTRATOR;
        if env::var_os(name).is_some_and(|inherited| inherited == value) {
            set_variable(name, None);
        }
        self.env.extend(self.additions.env.iter().map(|(name, value)| (name.to_string(), value.clone())));
    }
}
