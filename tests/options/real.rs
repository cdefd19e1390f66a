//! Who sees an option in the real Claude Code.

use serde_json::json;

use crate::fixtures::{SECRET, manifest, option, plugin};
use crate::support::real::Real;

/// Writes down the variables that it gets, and the content of each high descriptor that it inherits.
const LOOK: &str =
    r#"{ env; for fd in /dev/fd/[5-9][0-9]; do [ -f $fd ] && cat $fd; done; } > ~/"seen-by-$1""#;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn options_reach_their_own_plugin_alone() {
    let real = Real::new();
    real.write("look", LOOK);
    let server = |name: &str| {
        let env = json!({"GOT": "${user_config.token}|${user_config.tags}"});
        json!({"s": {"command": "sh", "args": [real.path("look"), name], "env": env}})
    };
    let mut kit = manifest();
    kit["userConfig"]["account"] = option(json!({"type": "string"}));
    kit["mcpServers"] = server("kit-server");
    plugin(&real, "kit", &kit)
        .file("commands/go.md", "Go to ${user_config.url} with ${user_config.token}.")
        .commit();
    let same_keys = json!({"token": option(json!({"type": "string", "sensitive": true})), "tags": option(json!({"type": "string"}))});
    plugin(
        &real,
        "other",
        &json!({"name": "other", "userConfig": same_keys, "mcpServers": server("other-server")}),
    );

    let shop = real.project("shop").with_env("ACCOUNT", "from-variable");
    for name in ["kit", "other"] {
        shop.pan(&format!("add ~/src/{name} --yes --allow-code")).ok();
    }
    shop.pipe(SECRET, "option kit token").ok();
    for line in ["url ours", "tags a,b", "depth 3", "account --env ACCOUNT"] {
        shop.pan(&format!("option kit {line}")).ok();
    }
    let settings = |options| json!({"pluginConfigs": {"kit@inline": {"options": options}}}).to_string();
    real.write(".claude/settings.json", settings(json!({"url": "theirs", "strict": true})));
    real.write("shop/.claude/settings.json", settings(json!({"mode": "slow"})));

    real.mock.call_tools(&[("Bash", json!({"command": "sh ~/look shell"}))]);
    real.ask(&shop, "--strict claude --allowedTools=Bash", "/kit:go").has("Go to ours").lacks("s3cr3t");

    let seen = real.read("seen-by-kit");
    let mut options: Vec<_> =
        seen.lines().filter_map(|it| it.strip_prefix("CLAUDE_PLUGIN_OPTION_")).collect();
    options.sort_unstable();
    let token = format!("TOKEN={SECRET}");
    assert_eq!(options, ["ACCOUNT=from-variable", "DEPTH=3", "STRICT=true", "TAGS=a,b", &token, "URL=ours"]);
    assert!(real.read("seen-by-kit-server").contains(&format!("GOT={SECRET}|a,b\n")));
    assert!(real.read("seen-by-other-server").contains("GOT=|\n"));
    for stranger in ["shell", "other"] {
        assert!(!real.read(format!("seen-by-{stranger}")).contains("CLAUDE_PLUGIN_OPTION_"));
    }

    let mut files = real.files_with("s3cr3t");
    files.sort();
    assert!(files[0].starts_with("/.overdeck/options/"), "{files:?}");
    assert_eq!(files[1..], ["/seen-by-kit", "/seen-by-kit-server"]);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn hooks_get_the_same_options_in_every_harness() {
    let real = Real::with_all();
    real.write("look", r#"env | grep ^CLAUDE_PLUGIN_OPTION_ | sort > "$HOME/seen-$1""#);
    plugin(&real, "kit", &manifest());
    plugin(&real, "other", &json!({"name": "other"}));
    for source in ["kit", "other"] {
        real.pan(&format!("add src/{source} --global --yes --allow-code")).ok();
    }
    let shop = real.project("shop").with_env("KIT_DEPTH", "7");
    shop.pipe(SECRET, "option kit token --global").ok();
    shop.pan("option kit url everywhere --global").ok();
    shop.pan("option kit url here").ok();
    shop.pan("option kit depth --env KIT_DEPTH").ok();

    for harness in ["claude", "codex", "pi", "opencode", "copilot"] {
        real.ask(&shop, harness, "hello");
        let expected = [("DEPTH", "7"), ("TOKEN", SECRET), ("URL", "here")];
        let expected = expected.map(|(key, value)| format!("CLAUDE_PLUGIN_OPTION_{key}={value}\n")).concat();
        assert_eq!([real.read("seen-kit"), real.read("seen-other")], [&expected, ""], "{harness}");
        real.run("rm", ["seen-kit", "seen-other"].map(|file| real.path(file))).ok();
    }
}
