//! Changing our own environment, which the harness inherits.

use std::env;
use std::ffi::{OsStr, OsString};

pub fn set_variable(name: &str, value: Option<&str>) {
    set(name, value.map(OsStr::new));
}

fn set(name: &str, value: Option<&OsStr>) {
    // SAFETY: the launcher has one thread.
    unsafe {
        match value {
            Some(value) => env::set_var(name, value),
            None => env::remove_var(name),
        }
    }
}

/// A variable that gets its former value back when this is dropped.
pub struct TemporaryVariable {
    name: &'static str,
    before: Option<OsString>,
}

impl TemporaryVariable {
    pub fn set(name: &'static str, value: &str) -> Self {
        let before = env::var_os(name);
        set_variable(name, Some(value));
        Self { name, before }
    }
}

impl Drop for TemporaryVariable {
    fn drop(&mut self) {
        set(self.name, self.before.as_deref());
    }
}
