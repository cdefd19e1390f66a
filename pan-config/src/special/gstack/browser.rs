//! The browser runtime: packages and binaries inside a render, and Chromium beside the renders.

use anyhow::{Result, bail};
use camino::Utf8PathBuf;
use fs_err as fs;
use serde::Serialize;

use super::setup::BROWSER;
use super::{Runtime, read_json};
use crate::sys::files;

/// What the build adds to a render.
const IN_RENDER: [&str; 8] = [
    BROWSER.marker,
    ".gstack-pack-browsers-path",
    "bin/gstack-global-discover",
    "browse/dist",
    "design/dist",
    "extension/lib/xterm*",
    "make-pdf/dist",
    "node_modules",
];
const CHROMIUM: &str = "playwright";
const IN_CACHE: [&str; 3] = ["bun-cache", CHROMIUM, "xdg-cache"];

/// What the build would do, for the user to consent to.
#[derive(Serialize)]
pub struct BrowserPlan {
    pub runs: String,
    pub downloads: Vec<String>,
    pub writes: Vec<Utf8PathBuf>,
}

impl Runtime<'_> {
    /// By the marker alone, since launches ask.
    pub fn has_browser(&self) -> bool {
        BROWSER.is_done(&self.render_dir())
    }

    /// Like [`Self::has_browser`], but also notices that the downloads were deleted.
    pub fn has_whole_browser(&self) -> bool {
        self.has_browser() && self.pack.dir.browser().join(CHROMIUM).is_dir()
    }

    /// Fails if the user consented to a browser runtime that is not there.
    pub fn require_browser(&self) -> Result<()> {
        if self.pack.entry.browser && !self.has_browser() {
            bail!(self.needs_sync(format!("{} browser runtime not built", self.pack.entry.id)));
        }
        Ok(())
    }

    pub fn browser_plan(&self) -> BrowserPlan {
        let package = read_json(&self.pack.extraction().join("package.json"));
        let dependencies = package["dependencies"].as_object().into_iter().flatten();
        let mut downloads: Vec<_> =
            dependencies.map(|(name, spec)| format!("{name}@{}", spec.as_str().unwrap_or("?"))).collect();
        downloads.sort();
        let playwright = package["dependencies"]["playwright"].as_str().unwrap_or("as locked");
        downloads.extend([
            "+ the packages that bun.lock pins for these (from the npm registry)".into(),
            format!("+ Chromium, its headless shell and ffmpeg for playwright {playwright}"),
            "  (about 115 MiB, from Playwright's CDN)".into(),
        ]);
        let (render, cache) = (self.render_dir(), self.pack.dir.browser());
        let in_render = IN_RENDER.iter().map(|name| render.join(name));
        BrowserPlan {
            runs: BROWSER.words(&render, &cache).join(" "),
            downloads,
            writes: in_render.chain(IN_CACHE.map(|name| cache.join(name))).collect(),
        }
    }

    pub fn build_browser(&self) -> Result<()> {
        self.require_render()?;
        if self.has_whole_browser() {
            return Ok(());
        }
        self.check(true)?;
        let (extraction, render, cache) =
            (self.pack.extraction(), self.render_dir(), self.pack.dir.browser());
        fs::create_dir_all(&cache)?;
        files::remove(&render.join(BROWSER.marker))?;
        let absent: Vec<_> =
            IN_RENDER.iter().map(|name| render.join(name)).filter(|it| !it.exists()).collect();
        let built = BROWSER.run(&self.pack.entry.id, &extraction, &render, &cache);
        if built.is_err() {
            // The script cleans up after itself, except when it is killed.
            absent.iter().try_for_each(|path| files::remove(path))?;
        }
        built
    }

    /// Renders again without the browser runtime, and deletes its downloads.
    pub fn remove_browser(&self) -> Result<()> {
        self.settle()?;
        if self.has_browser() || self.render_dir().join("node_modules").exists() {
            self.render()?;
        }
        // Other commits' renders are left to gc, but their Chromium goes now.
        for render in files::children(&self.pack.dir.renders()) {
            files::remove(&render.join(BROWSER.marker))?;
        }
        files::remove(&self.pack.dir.browser())
    }
}
