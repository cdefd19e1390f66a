//! Reading variables and the clock.

use std::convert::Infallible;
use std::ffi::OsString;
use std::time::SystemTime;

use super::witness::{self, Question, noted};

pub fn variable_os(name: &str) -> Option<OsString> {
    let Ok(value) = noted(Question::Variable, name, Ok::<_, Infallible>(std::env::var_os(name)));
    value
}

pub fn variable(name: &str) -> Option<String> {
    variable_os(name)?.into_string().ok()
}

pub fn now() -> SystemTime {
    witness::lose_track();
    SystemTime::now()
}
