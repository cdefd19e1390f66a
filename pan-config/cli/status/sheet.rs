//! The status as rows on a screen.

use anyhow::Result;
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::listing::{Call, Duplicate, MissingOption, PackRow};
use pan_config::manage::team::Standing;
use pan_config::settings::PackEntry;
use pan_config::state::Source;
use pan_config::store::consent::{self, CodeState};
use pan_config::text::first_few;
use pan_config::workspace::Workspace;

use super::Status;
use crate::sheet::Sheet;
use crate::terminal::listed;
use crate::{advice, list};

/// With more, even those that were turned off here share one line with those of other places.
const FEW_PACKS: usize = 6;

impl Status<'_> {
    pub(super) fn sheet(&self, is_full: bool) -> Result<Sheet> {
        let home = &self.workspace.settings.home;
        let in_use = Vec::from_iter(self.listing.harnesses().filter(|harness| harness.is_in_use(home)));
        let mut sheet = Sheet::default();
        self.add_scope(&mut sheet, is_full)?;
        self.add_packs(&mut sheet, is_full);
        self.add_remarks(&mut sheet, &in_use);
        self.add_context(&mut sheet, is_full);
        self.add_costs(&mut sheet, &in_use);

        for (facts, summary) in self.special_packs() {
            sheet.fields(facts.title, summary);
        }
        sheet.fields("Team file", self.team.map(describe_team));
        let describe = |vendored: &Result<()>| {
            vendored.as_ref().map_or_else(one_line, |()| "as the team file has it".into())
        };
        sheet.fields("Vendored", self.vendored.as_ref().map(describe));
        for route in &self.routes {
            sheet.field(route.harness.name(), advice::describe_route(route));
        }
        sheet.fields("Warnings", self.warnings.iter().map(|warning| advice::with_our_repair(warning)));
        Ok(sheet)
    }

    fn add_scope(&self, sheet: &mut Sheet, is_full: bool) -> Result<()> {
        let Workspace { settings, scope, group, .. } = self.workspace;
        match &scope.project {
            Some(project) => {
                sheet.field("Project", format_args!("{} ({})", project.key, project.path));
                sheet.fields(
                    "",
                    project.is_lost().then(|| format!("that directory is gone; {}", project.move_hint())),
                );
            }
            None => {
                let to_register = is_full.then(|| "pan project add registers this one".into());
                let hint = settings.projects()?.moved_here_hint().or(to_register);
                sheet.fields("Project", hint.map(|hint| format!("none; {hint}")));
            }
        }

        let unowned = if scope.issue_owner.is_none() {
            " (no project has its prefix, so it decides nothing)"
        } else {
            ""
        };
        let issue = scope.issue.as_ref().map(|issue| format!("{issue}{unowned}"));
        sheet.fields("Issue", issue.or(is_full.then(|| "none".into())));
        sheet.fields("Group", group.as_ref().map(|name| format!("{name}, from PAN_GROUP")));
        Ok(())
    }

    fn add_packs(&self, sheet: &mut Sheet, is_full: bool) {
        let (rows, packs) = (&self.listing.rows, &self.listing.rows.packs);
        let is_shown = |pack: &&PackRow| {
            is_full
                || pack.is_in_use()
                || !pack.pin_remark().is_empty()
                || (packs.len() <= FEW_PACKS && pack.decision.source != Source::Default)
        };
        let (shown, off): (Vec<_>, Vec<_>) = packs.iter().partition(is_shown);
        let summary =
            |pack| if is_full { list::summary(pack, Some(self.listing.harness)) } else { in_short(pack) };
        sheet.fields("Packs", shown.into_iter().map(summary));
        sheet.fields("Off", (!off.is_empty()).then(|| first_few(off.iter().map(|pack| &pack.id))));
        sheet.fields("Packs", packs.is_empty().then_some("to add the first, run pan add OWNER/REPO"));

        // The other plugins follow their pack.
        let with_own_toggle = packs.iter().flat_map(|pack| &pack.plugins).filter(|it| {
            Harness::all().any(|harness| matches!(it.state.toggle_in(harness).source, Source::Own(_)))
        });
        sheet.fields("Plugins", with_own_toggle.map(|plugin| format!("{}: {}", plugin.name, plugin.state)));
        sheet.fields("Switches", rows.switches());
        sheet.fields("Installed", rows.installed.iter().map(list::installed_summary));

        let lapsed = packs.iter().filter_map(|pack| pack.code_to_allow(CodeState::Lapsed));
        sheet.fields("Lapsed", lapsed.map(|targets| one_line(&consent::lapse(&targets))));
        let withheld = packs
            .iter()
            .filter(|pack| pack.is_whole)
            .filter_map(|pack| pack.code_to_allow(CodeState::Withheld));
        sheet.fields(
            "Withheld",
            withheld.map(|targets| format!("code that you have not allowed; to see it: pan allow {targets}")),
        );

        let update = |pack: &PackRow| {
            Some(format!("{} {}; run pan update {0}", pack.id, pack.update.as_ref()?.version()))
        };
        sheet.fields("Updates", packs.iter().filter_map(update));

        let is_kept = |tried: &&PackEntry| packs.iter().any(|pack| pack.url.as_ref() == Some(&tried.url));
        let only_tried: Vec<_> = self.tried.iter().filter(|tried| is_full || !is_kept(tried)).collect();
        if !only_tried.is_empty() {
            let tried = first_few(only_tried.iter().map(|entry| &entry.id));
            sheet.field("Tried", format_args!("{tried}: for pan try alone; pan add keeps one"));
        }
    }

    fn add_remarks(&self, sheet: &mut Sheet, in_use: &[Harness]) {
        let missing = |it: &MissingOption| [it.message(), format!("to set it: {}", it.command)];
        sheet.fields("Missing", self.listing.missing_options.iter().flat_map(missing));
        sheet.fields("Notes", self.notes.iter().cloned().chain(self.calls.iter().map(Call::to_string)));
        let twice = |it: &Duplicate| [advice::describe(it), format!("to end that: {}", it.command)];
        sheet.fields("Twice", self.listing.duplicates.iter().flat_map(twice));

        for harness in in_use {
            let losses =
                |pack: &PackRow| Some(format!("{}: {}", pack.id, listed(pack.losses.get(harness.name())?)));
            sheet.fields(&format!("Not in {harness}"), self.listing.rows.packs.iter().filter_map(losses));
        }

        let mut hidden = self.hidden_skills();
        // A vendored copy makes way for its pack, whose own row says what is on.
        hidden.retain(|name| !self.vendored_skills.contains(name));
        sheet.fields("Hidden", (!hidden.is_empty()).then(|| listed(&hidden)));
    }

    fn add_context(&self, sheet: &mut Sheet, is_full: bool) {
        let layers = &self.listing.layers;
        sheet.fields("Context", layers.iter().map(|it| format!("{} ({})", it.layer.name(), it.source)));
        sheet.fields(
            "Context",
            (is_full && layers.is_empty()).then_some("none; pan context edit starts a layer"),
        );
        sheet.fields("", self.is_stale.then_some("the rendered files are stale; run pan sync"));
    }

    fn add_costs(&self, sheet: &mut Sheet, in_use: &[Harness]) {
        let costs = &self.listing.costs;
        let shown = costs.iter().filter(|cost| in_use.contains(&cost.harness));
        let figures: Vec<_> = shown.map(|cost| format!("{} in {}", cost.tokens, cost.harness)).collect();
        sheet.field("Tokens", format_args!("about {}, in each conversation", figures.join(", ")));

        let overflows = advice::overflows(&self.workspace.settings.home, costs);
        sheet.fields("Overflow", overflows.flat_map(|it| [&it.message, &it.fix]));
    }
}

/// `id 6.0.1 (abc1234): on (project), 3 skills, hooks`.
fn in_short(pack: &PackRow) -> String {
    let state = match &pack.plugins[..] {
        _ if pack.decision.enabled || !pack.is_in_use() => pack.decision.to_string(),
        // What was picked from a marketplace is on by toggles of its own.
        [first, ..] if pack.plugins.iter().all(|plugin| plugin.state.is_on()) => {
            first.state.decision.to_string()
        }
        _ => "on in part".into(),
    };
    let facts: Vec<_> = [state].into_iter().chain(pack.contents()).chain(pack.only_in()).collect();
    format!("{} {}: {}{}", pack.id, pack.version, facts.join(", "), pack.pin_remark())
}

fn describe_team(standing: Standing) -> &'static str {
    match standing {
        Standing::InStep => "in step with this machine",
        Standing::NeedsImport => "ahead of this machine; run pan import",
        Standing::NeedsExport => {
            "behind: your packs have changed since; pan export shares that, and import undoes it"
        }
    }
}
