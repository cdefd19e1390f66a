//! A commit's render: its skills and scripts, rewritten to call each other where they are.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use fs_err as fs;

use super::setup::{BROWSER, RENDER};
use crate::error::problem;
use crate::model::Extracted;
use crate::sys::{disk, files, process};

pub struct Render<'a> {
    pub pack: &'a Extracted<'a>,
}

impl Render<'_> {
    pub fn dir(&self) -> Utf8PathBuf {
        self.pack.dir.prepared().join(&*self.pack.entry.commit)
    }

    pub fn require_done(&self) -> Result<()> {
        let id = &self.pack.entry.id;
        if !RENDER.is_done(&self.dir())? {
            bail!(self.needs_sync(format!("skill pack {id} not rendered")));
        }
        Ok(())
    }

    /// Runs none of the pack's code.
    pub fn check_requirements(&self, with_browser: bool) -> Result<()> {
        let (id, commit) = (&self.pack.entry.id, self.pack.entry.commit.short());
        for step in [RENDER].into_iter().chain(with_browser.then_some(BROWSER)) {
            if !step.is_offered(&self.pack.extraction())? {
                let message =
                    format!("pack {id}: commit {commit} has no pack-mode.json with {}: 1", step.key);
                bail!(problem(message, "use a recent commit of the eltmon/gstack fork"));
            }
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

    pub fn needs_sync(&self, message: String) -> anyhow::Error {
        problem(message, format_args!("run pan skills pack sync {}", self.pack.entry.id))
    }

    /// A render holds its own absolute path, so it is built in place while the old one waits aside.
    pub fn run_setup(&self) -> Result<()> {
        self.check_requirements(false)?;
        let (render, state) = (self.dir(), self.pack.dir.state());
        fs::create_dir_all(&state)?;
        fs::create_dir_all(self.pack.dir.prepared())?;
        if disk::exists(&render)? {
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
    pub fn settle(&self) -> Result<()> {
        let (render, previous) = (self.dir(), self.previous_dir());
        if disk::exists(&previous)? && !RENDER.is_done(&render)? {
            files::remove(&render)?;
            fs::rename(&previous, render)?;
        }
        files::remove(&previous)
    }
}
