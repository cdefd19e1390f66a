//! A throw-away machine for whole-binary tests: an empty environment, a private home, no git config.

// Each test binary uses its own part of this.
#![allow(dead_code, unused_imports)]

pub mod real;
mod repo;
mod run;
pub mod terminal;
mod unreadable;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use nix::sys::signal::{SigHandler, SigSet, Signal, signal};
pub use repo::{Repo, skill};
pub use run::{Output, Run};
use serde_json::Value;
use tempfile::TempDir;

pub const PAN: &str = env!("CARGO_BIN_EXE_pan");
pub const LAUNCHER: &str = env!("CARGO_BIN_EXE_pan-launch");

/// Prints its arguments, each ended by a NUL.
const FAKE_HARNESS: &str = r#"[ "$1" = --help ] || for arg; do printf '%s\0' "$arg"; done"#;

/// Relative paths are below the home directory. A clone is another view of the same machine.
#[derive(Clone)]
pub struct World {
    _root: Arc<TempDir>,
    pub home: Utf8PathBuf,
    pub dir: Utf8PathBuf,
    env: Vec<(String, String)>,
}

impl World {
    /// With fake `claude`, `codex` and `pi` in `~/bin`, which is first on PATH.
    pub fn new() -> Self {
        Self::with_home("home")
    }

    pub fn with_home(name: &str) -> Self {
        // Codex will not set itself up under /tmp.
        let root = tempfile::Builder::new().prefix("pan-test-").tempdir_in("/var/tmp").unwrap();
        let home = Utf8PathBuf::try_from(root.path().canonicalize().unwrap()).unwrap().join(name);
        let env = [("HOME", home.to_string()), ("PATH", format!("{home}/bin:{home}/tools:/usr/bin:/bin"))];
        let env = env.into_iter().chain([("GIT_CONFIG_NOSYSTEM", "1".into())]);
        let env = env.map(|(name, value)| (name.to_owned(), value)).collect();
        let world = Self { _root: root.into(), dir: home.clone(), home, env };
        for harness in ["claude", "codex", "pi"] {
            world.script(&format!("bin/{harness}"), FAKE_HARNESS);
        }
        world.link(installed("git"), "tools/git");
        world
    }

    /// The same machine, seen from `dir`, which is created if need be.
    pub fn at(&self, dir: &str) -> Self {
        fs::create_dir_all(self.path(dir)).unwrap();
        Self { dir: self.path(dir), ..self.clone() }
    }

    pub fn with_env(&self, name: &str, value: impl ToString) -> Self {
        let mut world = self.clone();
        world.env.push((name.into(), value.to_string()));
        world
    }

    pub fn with_path_first(&self, dir: impl AsRef<Utf8Path>) -> Self {
        let (_, path) = self.env.iter().rfind(|(name, _)| name == "PATH").unwrap();
        self.with_env("PATH", format!("{}:{path}", self.path(dir)))
    }

    pub fn path(&self, path: impl AsRef<Utf8Path>) -> Utf8PathBuf {
        self.home.join(path)
    }

    fn prepare(&self, path: &str) -> Utf8PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::write(self.prepare(path), content).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Utf8Path>) -> String {
        let path = self.path(path);
        fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn exists(&self, path: impl AsRef<Utf8Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// The names in a directory, sorted; none if it is missing.
    pub fn list(&self, dir: impl AsRef<Utf8Path>) -> Vec<String> {
        let entries = self.path(dir).read_dir_utf8().into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().to_owned()).collect();
        names.sort();
        names
    }

    pub fn link(&self, target: impl AsRef<std::path::Path>, link: &str) {
        let _ = fs::remove_file(self.path(link));
        std::os::unix::fs::symlink(target, self.prepare(link)).unwrap();
    }

    /// An executable `sh` script.
    pub fn script(&self, path: &str, body: &str) {
        // Written by another process: a file that one of our threads has open cannot be run.
        let mut writer = Command::new("sh");
        writer.args(["-c", r#"rm -f "$2"; printf '#!/bin/sh\n%s\n' "$1" >"$2""#, "sh", body]);
        assert!(writer.arg(self.prepare(path)).status().unwrap().success());
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.env.iter().cloned()).current_dir(&self.dir).stdin(Stdio::null());
        // SAFETY: only system calls, and no allocation.
        unsafe { command.pre_exec(restore_signals) };
        command
    }

    pub fn run(&self, program: &str, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
        Run::of(self.command(program).args(args))
    }

    /// `pan` with the words of `line`.
    pub fn pan(&self, line: &str) -> Run {
        self.run(PAN, line.split_whitespace())
    }

    /// `pan-launch` with the words of `line`.
    pub fn launch(&self, line: &str) -> Run {
        self.run(LAUNCHER, line.split_whitespace())
    }

    /// The JSON of a dry run.
    pub fn plan(&self, line: &str) -> Value {
        self.launch(&format!("--dry-run --json {line}")).ok().json()
    }

    /// The skills that a launch with `options` would mount, as `pack/skill`.
    pub fn mounted(&self, options: &str) -> Vec<String> {
        let plan = self.plan(&format!("{options} claude"));
        let Some(mount) = plan["mount"].as_str().map(Utf8Path::new) else { return Vec::new() };
        let skills_of = |id: String| {
            let skills =
                self.list(mount.join("plugins").join(&id).join(mount.file_name().unwrap()).join("skills"));
            skills.into_iter().map(move |skill| format!("{id}/{skill}"))
        };
        self.list(mount.join("plugins")).into_iter().flat_map(skills_of).collect()
    }

    /// The directory that a launch with only this pack on gives Claude Code.
    pub fn plugin(&self, id: &str) -> Utf8PathBuf {
        self.launch(&format!("--pack {id} claude")).ok().value_of("--plugin-dir").into()
    }

    /// Trusts a new pack with a plain skill for each name.
    pub fn pack(&self, id: &str, skills: &[&str]) -> Repo {
        let repo = self.repo(&format!("repos/{id}"));
        for name in skills {
            repo.skill(name);
        }
        repo.commit().add(id).ok();
        repo
    }

    /// Registers a new git checkout at `~/<key>`, and returns the view from inside it.
    pub fn project(&self, key: &str) -> Self {
        self.repo(key).file("README.md", "A project.\n").commit();
        self.at(key).pan("project add").ok();
        self.at(key)
    }

    /// From inside a checkout: adds a linked worktree at `dir`, and returns the view from there.
    pub fn worktree(&self, dir: &str, branch: &str) -> Self {
        self.run("git", ["worktree", "add", "-q", "-b", branch, self.path(dir).as_str()]).ok();
        self.at(dir)
    }
}

/// Under `nohup` or as a background job, the tests ignore signals, and their children would too.
fn restore_signals() -> std::io::Result<()> {
    for ignored in [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM] {
        // SAFETY: this installs no function.
        unsafe { signal(ignored, SigHandler::SigDfl) }?;
    }
    Ok(SigSet::empty().thread_set_mask()?)
}

/// A program on the PATH that the tests were started with.
pub fn installed(name: &str) -> std::path::PathBuf {
    which::which(name).unwrap_or_else(|_| panic!("this test needs {name} on PATH"))
}
