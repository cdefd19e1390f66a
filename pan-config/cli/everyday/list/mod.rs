//! `pan list`: a row for each pack here, or all that one has.

mod to_do;

use anyhow::Result;
use clap::Args;
use pan_config::listing::{Listing, PackRow, State};
use pan_config::names::PluginId;
use pan_config::state::Source;
use pan_config::text::counted;
pub use to_do::ToDo;

use crate::app::App;
use crate::terminal::{self, BOLD, Cell, DIM, YELLOW};
use crate::{advice, complete};

#[derive(Args)]
pub struct List {
    /// Show all that this pack has
    #[arg(add = complete::packs())]
    pack: Option<String>,
    /// Include the packs of other projects, and the plugins that are off
    #[arg(long)]
    all: bool,
}

impl List {
    pub fn run(self, app: &App) -> Result<()> {
        let workspace = app.workspace(app.here_or_global())?;
        let listing = Listing::of(&workspace);
        workspace.registry.warnings.iter().chain(&listing.warnings).for_each(terminal::warn_once);

        let Some(typed) = &self.pack else { return self.packs(app, &listing) };
        let id = &workspace.registry.pack(PluginId::pack_of(typed))?.id;
        let listing = listing.with_licenses(&workspace);
        let mut its_row = listing.rows.packs.iter().filter(|pack| pack.id == *id);
        its_row
            .try_for_each(|pack| self.open(app, &listing, pack, PluginId::parse(typed).map(|id| id.plugin)))
    }

    fn packs(&self, app: &App, listing: &Listing) -> Result<()> {
        let all = &listing.rows.packs;
        let is_here = |pack: &&PackRow| {
            let mut toggles = pack.plugins.iter().map(|plugin| plugin.state.toggle).chain([pack.decision]);
            self.all || pack.is_in_use() || toggles.any(|toggle| toggle.source != Source::Default)
        };
        let here: Vec<_> = all.iter().filter(is_here).collect();

        if all.is_empty() {
            app.out.say(advice::NO_PACKS_YET);
        } else if here.is_empty() {
            app.out.say("No pack is on here.");
        } else {
            let row = |pack: &&PackRow| {
                let tokens = if pack.tokens > 0 { format!("~{}", pack.tokens) } else { String::new() };
                let (id, version) = (Cell::new(BOLD, &pack.id), Cell::plain(&pack.version));
                vec![
                    id,
                    version,
                    Cell::state(pack.is_in_use()),
                    Cell::plain(tokens),
                    Cell::new(
                        DIM,
                        Vec::from_iter(pack.contents().into_iter().chain(pack.only_in())).join(", "),
                    ),
                ]
            };
            app.out.table(&["PACK", "VERSION", "STATE", "TOKENS", "BRINGS"], here.iter().map(row));
            for pack in &here {
                ToDo::all(listing, pack)
                    .iter()
                    .for_each(|line| app.out.styled(YELLOW, format_args!("{}: {line}", pack.id)));
            }
        }

        if here.len() < all.len() {
            let others = counted(all.len() - here.len(), "other pack");
            app.out.styled(DIM, format_args!("To see {others} on this machine: pan list --all"));
        }
        app.out.json(&here)
    }

    /// With `only`, that one plugin of it.
    fn open(&self, app: &App, listing: &Listing, pack: &PackRow, only: Option<&str>) -> Result<()> {
        let out = &app.out;
        out.styled(BOLD, format_args!("{} {}", pack.id, pack.version));
        let source = pack.url.as_ref().zip(pack.reference.as_ref());
        out.fields(
            "Source",
            source.map(|(url, reference)| format!("{url} @ {reference}{}", pack.pin_remark())),
        );
        out.fields("Folder", &pack.link);
        out.fields("Edits", pack.edits.iter().map(ToString::to_string));
        out.fields("License", &pack.license);
        out.fields(
            "Costs",
            (pack.tokens > 0).then(|| format!("about {} tokens in every conversation", pack.tokens)),
        );
        out.cells("To do", ToDo::all(listing, pack).iter().map(|it| Cell::new(YELLOW, it.to_string())));
        out.say("");

        // In a marketplace, a plugin that is off stands for its parts.
        let is_unfolded = |plugin: Option<&str>| match (only, plugin) {
            (Some(_), _) => only == plugin,
            (None, None) => true,
            (None, Some(name)) => {
                let has_some_on = pack
                    .skills
                    .iter()
                    .any(|row| row.plugin.as_deref() == plugin && row.state.is_on_somewhere());
                let is_on = pack.plugins.iter().any(|it| it.key == name && it.state.is_on_somewhere());
                self.all || pack.plugins.len() == 1 || has_some_on || is_on
            }
        };
        let mut rows = Vec::new();
        for plugin in
            pack.plugins.iter().filter(|it| pack.plugins.len() > 1 && only.is_none_or(|name| it.key == name))
        {
            rows.push(cells(&plugin.name, "plugin", &plugin.state, &plugin.description));
        }
        for row in pack.skills.iter().filter(|row| is_unfolded(row.plugin.as_deref())) {
            rows.push(cells(&row.name, row.kind.singular(), &row.state, row.blurb.summary()));
        }
        for part in pack.parts.iter().filter(|part| is_unfolded(Some(part.owner()))) {
            let of_plugin = if pack.plugins.len() > 1 { &part.plugin } else { "" };
            rows.push(cells(&part.target, part.kind.singular(), &part.state, of_plugin));
        }
        out.table_in_short(&["NAME", "KIND", "STATE", "ABOUT"], rows);
        out.json(pack)
    }
}

/// A reason matters more than the description, and takes its place.
fn cells(name: &str, kind: &str, state: &State, description: &str) -> Vec<Cell> {
    let last = state.remark().map_or_else(|| Cell::new(DIM, description), |reason| Cell::new(YELLOW, reason));
    vec![Cell::plain(name), Cell::new(DIM, kind), Cell::decision(state.decision), last]
}
