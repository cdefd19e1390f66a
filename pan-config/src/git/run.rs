//! Running git to its end, or ending it at a limit or a signal.
//!
//! Not for the launcher: `wait_timeout` installs a SIGCHLD handler.

use std::fmt::{self, Display};
use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8Path;
use nix::sys::signal::Signal;
use wait_timeout::ChildExt;

use super::limits::Limits;
use super::{descendants, version};
use crate::error::{Hint, problem};
use crate::names::redact;
use crate::sys::process;
use crate::sys::progress::{Progress, report};

const TICK: Duration = Duration::from_millis(50);
const MAX_OUTPUT_BYTES: usize = 64 << 20;
const MAX_LINE_BYTES: usize = 2000;
const COMPLAINTS_KEPT: usize = 50;
const COMPLAINTS_SHOWN: usize = 3;

/// git ran, and failed by itself.
#[derive(Debug)]
pub struct Failure {
    pub status: ExitStatus,
    pub complaints: Vec<String>,
}

impl Failure {
    pub fn mentions(&self, sign: &str) -> bool {
        self.complaints.iter().any(|line| line.contains(sign))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.complaints.is_empty() {
            return write!(f, "git ended with {}", self.status);
        }
        let shown = self.complaints.len().min(COMPLAINTS_SHOWN);
        f.write_str(&redact(&self.complaints[..shown].join("; ")))
    }
}

impl std::error::Error for Failure {}

/// The output of a git that works on this machine alone.
pub fn locally(git: &mut Command) -> Result<Vec<u8>> {
    run(git, None)
}

/// The output of a git that talks to a remote. A fetch names the directory that it fills.
pub fn with_remote(git: &mut Command, objects: Option<&Utf8Path>) -> Result<Vec<u8>> {
    run(git, Some(Limits::starting_now(objects)?))
}

fn run(git: &mut Command, limits: Option<Limits>) -> Result<Vec<u8>> {
    let mut printed = Printed::default();
    let status = process::supervised(|| {
        let spawned = git.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.context("cannot run git").hint("install git, and put it on PATH")?;
        let status = follow(&mut child, &mut printed, limits);
        descendants::end(&mut child);
        report(Progress::Finished);
        // Ctrl-C reaches git too, which may end before our own handler has run.
        if status.as_ref().is_ok_and(|status| status.signal() == Some(Signal::SIGINT as i32)) {
            process::interrupt();
        }
        status
    })?;
    if status.success() {
        return Ok(printed.stdout);
    }
    printed.end_line();
    // A quiet failure is an answer, such as "no such commit".
    if !printed.complaints.is_empty() {
        version::require(version::LEAST, "pan")?;
    }
    bail!(Failure { status, complaints: printed.complaints })
}

enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// Collects what git prints until it ends. On an error, git may still be running.
fn follow(git: &mut Child, printed: &mut Printed, mut limits: Option<Limits>) -> Result<ExitStatus> {
    let (sender, chunks) = sync_channel(16);
    forward(git.stdout.take().context("git has no output")?, Chunk::Stdout, sender.clone())?;
    forward(git.stderr.take().context("git has no output")?, Chunk::Stderr, sender)?;
    let mut ended = None;
    loop {
        if process::was_interrupted() {
            bail!("interrupted");
        }
        match chunks.recv_timeout(if ended.is_some() { TICK * 20 } else { TICK }) {
            Ok(chunk) => {
                printed.take(chunk)?;
                limits.iter_mut().for_each(Limits::note_activity);
            }
            // git is gone, and a daemon that it left, such as ssh's shared connection, has the pipe.
            Err(RecvTimeoutError::Timeout) if ended.is_some() => break,
            Err(RecvTimeoutError::Timeout) => ended = git.try_wait()?,
            Err(RecvTimeoutError::Disconnected) => {
                if ended.is_some() || git.wait_timeout(TICK)?.is_some() {
                    break;
                }
            }
        }
        if let (Some(limits), None) = (&mut limits, ended) {
            limits.check(git)?;
        }
    }
    if let Some(limits) = &mut limits {
        limits.check_size()?;
    }
    Ok(git.wait()?)
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    label: fn(Vec<u8>) -> Chunk,
    sender: SyncSender<Chunk>,
) -> Result<()> {
    std::thread::Builder::new().spawn(move || {
        let mut buffer = [0; 8192];
        while let Ok(length @ 1..) = pipe.read(&mut buffer) {
            if sender.send(label(buffer[..length].to_vec())).is_err() {
                break;
            }
        }
    })?;
    Ok(())
}

#[derive(Default)]
struct Printed {
    stdout: Vec<u8>,
    complaints: Vec<String>,
    unfinished_line: Vec<u8>,
    total_bytes: usize,
}

impl Printed {
    fn take(&mut self, chunk: Chunk) -> Result<()> {
        let (Chunk::Stdout(bytes) | Chunk::Stderr(bytes)) = &chunk;
        self.total_bytes += bytes.len();
        if self.total_bytes > MAX_OUTPUT_BYTES {
            bail!(problem("git printed more than the limit of 64 MiB", "use a repository with fewer refs"));
        }
        match chunk {
            Chunk::Stdout(bytes) => self.stdout.extend(bytes),
            Chunk::Stderr(bytes) => bytes.into_iter().for_each(|byte| self.take_from_stderr(byte)),
        }
        Ok(())
    }

    fn take_from_stderr(&mut self, byte: u8) {
        if matches!(byte, b'\r' | b'\n') {
            self.end_line();
        } else if self.unfinished_line.len() < MAX_LINE_BYTES {
            self.unfinished_line.push(byte);
        }
    }

    /// Passes on a line of progress, and keeps any other.
    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.unfinished_line);
        let line = String::from_utf8_lossy(&line);
        let line = line.trim();
        if line.contains("% (") || line.contains(", done") || line.starts_with("remote: Total") {
            report(Progress::Status(line));
        } else if !line.is_empty() && self.complaints.len() < COMPLAINTS_KEPT {
            self.complaints.push(line.trim_start_matches("fatal: ").to_owned());
        }
    }
}
