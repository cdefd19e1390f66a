//! The parts of a plugin that have a switch each: `hooks/EVENT` and `servers/NAME`.
//!
//! One name stands for the part in every format that the plugin declares it in.

use indexmap::IndexSet;
use serde_json::Value;

use super::{PartKind, Plugin};

/// Where a part in Claude Code's format has one entry for each event or server.
const LISTS: [&str; 3] = ["hooks", "codex", "servers"];

/// The events that Copilot CLI's own format has other words for, and not only another case.
const SYNONYMS: [(&str, &str); 2] = [("userPromptSubmitted", "UserPromptSubmit"), ("agentStop", "Stop")];

impl Plugin {
    /// The names of its hook events, and then of its servers.
    pub(crate) fn part_names(&self) -> IndexSet<String> {
        let mut names = IndexSet::new();
        for kind in [PartKind::Hooks, PartKind::McpServers] {
            let shared = self.parts.get(&kind).into_iter().flat_map(|part| LISTS.map(|list| &part[list]));
            let own = self.own.values().filter_map(|parts| parts.get(&kind));
            let own = own.map(|part| if kind == PartKind::Hooks { part } else { &part["servers"] });
            let entries = shared.chain(own).filter_map(Value::as_object).flatten();
            names.extend(entries.map(|(entry, _)| name_of(kind, entry)));
        }
        names
    }

    /// With only the hook events and servers whose names are `wanted`.
    pub(crate) fn with_parts(&self, wanted: impl Fn(&str) -> bool) -> Self {
        let mut plugin = self.clone();
        for kind in [PartKind::Hooks, PartKind::McpServers] {
            let shared = plugin.parts.get_mut(&kind).and_then(Value::as_object_mut).into_iter().flatten();
            let shared =
                shared.filter(|(list, _)| LISTS.contains(&list.as_str())).map(|(_, entries)| entries);
            let own = plugin.own.values_mut().filter_map(|parts| parts.get_mut(&kind));
            let own = own.map(|part| if kind == PartKind::Hooks { part } else { &mut part["servers"] });
            for entries in shared.chain(own).filter_map(Value::as_object_mut) {
                entries.retain(|entry, _| wanted(&name_of(kind, entry)));
            }
        }
        plugin
    }

    /// With that hook event or server, and no other part of any kind.
    pub(crate) fn with_part_alone(&self, name: &str) -> Self {
        let mut plugin = self.with_parts(|other| other == name);
        let (kind, _) = split_part(name);
        plugin.parts.retain(|other, _| *other == kind);
        for part in plugin.parts.values_mut().filter_map(Value::as_object_mut) {
            part.retain(|list, _| LISTS.contains(&list.as_str()));
        }
        plugin
    }
}

/// The kind of the part `name`, and its event or server.
pub(crate) fn split_part(name: &str) -> (PartKind, &str) {
    match name.strip_prefix("hooks/") {
        Some(event) => (PartKind::Hooks, event),
        None => (PartKind::McpServers, name.strip_prefix("servers/").unwrap_or(name)),
    }
}

fn name_of(kind: PartKind, entry: &str) -> String {
    if kind != PartKind::Hooks {
        return format!("servers/{entry}");
    }

    let event = SYNONYMS.iter().find(|(own, _)| *own == entry).map_or(entry, |(_, shared)| shared);
    let (first, rest) = event.split_at_checked(1).unwrap_or(("", event));
    format!("hooks/{}{rest}", first.to_ascii_uppercase())
}
