//! Finding a program's file-system writes, and making one of them go wrong.

use std::collections::{BTreeMap, BTreeSet};

#[rustfmt::skip]
const ALWAYS_WRITES: &[&str] = &[
    "chmod", "copy_file_range", "fchmod", "fchmodat", "fdatasync", "fsync", "ftruncate", "link", "linkat", "mkdir",
    "mkdirat", "rename", "renameat", "renameat2", "rmdir", "sendfile", "symlink", "symlinkat", "unlink",
    "unlinkat", "utimensat",
];

/// Options that log all that [`writes_in`] needs.
pub const SURVEY: &str = "-y -e trace=%file,%desc";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Kill,
    FullDisk,
}

/// The `nth` use of a system call by one process.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    call: String,
    nth: usize,
}

impl Fault {
    /// The options that make it strike in place of `write`.
    pub fn at(self, Write { call, nth }: &Write) -> String {
        let effect = if self == Self::Kill { "signal=KILL" } else { "error=ENOSPC" };
        format!("-e trace={call} -e inject={call}:{effect}:when={nth}")
    }

    pub fn shows_in(self, log: &str) -> bool {
        log.contains(if self == Self::Kill { "killed by SIGKILL" } else { "(INJECTED)" })
    }
}

/// The calls in a log that changed the file system. Under `-f`, lines start with a process id.
pub fn writes_in(log: &str) -> BTreeSet<Write> {
    let mut counts = BTreeMap::new();
    let mut writes = BTreeSet::new();
    for line in log.lines() {
        let Some((head, rest)) = line.split_once('(') else { continue };
        let call = head.rsplit(' ').next().unwrap();
        let nth = counts.entry(head).and_modify(|count| *count += 1).or_insert(1);
        let is_write = match call {
            "open" | "openat" => rest.contains("O_CREAT") || rest.contains("O_TMPFILE"),
            "write" | "pwrite64" | "writev" => {
                let file = rest.trim_start_matches(|c: char| c.is_ascii_digit());
                file.starts_with("</") && !file.starts_with("</dev/")
            }
            _ => ALWAYS_WRITES.contains(&call),
        };
        if is_write && !rest.contains(" = -1 E") {
            writes.insert(Write { call: call.to_owned(), nth: *nth });
        }
    }
    writes
}

pub fn struck_a_read(log: &str) -> bool {
    log.lines().any(|line| line.contains("(INJECTED)") && line.contains("O_RDONLY"))
}
