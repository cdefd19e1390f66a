//! `pan status`: what an agent started here would get, and why.

mod findings;
mod json;
mod sheet;

use anyhow::Result;
pub use findings::Status;
use pan_config::listing::Listing;

use crate::app::App;
use crate::terminal::BOLD;

const SCREEN_LINES: usize = 30;

pub fn run(app: &App, is_full: bool) -> Result<()> {
    let workspace = app.workspace(app.here()?)?;
    let listing = if is_full || app.out.is_json() {
        Listing::of(&workspace)
    } else {
        Listing::of_installed(&workspace)
    };
    let status = Status::of(&workspace, listing)?;

    app.out.styled(BOLD, format_args!("An agent started in {}", workspace.scope.dir));
    let sheet = status.sheet(is_full)?;
    if is_full {
        sheet.print(&app.out);
    } else {
        sheet.print_within(
            &app.out,
            SCREEN_LINES - 1,
            &["Tried", "Hidden", "Plugins"],
            "pan status --full leaves nothing out.",
        );
    }
    if app.out.is_json() {
        app.out.json(&status.report())?;
    }
    // Freeing the rows of a large pack one by one would only delay the exit.
    std::mem::forget(status);
    Ok(())
}
