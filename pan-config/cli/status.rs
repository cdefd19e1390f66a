//! `pan status`: what an agent started here would get, and why.

use anyhow::Result;
use pan_config::context::delivery::Recipient;
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::sync::Plan;
use pan_config::error::one_line;
use pan_config::harness::Harness;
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
use crate::terminal::{BOLD, listed};
use crate::{context, skills, team};

pub fn run(app: &App) -> Result<()> {
    let (out, config, scope) = (&app.out, app.config()?, app.here()?);
    let (levels, listing) = (Levels::load(&config, &scope)?, Listing::of(&app.home, &scope)?);
    let project = scope.project.as_ref();
    out.styled(BOLD, format_args!("An agent started in {}", app.dir));
    out.field(
        "Project",
        project.map_or("none; pan project add registers this one".into(), |it| {
            format!("{} ({})", it.key, it.path)
        }),
    );
    let unowned =
        if scope.issue_owner.is_none() { " (no project has its prefix, so it decides nothing)" } else { "" };
    out.field("Issue", scope.issue.as_ref().map_or("none".into(), |issue| format!("{issue}{unowned}")));

    out.fields("Packs", listing.packs.iter().map(skills::summary));
    out.fields("Packs", listing.packs.is_empty().then_some("none; pan skills pack add OWNER/REPO adds one"));
    let hidden: Vec<_> =
        listing.native.iter().filter(|skill| !skill.decision.enabled).map(|skill| &skill.name).collect();
    out.fields("Hidden", (!hidden.is_empty()).then(|| listed(&hidden)));

    let mut journal = Journal::dry();
    let recipient = Recipient {
        home: &app.home,
        settings: &config.context,
        scope: &scope,
        harness: Harness::Claude,
        codex_home: None,
    };
    let received = recipient.receive(&mut journal);
    out.fields("Context", received.iter().map(|it| format!("{} ({})", it.layer.name(), it.source)));
    out.fields("Context", received.is_empty().then_some("none; pan context edit starts a layer"));
    let has_rendered_layer = received.iter().any(|it| it.layer != Kind::Workspace);
    let is_stale = has_rendered_layer && !Plan::sync(&app.home, &scope, None)?.outcome.changes.is_empty();
    out.fields("", is_stale.then_some("the rendered files are stale; run pan sync"));
    let pack_tokens: usize = listing.packs.iter().map(|pack| pack.tokens).sum();
    let context_tokens: usize = received.iter().map(|layer| estimate_tokens(&layer.text)).sum();
    let total = pack_tokens + context_tokens;
    out.field(
        "Tokens",
        format_args!("about {total} a conversation: {pack_tokens} for packs, {context_tokens} for context"),
    );

    let deft = deft_state(&config, &scope, &levels);
    out.fields("Deft", deft);
    let sageox = sageox_state(&config, &scope, &levels);
    out.fields("SageOx", &sageox);
    let team_file = journal.attempt("team file not read", TeamFile::load(&team::root(&scope))).flatten();
    let lead = team_file.map(|file| file.lead(&config, project));
    out.fields("Team file", lead.map(describe_lead));
    let routes = Harness::ALL.map(Route::of);
    routes.iter().for_each(|route| out.field(route.harness.name(), describe_route(route)));

    let wanted = listing.packs.iter().filter(|pack| levels.wants(&pack.id));
    let about_packs =
        wanted.flat_map(|pack| pack.warnings.iter().map(|warning| format!("{}: {warning}", pack.id)));
    let warnings: Vec<_> = about_packs.chain(listing.warnings.clone()).chain(journal.warnings).collect();
    out.fields("Warnings", &warnings);
    out.json(&json!({
        "project": project.map(|project| &project.key),
        "issue": scope.issue,
        "packs": listing.packs.iter().map(describe_pack).collect::<Value>(),
        "hiddenSkills": hidden,
        "tokens": {"packs": pack_tokens, "context": context_tokens},
        "layers": Layer::all(&app.home, &scope).iter().map(context::describe).collect::<Value>(),
        "contextStale": is_stale,
        "deft": deft,
        "sageox": sageox,
        "teamFileAhead": lead.map(|lead| lead == Lead::File),
        "harnesses": routes,
        "warnings": warnings,
    }))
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
