//! `pan skills deft`.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use pan_config::error::problem;
use pan_config::names::{Commit, PackId, SourceUrl};
use pan_config::scope::{Checkout, Scope};
use pan_config::settings::{ManagedDeft, Project};
use pan_config::special::deft::launch::State;
use pan_config::special::deft::report::{self, Report};
use pan_config::special::deft::{Detection, PACK, Summary};
use pan_config::state::{Levels, on_or_off};
use pan_config::sys::disk;
use serde::Serialize;

use crate::app::{App, Yes};
use crate::complete;
use crate::terminal::{BOLD, Terminal, listed};

#[derive(Subcommand)]
pub enum Command {
    /// Show what was detected, the pack, managed mode and the ownership report
    Status(Target),
    /// Show the ownership plan, and turn managed mode on
    Enable {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        yes: Yes,
    },
    /// Turn managed mode off. The project's files are not touched
    Disable(Target),
}

#[derive(Args)]
pub struct Target {
    /// The project [default: the one around the working directory]
    #[arg(long, value_name = "KEY", add = complete::projects())]
    project: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    detection: Detection,
    pack: Option<Pack<'a>>,
    skill_map: Summary,
    managed: Option<&'a ManagedDeft>,
    report_changed: Option<bool>,
    report: Report,
}

#[derive(Serialize)]
struct Pack<'a> {
    id: &'a PackId,
    url: &'a SourceUrl,
    r#ref: &'a str,
    commit: &'a Commit,
}

#[derive(Serialize)]
struct Stored<'a> {
    project: &'a str,
    managed: Option<ManagedDeft>,
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Status(Target { project: None }) => status(app, &app.here()?),
            Self::Status(target) => status(app, &at_root(target.project(app)?)?),
            Self::Enable { target, yes } => enable(app, &target.project(app)?, yes),
            Self::Disable(target) => store(app, &target.project(app)?, None),
        }
    }
}

impl Target {
    fn project(&self, app: &App) -> Result<Project> {
        app.project(self.project.as_deref())
    }
}

/// The scope of a launch in the project's own directory, outside any issue.
fn at_root(project: Project) -> Result<Scope> {
    let dir = project.path.clone();
    Ok(Scope { checkout: Checkout::around(&dir)?, dir, project: Some(project), ..Scope::default() })
}

fn detect(project: &Project) -> Result<Detection> {
    if !disk::is_dir(&project.path)? {
        let message = format!("project {} has no directory {}", project.key, project.path);
        bail!(problem(message, project.move_hint()));
    }
    Detection::at(at_root(project.clone())?.root())
}

fn status(app: &App, scope: &Scope) -> Result<()> {
    let (out, skill_map) = (&app.out, Summary::of_skill_map());
    let detection = Detection::at(scope.root())?;
    // The plan is approved for the project, whichever of its worktrees we are in.
    let of_project = scope.project.as_ref().map(detect).transpose()?;
    let report = Report::of(of_project.as_ref().unwrap_or(&detection));
    let managed = scope.project.as_ref().and_then(|project| project.managed_deft.as_ref());
    let has_changed = managed.map(|managed| managed.plan_digest != report.digest);
    let registry = app.registry_at(scope)?;
    let pack = registry.get(PACK);

    out.styled(BOLD, format_args!("Deft in {}", detection.root));
    print_detection(out, &detection);
    let trusted = pack.map(|pack| format!("{} ({})", pack.reference, pack.commit.short()));
    out.field("Pack", trusted.unwrap_or(format!("not registered; pan skills pack add {PACK} adds it")));
    out.field("Mounts", listed(&skill_map.mounted));
    let counts: Vec<_> = skill_map.counts.iter().map(|(class, count)| format!("{count} {class}")).collect();
    out.field("Skill map", listed(&counts));
    out.field("Managed", managed.map_or("no".into(), |managed| format!("since {}", managed.enabled_at)));
    if let Some(Project { key, .. }) = scope.project.as_ref().filter(|_| has_changed == Some(true)) {
        out.field("", "the ownership report has changed since it was approved");
        out.field("", format_args!("To approve it again: pan skills deft enable --project {key}"));
    }
    out.field("A launch", describe(State::of(&detection.signals, scope, &Levels::at(&app.settings, scope)?)));
    if detection.is_directive_project || managed.is_some() {
        out.text(&format!("\n{}", report.text));
    }
    let pack = pack.map(|it| Pack { id: &it.id, url: &it.url, r#ref: &it.reference, commit: &it.commit });
    out.json(&Status { detection, pack, skill_map, managed, report_changed: has_changed, report })
}

fn print_detection(out: &Terminal, found: &Detection) {
    let signals = [
        (".deft/core/VERSION", &found.signals.core_version),
        ("package.json pin", &found.signals.pinned_engine),
        ("AGENTS.md section", &found.signals.managed_section),
    ];
    out.fields(
        "Detected",
        signals.iter().filter_map(|(name, value)| Some(format!("{name} {}", value.as_ref()?))),
    );
    out.fields("Detected", (!found.is_directive_project).then_some("not a Directive project"));
    out.fields("Opt-out", found.permanent_opt_out.then_some(".no-deft-directive"));
    let flag = match (found.kill_switch.present, found.kill_switch.overdeck_owned) {
        (false, _) => "none",
        (true, true) => "written by a launch",
        (true, false) => "your own, which launches leave alone",
    };
    out.field("Flag file", flag);
    let is_too_old = found.kill_switch_supported == Some(false);
    out.fields("", is_too_old.then_some("this engine is older than 0.92.0, and ignores the flag file"));
}

fn describe(state: State) -> String {
    match state {
        State::ReadOnly => "exports nothing, and denies Deft's commands if Deft skills are on".into(),
        State::KillSwitch(level) => format!("applies the kill switch: the pack is off at the {level} level"),
        State::Managed => "tells Deft to defer to its host".into(),
        State::Untouched => "leaves Deft as the project set it up".into(),
    }
}

fn enable(app: &App, project: &Project, yes: Yes) -> Result<()> {
    let detection = detect(project)?;
    if !detection.is_directive_project {
        let message = format!("project {} is not a Directive project", project.key);
        bail!(problem(message, "pan never runs directive init; run it yourself if you want Deft there"));
    }
    let report = Report::of(&detection);
    app.out.text(&report.text);
    app.out.confirm(yes, "Enable managed mode with this ownership plan?", "enable managed mode")?;
    store(app, project, Some(&report))
}

fn store(app: &App, project: &Project, approved: Option<&Report>) -> Result<()> {
    report::set_managed(&app.settings, project, approved)?;
    let state = on_or_off(approved.is_some());
    app.out.say(format_args!("deft managed mode: {state} at project {}", project.key));
    app.out.json(&Stored { project: &project.key, managed: app.project(Some(&project.key))?.managed_deft })
}
