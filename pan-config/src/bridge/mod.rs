//! The bridge: outside Claude Code the harness runs it, and it runs a plugin's code as Claude Code would.
//!
//! It is `pan-launch` under another name:
//!
//! ```text
//! pan-bridge hook HARNESS EVENT LAUNCH_DIR...           the hooks of these plugins, with one answer
//! pan-bridge own-hook HARNESS EVENT LAUNCH_DIR NUMBER   one that was written for the harness itself
//! pan-bridge server LAUNCH_DIR ...
//! ```

mod hook;
mod server;

use std::ffi::OsString;

use anyhow::{Result, bail};
use camino::Utf8Path;

/// `args` follow the program's name. Returns the exit status.
pub fn run(args: &[OsString]) -> Result<i32> {
    let words: Vec<_> = args.iter().filter_map(|word| word.to_str()).collect();
    match words[..] {
        ["hook", harness, event, ref launch_dirs @ ..] => hook::run(harness, event, launch_dirs),
        ["own-hook", harness, event, launch_dir, number] => hook::run_own(harness, event, launch_dir, number),
        ["server", launch_dir, ref rest @ ..] => server::run(Utf8Path::new(launch_dir), rest),
        _ => bail!("only a harness that pan-launch has started runs this program"),
    }
}
