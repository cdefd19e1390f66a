//! SageOx: session recording through hooks that call the user's own `ox`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::error::problem;
use crate::harness::Harness;
use crate::home::Home;
use crate::launch::{Journal, Selected, Session};
use crate::names::short_commit;
use crate::scope::Scope;
use crate::settings::{PackEntry, Project};
use crate::sys::process::{self, Outcome};
use crate::sys::programs;
use crate::text::shell_word;
use crate::yaml::Literal;

pub const PACK: &str = "sageox";

pub const DISCLOSURE: &str = "SageOx records agent sessions on this machine. Uploads are off by default, and ox then \
    runs with the network off, so nothing is sent. For a project with uploads on, redacted transcripts and session \
    metadata go to that repository's SageOx cloud ledger, and ox may fetch team context. It needs the eltmon/ox \
    build; see pan doctor.";

const CONTRACT: &str = "overdeck-host/1";
const EVENTS: [&str; 6] =
    ["SessionStart", "PreCompact", "PostToolUse", "Stop", "SessionEnd", "UserPromptSubmit"];

/// If SageOx is among `packs`, returns its session, or else takes its skills out with a warning.
pub(crate) fn admit(
    packs: &mut Vec<Selected<'_>>,
    scope: &Scope,
    harness: Harness,
    journal: &mut Journal,
) -> Option<Session> {
    let position = packs.iter().position(|pack| pack.part.id == PACK)?;
    let refuse = |why| {
        journal.warn(format!("{why:#}; sageox skills and hooks not applied"));
        packs.remove(position);
    };
    session(scope, harness).map_err(refuse).ok()
}

/// The environment and hooks for a launch, or the one reason why it gets nothing of SageOx.
pub fn session(scope: &Scope, harness: Harness) -> Result<Session> {
    ensure!(harness == Harness::Claude, "SageOx is on but supports Claude Code launches only");
    let root = &scope.checkout.as_ref().context("SageOx is on but this is not a git checkout")?.root;
    ensure!(root.join(".sageox").is_dir(), "SageOx is on but {root} has no .sageox/ directory");
    probe().map_err(|why| anyhow::anyhow!("SageOx is on but {why}"))?;

    let uploads = scope.project.as_ref().is_some_and(|project| project.sageox_upload);
    let env = [
        ("OX_HOST_MANAGED", "1"),
        ("OX_PROJECT_ROOT", root.as_str()),
        ("OX_HOST_NETWORK", if uploads { "on" } else { "off" }),
        ("OX_SESSION_PUBLISHING", if uploads { "auto" } else { "manual" }),
        ("SAGEOX_TELEMETRY", "false"),
        ("SAGEOX_FRICTION", "false"),
        ("SAGEOX_DAEMON", "false"),
        ("OX_NO_DAEMON", "1"),
    ];
    let assignments: String =
        env.iter().map(|(name, value)| format!("{name}={} ", shell_word(value))).collect();
    let hook = |event| {
        let call = format!("{assignments}AGENT_ENV=claude-code ox agent hook {event}");
        (event, format!("if command -v ox >/dev/null 2>&1; then {call} 2>&1 || true; fi"))
    };
    Ok(Session {
        pack: PACK,
        env: env.map(|(name, value)| (name, value.to_owned())).into(),
        hooks: EVENTS.map(hook).into(),
    })
}

/// Asks `ox` for its host contract, and returns the commit that it was built from.
fn probe() -> Result<String> {
    let ox = programs::find_all("ox").next().context("ox is not on PATH (missing)")?;
    let answer = process::run(Command::new(ox).args(["host-contract", "--json"]), Duration::from_secs(2))?;
    let no_contract = || format!("ox does not answer the {CONTRACT} contract (no-contract)");
    match answer.outcome {
        Outcome::TimedOut => bail!("ox host-contract took over 2 seconds (timeout)"),
        Outcome::Failed => bail!(no_contract()),
        Outcome::Succeeded => {}
    }
    let contract = serde_json::from_str::<Value>(&answer.stdout).ok().filter(Value::is_object);
    let contract = contract.context("ox host-contract did not print a JSON object (bad-output)")?;
    ensure!(contract["contract"] == CONTRACT, no_contract());
    Ok(contract["commit"].as_str().unwrap_or_default().to_owned())
}

/// Checks that `ox` is host-managed and built from the pack's trusted commit.
pub fn check_build(entry: &PackEntry) -> Result<String> {
    let trusted = &entry.commit;
    let why = match probe() {
        Err(why) => why.to_string(),
        Ok(built) if built.is_empty() => "ox does not say which commit it was built from".into(),
        Ok(built) if trusted.starts_with(&built) || built.starts_with(trusted) => {
            return Ok(format!("{CONTRACT}, built from {}", short_commit(trusted)));
        }
        Ok(built) => format!(
            "ox was built from {}, but the pack trusts {}",
            short_commit(&built),
            short_commit(trusted)
        ),
    };
    let url = crate::git::source::without_credentials(&entry.url);
    let clone = format!("git clone {} ox && cd ox && git switch --detach {trusted}", shell_word(&url));
    bail!(problem(why, format_args!("{clone} && go build -o ~/.local/bin/ox ./cmd/ox")))
}

pub fn set_uploads(home: &Home, project: &Project, enabled: bool) -> Result<()> {
    let value = enabled.then_some(Literal::Text("enabled"));
    project.update(home, |edit, entry| edit.put(&[entry, &["sageox_upload"]].concat(), value))
}
