//! A commit's render: its skills and scripts, rewritten to call each other where they are.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use fs_err as fs;

use super::browser;
use super::setup::{BROWSER, RENDER};
use crate::error::problem;
use crate::model::Extracted;
use crate::special::{BrowserPlan, Runtime};
use crate::sys::observe::Observe;
use crate::sys::{files, process};

pub struct Installation<'a> {
    pub pack: &'a Extracted<'a>,
}

impl Runtime for Installation<'_> {
    fn prepared_dir(&self) -> Utf8PathBuf {
        self.pack.dir.prepared().join(&*self.pack.entry.commit)
    }

    fn command(&self) -> String {
        RENDER.words(&self.prepared_dir(), &self.pack.dir.state()).join(" ")
    }

    fn require_prepared(&self) -> Result<()> {
        let id = &self.pack.entry.id;
        if !RENDER.is_done(&self.prepared_dir()) {
            bail!(self.needs_sync(format!("skill pack {id} not rendered")));
        }
        Ok(())
    }

    fn check(&self, with_browser: bool) -> Result<()> {
        let (id, commit) = (&self.pack.entry.id, self.pack.entry.commit.short());
        let mut steps = [RENDER].into_iter().chain(with_browser.then_some(BROWSER));
        if let Some(step) = steps.find(|step| !step.is_offered(&self.pack.extraction())) {
            let message = format!("pack {id}: commit {commit} has no pack-mode.json with {}: 1", step.key);
            bail!(problem(message, "use a recent commit of the eltmon/gstack fork"));
        }
        let dir = self.pack.dir.path();
        if let Some(c) = dir.as_str().chars().find(|c| !c.is_ascii_alphanumeric() && !"_.@+/-".contains(*c)) {
            let message = format!("pack {id} cannot be rendered in {dir}: its setup refuses {c:?} in a path");
            bail!(problem(message, "set OVERDECK_HOME to a path of letters, digits and _.@+/- only"));
        }
        let bun = process::run(Command::new("bun").arg("--version"), Duration::from_secs(10));
        match bun {
            Ok(bun) if bun.succeeded() => Ok(()),
            Err(error) if process::was_interrupted() => Err(error),
            _ => Err(problem(
                format_args!("pack {id} needs bun on PATH (https://bun.sh)"),
                "install bun, then repeat the command",
            )),
        }
    }

    fn prepare(&self) -> Result<()> {
        self.settle()?;
        if !RENDER.is_done(&self.prepared_dir()) {
            self.run_setup()?;
        }
        if self.pack.entry.browser { self.build_browser() } else { Ok(()) }
    }

    fn has_browser(&self) -> bool {
        browser::is_built(self)
    }

    fn has_whole_browser(&self) -> bool {
        browser::is_whole(self)
    }

    fn require_browser(&self) -> Result<()> {
        browser::require(self)
    }

    fn browser_plan(&self) -> BrowserPlan {
        browser::plan(self)
    }

    fn build_browser(&self) -> Result<()> {
        browser::build(self)
    }

    fn remove_browser(&self) -> Result<()> {
        browser::remove(self)
    }
}

impl Installation<'_> {
    pub(super) fn needs_sync(&self, message: String) -> anyhow::Error {
        problem(message, format_args!("run pan skills pack sync {}", self.pack.entry.id))
    }

    /// A render holds its own absolute path, so it is built in place while the old one waits aside.
    pub(super) fn run_setup(&self) -> Result<()> {
        self.check(false)?;
        let (render, state) = (self.prepared_dir(), self.pack.dir.state());
        fs::create_dir_all(&state)?;
        fs::create_dir_all(self.pack.dir.prepared())?;
        if render.status().exists() {
            fs::rename(&render, self.previous_dir())?;
        }
        let rendered = RENDER.run(&self.pack.entry.id, &self.pack.extraction(), &render, &state);
        if rendered.is_err() {
            files::remove(&render)?;
        }
        self.settle().and(rendered)
    }

    fn previous_dir(&self) -> Utf8PathBuf {
        self.pack.dir.prepared().join(format!("previous-{}", self.pack.entry.commit))
    }

    /// Puts back the render that waits aside if its successor failed or was killed, or else drops it.
    pub(super) fn settle(&self) -> Result<()> {
        let (render, previous) = (self.prepared_dir(), self.previous_dir());
        if previous.status().exists() && !RENDER.is_done(&render) {
            files::remove(&render)?;
            fs::rename(&previous, render)?;
        }
        files::remove(&previous)
    }
}
