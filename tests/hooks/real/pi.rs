//! Pi's terminal.

use serde_json::json;

use super::agent::shell;
use crate::fixtures::{allow, command, group, plugin};
use crate::support::LAUNCHER;
use crate::support::real::Real;
use crate::support::terminal::converse;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn the_user_is_asked_about_a_call() {
    let real = Real::new();
    let asks =
        json!({"hookSpecificOutput": {"permissionDecision": "ask", "permissionDecisionReason": "RISKY"}});
    let events = json!({
        "PreToolUse": [group("Bash", command(&format!("echo '{asks}'")))],
        "Stop": [group("", command(r#"echo '{"systemMessage": "FINISHED"}'"#))],
    });
    allow(&real, &plugin(&real, "kit", events), "kit");
    real.mock.call_tools(&[shell("pi", "touch approved")]);

    let mut pi = real.command(LAUNCHER);
    pi.args(["pi", "hello"]);
    converse(pi, &[("RISKY", "\r"), ("FINISHED", "\x04")]);
    assert!(real.exists("approved"));
}
