//! `pan uninstall`.

use std::io::IsTerminal;

use anyhow::Result;
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::context::sync::{self, Outcome, Plan};
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::manage::install;
use pan_config::sys::files;
use pan_config::text::counted;
use serde_json::{Value, json};

use crate::app::{App, Yes};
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

impl Uninstall {
    pub fn run(self, app: &App) -> Result<()> {
        let installed = Installed::find(&app.home);
        if self.dry_run {
            let regions = plan_regions(app)?;
            installed.preview(app, &regions);
            app.out.json(&installed.json(&regions, true))?;
            return context::conclude(app, &regions);
        }
        // Scripts run it without a terminal and without --yes.
        if !self.yes.yes && std::io::stdin().is_terminal() {
            // Broken settings must not keep anyone from removing the shims.
            let regions = plan_regions(app).inspect_err(terminal::complain).unwrap_or_default();
            if !installed.is_empty() || !regions.changes.is_empty() {
                installed.preview(app, &regions);
                app.out.confirm(self.yes, "Uninstall?", "uninstall")?;
            }
        }
        installed.remove(app)
    }
}

fn plan_regions(app: &App) -> Result<Outcome> {
    Ok(Plan::detach(&app.home, &app.here()?)?.outcome)
}

impl Installed {
    fn find(home: &Home) -> Self {
        let mut man_pages = files::children(&home.man_pages());
        man_pages.retain(|page| files::name(page).starts_with("pan"));
        let copy = install::copy_of_launcher(home);
        Self {
            links: install::links(home),
            private_homes: Harness::private_homes(home).map(|(_, dir)| dir).collect(),
            man_pages,
            launcher_copy: copy.is_file().then_some(copy),
        }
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

    fn remove(mut self, app: &App) -> Result<()> {
        let home = &app.home;
        self.links = install::remove_links(home)?;
        self.links.iter().for_each(|link| app.out.say(format_args!("Deleted {link}")));
        self.man_pages.iter().chain(&self.launcher_copy).try_for_each(|file| files::remove(file))?;
        let regions = sync::detach(home, &app.here()?)?;
        context::print_changes(app, &regions);
        app.out.say(format_args!("Your settings, layers and packs stay in {}.", home.root()));
        app.out.say("If your shell's start-up file has a line for pan, take it out.");
        app.out.json(&self.json(&regions, false))?;
        context::conclude(app, &regions)
    }

    fn json(&self, regions: &Outcome, dry_run: bool) -> Value {
        json!({"links": self.links, "codexHomes": self.private_homes, "context": regions, "dryRun": dry_run})
    }
}
