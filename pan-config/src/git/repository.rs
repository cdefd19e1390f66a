//! A pack's bare repository, which holds the commits that were asked for and no history.
//!
//! Callers hold the pack's lock.

use std::process::Command;

use anyhow::{Context, Result, bail};
use camino::{Utf8Path, Utf8PathBuf};

use super::command::git;
use super::diagnosis::explain;
use super::remote::{default_branch_if_known, is_unlisted, without_namespace};
use super::run::{self, Failure};
use super::{Remote, version};
use crate::error::{problem, suggest};
use crate::names::{Commit, SHA256_DIGITS, SourceUrl};
use crate::sys::disk;
use crate::sys::files::{self, Staging};
use crate::text::shell_word;

/// One repository holds one kind of hash, so SHA-256 commits go into a second one inside the first.
const SHA256_DIR: &str = "sha256.git";

const SHA1_FORMAT: &str = "\trepositoryformatversion = 0\n";
const SHA256_FORMAT: &str = "\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n";

pub struct Repository {
    pub(super) dir: Utf8PathBuf,
}

impl Repository {
    pub(crate) fn open_or_create(dir: &Utf8Path, url: &SourceUrl) -> Result<Self> {
        let repository = Self { dir: dir.to_owned() };
        if !disk::is_dir(dir)? {
            repository.create(url, SHA1_FORMAT)?;
        }
        Ok(repository)
    }

    /// As gitrepository-layout(5) has it. Two runs of git would be a tenth of adding a small pack.
    fn create(&self, url: &SourceUrl, format: &str) -> Result<()> {
        let staging = Staging::inside(self.dir.parent().context("a repository needs a directory")?)?;
        for dir in ["objects/pack", "refs"] {
            fs_err::create_dir_all(staging.path().join(dir))?;
        }
        fs_err::write(staging.path().join("HEAD"), "ref: refs/heads/main\n")?;

        // We fetch by URL. Overdeck, which shares this repository, fetches from `origin`.
        let origin = config_value(url.without_credentials().expose());
        let config = format!("[core]\n\tbare = true\n{format}[remote \"origin\"]\n\turl = {origin}\n");
        fs_err::write(staging.path().join("config"), config)?;
        staging.publish(&self.dir)
    }

    /// The repository for objects with the same kind of hash as `object`.
    pub(super) fn holding(&self, object: &str) -> Self {
        let is_sha256 = object.len() == SHA256_DIGITS;
        Self { dir: if is_sha256 { self.dir.join(SHA256_DIR) } else { self.dir.clone() } }
    }

    /// Like [`Self::holding`], but creates it if need be.
    pub(super) fn ready_for(&self, url: &SourceUrl, object: &str) -> Result<Self> {
        let repository = self.holding(object);
        if object.len() == SHA256_DIGITS && !disk::is_dir(&repository.dir)? {
            version::require(version::LEAST_FOR_SHA256, "a SHA-256 repository")?;
            repository.create(url, SHA256_FORMAT)?;
        }
        Ok(repository)
    }

    pub(super) fn git(&self) -> Command {
        let mut command = git();
        command.arg("--git-dir").arg(&self.dir);
        command
    }

    /// The commit that `reference` names at the remote, fetched. `None` lists the remote first.
    pub(crate) fn resolve(&self, url: &SourceUrl, remote: Option<Remote>, reference: &str) -> Result<Commit> {
        if let Some(commit) = Commit::parse(&reference.to_ascii_lowercase()) {
            return self.fetch_commit(url, &commit).map(|()| commit);
        }
        let mut remote = remote.map_or_else(|| Remote::list(url), Ok)?;
        if remote.some_object().is_none() && reference.starts_with("HEAD") {
            (_, remote) = Remote::default_branch(url)?;
        }
        let repository = self.ready_for(url, remote.some_object().unwrap_or_default())?;
        if let Some(commit) = repository.fetch_named(url, &remote, reference)? {
            return Ok(commit);
        }

        let guess = suggest(without_namespace(reference), remote.names(), "");
        let has_fetched_before = disk::exists(&repository.dir.join("refs/pan"))?;
        let hint = match guess.as_str() {
            "" => way_past_a_lost_ref(url),
            _ if has_fetched_before => format!("{}, or {guess}", way_past_a_lost_ref(url)),
            // A new pack has followed no ref yet, so this is a typo.
            _ => guess,
        };
        bail!(problem(format_args!("ref {reference} does not name a commit"), hint))
    }

