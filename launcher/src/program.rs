//! Finding the real harness, past our own shims and past wrappers that lead back to us.

use std::ffi::c_int;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use pan_config::sys::programs::{self, LAUNCHER};

use crate::invocation::Invocation;
use crate::lineage::Lineage;

const MAX_ROUNDS: u32 = 16;
/// A longer file is not somebody's wrapper script.
const MAX_WRAPPER_BYTES: u64 = 16 << 10;

pub struct Program {
    pub path: PathBuf,
    beside_shim: bool,
}

/// Why the harness did not start, with the exit status that a shell would give.
pub struct Failure {
    pub status: c_int,
    pub message: String,
}

impl Failure {
    pub fn to_run(path: &Path, cause: Errno) -> Self {
        let (status, advice) = match cause {
            Errno::ENOENT if !path.exists() => (127, "check the path"),
            Errno::ENOENT => (126, "the interpreter in its first line is missing"),
            Errno::E2BIG => (126, "pass fewer or shorter arguments"),
            _ => (126, "check that it is a program, and executable"),
        };
        Self { status, message: format!("cannot run {}: {}; {advice}", path.display(), cause.desc()) }
    }

    fn to_find(name: &Path, why: &str) -> Self {
        Self { status: 127, message: format!("{}: {why}; install it, or give its path", name.display()) }
    }
}

impl Program {
    pub fn find(invocation: &Invocation, lineage: &Lineage) -> Result<Self, Failure> {
        let mut name = Path::new(&invocation.command);
        if lineage.rounds > MAX_ROUNDS {
            return Err(Failure::to_find(
                name,
                "every program of that name on PATH leads back to pan-launch",
            ));
        }
        if invocation.command.as_encoded_bytes().contains(&b'/') {
            if !programs::is_shim(name) {
                return Ok(Self { path: name.to_owned(), beside_shim: false });
            }
            name = name.file_name().map_or(name, Path::new);
        }
        let mut found: Vec<_> = programs::candidates(name.as_os_str())
            .map(|file| (!programs::is_shim(&file)).then_some(file))
            .collect();
        let first_shim = found.iter().position(Option::is_none);
        if invocation.as_shim {
            // Whatever stands before our shim has probably just called it.
            found.rotate_left(first_shim.unwrap_or(0));
        }
        let best = found.into_iter().flatten().min_by_key(|file| {
            (!programs::is_runnable(file), lineage.tried.iter().filter(|tried| *tried == file).count())
        });
        let path = best.ok_or_else(|| Failure::to_find(name, "not found on PATH"))?;
        Ok(Self { path, beside_shim: invocation.as_shim || first_shim.is_some() })
    }

    /// Whether starting it might start us again.
    pub fn may_lead_back(&self) -> bool {
        let is_small = || self.path.metadata().is_ok_and(|file| file.len() <= MAX_WRAPPER_BYTES);
        let names_us = || std::fs::read_to_string(&self.path).is_ok_and(|script| script.contains(LAUNCHER));
        self.beside_shim
            || (programs::is_runnable(&self.path) && self.path.is_file() && is_small() && names_us())
    }
}
