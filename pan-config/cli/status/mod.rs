//! `pan status`: what an agent started here would get, and why.

mod findings;
mod json;
mod sheet;

use anyhow::Result;
pub use findings::Status;

use crate::app::App;
use crate::terminal::BOLD;

const SCREEN_LINES: usize = 30;

pub fn run(app: &App, is_full: bool) -> Result<()> {
    let workspace = app.workspace(app.here()?)?;
    let status = Status::of(&workspace)?;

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
    app.out.json(&status.report())
}
