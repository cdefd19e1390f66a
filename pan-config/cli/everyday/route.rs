//! Whether typing a harness's name goes through the launcher.

use pan_config::harness::Harness;
use pan_config::manage::install::{self, Route};

use crate::app::App;
use crate::shell::Shell;

/// What is left to do before typing the usual harness's name brings the packs.
pub fn step_to_route(app: &App) -> Option<String> {
    let Route { harness, program, through_launcher } = Route::of(&app.home, Harness::usual(&app.home));
    if program.is_none() {
        Some(format!("No agent is on PATH. Install one: npm install -g {}", harness.facts().npm_package))
    } else if through_launcher {
        None
    } else if install::shim(&app.home, harness).is_symlink() {
        let shell = Shell::of_user();
        Some(format!(
            "For plain {harness} to get it, end {} with: {}",
            shell.start_up_file(),
            shell.path_line(&app.home)
        ))
    } else {
        Some(format!("Start it with pan-launch {harness}. To have plain {harness} get it too: pan install"))
    }
}
