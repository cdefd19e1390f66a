//! Named selections of pack content, in `config.yaml` and in the team file.

use std::collections::BTreeMap;

use super::Setting;
use crate::names::PackId;
use crate::yaml::Node;

/// Each member is a target of `pan on`, with `=off` or `=manual` after it unless it is plainly on.
pub type Groups = BTreeMap<String, Vec<String>>;

/// Overdeck reads the first, and expects only the ids of packs there.
const OF_PACKS: &str = "pack_groups";
const OF_TARGETS: &str = "target_groups";

pub(super) fn read(node: &Node) -> impl Iterator<Item = (String, Vec<String>)> {
    node.entries().map(|(name, members)| (name.to_owned(), members.texts()))
}

pub(super) fn in_config(skills: &Node) -> Groups {
    read(skills.get(OF_TARGETS)).chain(read(skills.get(OF_PACKS))).collect()
}

/// The section of `config.yaml` that a group with these members belongs in, and the other one.
pub(super) fn sections_for(members: &[String]) -> [&'static str; 2] {
    let has_only_packs = members.iter().all(|member| PackId::parse(member).is_ok());
    if has_only_packs { [OF_PACKS, OF_TARGETS] } else { [OF_TARGETS, OF_PACKS] }
}

/// A member's target, and what the group makes of that.
pub fn target_of(member: &str) -> (&str, Setting) {
    match member.rsplit_once('=') {
        Some((target, "off")) => (target, Setting::Off),
        Some((target, "manual")) => (target, Setting::Manual),
        _ => (member, Setting::On),
    }
}

pub fn member(target: &str, state: Setting) -> String {
    if state == Setting::On { target.to_owned() } else { format!("{target}={}", state.word()) }
}
