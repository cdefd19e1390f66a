//! How long a remote may stay silent, and how much it may send.

use std::io::IsTerminal;
use std::process::Child;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use camino::Utf8Path;

use super::descendants;
use crate::error::problem;
use crate::sys::{disk, env};
use crate::text::counted;

const SILENCE_VARIABLE: &str = "PAN_GIT_SILENCE_SECONDS";
const DEFAULT_SILENCE_SECONDS: u32 = 60;
const SIZE_VARIABLE: &str = "PAN_GIT_FETCH_MIB";
const DEFAULT_SIZE_MIB: u32 = 2048;
const CHECK_EVERY: Duration = Duration::from_millis(250);

/// The limits on one git command that talks to a remote.
pub struct Limits<'a> {
    silence_seconds: u32,
    size_mib: u32,
    /// Where a fetch writes. Not every transport reports progress, but this always grows.
    objects: Option<&'a Utf8Path>,
    size_at_start: u64,
    size: u64,
    last_activity: Instant,
    last_check: Instant,
}

impl<'a> Limits<'a> {
    pub fn starting_now(objects: Option<&'a Utf8Path>) -> Result<Self> {
        let size = objects.map_or(Ok(0), size_of)?;
        Ok(Self {
            silence_seconds: setting(SILENCE_VARIABLE, DEFAULT_SILENCE_SECONDS)?,
            size_mib: setting(SIZE_VARIABLE, DEFAULT_SIZE_MIB)?,
            objects,
            size_at_start: size,
            size,
            last_activity: Instant::now(),
            last_check: Instant::now(),
        })
    }

    pub fn note_activity(&mut self) {
        self.last_activity = Instant::now();
    }

    pub fn check(&mut self, git: &Child) -> Result<()> {
        if self.last_check.elapsed() < CHECK_EVERY {
            return Ok(());
        }
        self.check_size()?;
        let silence = Duration::from_secs(self.silence_seconds.into());
        // After Ctrl-Z, git has not had the chance to hear anything.
        let was_suspended = self.last_check.elapsed() > silence;
        let may_be_prompting = self.last_activity.elapsed() > CHECK_EVERY && std::io::stdin().is_terminal();
        if was_suspended || (may_be_prompting && descendants::is_prompting(git)) {
            self.note_activity();
        }
        self.last_check = Instant::now();
        if self.last_activity.elapsed() > silence {
            bail!(problem(
                format_args!("it sent nothing for {}", counted(self.silence_seconds as usize, "second")),
                format_args!("try again, or allow longer with {SILENCE_VARIABLE}"),
            ));
        }
        Ok(())
    }

    pub fn check_size(&mut self) -> Result<()> {
        let size = self.objects.map_or(Ok(0), size_of)?;
        if size != self.size {
            self.size = size;
            self.note_activity();
        }
        if size.saturating_sub(self.size_at_start) > u64::from(self.size_mib) << 20 {
            bail!(problem(
                format_args!("it sent more than the limit of {} MiB", self.size_mib),
                format_args!("use a smaller repository, or allow more with {SIZE_VARIABLE}"),
            ));
        }
        Ok(())
    }
}

fn setting(variable: &str, default: u32) -> Result<u32> {
    let value = env::variable_os(variable).unwrap_or_default();
    if value.is_empty() {
        return Ok(default);
    }
    match value.to_string_lossy().parse() {
        Ok(number) if number > 0 => Ok(number),
        _ => bail!(problem(
            format_args!("{variable} is `{}`", value.display()),
            format_args!("set it to a whole number above 0, or unset it for {default}"),
        )),
    }
}

fn size_of(path: &Utf8Path) -> Result<u64> {
    let status = disk::link_status(path)?;
    if status.is_dir() {
        disk::children(path)?.iter().map(|child| size_of(child)).sum()
    } else {
        Ok(status.size.unwrap_or(0))
    }
}
