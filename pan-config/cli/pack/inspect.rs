//! Looking without changing: `show` and `check`.

use anyhow::{Result, bail};
use camino::Utf8Path;
use pan_config::error::problem;
use pan_config::listing;
use pan_config::names::SkillId;
use pan_config::settings::ReadOptions;
use pan_config::store::{Cached, Contents, lint};
use pan_config::text::counted;
use serde::Serialize;

use super::preview::{Preview, Report};
use crate::app::App;
use crate::terminal::{RED, YELLOW};

/// That of one skill or file.
#[derive(Serialize)]
pub struct Text<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Text<'_> {
    pub fn print(&self, app: &App) -> Result<()> {
        app.out.text(self.text);
        app.out.json(self)
    }
}

#[derive(Serialize)]
struct Checked<'a> {
    #[serde(flatten)]
    preview: Report<'a>,
    problems: &'a [lint::Remark],
}

pub fn show(app: &App, name: &str) -> Result<()> {
    let name = SkillId::as_stored(name);
    if !SkillId::is_native(&name) {
        let text = listing::skill_text(&app.settings, &app.here_or_global(), &name)?;
        return Text { name: &name, text: &text }.print(app);
    }
    let registry = app.registry_here()?;
    let cached = Cached::open(&app.home, registry.pack(&name)?)?;
    let survey = cached.survey()?;
    let preview = Preview::of(&app.home, &cached, &survey)?;
    preview.print(app);
    app.out.json(&preview.report())
}

pub fn check(app: &App, dir: &Utf8Path, read_options: &ReadOptions, strict: bool) -> Result<()> {
    let contents = Contents::of_directory(dir, read_options)?;
    let preview = Preview::of_directory(&app.home, &contents)?;
    preview.print(app);
    let remarks = lint::remarks(&contents, preview.license.as_deref())?;
    for remark in &remarks {
        let (style, severity) = if remark.error { (RED, "error") } else { (YELLOW, "warning") };
        app.out.styled(style, format_args!("{severity}: {}: {}", remark.path, remark.message));
    }
    app.out.json(&Checked { preview: preview.report(), problems: &remarks })?;
    match remarks.iter().filter(|remark| remark.error || strict).count() {
        0 => {
            let verdict = match remarks.len() {
                0 => "Ready to publish".into(),
                count => format!("It mounts, with {}", counted(count, "warning")),
            };
            let depth = if read_options.whole { " --whole" } else { "" };
            app.out.say(format_args!("{verdict}. Try it with: pan-launch --dev-pack {dir}{depth} claude"));
        }
        count => {
            bail!(problem(format_args!("{} in {dir}", counted(count, "problem")), "fix what is listed above"))
        }
    }
    Ok(())
}
