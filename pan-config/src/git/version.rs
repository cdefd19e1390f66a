//! The oldest git that will do.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::error::problem;
use crate::sys::process;

/// Major and minor.
type Version = (u32, u32);

pub const LEAST: Version = (2, 25);
pub(super) const LEAST_FOR_SHA256: Version = (2, 29);

/// Fails if git says that it is older than `least`. `who` completes "… needs git 2.25".
pub fn require(least: Version, who: &str) -> Result<()> {
    let answer = process::run(Command::new("git").arg("--version"), Duration::from_secs(10));
    match answer.ok().and_then(|answer| parse(&answer.stdout)) {
        Some(found) if found < least => bail!(problem(
            format_args!(
                "{who} needs git {}.{} or later, and this is git {}.{}",
                least.0, least.1, found.0, found.1
            ),
            "install a newer git: https://git-scm.com/downloads",
        )),
        _ => Ok(()),
    }
}

fn parse(answer: &str) -> Option<Version> {
    let mut numbers = answer.strip_prefix("git version ")?.split(|c: char| !c.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
