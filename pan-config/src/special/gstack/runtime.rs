//! Running gstack's `setup`: the render, and the browser runtime inside it.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use fs_err as fs;
use serde::Serialize;
use serde_json::Value;

use crate::error::problem;
use crate::names::short_commit;
use crate::pack::Cached;
use crate::sys::files;
use crate::sys::process::{self, Outcome};

struct Step {
    what: &'static str,
    /// Is 1 in `pack-mode.json` if the commit has this step, and in `marker` once it has succeeded.
    key: &'static str,
    marker: &'static str,
    limit: Duration,
}

const RENDER: Step = Step {
    what: "render",
    key: "packMode",
    marker: ".gstack-pack.json",
    limit: Duration::from_secs(10 * 60),
};
const BROWSER: Step = Step {
    what: "browser build",
    key: "packBrowser",
    marker: ".gstack-pack-browser.json",
    limit: Duration::from_secs(30 * 60),
};

/// What the browser step would do, for the user to consent to.
#[derive(Serialize)]
pub struct BrowserPlan {
    pub runs: String,
    pub downloads: Vec<String>,
    pub writes: Vec<Utf8PathBuf>,
}

pub struct Runtime<'a> {
    pack: &'a Cached<'a>,
}

impl<'a> Runtime<'a> {
    pub fn of(pack: &'a Cached<'a>) -> Self {
        Self { pack }
    }

    pub fn render_dir(&self) -> Utf8PathBuf {
        self.pack.dir.renders().join(&self.pack.entry.commit)
    }

    fn is_done(&self, step: &Step) -> bool {
        read_json(&self.render_dir().join(step.marker))[step.key] == 1
    }

    pub fn has_browser(&self) -> bool {
        self.is_done(&BROWSER)
    }

    fn sync_hint(&self) -> String {
        format!("run pan skills pack sync {}", self.pack.entry.id)
    }

    pub fn require_render(&self) -> Result<()> {
        if !self.is_done(&RENDER) {
            bail!(problem(format_args!("skill pack {} not rendered", self.pack.entry.id), self.sync_hint()));
        }
        Ok(())
    }

    /// Fails if the user consented to a browser runtime that is not there.
    pub fn require_browser(&self) -> Result<()> {
        if self.pack.entry.browser && !self.has_browser() {
            bail!(problem(
                format_args!("{} browser runtime not built", self.pack.entry.id),
                self.sync_hint()
            ));
        }
        Ok(())
    }

    /// What must hold before the user is asked. Runs none of the pack's code.
    pub fn check(&self, with_browser: bool) -> Result<()> {
        let (id, commit) = (&self.pack.entry.id, short_commit(&self.pack.entry.commit));
        let modes = read_json(&self.pack.extraction().join("pack-mode.json"));
        let mut steps = [&RENDER].into_iter().chain(with_browser.then_some(&BROWSER));
        if let Some(step) = steps.find(|step| modes[step.key] != 1) {
            let message = format!("pack {id}: commit {commit} has no pack-mode.json with {}: 1", step.key);
            bail!(problem(message, "use a recent commit of the eltmon/gstack fork"));
        }
        if let Some(refused) =
            self.render_dir().as_str().chars().find(|c| !c.is_ascii_alphanumeric() && !"_.@+/-".contains(*c))
        {
            let message = format!(
                "pack {id} cannot be rendered in {}: its setup refuses {refused:?} in a path",
                self.pack.dir.path()
            );
            bail!(problem(message, "set OVERDECK_HOME to a path without spaces or accents"));
        }
        if !process::run(Command::new("bun").arg("--version"), Duration::from_secs(10))
            .is_ok_and(|bun| bun.succeeded())
        {
            bail!(problem(
                format_args!("pack {id} needs bun on PATH (https://bun.sh)"),
                "install bun, then repeat the command"
            ));
        }
        Ok(())
    }

    fn arguments(&self, step: &Step) -> [String; 5] {
        let (render, dir) = (self.render_dir().into(), &self.pack.dir);
        if step.key == RENDER.key {
            ["setup".into(), "--pack-root".into(), render, "--pack-state-root".into(), dir.state().into()]
        } else {
            [
                "setup".into(),
                "--pack-browser".into(),
                render,
                "--pack-browser-cache".into(),
                dir.browser().into(),
            ]
        }
    }

    pub fn render_command(&self) -> String {
        format!("bash {}", self.arguments(&RENDER).join(" "))
    }

