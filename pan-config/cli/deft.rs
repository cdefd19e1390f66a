//! `pan skills deft`.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use pan_config::error::problem;
use pan_config::git::source::redact;
use pan_config::names::short_commit;
use pan_config::scope::Checkout;
use pan_config::settings::Project;
use pan_config::special::deft::report::{self, Report};
use pan_config::special::deft::{Detection, PACK};
use serde_json::json;

use crate::app::{App, Yes};
use crate::complete;
use crate::terminal::{BOLD, listed};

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

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Status(Target { project: None }) => {
                let scope = app.here()?;
                status(app, &Detection::at(scope.root()), scope.project.as_ref())
            }
            Self::Status(target) => {
                let project = app.project(target.project.as_deref())?;
                status(app, &detect(&project), Some(&project))
            }
            Self::Enable { target, yes } => enable(app, &app.project(target.project.as_deref())?, yes),
            Self::Disable(target) => store(app, &app.project(target.project.as_deref())?, None),
        }
    }
}

fn detect(project: &Project) -> Detection {
    Detection::at(
        &Checkout::around(&project.path).map_or_else(|| project.path.clone(), |checkout| checkout.root),
    )
}

fn status(app: &App, detection: &Detection, project: Option<&Project>) -> Result<()> {
    let (config, report, skill_map) = (app.config()?, Report::of(detection), report::skill_map());
    let pack = config.packs.get(PACK);
    let managed = project.and_then(|project| project.managed_deft.as_ref());
    let has_changed = managed.map(|managed| managed.plan_digest != report.digest);
    let out = &app.out;
    out.styled(BOLD, format_args!("Deft in {}", detection.root));
    out.field(
        "Pack",
        pack.map_or("not registered".into(), |pack| {
            format!("{} ({})", pack.reference, short_commit(&pack.commit))
        }),
    );
    let mounted: Vec<_> =
        skill_map["mounted"].as_array().into_iter().flatten().filter_map(|name| name.as_str()).collect();
    out.field("Mounts", listed(&mounted));
    out.field(
        "Kill switch",
        match (detection.kill_switch.present, detection.kill_switch.overdeck_owned) {
            (false, _) => "no flag file",
            (true, true) => "flag file, written by a launch",
            (true, false) => "flag file of your own",
        },
    );
    let is_too_old = detection.kill_switch_supported == Some(false);
    out.fields("", is_too_old.then_some("this engine is older than 0.92.0, and ignores the flag file"));
    out.fields("Opt-out", detection.permanent_opt_out.then_some(".no-deft-directive"));
    out.field("Managed", managed.map_or("no".into(), |managed| format!("since {}", managed.enabled_at)));
    let review =
        "the report has changed since it was approved; run pan skills deft enable to approve it again";
    out.fields("", (has_changed == Some(true)).then_some(review));
    out.text(&format!("\n{}", report.text));
    let pack = pack.map(
        |pack| json!({"id": pack.id, "url": redact(&pack.url), "ref": pack.reference, "commit": pack.commit}),
    );
    out.json(&json!({
        "detection": detection, "pack": pack, "skillMap": skill_map, "managed": managed,
        "reportChanged": has_changed, "report": report,
    }))
}

fn enable(app: &App, project: &Project, yes: Yes) -> Result<()> {
    let detection = detect(project);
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
    report::set_managed(&app.home, project, approved)?;
    let state = pan_config::toggles::on_or_off(approved.is_some());
    app.out.say(format_args!("deft managed mode: {state} at project {}", project.key));
    app.out.json(&json!({"project": project.key, "managed": app.project(Some(&project.key))?.managed_deft}))
}
