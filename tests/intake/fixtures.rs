//! Packs with long descriptions, and plugins as the harnesses install them.

use serde_json::{Value, json};

use crate::support::{World, skill};

/// A document whose description has about 400 characters, and ends in `END-<name>`.
pub fn wordy(name: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: {}END-{name}.\n---\n\nDo it.\n",
        "Use it for a task. ".repeat(20)
    )
}

impl World {
    pub fn wordy_pack(&self, id: &str, skills: usize) {
        let repo = self.repo(&format!("repos/{id}"));
        for name in (0..skills).map(|number| format!("{id}-{number:03}")) {
            repo.file(&format!("skills/{name}/SKILL.md"), wordy(&name));
        }
        repo.commit().add(id).ok();
    }

    /// `<name>@market` with the skill `<name>-skill`, in Claude Code and in Codex.
    pub fn install(&self, name: &str, has_hooks: bool) {
        let dir = format!("plugins/cache/market/{name}/1");
        for top in [".claude", ".codex"] {
            let write = |file: &str, text: String| self.write(&format!("{top}/{dir}/{file}"), text);
            write(".claude-plugin/plugin.json", json!({"name": name}).to_string());
            write(&format!("skills/{name}-skill/SKILL.md"), skill(&format!("{name}-skill")));
            if has_hooks {
                write("hooks/hooks.json", json!({"hooks": {"Stop": []}}).to_string());
            }
        }
        let earlier = |file| std::fs::read_to_string(self.path(file)).unwrap_or_default();
        let records = ".claude/plugins/installed_plugins.json";
        let mut all: Value = serde_json::from_str(&earlier(records)).unwrap_or_default();
        all["plugins"][format!("{name}@market")] =
            json!([{"installPath": self.path(format!(".claude/{dir}"))}]);
        self.write(records, all.to_string());
        let config = ".codex/config.toml";
        self.write(config, format!("{}[plugins.\"{name}@market\"]\nenabled = true\n", earlier(config)));
    }

    /// What a launch with `options` says about installed plugins. Both harnesses must be told the same.
    pub fn switched(&self, options: &str) -> Value {
        let claude = self.launch(&format!("{options} claude")).ok();
        let settings = claude.stdout.contains("--settings").then(|| claude.value_of("--settings").to_owned());
        let settings: Value = serde_json::from_str(&settings.unwrap_or("{}".into())).unwrap();
        let switched = settings["enabledPlugins"].as_object().cloned().unwrap_or_default();
        let codex = self.launch(&format!("{options} codex")).ok().stdout;
        assert_eq!(codex.matches("@market.enabled").count(), switched.len(), "{codex}");
        assert!(switched.iter().all(|(key, on)| codex.contains(&format!("plugins.{key}.enabled={on}"))));
        switched.into()
    }

    pub fn status(&self) -> Value {
        self.pan("status --json").ok().json()
    }

    pub fn tokens(&self, harness: &str) -> u64 {
        self.status()["tokensByHarness"][harness].as_u64().unwrap()
    }
}
