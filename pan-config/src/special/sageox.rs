//! SageOx: session recording through hooks that call the user's own `ox`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::error::{Hint, hint_of, problem};
use crate::harness::Harness;
use crate::home::Home;
use crate::launch::{Journal, Selected, Session};
use crate::names::short_commit;
use crate::scope::Scope;
use crate::settings::{PackEntry, Project};
use crate::sys::process::{self, Outcome};
use crate::sys::{files, programs};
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

/// Keeps `ox` from reporting on its own, and from starting a daemon that would.
const QUIET: [(&str, &str); 4] = [
    ("SAGEOX_TELEMETRY", "false"),
    ("SAGEOX_FRICTION", "false"),
    ("SAGEOX_DAEMON", "false"),
    ("OX_NO_DAEMON", "1"),
];

/// If SageOx is among `packs`, returns its session, or else takes its skills out with a warning.
pub(crate) fn admit(
    packs: &mut Vec<Selected<'_>>,
    scope: &Scope,
    harness: Harness,
    journal: &mut Journal,
) -> Option<Session> {
    let position = packs.iter().position(|pack| pack.part.id == PACK && pack.entry.is_some())?;
    let refuse = |why| {
        let hint = hint_of(&why).map(|hint| format!("; {hint}")).unwrap_or_default();
        journal.warn(format!("SageOx is on but {why:#}; sageox skills and hooks not applied{hint}"));
        packs.remove(position);
    };
    session(scope, harness).map_err(refuse).ok()
}

/// The environment and hooks for a launch, or the one reason why it gets nothing of SageOx.
pub fn session(scope: &Scope, harness: Harness) -> Result<Session> {
    ensure!(harness == Harness::Claude, "supports Claude Code launches only");
    let root = &scope.checkout.as_ref().context("this is not a git checkout")?.root;
    if !root.join(".sageox").is_dir() {
        let init = "run OX_HOST_MANAGED=1 OX_HOST_NETWORK=on ox init there";
        bail!(problem(format_args!("{root} has no .sageox/ directory"), init));
    }
    probe().hint("run pan doctor")?;

    let (network, publishing) = if uploads(scope) { ("on", "auto") } else { ("off", "manual") };
    let host = [
        ("OX_HOST_MANAGED", "1"),
        ("OX_PROJECT_ROOT", root.as_str()),
        ("OX_HOST_NETWORK", network),
        ("OX_SESSION_PUBLISHING", publishing),
    ];
    let env: Vec<_> = host.into_iter().chain(QUIET).map(|(name, value)| (name, value.to_owned())).collect();
    let assignments: String =
        env.iter().map(|(name, value)| format!("{name}={} ", shell_word(value))).collect();
    let hook = |event| {
        let call = format!("{assignments}AGENT_ENV=claude-code ox agent hook {event}");
        (event, format!("if command -v ox >/dev/null 2>&1; then {call} 2>&1 || true; fi"))
    };
    Ok(Session { pack: PACK, hooks: EVENTS.map(hook).into(), env })
}

/// Consent covers a project's own directory and worktrees. An issue id or `--project` can lend its
/// toggles to any other repository, whose sessions must stay here.
pub fn uploads(scope: &Scope) -> bool {
    let is_its_own = |project: &Project| {
        let path = files::real_path(&project.path);
        let in_worktree = || scope.project_dir().is_some_and(|dir| scope.dir.starts_with(dir));
        let main = || scope.checkout.as_ref()?.main();
        scope.dir.starts_with(&path) || in_worktree() || main().is_some_and(|main| main.starts_with(&path))
    };
    scope.project.iter().any(|it| it.sageox_upload && it.path.is_absolute() && is_its_own(it))
}

/// Asks `ox` for its host contract, and returns the commit that it was built from.
fn probe() -> Result<String> {
    let mut ox = Command::new(programs::find_all("ox").next().context("ox is not on PATH (missing)")?);
    // An upstream ox would otherwise report the command that it does not know.
    ox.args(["host-contract", "--json"]).envs(QUIET);
    let answer = process::run(&mut ox, Duration::from_secs(2))?;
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
        Err(why) => format!("{why:#}"),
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
    bail!(problem(why, format_args!("run {clone} && go build -o ~/.local/bin/ox ./cmd/ox")))
}

pub fn set_uploads(home: &Home, project: &Project, enabled: bool) -> Result<()> {
    let value = enabled.then_some(Literal::Text("enabled"));
    project.update(home, |edit, entry| edit.put(&[entry, &["sageox_upload"]].concat(), value))
}
