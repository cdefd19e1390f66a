//! Claude Code's own record of the skills that were used. We only read it.

use std::collections::HashMap;

use camino::Utf8Path;
use jiff::Timestamp;
use serde::Deserialize;

use super::FACTS;
use crate::home::Home;

const WEEK_IN_MILLISECONDS: f64 = 7.0 * 24.0 * 3600.0 * 1000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    skill_usage: HashMap<String, Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    usage_count: u32,
    pub last_used_at: i64,
}

pub fn read(home: &Home, config_dir: &Utf8Path) -> Option<HashMap<String, Record>> {
    let dir = if std::env::var_os(FACTS.config_variable).is_some() { config_dir } else { home.user() };
    let state: State = serde_json::from_slice(&std::fs::read(dir.join(".claude.json")).ok()?).ok()?;
    Some(state.skill_usage)
}

impl Record {
    /// In a list that is too long, the skills with the highest keep their descriptions.
    pub fn score(&self) -> f64 {
        let weeks =
            Timestamp::now().as_millisecond().saturating_sub(self.last_used_at) as f64 / WEEK_IN_MILLISECONDS;
        f64::from(self.usage_count) * 0.5_f64.powf(weeks).max(0.1)
    }
}
