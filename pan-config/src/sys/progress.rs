//! How the library, which prints nothing, tells a binary about slow work.

use std::sync::OnceLock;

pub enum Progress<'a> {
    /// Another process holds the lock on this.
    Waiting(&'a str),
    /// What a long task is doing now. Replaces the previous status.
    Status(&'a str),
    Finished,
}

static LISTENER: OnceLock<fn(Progress<'_>)> = OnceLock::new();

/// Sets the process's one listener. Without it, progress goes nowhere.
pub fn listen(listener: fn(Progress<'_>)) {
    LISTENER.get_or_init(|| listener);
}

pub(crate) fn report(progress: Progress<'_>) {
    if let Some(listener) = LISTENER.get() {
        listener(progress);
    }
}
