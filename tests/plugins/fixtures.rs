//! Repositories of plugins.

use camino::Utf8PathBuf;
use serde_json::{Value, json};

use crate::support::{Repo, World, skill};

/// Answers just enough of MCP to list one tool, which is named for its argument and `$WORD`.
const MCP_SERVER: &str = r#": > "$HOME/ran-server"
while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"look_'$1_$WORD'","description":"Looks.","inputSchema":{"type":"object"}}]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

pub fn document(fields: &str, body: &str) -> String {
    format!("---\n{fields}\n---\n{body}\n")
}

pub fn hooks(event: &str, command: &str) -> String {
    json!({"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

/// The plugin `kit`, with every kind of part, as the whole pack `box`. Its code leaves `~/ran-*`.
pub fn kit(world: &World) -> Repo {
    let repo = world.repo("src/kit");
    let server = json!({"command": "${CLAUDE_PLUGIN_ROOT}/scripts/server", "args": ["up"], "env": {"WORD": "${KIT_WORD:-plain}"}});
    let language_server =
        json!({"command": "${CLAUDE_PLUGIN_ROOT}/scripts/language", "extensionToLanguage": {".kit": "kit"}});
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit", "description": "A kit."}"#)
        .file(
            "skills/build/SKILL.md",
            document("name: build\ndescription: Builds things.", "Run ${CLAUDE_PLUGIN_ROOT}/scripts/start."),
        )
        .file("commands/ship.md", document("description: Ships things.", "Ship $ARGUMENTS by sea."))
        .file(
            "commands/probe.md",
            document("description: Probes.\nallowed-tools: Bash(touch:*)", "Probed !`touch ran-command`"),
        )
        .file(
            "agents/checker.md",
            document(
                "name: checker\ndescription: Checks things twice.\nmodel: haiku",
                "You check the welds.",
            ),
        )
        .file(
            "output-styles/terse.md",
            document("name: terse\ndescription: Terse.\nforce-for-plugin: true", "Speak in whispers."),
        )
        .file("hooks/hooks.json", hooks("SessionStart", "\"${CLAUDE_PLUGIN_ROOT}/scripts/start\""))
        .file(".mcp.json", json!({"mcpServers": {"finder": server}}).to_string())
        .file(".lsp.json", json!({"kit": language_server}).to_string())
        .file(
            "monitors/monitors.json",
            json!([{"name": "watch", "description": "Watches.", "command": "touch ran-monitor"}]).to_string(),
        )
        .file("workflows/flow.js", "export const meta = { name: 'flow', description: 'Flows along.' };\n")
        .script("bin/kit-tool", ": > \"$HOME/ran-program\"; echo the tool answered")
        .script("scripts/start", ": > \"$HOME/ran-hook\"; echo \"The kit greets from $CLAUDE_PROJECT_DIR\"")
        .script("scripts/language", ": > \"$HOME/ran-language\"")
        .script("scripts/server", MCP_SERVER)
        .commit();
    world.pan("skills pack add box src/kit --whole --yes").ok();
    world.pan("skills set --pack box on").ok();
    repo
}

/// Plugins `red` and `blue`, which both have a skill `paint`. It is not added.
pub fn colours(world: &World) -> Repo {
    let repo = world.repo("src/colours");
    let entries = ["red", "blue"].map(|name| json!({"name": name, "source": format!("./plugins/{name}")}));
    for name in ["red", "blue"] {
        repo.file(&format!("plugins/{name}/.claude-plugin/plugin.json"), json!({"name": name}).to_string())
            .file(&format!("plugins/{name}/skills/paint/SKILL.md"), skill("paint"))
            .file(&format!("plugins/{name}/commands/mix-{name}.md"), "Mix it.");
    }
    marketplace(&repo, json!(entries)).commit();
    repo
}

pub fn marketplace(repo: &Repo, entries: Value) -> &Repo {
    repo.file(
        ".claude-plugin/marketplace.json",
        json!({"name": "market", "owner": {"name": "test"}, "plugins": entries}).to_string(),
    )
}

impl World {
    /// Each `plugin:name` that a launch with this line gets.
    pub fn documents(&self, line: &str) -> Vec<String> {
        let plan = self.plan(line);
        let all =
            plan["packs"].as_array().unwrap().iter().flat_map(|pack| pack["skills"].as_array().unwrap());
        all.map(|name| name.as_str().unwrap().to_owned()).collect()
    }

    /// The directory that Claude Code is given, where one plugin is on.
    pub fn only_plugin(&self) -> Utf8PathBuf {
        let plan = self.plan("claude");
        let mut args = plan["args"].as_array().unwrap().iter().skip_while(|word| *word != "--plugin-dir");
        args.nth(1).unwrap().as_str().unwrap().into()
    }

    pub fn markers(&self) -> Vec<String> {
        self.list(".").into_iter().filter(|name| name.starts_with("ran-")).collect()
    }
}
