//! A caller may ignore SIGCHLD. The kernel then discards the exit status of every child of ours.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use nix::sys::signal::{SigHandler, Signal, signal};

static WAS_IGNORED: AtomicBool = AtomicBool::new(false);

/// Lets us wait for children, until [`restore`].
pub fn take_over() {
    // SAFETY: no handler is installed, and none survives the `exec` that started us.
    let before = unsafe { signal(Signal::SIGCHLD, SigHandler::SigDfl) };
    WAS_IGNORED.store(matches!(before, Ok(SigHandler::SigIgn)), Relaxed);
}

/// Gives the harness what our caller chose.
pub fn restore() {
    if WAS_IGNORED.load(Relaxed) {
        // SAFETY: as above.
        let _ = unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) };
    }
}
