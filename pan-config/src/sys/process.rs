//! Child processes that run under a time limit and leave nothing behind.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

use super::progress::{Progress, report};
use super::{disk, witness};

static SUPERVISED: AtomicUsize = AtomicUsize::new(0);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Passes on a Ctrl-C, SIGTERM or SIGHUP, which need not have reached our children.
/// Returns whether a child is running; its caller will then end it, clean up and fail.
pub fn interrupt() -> bool {
    INTERRUPTED.store(true, SeqCst);
    SUPERVISED.load(SeqCst) > 0
}

pub fn was_interrupted() -> bool {
    INTERRUPTED.load(SeqCst)
}

/// Runs `work`, which has to end its child once [`was_interrupted`]. Until then, a signal waits.
pub(crate) fn supervised<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    witness::lose_track();
    SUPERVISED.fetch_add(1, SeqCst);
    let result = if was_interrupted() { None } else { Some(work()) };
    SUPERVISED.fetch_sub(1, SeqCst);
    match result {
        // Checked last, or a signal that came as the child ended would be lost.
        Some(result) if !was_interrupted() => result,
        _ => bail!("interrupted"),
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    Failed,
    TimedOut,
}

pub struct Finished {
    pub outcome: Outcome,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        self.outcome == Outcome::Succeeded
    }
}

/// Runs `command` without input. At `limit`, its whole process group is killed.
pub fn run(command: &mut Command, limit: Duration) -> Result<Finished> {
    supervise(command, limit, |_| {})
}

/// Like [`run`], for work long enough to report how it is going.
pub(crate) fn run_with_status(command: &mut Command, limit: Duration, doing: &str) -> Result<Finished> {
    let tick = |elapsed: Duration| report(Progress::Status(&format!("{doing} ({} s)", elapsed.as_secs())));
    let finished = supervise(command, limit, tick);
    report(Progress::Finished);
    finished
}

fn supervise(command: &mut Command, limit: Duration, tick: impl Fn(Duration)) -> Result<Finished> {
    let (stdout, stderr) = capture(command.stdin(Stdio::null()))?;
    let outcome = supervised(|| wait(command, limit, tick))?;
    Ok(Finished { outcome, stdout: tail(stdout)?, stderr: tail(stderr)? })
}

/// Gives `command` a process group of its own, and returns where its stdout and stderr go.
fn capture(command: &mut Command) -> io::Result<(File, File)> {
    // Files, because a daemon that the child leaves behind would keep a pipe open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).process_group(0);
    Ok((stdout, stderr))
}

// Polls, because waiting with a timeout needs a SIGCHLD handler and the launcher's signal
// dispositions belong to the harness.
fn wait(command: &mut Command, limit: Duration, tick: impl Fn(Duration)) -> Result<Outcome> {
    let mut child =
        command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let started = Instant::now();
    while started.elapsed() < limit && !was_interrupted() {
        if let Some(status) = child.try_wait()? {
            return Ok(if status.success() { Outcome::Succeeded } else { Outcome::Failed });
        }
        tick(started.elapsed());
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(80)),
        );
    }
    kill(&mut child)?;
    Ok(Outcome::TimedOut)
}

fn kill(child: &mut Child) -> io::Result<()> {
    let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
    child.wait().map(drop)
}

/// A child with input, which runs beside others. Dropped, it goes on by itself.
pub(crate) struct Job {
    /// The error is why its program did not start.
    child: io::Result<Child>,
    stdout: File,
    stderr: File,
    pub deadline: Instant,
}

pub(crate) enum Ending {
    Exited { status: ExitStatus, stdout: String, stderr: String },
    TimedOut,
    NotStarted(io::Error),
}

impl Job {
    pub fn start(command: &mut Command, input: &[u8], limit: Duration) -> Result<Self> {
        let mut stdin = tempfile::tempfile().context("cannot make a temporary file; check TMPDIR")?;
        stdin.write_all(input)?;
        stdin.rewind()?;

        let (stdout, stderr) = capture(command.stdin(stdin))?;
        Ok(Self { child: command.spawn(), stdout, stderr, deadline: Instant::now() + limit })
    }

    /// Installs a SIGCHLD handler, so it is not for a process that becomes a harness.
    pub fn finish(self) -> Result<Ending> {
        let mut child = match self.child {
            Ok(child) => child,
            Err(error) => return Ok(Ending::NotStarted(error)),
        };
        let Some(status) = child.wait_timeout(self.deadline.saturating_duration_since(Instant::now()))?
        else {
            kill(&mut child)?;
            return Ok(Ending::TimedOut);
        };
        Ok(Ending::Exited { status, stdout: tail(self.stdout)?, stderr: tail(self.stderr)? })
    }
}

fn tail(mut file: File) -> Result<String> {
    let start = file.metadata()?.len().saturating_sub(disk::MAX_TEXT_BYTES);
    file.seek(std::io::SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(disk::MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_limit_ends_the_whole_process_group() {
        // The background sleep holds this lock for as long as it lives.
        let witness = tempfile::NamedTempFile::new().unwrap();
        let held = crate::sys::lock::Hold::on(witness.path().try_into().unwrap()).unwrap();
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 600 & echo started; wait"]);
        let finished = run(&mut command, Duration::from_secs(1)).unwrap();
        drop(held);
        assert_eq!((finished.outcome, finished.stdout.as_str()), (Outcome::TimedOut, "started\n"));
        let released = (0..1000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            witness.as_file().try_lock().is_ok()
        });
        assert!(released, "the grandchild outlived the time limit");
    }
}
