//! The two things that gstack's `setup` script does in pack mode.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use serde_json::Value;

use crate::error::problem;
use crate::sys::disk;
use crate::sys::process::{self, Finished, Outcome};

/// How much of a failed step's output its error quotes.
const QUOTED_LINES: usize = 20;

pub struct Step {
    what: &'static str,
    /// Before the render's directory, and before the one that outlives it.
    flags: [&'static str; 2],
    /// Is 1 in `pack-mode.json` if the commit has this step, and in `marker` once it has succeeded.
    pub key: &'static str,
    pub marker: &'static str,
    minutes: u64,
}

pub const RENDER: Step = Step {
    what: "render",
    flags: ["--pack-root", "--pack-state-root"],
    key: "packMode",
    marker: ".gstack-pack.json",
    minutes: 10,
};

pub const BROWSER: Step = Step {
    what: "browser build",
    flags: ["--pack-browser", "--pack-browser-cache"],
    key: "packBrowser",
    marker: ".gstack-pack-browser.json",
    minutes: 30,
};

impl Step {
    pub fn is_offered(&self, extraction: &Utf8Path) -> Result<bool> {
        Ok(read_json(&extraction.join("pack-mode.json"))?[self.key] == 1)
    }

    pub fn is_done(&self, render: &Utf8Path) -> Result<bool> {
        Ok(read_json(&render.join(self.marker))?[self.key] == 1)
    }

    pub fn words<'a>(&self, render: &'a Utf8Path, shared: &'a Utf8Path) -> [&'a str; 6] {
        ["bash", "setup", self.flags[0], render.as_str(), self.flags[1], shared.as_str()]
    }

    pub fn run(&self, id: &str, extraction: &Utf8Path, render: &Utf8Path, shared: &Utf8Path) -> Result<()> {
        let [bash, arguments @ ..] = self.words(render, shared);
        let task = format!("the {} of pack {id}", self.what);
        let finished = process::run_with_status(
            Command::new(bash).args(arguments).current_dir(extraction),
            Duration::from_secs(self.minutes * 60),
            &format!("Running {task}"),
        );
        let finished = finished.with_context(|| format!("{task} did not finish"))?;
        if !(finished.succeeded() && self.is_done(render)?) {
            let message = format!("{task} {}", self.failure(&finished));
            bail!(problem(message, "fix the cause, then repeat the command"));
        }
        Ok(())
    }

    fn failure(&self, Finished { outcome, stdout, stderr }: &Finished) -> String {
        let how = match outcome {
            Outcome::Succeeded => format!("did not write {}", self.marker),
            Outcome::Failed => "failed".into(),
            Outcome::TimedOut => format!("was stopped after {} minutes", self.minutes),
        };
        let output = if stderr.trim().is_empty() { stdout } else { stderr };
        // A progress bar redraws its line, and only the last state matters.
        let lines: Vec<_> = output.trim_end().lines().filter_map(|line| line.rsplit('\r').next()).collect();
        let quoted = &lines[lines.len().saturating_sub(QUOTED_LINES)..];
        quoted.iter().fold(how, |message, line| message + "\n  | " + &line.replace('\t', "    "))
    }
}

/// Null for a file that is missing, or that a killed `setup` left half written.
pub fn read_json(path: &Utf8Path) -> Result<Value> {
    let text = disk::read_lossy(path)?.unwrap_or_default();
    Ok(serde_json::from_str(&text).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_that_ran_out_of_time_names_its_limit_and_its_last_output() {
        let stdout = "install\n\t10%\r\t90%\n\n".into();
        let stopped = Finished { outcome: Outcome::TimedOut, stdout, stderr: String::new() };
        assert_eq!(RENDER.failure(&stopped), "was stopped after 10 minutes\n  | install\n  |     90%");
        assert!(BROWSER.failure(&stopped).starts_with("was stopped after 30 minutes\n"));
    }
}
