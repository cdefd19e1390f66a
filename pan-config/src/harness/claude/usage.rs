//! Claude Code's own record of the skills that were used. We only read it.

use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};

use camino::Utf8Path;
use serde::Deserialize;

use super::home::CONFIG_VARIABLE;
use crate::harness::cost::Usage;
use crate::home::Home;
use crate::sys::{disk, env};

/// Halves in a week.
const DAILY_DECAY: f64 = 0.905_724;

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
    let dir = if env::variable_os(CONFIG_VARIABLE).is_some() { config_dir } else { home.user() };
    let state: State = serde_json::from_str(
        &std::io::read_to_string(disk::open_immutable(&dir.join(".claude.json")).ok()??).ok()?,
    )
    .ok()?;
    Some(state.skill_usage)
}

pub fn last_used(home: &Home, config_dir: &Utf8Path) -> Option<Usage> {
    let records = read(home, config_dir)?;
    Some(records.into_iter().map(|(name, record)| (name, record.last_used_at)).collect())
}

impl Record {
    /// In a list that is too long, the skills with the highest keep their descriptions.
    pub fn score(&self) -> f64 {
        let used = UNIX_EPOCH + Duration::from_millis(self.last_used_at.try_into().unwrap_or_default());
        let days = env::now().duration_since(used).unwrap_or_default().as_secs() / (24 * 3600);
        // Not `powf`: each launch would load libm for it.
        f64::from(self.usage_count) * DAILY_DECAY.powi(days.min(365) as i32).max(0.1)
    }
}
