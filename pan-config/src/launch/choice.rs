//! What the toggles make of one cached pack. A launch mounts this value, and lists show it.

use anyhow::Result;

use crate::model::Index;
use crate::state::{Decision, Levels};
use crate::store::Cached;
use crate::sys::log::debug;

pub struct Choice<'a> {
    pub cached: Cached<'a>,
    pub index: Index,
    /// For each skill of the index. `None` for one that cannot be turned on yet.
    decisions: Vec<Option<Decision>>,
}

impl<'a> Choice<'a> {
    pub fn of(cached: Cached<'a>, levels: &Levels) -> Result<Self> {
        let (id, index) = (&cached.entry.id, cached.index()?);
        let (of_pack, mut offered) = (levels.of_pack(id), cached.offered(&index).peekable());
        let mut decisions = Vec::with_capacity(index.skills.len());
        for name in &index.skills {
            let item = index.item(name);
            let decision = offered.next_if_eq(&name).map(|_| of_pack.skill(&item));
            match decision {
                Some(decision) if item.opt_in => debug!("toggle: the opt-in skill {id}/{name} is {decision}"),
                Some(decision) => debug!("toggle: {id}/{name} is {decision}"),
                None => debug!("toggle: {id}/{name} waits for the browser runtime"),
            }
            decisions.push(decision);
        }
        drop(offered);
        Ok(Self { cached, index, decisions })
    }

    /// Each skill that can be turned on, in name order.
    pub fn skills(&self) -> impl Iterator<Item = (&String, Decision)> {
        self.index
            .skills
            .iter()
            .zip(&self.decisions)
            .filter_map(|(name, decision)| Some((name, (*decision)?)))
    }
}
