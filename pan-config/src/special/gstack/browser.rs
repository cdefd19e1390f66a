//! The browser runtime: packages and binaries inside a render, and Chromium beside the renders.

use anyhow::{Result, bail};
use fs_err as fs;

use super::read_json;
use super::runtime::Installation;
use super::setup::BROWSER;
use crate::special::{BrowserPlan, Runtime};
use crate::sys::files;
use crate::sys::observe::Observe;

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

pub fn is_built(installation: &Installation<'_>) -> bool {
    BROWSER.is_done(&installation.prepared_dir())
}

pub fn is_whole(installation: &Installation<'_>) -> bool {
    is_built(installation) && installation.pack.dir.browser().join(CHROMIUM).status().is_dir()
}

pub fn require(installation: &Installation<'_>) -> Result<()> {
    if installation.pack.entry.browser && !is_built(installation) {
        bail!(installation.needs_sync(format!("{} browser runtime not built", installation.pack.entry.id)));
    }
    Ok(())
}

pub fn plan(installation: &Installation<'_>) -> BrowserPlan {
    let package = read_json(&installation.pack.extraction().join("package.json"));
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
    let (render, cache) = (installation.prepared_dir(), installation.pack.dir.browser());
    let in_render = IN_RENDER.iter().map(|name| render.join(name));
    BrowserPlan {
        runs: BROWSER.words(&render, &cache).join(" "),
        downloads,
        writes: in_render.chain(IN_CACHE.map(|name| cache.join(name))).collect(),
    }
}

pub fn build(installation: &Installation<'_>) -> Result<()> {
    installation.require_prepared()?;
    if is_whole(installation) {
        return Ok(());
    }
    installation.check(true)?;
    let (extraction, render, cache) =
        (installation.pack.extraction(), installation.prepared_dir(), installation.pack.dir.browser());
    fs::create_dir_all(&cache)?;
    files::remove(&render.join(BROWSER.marker))?;
    let absent: Vec<_> =
        IN_RENDER.iter().map(|name| render.join(name)).filter(|it| !it.status().exists()).collect();
    let built = BROWSER.run(&installation.pack.entry.id, &extraction, &render, &cache);
    if built.is_err() {
        // The script cleans up after itself, except when it is killed.
        absent.iter().try_for_each(|path| files::remove(path))?;
    }
    built
}

pub fn remove(installation: &Installation<'_>) -> Result<()> {
    installation.settle()?;
    if is_built(installation) || installation.prepared_dir().join("node_modules").status().exists() {
        installation.run_setup()?;
    }
    // Other commits' renders are left to gc, but their Chromium goes now.
    for render in files::children(&installation.pack.dir.prepared()) {
        files::remove(&render.join(BROWSER.marker))?;
    }
    files::remove(&installation.pack.dir.browser())
}
