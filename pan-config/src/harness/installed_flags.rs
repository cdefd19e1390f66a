//! Which of the flags that we use an installed harness has: asked once per binary.

use std::cell::OnceCell;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::facts::Facts;
use crate::home::Home;
use crate::sys::{disk, files, process};
use crate::text::Digest;

const TIME_LIMIT: Duration = Duration::from_secs(5);
/// A version manager's shim stays the same file when the harness behind it is upgraded.
const RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Tells a record that lists nothing from one that has lost its content.
const END: &str = ".\n";

/// What the record of an unrelated program lacks.
const IDENTITY: &str = "being the harness";

pub struct InstalledFlags<'a> {
    home: &'a Home,
    program: Option<&'a Path>,
    facts: &'static Facts,
    /// The flags that are not there, one per line.
    missing: OnceCell<String>,
}

impl<'a> InstalledFlags<'a> {
    pub fn new(home: &'a Home, program: Option<&'a Path>, facts: &'static Facts) -> Self {
        Self { home, program, facts, missing: OnceCell::new() }
    }

    /// Whether the program is not the harness at all.
    pub fn is_namesake(&self) -> bool {
        !self.facts.namesake.is_empty() && !self.has(IDENTITY)
    }

    pub fn has(&self, feature: &str) -> bool {
        !self
            .missing
            .get_or_init(|| self.recall_or_ask().unwrap_or_default())
            .lines()
            .any(|line| line == feature)
    }

    fn recall_or_ask(&self) -> Option<String> {
        let program = self.program?;
        #[allow(clippy::disallowed_methods, reason = "flags are asked after a launch has decided")]
        let file = program.metadata().ok()?;
        let identity =
            (file.dev(), file.ino(), file.len(), file.mtime(), file.mtime_nsec(), self.facts.flags);
        let record = self.home.flag_records().join(Digest::default().add(format!("{identity:?}")).short());
        // A record that cannot be read is made anew.
        let age = || disk::status(&record).ok()?.age();
        let is_current = |missing: &String| missing.is_empty() || age().is_some_and(|age| age < RETRY_AFTER);
        let recalled =
            disk::read_text(&record).ok().flatten().and_then(|text| Some(text.strip_suffix(END)?.to_owned()));
        recalled.filter(is_current).or_else(|| {
            let help = process::run(Command::new(program).arg("--help").env("PAN_LAUNCH", "off"), TIME_LIMIT)
                .ok()?;
            let text = if help.succeeded() { help.stdout + &help.stderr } else { String::new() };
            let missing = self.missing_from(&text);
            let _ = files::write_cache(&record, format!("{missing}{END}"));
            Some(missing)
        })
    }

    /// Output that lists no options, such as a wrapper's, says nothing about the harness.
    fn missing_from(&self, help: &str) -> String {
        let words: Vec<_> = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
        let has_any = |known: &[&str]| words.iter().any(|word| known.contains(word));
        if has_any(self.facts.namesake) && !has_any(self.facts.flags) {
            return format!("{IDENTITY}\n");
        }
        let lists_options =
            words.iter().any(|word| word.starts_with("--") && !["--", "--help", "--version"].contains(word));
        let missing = self.facts.flags.iter().filter(|feature| lists_options && !words.contains(feature));
        missing.map(|feature| format!("{feature}\n")).collect()
    }
}
