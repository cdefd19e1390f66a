//! Looking into a harness's arguments, which may not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

/// One value of an option that the user gave.
pub struct Given<'a> {
    /// The argument that holds the value.
    pub index: usize,
    /// What stands before the value in that argument, such as `--settings=`.
    pub prefix: &'a OsStr,
    pub value: &'a OsStr,
}

impl Given<'_> {
    /// Its argument, with another value.
    pub fn with(&self, value: impl AsRef<OsStr>) -> (usize, OsString) {
        (self.index, [self.prefix, value.as_ref()].into_iter().collect())
    }
}

/// The arguments that can be options: those before `--`.
pub fn options(args: &[OsString]) -> &[OsString] {
    args.split(|arg| arg == "--").next().unwrap_or_default()
}

pub fn is_any(arg: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|name| arg == *name)
}

pub fn has_flag(args: &[OsString], names: &[&str]) -> bool {
    options(args).iter().any(|arg| is_any(arg, names))
}

/// The last value of the option with these `names`, if that is text.
pub fn last_value<'a>(args: &'a [OsString], names: &[&str]) -> Option<&'a str> {
    values(args, names).pop()?.value.to_str()
}

/// Each value of the option with these `names`, in order: `--name v`, `--name=v`, `-n v` or `-nv`.
pub fn values<'a>(args: &'a [OsString], names: &[&str]) -> Vec<Given<'a>> {
    let mut found = Vec::new();
    let mut words = options(args).iter().enumerate();
    while let Some((index, word)) = words.next() {
        if is_any(word, names) {
            found.extend(words.next().map(|(index, value)| Given { index, prefix: "".as_ref(), value }));
            continue;
        }
        let attached = names.iter().find_map(|name| {
            let rest = word.as_bytes().strip_prefix(name.as_bytes())?;
            rest.strip_prefix(b"=").or((name.len() == 2).then_some(rest))
        });
        found.extend(attached.map(|value| {
            let prefix = &word.as_bytes()[..word.len() - value.len()];
            Given { index, prefix: OsStr::from_bytes(prefix), value: OsStr::from_bytes(value) }
        }));
    }
    found
}
