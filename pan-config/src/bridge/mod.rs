//! The bridge: outside Claude Code the harness runs it, and it runs a plugin's code as Claude Code would.
//!
//! It is `pan-launch` under another name: `pan-bridge hook|server LAUNCH_DIR ...`.

mod hook;
mod server;

use std::ffi::OsString;

use anyhow::{Result, bail};
use camino::Utf8Path;

/// `args` follow the program's name. Returns the exit status.
pub fn run(args: &[OsString]) -> Result<i32> {
    let words: Vec<_> = args.iter().filter_map(|word| word.to_str()).collect();
    match words[..] {
        ["hook", launch_dir, ref rest @ ..] => hook::run(Utf8Path::new(launch_dir), rest),
        ["server", launch_dir, ref rest @ ..] => server::run(Utf8Path::new(launch_dir), rest),
        _ => bail!("only a harness that pan-launch has started runs this program"),
    }
}
