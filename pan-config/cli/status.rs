//! `pan status`: what an agent started here would get, and why.

use anyhow::Result;
use indexmap::IndexSet;
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::sync::Plan;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::launch::{Decided, Launch, Options};
use pan_config::manage::install::Route;
use pan_config::manage::listing::{CodeState, Listing, PackRow, PluginRow};
use pan_config::manage::team::Ahead;
use pan_config::model::Journal;
use pan_config::scope::Scope;
use pan_config::settings::{Config, PackEntry, Projects, TeamFile};
use pan_config::special;
use pan_config::state::{Registry, Source, Trial};
use pan_config::text::{estimate_tokens, first_few};
use serde_json::{Value, json};

use crate::app::App;
use crate::sheet::Sheet;
use crate::terminal::{BOLD, listed};
use crate::{context, intake, list};
use pan_config::manage::intake::{Call, Intake};
use pan_config::manage::listing::InstalledRow;

pub struct Status {
    /// Of the first harness of the table.
    launch: Decided,
    listing: Listing,
    pub intake: Intake,
    pub calls: Vec<Call>,
    is_stale: bool,
    team: Option<Ahead>,
    routes: Vec<Route>,
    /// What `pan try` would reuse.
    tried: Vec<PackEntry>,
    /// For a directory in no project, while the directory of some project is gone.
    moved_here_hint: Option<String>,
    /// About single plugins, in any harness.
    pub namesakes: IndexSet<String>,
    pub warnings: Vec<String>,
}

const SCREEN_LINES: usize = 30;
/// With more, those that are off share one line.
const FEW_PACKS: usize = 6;

pub fn run(app: &App, is_full: bool) -> Result<()> {
    let status = Status::at(&app.home, app.here()?)?;
    app.out.styled(BOLD, format_args!("An agent started in {}", status.launch.additions.scope.dir));
    let sheet = status.sheet(&app.home, is_full);
    match is_full {
        true => sheet.print(&app.out),
        false => sheet.print_within(
            &app.out,
            SCREEN_LINES - 1,
            &["Tried", "Hidden", "Plugins"],
            "pan status --full leaves nothing out.",
        ),
    }
    app.out.json(&status.json(&app.home))
}

impl Status {
    pub fn at(home: &Home, scope: Scope) -> Result<Self> {
        let mut journal = Journal::dry();
        let mut listing = Listing::of(home, &scope)?;
        let launch = Launch::preview(home, &Options::default(), Harness::DEFAULT, &scope.dir)
            .decide_in(Ok(scope.clone()), &mut journal);
        let intake = Intake::of(home, &scope, &listing);
        listing.narrow_to(&launch.additions);

        let team_file = journal.attempt("team file not read", TeamFile::load(&scope.team_root())).flatten();
        let registry = Registry::at(home, &Config::load(home)?, &scope);
        let mut warnings = IndexSet::<String>::from_iter(journal.warnings);
        for pack in listing.packs.iter().filter(|pack| pack.enabled().next().is_some()) {
            let unsaid: Vec<_> =
                pack.warnings.iter().filter(|warning| !warnings.contains(*warning)).collect();
            warnings.extend(unsaid.into_iter().map(|warning| format!("{}: {warning}", pack.id)));
        }
        warnings.extend(listing.warnings.iter().cloned());
        let namesakes = intake.notes.iter().filter(|note| !warnings.contains(*note)).cloned().collect();
        let has_rendered_layer = launch.layers.iter().any(|it| it.layer != Kind::Workspace);
        Ok(Self {
            is_stale: has_rendered_layer && !Plan::render(home, &scope, None)?.outcome.changes.is_empty(),
            moved_here_hint: Projects::load(home)?.moved_here_hint(),
            team: team_file.map(|file| file.ahead(home, &registry, scope.project.as_ref())),
            routes: Route::all(home),
            tried: Trial::all(home).iter().flat_map(|trial| trial.packs().unwrap_or_default()).collect(),
            calls: Call::unanswered(home, &registry, &listing).unwrap_or_default(),
            intake,
            namesakes,
            warnings: warnings.into_iter().collect(),
            launch,
            listing,
        })
    }

