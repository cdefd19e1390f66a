//! A finished command, and what tests ask of it.

use std::process::Command;

use serde_json::Value;

#[derive(Debug)]
#[must_use = "check how it ended"]
pub struct Run {
    pub command: String,
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A run that ended as expected.
#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let words = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        Self {
            command: words,
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Output {
        assert_eq!(self.status, Some(status), "{}\n{}{}", self.command, self.stdout, self.stderr);
        Output { stdout: self.stdout, stderr: self.stderr }
    }

    #[track_caller]
    pub fn ok(self) -> Output {
        self.exits(0)
    }

    /// Exit status 1, with `message` on stderr.
    #[track_caller]
    pub fn fails(self, message: &str) -> Output {
        self.exits(1).warns(message)
    }
}

impl Output {
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn silently(self) -> Self {
        assert_eq!(self.stderr, "");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }

    /// What a fake harness was started with.
    pub fn args(&self) -> Vec<&str> {
        self.stdout.split_terminator('\0').collect()
    }

    pub fn values_of(&self, flag: &str) -> Vec<String> {
        self.args().windows(2).filter(|pair| pair[0] == flag).map(|pair| pair[1].to_owned()).collect()
    }

    /// The value of a flag that the fake harness got exactly once.
    #[track_caller]
    pub fn value_of(&self, flag: &str) -> String {
        let mut values = self.values_of(flag);
        assert_eq!(values.len(), 1, "{flag} in {:?}\n{}", self.args(), self.stderr);
        values.remove(0)
    }
}