    fn fetch_named(&self, url: &SourceUrl, remote: &Remote, reference: &str) -> Result<Option<Commit>> {
        let abbreviated = reference.len() >= 4 && reference.bytes().all(|byte| byte.is_ascii_hexdigit());
        match remote.find(reference) {
            Some((_, commit)) if self.has(commit)? => Ok(Some(commit.clone())),
            Some((name, commit)) if name.starts_with("refs/heads/") => self.fetch_branch(url, &name, commit),
            Some((name, _)) => self.fetch_one(url, &name),
            None if is_unlisted(reference) => self.fetch_one(url, reference),
            None if abbreviated || reference.contains(['~', '^']) => self.fetch_history(url, reference),
            None => Ok(None),
        }
    }

    /// Makes sure that `commit` is here, without the network if it already is.
    pub(crate) fn fetch_commit(&self, url: &SourceUrl, commit: &Commit) -> Result<()> {
        let repository = self.ready_for(url, commit)?;
        if repository.has(commit)? {
            return Ok(());
        }
        let mut found = match repository.fetch(url, Some("--depth=1"), &[commit]) {
            Ok(()) => repository.keep("FETCH_HEAD")?,
            // Some servers hand out only what a ref points at.
            Err(error) if error.is::<Failure>() => None,
            Err(error) => return Err(explain(url, error)),
        };
        if found.as_ref() != Some(commit) {
            found = repository.fetch_history(url, commit)?;
        }
        if found.as_ref() != Some(commit) {
            let hint = "it may have been force-pushed away; choose another with --ref";
            bail!(problem(format_args!("ref {commit} does not name a commit"), hint));
        }
        Ok(())
    }

    /// Our own ref is written last, so it proves that all of the commit's objects arrived.
    fn has(&self, commit: &Commit) -> Result<bool> {
        let name = our_ref(commit);
        if disk::read_lossy(&self.dir.join(&name))?.is_some_and(|target| *commit == *target.trim_end()) {
            return Ok(true);
        }
        for file in ["packed-refs", "reftable"] {
            if disk::exists(&self.dir.join(file))? {
                return Ok(self.commit_of(&name)?.is_some());
            }
        }
        Ok(false)
    }

    fn commit_of(&self, revision: &str) -> Result<Option<Commit>> {
        // Before 2.30, `rev-parse` cannot be told where its options end.
        if revision.starts_with('-') {
            return Ok(None);
        }
        let printed =
            self.answer(&["rev-parse", "--verify", "--quiet", &format!("{revision}^{{commit}}")])?;
        Ok(printed.as_deref().and_then(Commit::parse))
    }

    pub fn is_file(&self, commit: &Commit, path: &str) -> Result<bool> {
        let kind = self.holding(commit).answer(&["cat-file", "-t", &format!("{commit}:{path}")])?;
        Ok(kind.as_deref() == Some("blob"))
    }

