//! A plugin with one of everything that can be switched.

use serde_json::{Value, json};

use crate::support::{Repo, World};

pub const HARNESSES: [&str; 5] = ["claude", "codex", "pi", "opencode", "copilot"];

pub const ALL_PARTS: [&str; 4] =
    ["kit/hooks/SessionStart", "kit/hooks/UserPromptSubmit", "kit/servers/db", "kit/servers/web"];

/// An MCP server with one tool. It leaves `~/ran/NAME`, for its second argument.
const SERVER: &str = r#"mkdir -p "$1/ran"; touch "$1/ran/$2"
while read -r line; do
  id=$(printf %s "$line" | sed -nE 's/.*"id": ?("[^"]*"|[0-9]+).*/\1/p')
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *tools/list*) result='{"tools":[{"name":"query","description":"Asks.","inputSchema":{"type":"object","properties":{}}}]}' ;;
  *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

/// Writes the plugin `name` into `dir`, which is empty or ends with a slash.
pub fn plugin(world: &World, repo: &Repo, dir: &str, name: &str) {
    let says = |text: &str| json!([{"hooks": [{"type": "command", "command": format!("echo {text}")}]}]);
    let hooks =
        json!({"hooks": {"SessionStart": says("FROM-START"), "UserPromptSubmit": says("FROM-PROMPT")}});
    let servers = json!({"mcpServers": {"db": server(world, "db"), "web": server(world, "web")}});

    repo.file(&format!("{dir}.claude-plugin/plugin.json"), json!({"name": name}).to_string())
        .file(&format!("{dir}hooks/hooks.json"), hooks.to_string())
        .file(&format!("{dir}.mcp.json"), servers.to_string())
        .file(&format!("{dir}commands/ship.md"), "---\ndescription: ABOUT-ship.\n---\nBODY-ship.\n");
    for skill in ["build", "deploy"] {
        repo.file(&format!("{dir}skills/{skill}/SKILL.md"), crate::support::skill(skill));
    }
}

pub fn server(world: &World, name: &str) -> Value {
    world.script("server", SERVER);
    json!({"command": world.path("server"), "args": [world.home, name]})
}

/// Not yet committed.
pub fn kit(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    plugin(world, &repo, "", "kit");
    repo
}

/// The project `shop`, with `repo` on and its code allowed.
pub fn shop_with(world: &World, repo: &Repo) -> World {
    repo.commit();
    let shop = world.project("shop");
    shop.pan(&format!("add {} --yes --allow-code", repo.dir)).ok();
    shop
}

pub fn shop() -> World {
    let world = World::new();
    shop_with(&world, &kit(&world))
}

/// Installs `kit@market` for Claude Code alone.
pub fn install_in_claude(world: &World) {
    let copy = world.repo(".claude/plugins/cache/market/kit/1");
    plugin(world, &copy, "", "kit");
    let record =
        json!({"version": 2, "plugins": {"kit@market": [{"scope": "user", "installPath": copy.dir}]}});
    world.write(".claude/plugins/installed_plugins.json", record.to_string());
    world.write(".claude/settings.json", json!({"enabledPlugins": {"kit@market": true}}).to_string());
}

impl World {
    /// The hook events and servers that a launch gets.
    pub fn parts(&self, line: &str) -> Vec<String> {
        self.names_in(line, "parts", "target", |_| true)
    }

    pub fn skills(&self, line: &str) -> Vec<String> {
        self.names_in(line, "rows", "name", |_| true)
    }

    pub fn manual(&self, line: &str) -> Vec<String> {
        self.names_in(line, "rows", "name", |row| row["manual"] == true)
    }

    fn names_in(&self, line: &str, list: &str, key: &str, is_wanted: fn(&Value) -> bool) -> Vec<String> {
        let plan = self.plan(line);
        let rows = plan[list].as_array().unwrap().iter().filter(|row| is_wanted(row));
        rows.map(|row| row[key].as_str().unwrap().to_owned()).collect()
    }
}

pub fn all_but(off: &[&str]) -> Vec<&'static str> {
    ALL_PARTS.into_iter().filter(|part| !off.contains(part)).collect()
}