    /// Each special pack that has a line here, with that line if it plays a part.
    fn special_packs(&self) -> impl Iterator<Item = (&special::Facts, Option<&String>)> {
        let listed =
            special::ALL.iter().map(|integration| integration.facts()).filter(|facts| facts.is_in_status);
        listed.map(|facts| {
            let summary = self.launch.summaries.iter().find(|(of, _)| of.known.id == facts.known.id);
            (facts, summary.map(|(_, summary)| summary))
        })
    }

    /// Those with a toggle of their own. The rest follow their pack.
    fn plugins(&self) -> impl Iterator<Item = &PluginRow> {
        let all = self.listing.packs.iter().flat_map(|pack| &pack.plugins);
        all.filter(|plugin| matches!(plugin.decision.source, Source::Own(_)))
    }

    fn hidden_skills(&self) -> Vec<&String> {
        self.listing.native.iter().filter(|skill| !skill.decision.enabled).map(|skill| &skill.name).collect()
    }

    /// For packs, and for context.
    fn tokens(&self) -> (usize, usize) {
        let for_packs = self.listing.packs.iter().map(|pack| pack.tokens).sum();
        (for_packs, self.launch.layers.iter().map(|layer| estimate_tokens(&layer.text)).sum())
    }

    fn sheet(&self, home: &Home, is_full: bool) -> Sheet {
        let mut out = Sheet::default();
        let (scope, listing, context) = (&self.launch.additions.scope, &self.listing, &self.launch.layers);

        match (&scope.project, &self.moved_here_hint) {
            (Some(project), _) => out.field("Project", format_args!("{} ({})", project.key, project.path)),
            (None, Some(hint)) => out.field("Project", format_args!("none; {hint}")),
            (None, None) => out.field("Project", "none; pan project add registers this one"),
        }
        if let Some(project) = scope.project.as_ref().filter(|project| project.is_lost()) {
            out.field("", format_args!("that directory is gone; {}", project.move_hint()));
        }
        let unowned = if scope.issue_owner.is_none() {
            " (no project has its prefix, so it decides nothing)"
        } else {
            ""
        };
        out.field("Issue", scope.issue.as_ref().map_or("none".into(), |issue| format!("{issue}{unowned}")));
        out.fields("Group", listing.group.as_ref().map(|name| format!("{name}, from PAN_GROUP")));
        let is_shown = |pack: &&PackRow| {
            is_full
                || listing.packs.len() <= FEW_PACKS
                || pack.decision.enabled
                || pack.enabled().next().is_some()
        };
        let (shown, off): (Vec<_>, Vec<_>) = listing.packs.iter().partition(is_shown);
        out.fields("Packs", shown.into_iter().map(list::summary));
        out.fields("Off", (!off.is_empty()).then(|| first_few(off.iter().map(|pack| &pack.id))));
        out.fields("Packs", listing.packs.is_empty().then_some("none; pan add OWNER/REPO adds one"));
        out.fields("Plugins", self.plugins().map(|plugin| format!("{}: {}", plugin.name, plugin.decision)));
        out.fields("Installed", listing.installed.iter().map(list::installed_summary));
        let is_withheld = |pack: &&PackRow| {
            pack.code == CodeState::Withheld
                && pack.is_whole
                && pack.plugins.iter().any(|it| it.decision.enabled)
        };
        let advice =
            |pack: &PackRow| format!("the code of {0}; pan skills pack allow-code {0} on shows it", pack.id);
        out.fields("Withheld", listing.packs.iter().filter(is_withheld).map(advice));
        let tried = first_few(self.tried.iter().map(|entry| &entry.id));
        out.fields(
            "Tried",
            (!tried.is_empty()).then(|| format!("{tried}: for pan try alone; pan add keeps one")),
        );
        out.fields("Notes", self.namesakes.iter().cloned().chain(self.calls.iter().map(Call::to_string)));
        out.fields(
            "Twice",
            self.intake
                .duplicates
                .iter()
                .flat_map(|it| [intake::describe(it), format!("to end that: {}", it.command)]),
        );
        let in_use: Vec<_> = Harness::in_use(home).collect();
        for harness in &in_use {
            let losses =
                |pack: &PackRow| Some(format!("{}: {}", pack.id, listed(pack.losses.get(harness.name())?)));
            out.fields(&format!("Not in {harness}"), listing.packs.iter().filter_map(losses));
        }
        out.fields(
            "Hidden",
            Some(self.hidden_skills()).filter(|names| !names.is_empty()).map(|names| listed(&names)),
        );
        out.fields("Context", context.iter().map(|it| format!("{} ({})", it.layer.name(), it.source)));
        out.fields("Context", context.is_empty().then_some("none; pan context edit starts a layer"));
        out.fields("", self.is_stale.then_some("the rendered files are stale; run pan sync"));
        let costs = self
            .intake
            .costs
            .iter()
            .filter(|cost| in_use.contains(&cost.harness))
            .map(|cost| format!("{} in {}", cost.tokens, cost.harness));
        out.field("Tokens", format_args!("about {} a conversation", costs.collect::<Vec<_>>().join(", ")));
        out.fields(
            "Overflow",
            intake::overflows(home, &self.intake.costs).flat_map(|it| [&it.message, &it.fix]),
        );
        self.special_packs().for_each(|(facts, summary)| out.fields(facts.title, summary));
        out.fields("Team file", self.team.map(describe_team));
        self.routes.iter().for_each(|route| out.field(route.harness.name(), describe_route(route)));
        out.fields("Warnings", &self.warnings);
        out
    }

