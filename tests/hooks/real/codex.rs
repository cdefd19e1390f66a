//! Hooks that were written for Codex.

use serde_json::json;

use super::agent::{shell, unattended};
use crate::fixtures::{allow, command, group, plugin};
use crate::support::LAUNCHER;
use crate::support::real::Real;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn a_plugins_own_hooks_and_the_users_arrive_as_they_are() {
    let real = Real::new();
    let repo = plugin(&real, "kit", json!({"SessionStart": [group("", command("echo For Claude."))]}));
    let mut start = command(r#"touch "$PLUGIN_ROOT/log"; cat "$PLUGIN_ROOT/text""#);
    start["statusMessage"] = "Starting".into();
    let guard = command(r#"grep -q '"command":"\*\*\* Begin' && echo A patch as it is. >&2 && exit 2"#);
    let events =
        json!({"SessionStart": [group("startup", start)], "PreToolUse": [group("apply_patch", guard)]});
    repo.file(".codex-plugin/plugin.json", json!({"name": "kit", "hooks": {"hooks": events}}).to_string())
        .file("text", "For Codex.");
    allow(&real, &repo, "kit");

    let patch = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: new\n+Text.\n*** End Patch\nEND";
    real.mock.call_tools(&[shell("codex", patch)]);
    real.ask(&real, unattended("codex"), "hello")
        .has_once("For Codex.")
        .lacks("For Claude.")
        .has("A patch as it is");
    assert!(!real.exists("new"));

    // Ours are still trusted behind a hook that is not, and the user's is still there.
    real.mock.call_tools(&[]);
    let theirs = r#"hooks.SessionStart=[{hooks=[{type="command",command="echo Mine."}]}]"#;
    real.ask_with(&real, LAUNCHER, &["codex", "-c", theirs], "hello").has_once("For Codex.").lacks("Mine.");
    let words = ["codex", "-c", theirs, "--dangerously-bypass-hook-trust"];
    real.ask_with(&real, LAUNCHER, &words, "hello").has_once("For Codex.").has_once("Mine.");
}
