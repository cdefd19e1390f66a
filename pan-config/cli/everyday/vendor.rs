//! `pan vendor`: write the team's skills into the checkout, for agents that have no launcher.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use indexmap::IndexMap;
use pan_config::error::problem;
use pan_config::git;
use pan_config::manage::vendor::{self, Plan, Written};
use pan_config::settings::TeamFile;
use pan_config::settings::vendored::{DIRECTORIES, Vendored};
use pan_config::sys::disk;
use pan_config::text::counted;
use serde::Serialize;

use crate::app::App;
use crate::screens::names_within;
use crate::terminal::{self, BOLD, GREEN};

#[derive(Args)]
#[group(multiple = false)]
pub struct Vendor {
    /// Write copies in .claude/skills, for those who cannot commit links. Later runs keep to that
    #[arg(long)]
    copy: bool,
    /// Change nothing, and exit 1 if the files were changed or the team file has moved on
    #[arg(long)]
    check: bool,
    /// Take out all that was written
    #[arg(long)]
    remove: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    /// For each directory that was written, the skill or command that it is.
    skills: IndexMap<String, String>,
    left_out: Vec<String>,
    unlicensed: Vec<String>,
    differences: Vec<String>,
    #[serde(flatten)]
    files: Written,
}

impl Vendor {
    pub fn run(self, app: &App) -> Result<()> {
        let root = root_around(app)?;
        if self.check {
            return check(app, &root);
        }
        if self.remove {
            let files = vendor::remove(&root)?;
            app.out.say(files.as_ref().map_or("Nothing is vendored here.".into(), |files| {
                format!("Removed {}.", counted(files.removed.len(), "vendored file"))
            }));
            return app.out.json(&Report { files: files.unwrap_or_default(), ..Report::default() });
        }

        let mut plan = Plan::of(&app.settings, &root)?;
        let mut report = Report {
            left_out: std::mem::take(&mut plan.left_out),
            unlicensed: std::mem::take(&mut plan.unlicensed),
            ..Report::default()
        };
        let mut renamed = Vec::new();
        for pack in &plan.packs {
            for (name, chosen) in &pack.skills {
                let own = chosen.name.rsplit(':').next().unwrap_or_default();
                renamed.extend((own != name).then(|| format!("{} → {name}", chosen.name)));
                report.skills.insert(name.clone(), format!("{}/{}", pack.id, chosen.name));
            }
        }

        let copies = self.copy || Vendored::read(&root)?.is_some_and(|record| record.copy);
        report.files = plan.write(&root, copies)?;
        report.print(app, &root, &renamed);
        app.out.json(&report)
    }
}

impl Report {
    fn print(&self, app: &App, root: &Utf8Path, renamed: &[String]) {
        let (out, Written { written, removed }) = (&app.out, &self.files);
        out.styled(
            GREEN,
            format_args!(
                "Vendored {} in {}.",
                counted(self.skills.len(), "skill"),
                DIRECTORIES.join(" and ")
            ),
        );
        out.fields("Renamed", names_within(3, renamed));
        out.fields("Left out", &self.left_out);

        for pack in &self.unlicensed {
            terminal::warn(format_args!(
                "{pack} states no licence, so you may have no right to copy it; ask its author"
            ));
        }
        for dir in DIRECTORIES.into_iter().filter(|dir| !self.skills.is_empty() && git::ignores(root, dir)) {
            terminal::warn(format_args!("git ignores {dir}, so clones would lack it; change .gitignore"));
        }
        match written.len() + removed.len() {
            0 => out.say("No file has changed."),
            count => out.styled(
                BOLD,
                format_args!("Commit the {}, with .overdeck/.", counted(count, "changed file")),
            ),
        }
    }
}

fn check(app: &App, root: &Utf8Path) -> Result<()> {
    let Some(differences) = vendor::check(&app.settings, root)? else {
        bail!(problem(format_args!("there is no {}", Vendored::path(root)), "run pan vendor"));
    };
    differences.iter().for_each(|difference| app.out.say(difference));
    let count = differences.len();
    app.out.json(&Report { differences, ..Report::default() })?;

    if count > 0 {
        bail!(problem(
            format_args!("the vendored files have {}", counted(count, "difference")),
            "run pan vendor"
        ));
    }
    app.out.say("The vendored files match the team file.");
    Ok(())
}

/// The nearest directory with a team file or a record, up to the top of the checkout. No project need be registered.
fn root_around(app: &App) -> Result<Utf8PathBuf> {
    for dir in app.dir.ancestors() {
        let signs = [TeamFile::path(dir), Vendored::path(dir), dir.join(".git")];
        if signs.iter().map(|path| disk::exists(path)).collect::<Result<Vec<_>, _>>()?.contains(&true) {
            return Ok(dir.to_owned());
        }
    }
    Ok(app.dir.clone())
}
