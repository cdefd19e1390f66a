//! The browser runtime: packages and binaries inside a render, and Chromium beside the renders.

use anyhow::{Result, bail};
use fs_err as fs;
use serde_json::Value;

use super::render::Render;
use super::setup::{BROWSER, read_json};
use crate::special::runtime::BrowserPlan;
use crate::sys::{disk, files};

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

pub fn is_built(render: &Render<'_>) -> Result<bool> {
    BROWSER.is_done(&render.dir())
}

pub fn is_complete(render: &Render<'_>) -> Result<bool> {
    Ok(is_built(render)? && disk::is_dir(&render.pack.dir.browser().join(CHROMIUM))?)
}

pub fn require(render: &Render<'_>) -> Result<()> {
    if render.pack.entry.browser && !is_built(render)? {
        bail!(render.needs_sync(format!("{} browser runtime not built", render.pack.entry.id)));
    }
    Ok(())
}

pub fn plan(render: &Render<'_>) -> BrowserPlan {
    let mut downloads = Vec::new();
    let package = read_json(&render.pack.extraction().join("package.json")).unwrap_or_else(|error| {
        downloads.push(format!("the packages of a list that cannot be shown: {error:#}"));
        Value::Null
    });
    let dependencies = package["dependencies"].as_object().into_iter().flatten();
    downloads.extend(dependencies.map(|(name, spec)| format!("{name}@{}", spec.as_str().unwrap_or("?"))));
    downloads.sort();
    let playwright = package["dependencies"]["playwright"].as_str().unwrap_or("as locked");
    downloads.extend([
        "+ the packages that bun.lock pins for these (from the npm registry)".into(),
        format!("+ Chromium, its headless shell and ffmpeg for playwright {playwright}"),
        "  (about 115 MiB, from Playwright's CDN)".into(),
    ]);
    let (dir, cache) = (render.dir(), render.pack.dir.browser());
    let in_render = IN_RENDER.iter().map(|name| dir.join(name));
    BrowserPlan {
        runs: BROWSER.words(&dir, &cache).join(" "),
        downloads,
        writes: in_render.chain(IN_CACHE.map(|name| cache.join(name))).collect(),
    }
}

pub fn build(render: &Render<'_>) -> Result<()> {
    render.require_done()?;
    if is_complete(render)? {
        return Ok(());
    }
    render.check_requirements(true)?;
    let (extraction, dir, cache) = (render.pack.extraction(), render.dir(), render.pack.dir.browser());
    fs::create_dir_all(&cache)?;
    files::remove(&dir.join(BROWSER.marker))?;
    let mut absent = Vec::new();
    for path in IN_RENDER.map(|name| dir.join(name)) {
        if !disk::exists(&path)? {
            absent.push(path);
        }
    }

    let built = BROWSER.run(&render.pack.entry.id, &extraction, &dir, &cache);
    if built.is_err() {
        // The script cleans up after itself, except when it is killed.
        absent.iter().try_for_each(|path| files::remove(path))?;
    }
    built
}

pub fn remove(render: &Render<'_>) -> Result<()> {
    render.settle()?;
    if is_built(render)? || disk::exists(&render.dir().join("node_modules"))? {
        render.run_setup()?;
    }
    // Other commits' renders are left to gc, but their Chromium goes now.
    for dir in disk::children(&render.pack.dir.prepared())? {
        files::remove(&dir.join(BROWSER.marker))?;
    }
    files::remove(&render.pack.dir.browser())
}
