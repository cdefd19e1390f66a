//! SageOx: session recording through hooks that call the user's own `ox`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::seam::{Facts, Integration, LaunchView};
use crate::error::{Hint, problem};
use crate::harness::Feature;
use crate::model::{Contribution, Hook, Journal, Known};
use crate::scope::Scope;
use crate::settings::{Adapter, PackEntry, Project, Settings};
use crate::state::on_or_off;
use crate::sys::process::{self, Outcome};
use crate::sys::{disk, files, programs};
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

const FACTS: Facts = Facts {
    title: "SageOx",
    known: Known {
        id: PACK,
        url: "https://github.com/eltmon/ox",
        upstream: "https://github.com/sageox/ox",
        default_ref: Some("overdeck/host-managed"),
        adapter: Some(Adapter::Plain),
        skills_root: "extensions/skills",
        opt_in: &[
            "ox-cli-attest",
            "ox-cli-cart",
            "ox-cli-cart-done",
            "ox-cli-cart-drop",
            "ox-cli-cart-start",
            "ox-cli-init",
            "ox-cli-plan",
            "ox-cli-pr-header",
            "ox-cli-skill-manager",
        ],
        disclosure: Some(DISCLOSURE),
        ..Known::CUSTOM
    },
    needs: &[Feature::LaunchHooks],
    is_in_status: true,
    ..Facts::NONE
};

pub(super) struct Sageox;

impl Integration for Sageox {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn contribute(&self, launch: &LaunchView<'_>, _: &mut Journal) -> Result<Option<Contribution>> {
        match launch.pack {
            Some(pack) => session(launch, pack).map(Some),
            None if launch.registry.has(PACK) => {
                Ok(Some(Contribution { summary: "off".into(), ..Contribution::default() }))
            }
            None => Ok(None),
        }
    }

    fn check(&self, entry: &PackEntry) -> Option<(&'static str, Result<String>)> {
        Some(("SageOx (ox)", check_build(entry)))
    }
}

/// The environment and hooks for a launch, or the one reason why it gets nothing of SageOx.
fn session(launch: &LaunchView<'_>, pack: &PackEntry) -> Result<Contribution> {
    let scope = launch.scope;
    let root = &scope.checkout.as_ref().context("this is not a git checkout")?.root;
    if !disk::is_dir(&root.join(".sageox"))? {
        let init = "run OX_HOST_MANAGED=1 OX_HOST_NETWORK=on ox init there";
        bail!(problem(format_args!("{root} has no .sageox/ directory"), init));
    }
    ask_contract().hint("run pan doctor")?;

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
        Hook { event, command: format!("if command -v ox >/dev/null 2>&1; then {call} 2>&1 || true; fi") }
    };
    Ok(Contribution {
        summary: format!(
            "records {} sessions, uploads {}",
            launch.harness.facts().title,
            on_or_off(uploads(scope))
        ),
        bound_to: Some(pack.id.clone()),
        hooks: EVENTS.map(hook).into(),
        session_env: env,
        ..Contribution::default()
    })
}

/// Consent covers a project's own directory and worktrees. An issue id or `--project` can lend its
/// toggles to any other repository, whose sessions must stay here.
fn uploads(scope: &Scope) -> bool {
    let is_its_own = |project: &Project| {
        let path = files::real_path(&project.path);
        let in_worktree = || scope.project_dir().is_some_and(|dir| scope.dir.starts_with(dir));
        let main = || scope.checkout.as_ref()?.main();
        scope.dir.starts_with(&path) || in_worktree() || main().is_some_and(|main| main.starts_with(&path))
    };
    scope.project.iter().any(|it| it.sageox_upload && it.path.is_absolute() && is_its_own(it))
}

/// Asks `ox` for its host contract, and returns the commit that it was built from.
fn ask_contract() -> Result<String> {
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
fn check_build(entry: &PackEntry) -> Result<String> {
    let trusted = &entry.commit;
    let why = match ask_contract() {
        Err(why) => format!("{why:#}"),
        Ok(built) if built.is_empty() => "ox does not say which commit it was built from".into(),
        Ok(built) if trusted.starts_with(&built) || built.starts_with(&**trusted) => {
            return Ok(format!("{CONTRACT}, built from {}", trusted.short()));
        }
        Ok(built) => format!(
            "ox was built from {}, but the pack trusts {}",
            built.get(..7).unwrap_or(&built),
            trusted.short()
        ),
    };
    let url = entry.url.without_credentials();
    let clone =
        format!("git clone {} ox && cd ox && git switch --detach {trusted}", shell_word(url.expose()));
    bail!(problem(why, format_args!("run {clone} && go build -o ~/.local/bin/ox ./cmd/ox")))
}

pub fn set_uploads(settings: &Settings, project: &Project, enabled: bool) -> Result<()> {
    let value = enabled.then_some(Literal::Text("enabled"));
    settings.edit_project(&project.key, |edit, entry| edit.put(&[entry, &["sageox_upload"]].concat(), value))
}
