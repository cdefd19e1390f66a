//! The digest by which a project remembers the team file that it last imported or exported.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Adapter, PackEntry, Project, ReadOptions, TeamFile};
use crate::text::Digest;

impl TeamFile {
    /// Of its meaning, so that comments and order play no part. It is stored, so every key is spelled
    /// out here. A later option may join them only where it is not at its default.
    pub(crate) fn digest(&self) -> String {
        let describe = |entry: &PackEntry| {
            let ReadOptions { adapter, path, plugins, fix_names, whole, listed_as } = &entry.read_options;
            let adapter = adapter.map(Adapter::name);
            let mut options =
                json!({"adapter": adapter, "path": path, "plugins": plugins, "fix_names": fix_names});
            if *whole {
                options["whole"] = json!({"listed_as": listed_as});
            }
            json!([&*entry.id, entry.url.expose(), &*entry.commit, options]).to_string()
        };
        let packs: BTreeSet<_> = self.packs.iter().map(describe).collect();
        let toggles = json!({"packs": self.toggles.packs, "skills": self.toggles.skills});
        let mut digest = Digest::default();
        digest.add(json!([packs, toggles]).to_string());
        if !self.code.is_empty() {
            digest.add(json!(self.code).to_string());
        }
        if !self.edits.is_empty() {
            digest.add(json!({"edits": self.edits}).to_string());
        }

        let parts = self.parts_in_groups();
        if !parts.is_empty() {
            digest.add(json!({"groups": parts}).to_string());
        }
        digest.short()
    }

    /// Whether it is the file that `project` last imported or exported.
    pub fn was_seen_by(&self, project: Option<&Project>) -> bool {
        project.is_some_and(|project| project.shared_digest == self.digest())
    }
}
