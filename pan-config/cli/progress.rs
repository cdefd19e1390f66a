//! What `pan` shows while it works, and when it is stopped.

use std::io::Write;
use std::sync::Mutex;

use anyhow::anyhow;
use indicatif::ProgressBar;
use nix::sys::signal::{SigHandler, Signal, signal};
use pan_config::sys::process;
use pan_config::sys::progress::{self, Progress};
use pan_config::text::printable;

use crate::terminal::{DIM, INTERRUPTED, complain};

pub fn show() {
    progress::listen(show_progress);
}

/// Ctrl-C, SIGTERM and SIGHUP end our children, and then us.
pub fn handle_interrupts() {
    let was_ignored = ignore_hangups();
    // Every write lands by rename, so stopping at any point leaves whole files.
    let _ = ctrlc::set_handler(|| {
        if !process::interrupt() {
            show_progress(Progress::Finished);
            let _ = writeln!(anstream::stderr());
            complain(&anyhow!("interrupted; run the command again to finish it"));
            std::process::exit(INTERRUPTED.into());
        }
    });
    // The handler would undo `nohup`.
    if was_ignored {
        ignore_hangups();
    }
}

/// Returns whether SIGHUP was ignored already.
fn ignore_hangups() -> bool {
    // SAFETY: this installs no function, and the previous one is never called.
    matches!(unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) }, Ok(SigHandler::SigIgn))
}

/// The spinner turns only on news, so that it never draws over git's password prompt.
fn show_progress(progress: Progress<'_>) {
    static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);
    let Ok(mut spinner) = SPINNER.lock() else { return };
    match progress {
        Progress::Waiting(what) => {
            anstream::eprintln!("{DIM}Waiting for the lock on {}{DIM:#}", printable(what))
        }
        Progress::Status(status) => {
            let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(printable(status).into_owned());
            spinner.tick();
        }
        Progress::Finished => spinner.take().iter().for_each(ProgressBar::finish_and_clear),
    }
}
