//! A commit's own blobs and modes, written out. Attributes and filters play no part.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::process::{Child, Stdio};

use anyhow::{Context, Result, bail, ensure};
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use super::Repository;
use crate::error::problem;
use crate::names::Commit;
use crate::sys::files;

pub const MAX_FILES: usize = 100_000;
pub const MAX_BYTES: u64 = 2 << 30;
const MAX_LISTING_BYTES: u64 = 64 << 20;
const MAX_PATH_BYTES: usize = 700;
const MAX_PATH_DEPTH: usize = 64;

/// A tree entry that was not written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Omitted {
    pub path: String,
    pub why: Omission,
    /// Where a symlink points.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

impl Omitted {
    pub(crate) fn new(path: String, why: Omission) -> Self {
        Self { path, why, target: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Omission {
    Symlink,
    Submodule,
    UnsafePath,
    /// Its name is taken, as happens to names that differ only in case on macOS.
    Clash,
}

struct Blob {
    path: String,
    object: String,
    executable: bool,
    is_link: bool,
}

/// A git process that is not left running when we stop reading early.
struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Repository {
    /// Writes the regular files of `commit` into the empty directory `into`.
    ///
    /// No symlink is ever created, so no entry can lead a later write or read out of `into`.
    pub(crate) fn extract(&self, commit: &Commit, into: &Utf8Path) -> Result<Vec<Omitted>> {
        let repository = self.holding(commit);
        let (blobs, mut omitted) = repository.list(commit)?;
        let mut request = tempfile::tempfile_in(into)?;
        request.write_all(
            blobs.iter().map(|blob| format!("{}\n", blob.object)).collect::<String>().as_bytes(),
        )?;
        request.rewind()?;
        let (_git, mut objects) = repository.stream(&["cat-file", "--batch", "--buffer"], request.into())?;
        for blob in blobs {
            let mut header = String::new();
            objects.read_line(&mut header)?;
            let size = header.trim_end().rsplit_once(" blob ").and_then(|(_, size)| size.parse().ok());
            let size = size.with_context(|| format!("git cannot read {}", blob.path))?;
            let mut content = objects.by_ref().take(size);
            if blob.is_link {
                let mut target = Vec::new();
                content.by_ref().take(MAX_PATH_BYTES as u64).read_to_end(&mut target)?;
                io::copy(&mut content, &mut io::sink())?;
                objects.read_exact(&mut [0])?;
                let target = Some(String::from_utf8_lossy(&target).into_owned());
                omitted.push(Omitted { path: blob.path, why: Omission::Symlink, target });
                continue;
            }
            let path = into.join(&blob.path);
            let copied = match files::create(&path, blob.executable) {
                Ok(file) => io::copy(&mut content, &mut fs_err::File::from_parts(file, path))?,
                Err(error) if is_clash(&error) => {
                    omitted.push(Omitted::new(blob.path.clone(), Omission::Clash));
                    io::copy(&mut content, &mut io::sink())?
                }
                Err(error) => return Err(error),
            };
            ensure!(copied == size, "git stopped in the middle of {}", blob.path);
            objects.read_exact(&mut [0])?;
        }
        Ok(omitted)
    }

    /// Reads the listing as it comes, since a small repository can describe billions of files.
    fn list(&self, commit: &Commit) -> Result<(Vec<Blob>, Vec<Omitted>)> {
        let only_a_commit = format!("{commit}^{{commit}}");
        let (mut git, listing) =
            self.stream(&["ls-tree", "-r", "-t", "-l", "-z", &only_a_commit], Stdio::null())?;
        let (mut blobs, mut omitted, mut bytes, mut dirs) = (Vec::new(), Vec::new(), 0, 0_usize);
        let (mut listing, mut record) = (listing.take(MAX_LISTING_BYTES), Vec::new());
        while listing.read_until(0, &mut record)? > 0 {
            ensure!(listing.limit() > 0, over_limit("64 MiB of file names"));
            record.pop();
            let text = String::from_utf8_lossy(&record);
            let (about, path) = text.split_once('\t').context("git listed an entry without a path")?;
            let [mode, kind, object, size] = about.split_whitespace().collect::<Vec<_>>()[..] else {
                bail!("git listed an entry that we cannot read: {about}");
            };
            let mut omit = |why| omitted.push(Omitted::new(path.chars().take(MAX_PATH_BYTES).collect(), why));
            match (mode, kind) {
                (_, "tree") => dirs += 1,
                _ if str::from_utf8(&record).is_err() || !is_safe(path) => omit(Omission::UnsafePath),
                (_, "commit") => omit(Omission::Submodule),
                _ => {
                    bytes += size.parse::<u64>().with_context(|| format!("git cannot read {path}"))?;
                    blobs.push(Blob {
                        path: path.to_owned(),
                        object: object.to_owned(),
                        executable: mode == "100755",
                        is_link: mode == "120000",
                    });
                }
            }
            let most = dirs.max(blobs.len() + omitted.len());
            ensure!(most <= MAX_FILES, over_limit("100,000 files or directories"));
            ensure!(bytes <= MAX_BYTES, over_limit("2 GiB"));
            record.clear();
        }
        ensure!(git.0.wait()?.success(), "git cannot list the files of commit {commit}");
        Ok((blobs, omitted))
    }

    #[allow(clippy::disallowed_methods, reason = "no launch extracts")]
    fn stream(&self, args: &[&str], stdin: Stdio) -> Result<(Reaped, impl BufRead + use<>)> {
        let mut git =
            Reaped(self.git().args(args).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        let stdout = git.0.stdout.take().context("git has no output")?;
        Ok((git, BufReader::with_capacity(1 << 16, stdout)))
    }
}

fn over_limit(limit: &str) -> anyhow::Error {
    problem(
        format_args!("the commit is over the limit of {limit}"),
        "publish the skills in a smaller repository",
    )
}

fn is_safe(path: &str) -> bool {
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..") && !part.eq_ignore_ascii_case(".git") && part.len() <= 240
    };
    path.len() <= MAX_PATH_BYTES && path.split('/').count() <= MAX_PATH_DEPTH && path.split('/').all(is_name)
}

fn is_clash(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(kind, Some(io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory))
}
