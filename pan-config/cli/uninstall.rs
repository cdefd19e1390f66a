//! `pan uninstall`.

use std::io::IsTerminal;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::context::sync::{self, Outcome, Plan};
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::manage::adopt::{self, Missing};
use pan_config::manage::install;
use pan_config::sys::{disk, files};
use pan_config::text::counted;
use serde::Serialize;

use crate::app::{App, Yes};
use crate::terminal::YELLOW;
use crate::{context, terminal};

#[derive(Args)]
pub struct Uninstall {
    /// Show what would be deleted or edited, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    yes: Yes,
}

/// What goes, context regions aside.
struct Installed {
    links: Vec<Utf8PathBuf>,
    private_homes: Vec<Utf8PathBuf>,
    man_pages: Vec<Utf8PathBuf>,
    launcher_copy: Option<Utf8PathBuf>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    links: &'a [Utf8PathBuf],
    #[serde(rename = "codexHomes")]
    private_homes: &'a [Utf8PathBuf],
    context: &'a Outcome,
    dry_run: bool,
    /// `None` if that cannot be told.
    missing: Option<&'a [Missing]>,
}

impl Uninstall {
    pub fn run(self, app: &App) -> Result<()> {
        let mut installed = Installed::find(&app.home)?;
        let missing = find_missing(app);
        let missing = missing.as_deref();

        // Scripts run it without a terminal and without --yes.
        if !self.dry_run && !self.yes.yes && std::io::stdin().is_terminal() {
            // Broken settings must not keep anyone from removing the shims.
            let regions = plan_regions(app).inspect_err(terminal::complain).unwrap_or_default();
            if !installed.is_empty() || !regions.changes.is_empty() {
                installed.preview(app, &regions);
                print_missing(app, missing);
                app.out.confirm(self.yes, "Uninstall?", "uninstall")?;
            }
        }

        let regions = if self.dry_run {
            plan_regions(app).inspect(|regions| installed.preview(app, regions))
        } else {
            installed.remove(app)
        };
        // Also after a failure, since the shims may be gone by then.
        print_missing(app, missing);
        let regions = regions?;
        app.out.json(&Report {
            links: &installed.links,
            private_homes: &installed.private_homes,
            context: &regions,
            dry_run: self.dry_run,
            missing,
        })?;
        context::conclude(app, &regions)
    }
}

/// A broken record must not keep anyone from removing the shims.
fn find_missing(app: &App) -> Option<Vec<Missing>> {
    let warn = |error: &anyhow::Error| {
        terminal::warn(format_args!("cannot tell what you adopted and may now lack: {}", one_line(error)));
    };
    adopt::missing(&app.settings).inspect_err(warn).ok()
}

fn print_missing(app: &App, missing: Option<&[Missing]>) {
    let Some(missing @ [_, ..]) = missing else { return };
    app.out.styled(
        YELLOW,
        "You adopted these and removed or disabled the installed copies, so they are gone without pan-launch. \
         To install them again:",
    );
    for Missing { name, installer, install, .. } in missing {
        app.out.say(format_args!("  {name} ({installer}): {install}"));
    }
}

fn plan_regions(app: &App) -> Result<Outcome> {
    Ok(Plan::detach(&app.settings, &app.here()?)?.outcome)
}

impl Installed {
    fn find(home: &Home) -> Result<Self> {
        let mut man_pages = disk::children(&home.man_pages())?;
        man_pages.retain(|page| files::name(page).starts_with("pan"));
        let copy = install::copy_of_launcher(home);
        Ok(Self {
            links: install::links(home)?,
            private_homes: Harness::private_homes(home)?.into_iter().map(|(_, dir)| dir).collect(),
            man_pages,
            launcher_copy: disk::is_file(&copy)?.then_some(copy),
        })
    }

    fn is_empty(&self) -> bool {
        self.links.is_empty()
            && self.private_homes.is_empty()
            && self.man_pages.is_empty()
            && self.launcher_copy.is_none()
    }

    fn preview(&self, app: &App, regions: &Outcome) {
        let out = &app.out;
        if self.is_empty() && regions.changes.is_empty() {
            out.say("Nothing would change.");
        }
        for file in self.links.iter().chain(&self.launcher_copy) {
            out.say(format_args!("Would delete {file}"));
        }
        if !self.man_pages.is_empty() {
            let pages = counted(self.man_pages.len(), "man page");
            out.say(format_args!("Would delete {pages} in {}", app.home.man_pages()));
        }
        for dir in &self.private_homes {
            out.say(format_args!("Would take the packs out of {dir}"));
        }
        for change in &regions.changes {
            let action = if change.after.is_some() { "take our region out of" } else { "delete" };
            out.say(format_args!("Would {action} {}", change.path));
        }
    }

    fn remove(&mut self, app: &App) -> Result<Outcome> {
        let home = &app.home;
        self.links = install::remove_links(home)?;
        self.links.iter().for_each(|link| app.out.say(format_args!("Deleted {link}")));
        self.man_pages.iter().chain(&self.launcher_copy).try_for_each(|file| files::remove(file))?;
        let regions = sync::detach(&app.settings, &app.here()?)?;
        context::print_changes(app, &regions);
        app.out.say(format_args!("Your settings, layers and packs stay in {}.", home.root()));
        app.out.say("If your shell's start-up file has a line for pan, take it out.");
        Ok(regions)
    }
}
