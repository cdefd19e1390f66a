//! Changing our own environment, which the harness inherits.

use std::env;

pub fn set_variable(name: &str, value: Option<&str>) {
    // SAFETY: the launcher has one thread.
    unsafe {
        match value {
            Some(value) => env::set_var(name, value),
            None => env::remove_var(name),
        }
    }
}
