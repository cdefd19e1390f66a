//! One line of `pan doctor`.

use anyhow::Result;
use pan_config::error::hint_of;
use pan_config::harness::Harness;
use serde::Serialize;

use crate::advice;
use crate::terminal::{Cell, GREEN, RED, YELLOW};

pub const NOT_INSTALLED: &str = "not installed";

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    Warn,
    Error,
}

#[derive(Serialize)]
pub struct Check {
    name: String,
    pub status: Status,
    detail: String,
    pub fix: Option<String>,
}

impl Check {
    /// Warns if `result` is an error, whose hint is the fix.
    pub fn advisory(name: impl Into<String>, result: Result<String>) -> Self {
        let (status, detail, fix) = match result {
            Ok(detail) => (Status::Ok, detail, None),
            Err(error) => (Status::Warn, format!("{error:#}"), hint_of(&error).map(advice::with_our_repair)),
        };
        Self { name: name.into(), status, detail, fix }
    }

    /// For what no pack can do without.
    pub fn vital(name: &str, result: Result<String>) -> Self {
        let status = if result.is_ok() { Status::Ok } else { Status::Error };
        Self { status, ..Self::advisory(name, result) }
    }

    pub fn is_about_an_absent_agent(&self) -> bool {
        self.status == Status::Ok && self.detail == NOT_INSTALLED && Harness::named(&self.name).is_some()
    }

    pub fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        let status = match self.status {
            Status::Ok => Cell::new(GREEN, "ok"),
            Status::Warn => Cell::new(YELLOW, "warn"),
            Status::Error => Cell::new(RED, "error"),
        };
        let fix_row = |fix| vec![Cell::default(), Cell::default(), Cell::plain(format_args!("fix: {fix}"))];
        let row = vec![status, Cell::plain(&self.name), Cell::plain(&self.detail)];
        [row].into_iter().chain(self.fix.iter().map(fix_row))
    }
}
