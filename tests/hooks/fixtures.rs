//! Plugins with hooks.

use serde_json::{Value, json};

use crate::support::{Output, Repo, World};

pub fn command(line: &str) -> Value {
    json!({"type": "command", "command": line})
}

pub fn group(matcher: &str, hook: Value) -> Value {
    json!({"matcher": matcher, "hooks": [hook]})
}

/// The plugin `name` with these events. It is not committed.
pub fn plugin(world: &World, name: &str, events: Value) -> Repo {
    let repo = world.repo(&format!("src/{name}"));
    repo.file(".claude-plugin/plugin.json", json!({"name": name}).to_string())
        .file("hooks/hooks.json", json!({"hooks": events}).to_string());
    repo
}

/// Turns the plugin on everywhere, with its code, and returns the preview.
pub fn allow(world: &World, repo: &Repo, name: &str) -> Output {
    repo.commit();
    world.pan(&format!("add src/{name} --global --yes --allow-code")).ok()
}
