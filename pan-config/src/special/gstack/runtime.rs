//! A render and its browser runtime, as general code sees them.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::browser;
use super::render::Render;
use super::setup::RENDER;
use crate::special::runtime::{BrowserPlan, Runtime};

impl Runtime for Render<'_> {
    fn prepared_dir(&self) -> Utf8PathBuf {
        self.dir()
    }

    fn command(&self) -> String {
        RENDER.words(&self.dir(), &self.pack.dir.state()).join(" ")
    }

    fn require_prepared(&self) -> Result<()> {
        self.require_done()
    }

    fn check(&self, with_browser: bool) -> Result<()> {
        self.check_requirements(with_browser)
    }

    fn prepare(&self) -> Result<()> {
        self.settle()?;
        if !RENDER.is_done(&self.dir())? {
            self.run_setup()?;
        }
        if self.pack.entry.browser { self.build_browser() } else { Ok(()) }
    }

    /// What cannot be read is of no use to a skill, and [`Self::require_browser`] says why.
    fn has_browser(&self) -> bool {
        browser::is_built(self).unwrap_or(false)
    }

    fn has_complete_browser(&self) -> bool {
        browser::is_complete(self).unwrap_or(false)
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
