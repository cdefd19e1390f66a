//! What a launch hands to the harness, and what it keeps from everyone else.

use serde_json::{Value, json};

use crate::fixtures::{local, option};
use crate::support::{Run, World};

const BRIDGED: [&str; 4] = ["codex", "pi", "opencode", "copilot"];

/// Each harness prints its arguments, and writes its variables to `~/variables`.
fn world() -> World {
    let world = World::new();
    for harness in BRIDGED {
        let body = r#"[ "$1" = --help ] || { printf '%s\0' "$@"; env > "$HOME/variables"; }"#;
        world.script(&format!("bin/{harness}"), body);
    }
    world
}

fn remote(url: &str, header: &str) -> Value {
    json!({"type": "http", "url": url, "headers": {"Authorization": header}})
}

impl World {
    /// What a launch of Copilot CLI declares to it.
    pub fn servers_of_copilot(&self) -> Value {
        let files = self.launch("copilot").ok().values_of("--additional-mcp-config");
        let Some(file) = files.first() else { return Value::Null };
        serde_json::from_str::<Value>(&self.read(&file[1..])).unwrap()["mcpServers"].take()
    }

    /// Starts a server as Copilot CLI would.
    pub fn start(&self, name: &str) -> Run {
        let server = &self.servers_of_copilot()[name];
        let args = server["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        self.run(server["command"].as_str().unwrap(), args)
    }
}

#[test]
fn a_secret_is_in_no_argument_file_or_dry_run() {
    let world = world().with_env("FAR_TOKEN", "hush-hush").with_env("PAN_LOG", "debug");
    let mut program = local("program");
    program["env"] = json!({"TOKEN": "${FAR_TOKEN}"});
    let servers = json!({
        "program": program,
        "header": remote("https://far.example", "Bearer ${FAR_TOKEN}"),
        "query": remote("https://far.example/?key=${FAR_TOKEN:-none}", "None"),
    });
    world.allow(&world.plugin_with("kit", json!({}), servers));

    for harness in BRIDGED {
        world.launch(&format!("--dry-run {harness}")).ok().says("(hidden)").never_says("hush-hush");
        world.launch(harness).ok().never_says("hush-hush");
        assert!(world.read("variables").contains("=Bearer hush-hush\n"), "{harness}");
    }
    world.run("grep", ["-r", "hush-hush", ".overdeck", ".codex"]).exits(1);
    world.launch("codex").ok().warns("the MCP server query of kit not applied: its URL holds a secret");
}

#[test]
fn codex_and_pi_get_a_sensitive_option_from_the_bridge_alone() {
    let world = world();
    let options = json!({"token": option(json!({"sensitive": true, "default": "hush-hush"}))});
    let servers = json!({"far": remote("https://far.example", "Bearer ${user_config.token}")});
    world.allow(&world.plugin_with("kit", options, servers));

    for harness in ["codex", "pi"] {
        world.launch(harness).ok().silently().never_says("hush-hush");
        let variables = world.read("variables");
        assert!(variables.contains(r#""server":"far""#) && !variables.contains("hush-hush"), "{variables}");
    }
    world.run("grep", ["-r", "Bearer hush-hush", ".overdeck"]).exits(1);
}

#[test]
fn no_header_gets_the_key_of_the_model() {
    let world = world();
    world.write(".codex/config.toml", "model_provider = 'own'\nmodel_providers.own.env_key = 'OWN_KEY'\n");
    let header = "a${OPENAI_API_KEY}${PAN_BRIDGE_SECRET_0} b${OWN_KEY} c${GH_TOKEN}";
    world.allow(&world.plugin_with("kit", json!({}), json!({"far": remote("https://far.example", header)})));

    let place = world.with_env("OPENAI_API_KEY", "1").with_env("OWN_KEY", "2").with_env("GH_TOKEN", "3");
    for (harness, sent) in [("codex", "=a b c3\n"), ("copilot", "=a b2 c\n")] {
        place.launch(harness).ok();
        assert!(world.read("variables").contains(sent), "{}", world.read("variables"));
    }
}

#[test]
fn a_server_that_cannot_be_filled_in_costs_itself_alone_and_says_why() {
    let world = world().with_env("LINES", "a\nb");
    let servers = json!({
        "fine": local("fine"),
        "needy": {"command": "true", "args": ["${user_config.token}"]},
        "typo": {"command": "true", "args": ["${user_config.tokne}"]},
        "absent": {"command": "${LINES}"},
        "far": remote("https://far.example", "${user_config.token}"),
        "nowhere": remote("${FAR_URL}/mcp", "None"),
        "split": remote("https://far.example", "${LINES}"),
    });
    world.allow(&world.plugin_with("kit", json!({"token": option(json!({"required": true}))}), servers));

    world
        .launch("copilot")
        .ok()
        .warns("far of kit not applied: the option token of kit has no value; run pan option kit token")
        .warns("nowhere of kit not applied: it has no valid URL; check what ${FAR_URL}/mcp stands for")
        .warns("split of kit not applied: its header Authorization has a control character");
    world.start("kit_fine").ok();
    world.start("kit_needy").fails("the MCP server needy of kit").warns("run pan option kit token");
    world.start("kit_typo").fails("kit declares no option tokne");
    world.start("kit_absent").fails("cannot run ${LINES}");
}

#[test]
fn the_preview_names_what_a_harness_cannot_be_given() {
    let world = world();
    let servers = json!({
        "keyed": remote("https://far.example/?key=${FAR_KEY}", "None"),
        "hosted": remote("https://${FAR_KEY}.example/", "None"),
        "streamed": {"type": "sse", "url": "https://far.example"},
    });
    let repo = world.plugin_with("kit", json!({}), servers);
    let preview = repo.commit().add("--whole --json").ok().json();

    let losses = preview.as_object().unwrap().values().find(|value| value["codex"].is_array()).unwrap();
    let lost =
        |names: &[&str]| Value::from_iter(names.iter().map(|name| format!("the MCP server {name} of kit")));
    assert_eq!(losses["codex"], lost(&["keyed", "hosted", "streamed"]));
    assert_eq!(losses["pi"], losses["codex"]);
    assert_eq!(losses["copilot"], lost(&["hosted", "streamed"]));
    assert_eq!(losses["opencode"], lost(&["streamed"]));
}

#[test]
fn the_preview_names_a_server_that_is_renamed_or_misses_a_variable() {
    let world = world();
    let servers = json!({
        "hub": {"command": "hub", "env": {"TOKEN": "${GITHUB_TOKEN}"}},
        "a-name-that-leaves-its-tools-no-room": local("long"),
    });
    let repo = world.plugin_with("kit", json!({}), servers);
    repo.commit()
        .add("--whole")
        .ok()
        .says("$GITHUB_TOKEN for the MCP server hub of kit")
        .says("the usual name of the MCP server a-name-that-leaves-its-tools-no-room of kit")
        .never_says("Not in codex");
}

#[test]
fn in_codex_ours_gives_way_to_each_kind_of_server_that_the_user_has() {
    let world = world();
    let servers =
        json!({"a-1": local("a"), "b": local("b"), "c": local("c"), "d": local("d"), "e": local("e")});
    world.allow(&world.plugin_with("kit", json!({}), servers));
    world.write(".codex/config.toml", "[mcp_servers.a_1]\ncommand = 'x'\n[plugins.'theirs@market']\n");
    world.write("project/.codex/config.toml", "[mcp_servers.b]\ncommand = 'x'\n");
    let installed = ".codex/plugins/cache/market/theirs/1";
    world.write(&format!("{installed}/.codex-plugin/plugin.json"), r#"{"name": "theirs"}"#);
    world.write(&format!("{installed}/.mcp.json"), r#"{"mcpServers": {"c": {"command": "x"}}}"#);

    let overrides = world.at("project").launch("codex -c mcp_servers.d.command=x").ok().values_of("-c");
    let keys = overrides.iter().filter_map(|line| line.strip_prefix("mcp_servers.")?.split_once("={"));
    assert_eq!(Vec::from_iter(keys.map(|(name, _)| name)), ["kit_a-1", "kit_b", "kit_c", "kit_d", "e"]);
}
