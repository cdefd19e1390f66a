//! `PAN_LOG=debug`: why each choice was made, on stderr.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::LazyLock;

use crate::text::printable;

pub static IS_ON: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("PAN_LOG").is_some_and(|level| level.eq_ignore_ascii_case("debug")));

/// Takes what `format!` takes, and works none of it out unless the log is on.
macro_rules! debug {
    ($($message:tt)*) => {
        if *$crate::sys::log::IS_ON {
            $crate::sys::log::write(format_args!($($message)*));
        }
    };
}
pub(crate) use debug;

/// One write, so that the lines of concurrent launches do not mix.
#[cold]
pub fn write(message: Arguments<'_>) {
    let line = format!("[pan debug] {}\n", printable(&message.to_string()));
    let _ = std::io::stderr().write_all(line.as_bytes());
}
