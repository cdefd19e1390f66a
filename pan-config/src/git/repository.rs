//! A pack's bare repository, which holds the commits that were asked for and no history.
//!
//! Callers hold the pack's lock.

use std::process::Command;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::remote::unreachable;
use super::source::without_credentials;
use super::{Remote, git, output};
use crate::error::{problem, suggest};
use crate::names::is_commit;
use crate::sys::files::{self, Staging};

pub struct Repository {
    dir: Utf8PathBuf,
}

impl Repository {
    pub fn open_or_create(dir: &Utf8Path, url: &str) -> Result<Self> {
        if !dir.is_dir() {
            let staging = Staging::inside(dir.parent().context("a repository needs a directory")?)?;
            let fresh = Self { dir: staging.path().to_owned() };
            output(fresh.git().args(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]))?;
            // We fetch by URL. Overdeck, which shares this repository, fetches from `origin`.
            output(fresh.git().args(["config", "remote.origin.url", &without_credentials(url)]))?;
            staging.publish(dir)?;
        }
        Ok(Self { dir: dir.to_owned() })
    }

    pub(super) fn git(&self) -> Command {
        let mut command = git();
        command.arg("--git-dir").arg(&self.dir);
        command
    }

    /// The commit that `reference` names at the remote, fetched. `None` lists the remote first.
    pub fn resolve(&self, url: &str, remote: Option<Remote>, reference: &str) -> Result<String> {
        let as_commit = reference.to_ascii_lowercase();
        if is_commit(&as_commit) {
            return self.fetch_commit(url, &as_commit).map(|()| as_commit);
        }
        let remote = remote.map_or_else(|| Remote::list(url), Ok)?;
        let abbreviated = reference.len() >= 4 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        let found = match remote.find(reference) {
            Some((_, commit)) if self.has(commit) => return Ok(commit.to_owned()),
            Some((name, _)) => self.fetch_one(url, &name)?,
            None if reference == "HEAD" || reference.starts_with("refs/") => {
                self.fetch_one(url, reference)?
            }
            None if abbreviated || reference.contains(['~', '^']) => self.fetch_history(url, reference)?,
            None => None,
        };
        found.ok_or_else(|| {
            let hint = suggest(reference, remote.names(), "pass a tag, a branch or a commit with --ref");
            problem(format_args!("ref {reference} does not name a commit"), hint)
        })
    }

    /// Makes sure that `commit` is here, without the network if it already is.
    pub fn fetch_commit(&self, url: &str, commit: &str) -> Result<()> {
        // Some servers hand out only what a ref points at.
        let is_here = self.has(commit)
            || self.fetch_one(url, commit).is_ok_and(|found| found.as_deref() == Some(commit))
            || self.fetch_history(url, commit)?.as_deref() == Some(commit);
        if !is_here {
            let hint = "it may have been force-pushed away; choose another with --ref";
            bail!(problem(format_args!("ref {commit} does not name a commit"), hint));
        }
        Ok(())
    }

    /// Our own ref is written last, so it proves that all of the commit's objects arrived.
    fn has(&self, commit: &str) -> bool {
        self.commit_of(&format!("refs/pan/{commit}")).is_some()
    }

    fn commit_of(&self, revision: &str) -> Option<String> {
        let peeled = format!("{revision}^{{commit}}");
        let printed =
            output(self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", &peeled]))
                .ok()?;
        Some(String::from_utf8_lossy(&printed).trim().to_owned())
    }

    fn fetch_one(&self, url: &str, name: &str) -> Result<Option<String>> {
        self.fetch(url, &["--depth=1"], &[name])?;
        self.keep("FETCH_HEAD")
    }

    fn fetch_history(&self, url: &str, revision: &str) -> Result<Option<String>> {
        let deepen: &[&str] = if self.dir.join("shallow").exists() { &["--unshallow"] } else { &[] };
        if let Some(steps) = revision.strip_prefix("HEAD") {
            self.fetch(url, deepen, &["HEAD"])?;
            return self.keep(&format!("FETCH_HEAD{steps}"));
        }
        self.fetch(url, deepen, &["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"])?;
        self.keep(revision)
    }

    fn fetch(&self, url: &str, options: &[&str], refspecs: &[&str]) -> Result<()> {
        clear_debris(&self.dir)?;
        let mut command = self.git();
        // One pack file is much quicker to write than loose objects.
        command.args(["-c", "fetch.unpackLimit=1", "fetch", "--progress", "--no-tags", "--no-auto-gc"]);
        if url.starts_with('/') {
            // From disk to disk, searching for deltas and compressing would take most of the time.
            command.arg("--upload-pack=git -c pack.window=0 -c pack.compression=0 upload-pack");
        }
        command.arg("--no-recurse-submodules").args(options).args(["--", url]).args(refspecs);
        output(&mut command).map(drop).map_err(|error| unreachable(url, &error))
    }

    /// Pins the commit of `revision`, so that it outlives a force push.
    fn keep(&self, revision: &str) -> Result<Option<String>> {
        let Some(commit) = self.commit_of(revision) else { return Ok(None) };
        output(self.git().args(["update-ref", &format!("refs/pan/{commit}"), &commit]))?;
        Ok(Some(commit))
    }

    /// Whether git finds refs or objects missing, as after a power cut.
    pub fn is_damaged(&self) -> bool {
        let checked = self.git().args(["fsck", "--connectivity-only", "--no-dangling"]).output();
        // A git that was killed, or is not installed, says nothing about the repository.
        checked.is_ok_and(|checked| checked.status.code().is_some_and(|code| code != 0))
    }

    /// Deletes `commit`, and the objects that only it needs.
    pub fn forget(&self, commit: &str) -> Result<()> {
        output(self.git().args(["update-ref", "-d", &format!("refs/pan/{commit}")]))?;
        output(self.git().args(["repack", "-a", "-d", "-n", "--quiet", "--no-write-bitmap-index"])).map(drop)
    }
}

/// Deletes the locks and half-written packs of a git that was killed. Our lock says that none runs.
fn clear_debris(dir: &Utf8Path) -> Result<()> {
    files::children(dir).iter().try_for_each(|path| {
        let is_half_pack = dir.ends_with("objects/pack") && files::name(path).starts_with("tmp_");
        if is_half_pack || path.extension() == Some("lock") {
            files::remove(path)
        } else {
            clear_debris(path)
        }
    })
}