    pub fn browser_plan(&self) -> BrowserPlan {
        let package = read_json(&self.pack.extraction().join("package.json"));
        let dependencies = package["dependencies"].as_object().into_iter().flatten();
        let mut downloads: Vec<_> =
            dependencies.map(|(name, spec)| format!("{name}@{}", spec.as_str().unwrap_or("?"))).collect();
        downloads.sort();
        let playwright = package["dependencies"]["playwright"].as_str().unwrap_or("as locked");
        downloads.push("+ their locked dependencies from bun.lock (the npm registry)".into());
        downloads.push(format!("Chromium, its headless shell and ffmpeg for playwright {playwright} (Playwright CDN, about 115 MiB)"));
        let in_render = [
            "node_modules",
            "browse/dist",
            "design/dist",
            "make-pdf/dist",
            "bin/gstack-global-discover",
            "extension/lib/xterm*",
            BROWSER.marker,
            ".gstack-pack-browsers-path",
        ];
        let in_cache =
            ["bun-cache", "playwright", "xdg-cache"].map(|name| self.pack.dir.browser().join(name));
        BrowserPlan {
            runs: format!("bash {}", self.arguments(&BROWSER).join(" ")),
            downloads,
            writes: in_render.into_iter().map(|name| self.render_dir().join(name)).chain(in_cache).collect(),
        }
    }

    /// Does whichever steps the user consented to and are not done. The caller holds the pack's lock.
    pub fn prepare(&self) -> Result<()> {
        self.put_back_previous()?;
        if !self.is_done(&RENDER) {
            self.render()?;
        }
        if self.pack.entry.browser { self.build_browser() } else { Ok(()) }
    }

    pub fn build_browser(&self) -> Result<()> {
        self.require_render()?;
        if self.has_browser() {
            return Ok(());
        }
        self.check(true)?;
        fs::create_dir_all(self.pack.dir.browser())?;
        let built = self.run(&BROWSER);
        if built.is_err() {
            files::remove(&self.render_dir().join(BROWSER.marker))?;
        }
        built
    }

    /// Renders again without the browser runtime, and deletes its downloads.
    pub fn remove_browser(&self) -> Result<()> {
        self.put_back_previous()?;
        if self.has_browser() || self.pack.dir.browser().exists() {
            self.render()?;
        }
        files::remove(&self.pack.dir.browser())
    }

    /// A render holds its own absolute path, so it is built in place while the old one waits aside.
    fn render(&self) -> Result<()> {
        self.check(false)?;
        fs::create_dir_all(self.pack.dir.state())?;
        fs::create_dir_all(self.pack.dir.renders())?;
        if self.render_dir().exists() {
            fs::rename(self.render_dir(), self.previous_dir())?;
        }
        let rendered = self.run(&RENDER);
        if rendered.is_err() {
            files::remove(&self.render_dir())?;
        }
        self.put_back_previous().and(rendered)
    }

    fn previous_dir(&self) -> Utf8PathBuf {
        self.pack.dir.renders().join(format!("previous-{}", self.pack.entry.commit))
    }

    /// Ends a render that failed or was killed by restoring the one before, and drops that otherwise.
    fn put_back_previous(&self) -> Result<()> {
        if self.previous_dir().exists() && !self.is_done(&RENDER) {
            files::remove(&self.render_dir())?;
            fs::rename(self.previous_dir(), self.render_dir())?;
        }
        files::remove(&self.previous_dir())
    }

    fn run(&self, step: &Step) -> Result<()> {
        let id = &self.pack.entry.id;
        let mut setup = Command::new("bash");
        setup.args(self.arguments(step)).current_dir(self.pack.extraction());
        let finished =
            process::run_with_status(&mut setup, step.limit, &format!("Running the {} of {id}", step.what))?;
        let failure = match finished.outcome {
            Outcome::Succeeded if self.is_done(step) => return Ok(()),
            Outcome::Succeeded => format!("did not write {}", step.marker),
            Outcome::Failed => "failed".into(),
            Outcome::TimedOut => format!("was stopped after {} minutes", step.limit.as_secs() / 60),
        };
        let lines: Vec<_> =
            if finished.stderr.trim().is_empty() { &finished.stdout } else { &finished.stderr }
                .lines()
                .collect();
        let tail: String =
            lines[lines.len().saturating_sub(20)..].iter().map(|line| format!("\n  | {line}")).collect();
        bail!(problem(
            format_args!("the {} of pack {id} {failure}{tail}", step.what),
            "fix the cause, then repeat the command"
        ))
    }
}

fn read_json(path: &Utf8Path) -> Value {
    files::peek(path).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}
