//! `pan status`: what an agent started here would get, and why.

use anyhow::Result;
use pan_config::context::delivery::{Received, Recipient};
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::sync::Plan;
use pan_config::error::one_line;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::install::Route;
use pan_config::launch::Journal;
use pan_config::scope::Scope;
use pan_config::settings::Config;
use pan_config::special::deft::{self, Signals};
use pan_config::special::sageox;
use pan_config::team::{Lead, TeamFile};
use pan_config::text::estimate_tokens;
use pan_config::toggles::listing::{Listing, PackRow};
use pan_config::toggles::{Levels, on_or_off};
use serde_json::{Value, json};

use crate::app::App;
use crate::terminal::{BOLD, Terminal, listed};
use crate::{context, skills, team};

struct Status {
    scope: Scope,
    /// What to do if this is the new directory of a project.
    moved_here_hint: Option<String>,
    listing: Listing,
    /// As Claude Code gets it.
    context: Vec<Received>,
    is_stale: bool,
    deft: Option<&'static str>,
    sageox: Option<String>,
    team_lead: Option<Lead>,
    routes: [Route; 3],
    warnings: Vec<String>,
}

pub fn run(app: &App) -> Result<()> {
    let status = Status::of(app)?;
    status.print(&app.out);
    app.out.json(&status.json(&app.home))
}

impl Status {
    fn of(app: &App) -> Result<Self> {
        let (home, config, scope) = (&app.home, app.config()?, app.here()?);
        let (levels, listing, mut journal) =
            (Levels::load(&config, &scope)?, Listing::of(home, &scope)?, Journal::dry());
        let (settings, harness) = (&config.context, Harness::Claude);
        let context =
            Recipient { home, settings, scope: &scope, harness, codex_home: None }.receive(&mut journal);
        let has_rendered_layer = context.iter().any(|it| it.layer != Kind::Workspace);
        let team_file = journal.attempt("team file not read", TeamFile::load(&team::root(&scope))).flatten();
        let wanted = listing.packs.iter().filter(|pack| levels.wants(&pack.id));
        let about_packs =
            wanted.flat_map(|pack| pack.warnings.iter().map(|warning| format!("{}: {warning}", pack.id)));
        Ok(Self {
            is_stale: has_rendered_layer && !Plan::sync(home, &scope, None)?.outcome.changes.is_empty(),
            moved_here_hint: app.projects()?.moved_here_hint(),
            deft: deft_state(&config, &scope, &levels),
            sageox: sageox_state(&config, &scope, &levels),
            team_lead: team_file.map(|file| file.lead(&config, scope.project.as_ref())),
            routes: Harness::ALL.map(Route::of),
            warnings: about_packs.chain(listing.warnings.clone()).chain(journal.warnings).collect(),
            scope,
            listing,
            context,
        })
    }

    fn hidden_skills(&self) -> Vec<&String> {
        self.listing.native.iter().filter(|skill| !skill.decision.enabled).map(|skill| &skill.name).collect()
    }

    /// For packs, and for context.
    fn tokens(&self) -> (usize, usize) {
        let for_packs = self.listing.packs.iter().map(|pack| pack.tokens).sum();
        (for_packs, self.context.iter().map(|layer| estimate_tokens(&layer.text)).sum())
    }

    fn print(&self, out: &Terminal) {
        let Self { scope, listing, context, .. } = self;
        out.styled(BOLD, format_args!("An agent started in {}", scope.dir));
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
        out.fields("Packs", listing.packs.iter().map(skills::summary));
        out.fields(
            "Packs",
            listing.packs.is_empty().then_some("none; pan skills pack add OWNER/REPO adds one"),
        );
        out.fields(
            "Hidden",
            Some(self.hidden_skills()).filter(|names| !names.is_empty()).map(|names| listed(&names)),
        );
        out.fields("Context", context.iter().map(|it| format!("{} ({})", it.layer.name(), it.source)));
        out.fields("Context", context.is_empty().then_some("none; pan context edit starts a layer"));
        out.fields("", self.is_stale.then_some("the rendered files are stale; run pan sync"));
        let (packs, layers) = self.tokens();
        out.field(
            "Tokens",
            format_args!("about {} a conversation: {packs} for packs, {layers} for context", packs + layers),
        );
        out.fields("Deft", self.deft);
        out.fields("SageOx", &self.sageox);
        out.fields("Team file", self.team_lead.map(describe_lead));
        self.routes.iter().for_each(|route| out.field(route.harness.name(), describe_route(route)));
        out.fields("Warnings", &self.warnings);
    }

    fn json(&self, home: &Home) -> Value {
        let (for_packs, for_context) = self.tokens();
        json!({
            "project": self.scope.project.as_ref().map(|project| &project.key),
            "issue": self.scope.issue,
            "packs": self.listing.packs.iter().map(describe_pack).collect::<Value>(),
            "hiddenSkills": self.hidden_skills(),
            "tokens": {"packs": for_packs, "context": for_context},
            "layers": Layer::all(home, &self.scope).iter().map(context::describe).collect::<Value>(),
            "contextStale": self.is_stale,
            "deft": self.deft,
            "sageox": self.sageox,
            "teamFileAhead": self.team_lead.map(|lead| lead == Lead::File),
            "harnesses": self.routes,
            "warnings": self.warnings,
        })
    }
}

fn describe_pack(pack: &PackRow) -> Value {
    json!({
        "id": pack.id, "commit": pack.commit, "enabled": pack.decision.enabled, "source": pack.decision.source,
        "skills": pack.enabled().map(|skill| skill.name.as_str()).collect::<Value>(), "tokens": pack.tokens,
    })
}

fn describe_lead(lead: Lead) -> &'static str {
    match lead {
        Lead::Neither => "imported",
        Lead::File => "ahead of this machine; run pan skills import",
        Lead::Machine => "your packs have changed since; pan skills export shares that, and import undoes it",
    }
}

fn describe_route(route: &Route) -> String {
    match &route.program {
        None => "not on PATH".into(),
        Some(program) if route.through_launcher => format!("through pan-launch to {}", program.display()),
        Some(program) => {
            format!("{}, not through pan-launch unless you have an alias; see pan install", program.display())
        }
    }
}

/// `None` where Deft plays no part.
fn deft_state(config: &Config, scope: &Scope, levels: &Levels) -> Option<&'static str> {
    let signals = Signals::at(scope.root());
    let is_mounted = config.packs.contains_key(deft::PACK) && levels.wants(deft::PACK);
    (is_mounted || signals.is_directive_project())
        .then(|| deft::launch::State::of(&signals, scope, levels).name())
}

fn sageox_state(config: &Config, scope: &Scope, levels: &Levels) -> Option<String> {
    config.packs.get(sageox::PACK)?;
    if !levels.wants(sageox::PACK) {
        return Some("off".into());
    }
    let uploads = on_or_off(sageox::uploads(scope));
    Some(match sageox::session(scope, Harness::Claude) {
        Ok(_) => format!("records Claude Code sessions, uploads {uploads}"),
        Err(why) => format!("not applied: {}", one_line(&why)),
    })
}
