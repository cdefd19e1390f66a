//! `pan install` and the man pages.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use clap::CommandFactory;
use pan_config::context::layers::Layer;
use pan_config::error::Hint;
use pan_config::launch::Options;
use pan_config::manage::install::{self, Route};
use serde::Serialize;

use crate::app::App;
use crate::shell::Shell;
use crate::terminal::BOLD;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    home: &'a Utf8Path,
    shims: Vec<Utf8PathBuf>,
    path_line: String,
}

/// `pan` is this program's command line, for its man pages.
pub fn install(app: &App, pan: clap::Command) -> Result<()> {
    let (home, shell) = (&app.home, Shell::of_user());
    let shims = install::install_shims(home)?;
    let layer = Layer::global(home);
    layer.seed()?;
    write_man_pages(&home.man_pages(), pan)?;
    app.out.styled(BOLD, format_args!("Installed in {}", home.root()));
    app.out.fields("Shims", &shims);
    app.out.field("Global layer", &layer.file);
    app.out.field("Man pages", home.man_pages());
    if install::launcher()? == install::copy_of_launcher(home) {
        app.out.say(
            "The shims use a copy of pan-launch, since an upgrade would move it. Run pan install after one.",
        );
    }
    if Route::all(home).iter().all(|route| route.through_launcher) {
        app.out.say("The shims already come first on your PATH.");
    } else {
        app.out.say(format_args!(
            "Add this line to the end of {}, then open a new shell:",
            shell.start_up_file()
        ));
        app.out.styled(BOLD, format_args!("  {}", shell.path_line(home)));
    }
    app.out.json(&Report { home: home.root(), shims, path_line: shell.path_line(home) })
}

pub fn write_man_pages(dir: &Utf8Path, pan: clap::Command) -> Result<()> {
    let write = || {
        std::fs::create_dir_all(dir)?;
        [pan, Options::command()].into_iter().try_for_each(|command| clap_mangen::generate_to(command, dir))
    };
    write().with_context(|| format!("cannot write the man pages in {dir}")).hint("check its permissions")
}