    fn json(&self, home: &Home) -> Value {
        let (for_packs, for_context) = self.tokens();
        let scope = &self.launch.additions.scope;
        let mut report = json!({
            "project": scope.project.as_ref().map(|project| &project.key),
            "issue": scope.issue,
            "packs": self.listing.packs.iter().map(describe_pack).collect::<Value>(),
            "tried": self.tried.iter().map(|entry| json!({"id": entry.id, "url": entry.url, "commit": entry.commit, "codeAllowed": entry.allow_code.is_some()})).collect::<Value>(),
        "namesakes": self.namesakes,
            "hiddenSkills": self.hidden_skills(),
            "tokens": {"packs": for_packs, "context": for_context},
            "tokensByHarness": self.intake.costs.iter().map(|cost| (cost.harness.name(), cost.tokens)).collect::<Value>(),
            "costs": self.intake.costs,
            "installedPlugins": self.listing.installed.iter().map(describe_installed).collect::<Value>(),
            "duplicates": self.intake.duplicates,
            "calledButOff": self.calls,
            "group": self.listing.group,
            "layers": Layer::all(home, scope).iter().map(context::describe).collect::<Value>(),
            "contextStale": self.is_stale,
            "teamFileAhead": self.team.map(|ahead| ahead == Ahead::File),
            "teamFileBehind": self.team.map(|ahead| ahead == Ahead::Machine),
            "harnesses": self.routes,
            "warnings": self.warnings,
        });
        for (facts, summary) in self.special_packs() {
            report[facts.known.id] = json!(summary);
        }
        report
    }
}

fn describe_pack(pack: &PackRow) -> Value {
    json!({
        "id": pack.id, "commit": pack.commit, "enabled": pack.decision.enabled, "source": pack.decision.source,
        "skills": pack.enabled().map(|skill| skill.name.as_str()).collect::<Value>(), "tokens": pack.tokens,
        "pinnedBy": pack.pinned_by, "whole": pack.is_whole, "code": pack.code, "losses": pack.losses,
        "plugins": pack.plugins.iter().filter(|plugin| plugin.decision.enabled).map(|plugin| plugin.name.as_str()).collect::<Value>(),
    })
}

fn describe_installed(plugin: &InstalledRow) -> Value {
    let mut report = json!(plugin);
    report["skills"] = plugin.skills.iter().map(|skill| skill.name.as_str()).collect();
    report
}

fn describe_team(ahead: Ahead) -> &'static str {
    match ahead {
        Ahead::Neither => "imported",
        Ahead::File => "ahead of this machine; run pan skills import",
        Ahead::Machine => {
            "behind: your packs have changed since; pan skills export shares that, and import undoes it"
        }
    }
}

pub fn describe_route(route: &Route) -> String {
    match &route.program {
        None => "not on PATH".into(),
        Some(program) if route.through_launcher => format!("through pan-launch to {}", program.display()),
        Some(program) => {
            format!("{}, not through pan-launch unless you have an alias; see pan install", program.display())
        }
    }
}
