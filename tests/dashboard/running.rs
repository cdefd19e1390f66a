//! Servers that last as long as a test.

use std::io::{BufRead, BufReader, Lines};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::Value;

use crate::http::{self, PATIENCE, Reply};
use crate::support::{PAN, World};

/// A process in a group of its own, all of which ends on drop.
pub struct Running {
    pub child: Child,
    stdout: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// The rest of the first line that it prints with `marker` in it.
    pub fn text_after(&mut self, marker: &str) -> String {
        let found = self.stdout.find_map(|line| Some(line.unwrap().split_once(marker)?.1.to_owned()));
        found.unwrap_or_else(|| panic!("it ended without printing {marker:?}"))
    }

    pub fn signal(&self, signal: Signal) {
        let _ = killpg(Pid::from_raw(self.child.id().cast_signed()), signal);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::SIGKILL);
            let _ = self.child.wait();
        }
    }
}

pub struct Dashboard {
    pub process: Running,
    pub port: u16,
    pub token: String,
}

impl Dashboard {
    pub fn start(world: &World) -> Self {
        Self::of(world.command(PAN).args(["dashboard", "--no-open"]))
    }

    pub fn of(command: &mut Command) -> Self {
        let mut process = Running::start(command);
        let url = process.text_after("http://127.0.0.1:");
        let mut parts = url.split('/');
        Self { process, port: parts.next().unwrap().parse().unwrap(), token: parts.next().unwrap().into() }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    pub fn host(&self) -> String {
        format!("Host: 127.0.0.1:{}", self.port)
    }

    pub fn get(&self, route: &str) -> Reply {
        http::send(self.port, &format!("GET /{}/{route}", self.token), &[&self.host()], "")
    }

    pub fn post(&self, headers: &[&str], body: &str) -> Reply {
        http::send(self.port, &format!("POST /{}/api", self.token), headers, body)
    }

    pub fn call(&self, call: Value) -> Reply {
        self.post(&[&self.host()], &call.to_string())
    }
}

/// Tries until `attempt` succeeds, and fails with its last complaint if it never does.
#[track_caller]
pub fn eventually<T>(attempt: impl Fn() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(complaint) => assert!(Instant::now() < deadline, "{complaint}"),
        }
        thread::sleep(Duration::from_millis(25));
    }
}