    /// What git prints, or `None` if it fails.
    pub(super) fn answer(&self, args: &[&str]) -> Result<Option<String>> {
        match run::locally(self.git().args(args)) {
            Ok(printed) => Ok(Some(String::from_utf8_lossy(&printed).trim().to_owned())),
            Err(error) if error.is::<Failure>() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Asked for the commit that was listed, the fetch can write our ref too.
    fn fetch_branch(&self, url: &SourceUrl, name: &str, listed: &Commit) -> Result<Option<Commit>> {
        match self.fetch(url, Some("--depth=1"), &[&format!("+{listed}:{}", our_ref(listed))]) {
            Ok(()) => Ok(Some(listed.clone())),
            // The branch has moved on, at a server that hands out only what a ref points at.
            Err(error) if error.is::<Failure>() => self.fetch_one(url, name),
            Err(error) => Err(explain(url, error)),
        }
    }

    fn fetch_one(&self, url: &SourceUrl, name: &str) -> Result<Option<Commit>> {
        self.fetch(url, Some("--depth=1"), &[name]).map_err(|error| explain(url, error))?;
        self.keep("FETCH_HEAD")
    }

    fn fetch_history(&self, url: &SourceUrl, revision: &str) -> Result<Option<Commit>> {
        let deepen = disk::exists(&self.dir.join("shallow"))?.then_some("--unshallow");
        let (refspecs, revision): (&[&str], _) = match revision.strip_prefix("HEAD") {
            Some(steps) => (&["HEAD"], format!("FETCH_HEAD{steps}")),
            None => (&["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], revision.to_owned()),
        };
        self.fetch(url, deepen, refspecs).map_err(|error| explain(url, error))?;
        self.keep(&revision)
    }

    fn fetch(&self, url: &SourceUrl, depth: Option<&str>, refspecs: &[&str]) -> Result<()> {
        clear_debris(&self.dir)?;
        let mut command = self.git();
        // One pack file is much quicker to write than loose objects.
        command.args(["-c", "fetch.unpackLimit=1", "fetch", "--progress", "--no-tags", "--no-auto-gc"]);
        if url.is_local() {
            // From disk to disk, searching for deltas and compressing would take most of the time.
            // `-C /` keeps that git away from the repository around the working directory.
            command.arg("--upload-pack=git -C / -c pack.window=0 -c pack.compression=0 upload-pack");
        }
        // Without `--update-shallow`, git takes no refs from a source that is itself a shallow clone.
        command.args(["--no-recurse-submodules", depth.unwrap_or("--update-shallow"), "--", url.expose()]);
        let Err(error) = run::with_remote(command.args(refspecs), Some(&self.dir.join("objects"))) else {
            return Ok(());
        };
        let lacks_depth =
            error.downcast_ref::<Failure>().is_some_and(|it| it.mentions("does not support shallow"));
        if lacks_depth && depth.is_some() {
            // A static web server can only hand out whole files.
            return self.fetch(url, None, refspecs);
        }
        // What a fetch leaves at the size limit is large. The next fetch clears what this cannot.
        let _ = clear_debris(&self.dir);
        Err(error)
    }

    /// Pins the commit of `revision`, so that it outlives a force push.
    fn keep(&self, revision: &str) -> Result<Option<Commit>> {
        let Some(commit) = self.commit_of(revision)? else { return Ok(None) };
        run::locally(self.git().args(["update-ref", &our_ref(&commit), &commit]))?;
        Ok(Some(commit))
    }

    /// Whether git finds refs or objects missing, as after a power cut.
    pub(crate) fn is_damaged(&self) -> Result<bool> {
        let sha256 = Self { dir: self.dir.join(SHA256_DIR) };
        if disk::is_dir(&sha256.dir)? && sha256.is_damaged()? {
            return Ok(true);
        }
        let checked = run::locally(self.git().args(["fsck", "--connectivity-only", "--no-dangling"]));
        // A git that was killed, or is not installed, says nothing about the repository.
        Ok(checked
            .is_err_and(|error| error.downcast_ref::<Failure>().is_some_and(|it| it.status.code().is_some())))
    }

    /// Deletes `commit`, and the objects that only it needs.
    pub(crate) fn forget(&self, commit: &Commit) -> Result<()> {
        let repository = self.holding(commit);
        run::locally(repository.git().args(["update-ref", "-d", &our_ref(commit)]))?;
        repository.repack()
    }

    /// Of the objects that `commit` has and `others` lack. A git before 2.31 cannot tell, which gives 0.
    fn bytes_of(&self, commit: &Commit, others: &[Commit]) -> Result<u64> {
        let mut args = vec!["rev-list", "--objects", "--disk-usage", commit, "--not"];
        let trees: Vec<_> =
            others.iter().flat_map(|other| [other.to_string(), format!("{other}^{{tree}}")]).collect();
        args.extend(trees.iter().map(String::as_str));
        Ok(self.answer(&args)?.and_then(|bytes| bytes.parse().ok()).unwrap_or(0))
    }

    fn repack(&self) -> Result<()> {
        run::locally(self.git().args(["repack", "-a", "-d", "-n", "--quiet", "--no-write-bitmap-index"]))
            .map(drop)
    }

    /// Deletes every commit but the `kept` ones, and returns those that had been asked for, with their bytes.
    pub(crate) fn prune(dir: &Utf8Path, kept: &[Commit], dry_run: bool) -> Result<Vec<(Commit, u64)>> {
        let mut pruned = Vec::new();
        for repository in [dir.to_owned(), dir.join(SHA256_DIR)].map(|dir| Self { dir }) {
            if !disk::is_dir(&repository.dir)? {
                continue;
            }
            let refs = repository.answer(&["for-each-ref", "--format=%(refname)"])?.unwrap_or_default();
            let asked_for = |name: &str| Commit::parse(name.strip_prefix("refs/pan/")?);
            let doomed: Vec<_> = refs
                .lines()
                .filter(|name| asked_for(name).is_none_or(|commit| !kept.contains(&commit)))
                .collect();
            let before = pruned.len();
            let mut counted: Vec<_> =
                kept.iter().filter(|commit| repository.has(commit).unwrap_or(false)).cloned().collect();
            for commit in doomed.iter().filter_map(|name| asked_for(name)) {
                pruned.push((commit.clone(), repository.bytes_of(&commit, &counted)?));
                counted.push(commit);
            }
            let unfinished = repository.dir.join("pan-pruning");
            if dry_run || (pruned.len() == before && !disk::exists(&unfinished)?) {
                continue;
            }
            clear_debris(&repository.dir)?;
            files::write_cache(&unfinished, "")?;
            // Overdeck's fetches have no ref of ours.
            kept.iter().try_for_each(|commit| repository.keep(commit).map(drop))?;
            for name in doomed {
                run::locally(repository.git().args(["update-ref", "--no-deref", "-d", name]))?;
            }
            repository.repack()?;
            run::locally(repository.git().arg("prune"))?;
            files::remove(&unfinished)?;
        }
        Ok(pruned)
    }
}

fn our_ref(commit: &Commit) -> String {
    format!("refs/pan/{commit}")
}

fn config_value(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

fn way_past_a_lost_ref(url: &SourceUrl) -> String {
    let way = match default_branch_if_known(url) {
        Some(branch) => format!("follow the default branch with --ref {}", shell_word(&branch)),
        None => "pass a tag, a branch or a commit with --ref".into(),
    };
    format!("the ref is gone or misspelled: {way}")
}

/// Deletes the locks and half-written packs of a git that was killed. Our lock says that none runs.
fn clear_debris(dir: &Utf8Path) -> Result<()> {
    disk::children(dir)?.iter().try_for_each(|path| {
        let is_half_pack = dir.ends_with("objects/pack") && files::name(path).starts_with("tmp_");
        let is_half_download =
            dir.parent().is_some_and(|up| up.ends_with("objects")) && path.extension() == Some("temp");
        if is_half_pack || is_half_download || path.extension() == Some("lock") {
            files::remove(path)
        } else {
            clear_debris(path)
        }
    })
}
