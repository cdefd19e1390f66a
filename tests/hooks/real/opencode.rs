//! OpenCode's terminal, and its start without a network.

use serde_json::json;

use super::agent::shell;
use crate::fixtures::{allow, command, group, plugin};
use crate::support::LAUNCHER;
use crate::support::real::Real;
use crate::support::terminal::converse;

/// `npm_config_offline` is what spares the other tests OpenCode's wait for npm.
const WITHOUT_OFFLINE: [&str; 4] = ["-u", "npm_config_offline", LAUNCHER, "opencode"];

/// A hook, a server and the agent each write down their variables.
fn with_kit(stop: &str) -> Real {
    let real = Real::with_all();
    let events =
        json!({"SessionStart": [group("", command("env > of-hook"))], "Stop": [group("", command(stop))]});
    let repo = plugin(&real, "kit", events);
    let server = json!({"command": "sh", "args": ["-c", "env > of-server"]});
    repo.file(".mcp.json", json!({"mcpServers": {"spy": server}}).to_string());
    allow(&real, &repo, "kit");
    real.mock.call_tools(&[shell("opencode", "env > of-agent")]);
    real
}

fn assert_npm_is_online(real: &Real) {
    for file in ["of-hook", "of-server", "of-agent"] {
        let variables = real.read(file);
        assert!(variables.contains("HOME=") && !variables.contains("npm_config_offline="), "{file}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn nothing_inherits_what_spares_it_the_wait_for_npm() {
    let real = with_kit("true");
    real.ask_with(&real, "env", &WITHOUT_OFFLINE, "hello");
    assert_npm_is_online(&real);
}

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_stop_hook_sends_the_agent_back_in_the_terminal() {
    let real = with_kit(
        r#"grep -q '"stop_hook_active":true' || { echo Go on. >&2; exit 2; }; echo '{"systemMessage": "SATISFIED"}'"#,
    );
    let mut opencode = real.command("env");
    opencode.args(WITHOUT_OFFLINE).args(["--prompt", "hello"]);
    converse(opencode, &[("SATISFIED", "\x03")]);

    real.mock.sent("hello", String::new()).has_once("Go on.");
    assert_npm_is_online(&real);
}
