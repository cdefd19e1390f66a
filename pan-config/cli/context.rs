//! `pan context`, and `pan sync`.

use std::process::Command as Process;

use anyhow::{Result, bail, ensure};
use clap::Subcommand;
use pan_config::context::blocks::Template;
use pan_config::context::delivery::Recipient;
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::rules;
use pan_config::context::sync::{self, Outcome, Plan};
use pan_config::error::{Hint, one_line, problem, suggest};
use pan_config::harness::Harness;
use pan_config::launch::Journal;
use pan_config::names::short_commit;
use pan_config::pack::{changes, verify};
use pan_config::scope::Scope;
use pan_config::settings::Delivery;
use pan_config::text::{counted, estimate_tokens};
use pan_config::toggles::on_or_off;
use serde_json::{Value, json};

use crate::app::App;
use crate::terminal::{self, BOLD, Cell, DIM, RED, YELLOW, listed};

#[derive(Subcommand)]
pub enum Command {
    /// Show the layers that apply here, and the bundled rules
    List {
        /// Only this layer
        #[arg(long)]
        layer: Option<Kind>,
    },
    /// Open a layer in $VISUAL or $EDITOR, creating it if need be
    Edit {
        /// The layer to open
        #[arg(long, default_value = "global")]
        layer: Kind,
    },
    /// Render the layers into CLAUDE.md and AGENTS.md
    Sync {
        /// Change nothing, and exit 1 if anything is stale
        #[arg(long)]
        check: bool,
        /// Only this layer. The project layer alone needs no registered project, as in CI
        #[arg(long)]
        layer: Option<Kind>,
    },
    /// Show what sync would change
    Diff {
        /// Show all that this harness would receive here instead, by layer
        #[arg(long)]
        harness: Option<Harness>,
    },
    /// Check the layers for malformed harness blocks
    Validate,
    /// Take our regions out of every CLAUDE.md and AGENTS.md again
    Detach {
        /// Only show what would change
        #[arg(long)]
        dry_run: bool,
    },
}

impl Command {
    pub fn run(self, app: &App) -> Result<()> {
        let (home, scope) = (&app.home, app.here()?);
        match self {
            Self::List { layer } => list(app, &scope, layer),
            Self::Edit { layer } => edit(app, &scope, layer),
            Self::Sync { layer: Some(Kind::Workspace), .. } => {
                bail!(problem("only a launch assembles the workspace layer", "sync global or project"))
            }
            Self::Sync { check: false, layer } => report(app, &sync::sync(home, &scope, layer)?),
            Self::Sync { check: true, layer } => report_stale(app, &Plan::sync(home, &scope, layer)?.outcome),
            Self::Diff { harness: None } => diff(app, &Plan::sync(home, &scope, None)?.outcome),
            Self::Diff { harness: Some(harness) } => received(app, &scope, harness),
            Self::Validate => validate(app, &scope),
            Self::Detach { dry_run: false } => detach(app, &scope),
            Self::Detach { dry_run: true } => diff(app, &Plan::detach(home, &scope)?.outcome),
        }
    }
}

pub fn sync_everything(app: &App, check: bool) -> Result<()> {
    let (home, scope) = (&app.home, app.here()?);
    let mut outcome =
        if check { Plan::sync(home, &scope, None)?.outcome } else { sync::sync(home, &scope, None)? };
    for entry in app.config()?.packs.values() {
        let Err(missing) = verify::check_ready(home, entry) else { continue };
        match if check { Err(missing) } else { verify::sync(home, entry) } {
            Ok(_) => outcome.notes.push(format!("{}: cached {}", entry.id, short_commit(&entry.commit))),
            Err(error) => outcome.errors.push(one_line(&error)),
        }
    }
    if check { report_stale(app, &outcome) } else { report(app, &outcome) }
}

fn list(app: &App, scope: &Scope, only: Option<Kind>) -> Result<()> {
    let mut layers = Layer::all(&app.home, scope);
    layers.retain(|layer| only.is_none_or(|kind| kind == layer.kind));
    let row = |layer: &Layer| {
        let absent = if layer.kind == Kind::Workspace { "(assembled at launch)" } else { "(not created)" };
        vec![
            Cell::plain(layer.kind.name()),
            Cell::plain(&layer.file),
            Cell::new(DIM, if layer.exists() { "" } else { absent }),
        ]
    };
    if layers.is_empty() {
        let place =
            if only == Some(Kind::Workspace) { "an issue's worktree" } else { "a registered project" };
        app.out.say(format_args!("{} is not in {place}.", app.dir));
    } else {
        app.out.table(&["LAYER", "FILE"], layers.iter().map(row));
    }
    note_unregistered(app, scope);
    if only.is_none() {
        let row = |rule: rules::Rule| {
            vec![Cell::plain(rule.name), Cell::plain(rule.scope), Cell::plain(on_or_off(rule.enabled))]
        };
        app.out.say("");
        app.out.table(
            &["BUNDLED RULE", "SCOPE", "STATE"],
            rules::all(&app.config()?.context).into_iter().map(row),
        );
    }
    app.out.json(&layers.iter().map(describe).collect::<Value>())
}

fn note_unregistered(app: &App, scope: &Scope) {
    if Layer::unregistered(scope).is_some() {
        app.out.styled(YELLOW, sync::unregistered_note(scope));
    }
}

pub fn describe(layer: &Layer) -> Value {
    json!({"layer": layer.kind, "file": layer.file, "exists": layer.exists()})
}

fn edit(app: &App, scope: &Scope, kind: Kind) -> Result<()> {
    let layer = match kind {
        Kind::Global => Layer::global(&app.home),
        Kind::Project => Layer::project(scope).or_else(|| Layer::unregistered(scope)).ok_or_else(|| {
            problem(format_args!("{} is not in a registered project", app.dir), "run pan project add")
        })?,
        Kind::Workspace => {
            bail!(problem("every launch assembles the workspace layer anew", "edit the project layer"))
        }
    };
    layer.seed()?;
    let editor = ["VISUAL", "EDITOR"]
        .iter()
        .find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let editor = editor.unwrap_or_else(|| "nano".into());
    // As git does, so that `code --wait` works.
    let status =
        Process::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh", layer.file.as_str()]).status();
    if !status.hint("check that sh is on PATH")?.success() {
        bail!(problem(
            format_args!("the editor {editor} failed"),
            format_args!("set EDITOR, or open {} yourself", layer.file)
        ));
    }
    layer.source()?;
    app.out.say(match app.config()?.context.delivery {
        Delivery::Files => "Run pan sync to render it.",
        Delivery::Launch => "The next launch gets it.",
    });
    app.out.json(&describe(&layer))
}

fn validate(app: &App, scope: &Scope) -> Result<()> {
    let mut layers = Layer::all(&app.home, scope);
    layers.extend(Layer::unregistered(scope));
    let (mut reports, mut errors) = (Vec::new(), 0);
    for layer in layers {
        let Some(read) = layer.read().transpose() else { continue };
        let Ok(text) = read.inspect_err(terminal::complain) else {
            errors += 1;
            continue;
        };
        let faults = Template::parse(&text).faults;
        if faults.is_empty() {
            app.out.say(format_args!("{}: ok", layer.file));
        }
        for fault in &faults {
            let (style, severity) = if fault.error { (RED, "error") } else { (YELLOW, "warning") };
            app.out
                .styled(style, format_args!("{}:{}: {severity}: {}", layer.file, fault.line, fault.message));
            errors += usize::from(fault.error);
        }
        reports.push(json!({"layer": layer.kind, "file": layer.file, "faults": faults}));
    }
    if reports.is_empty() && errors == 0 {
        app.out.say("No layer exists yet. Start one with: pan context edit");
    }
    warn_of_unknown_rules(app)?;
    app.out.json(&reports)?;
    ensure!(
        errors == 0,
        problem(format_args!("{} in the layers", counted(errors, "error")), "correct the lines above")
    );
    Ok(())
}

fn warn_of_unknown_rules(app: &App) -> Result<()> {
    let settings = app.config()?.context;
    let known: Vec<_> = rules::all(&settings).iter().map(|rule| rule.name).collect();
    for name in settings.rules.keys().filter(|name| !known.contains(&name.as_str())) {
        let advice = suggest(name, &known, "pan context list shows them");
        terminal::warn(format_args!("{}: no bundled rule is called {name}; {advice}", app.home.config()));
    }
    Ok(())
}

fn detach(app: &App, scope: &Scope) -> Result<()> {
    let outcome = sync::detach(&app.home, scope)?;
    print_changes(app, &outcome);
    if outcome.changes.is_empty() && outcome.errors.is_empty() {
        app.out.say("No file has a region.");
    } else if app.config()?.context.delivery == Delivery::Files {
        app.out
            .say("The next sync writes the regions again, unless config.yaml has context.delivery: launch.");
    }
    app.out.json(&outcome)?;
    conclude(app, &outcome)
}

pub fn print_changes(app: &App, outcome: &Outcome) {
    for change in &outcome.changes {
        app.out.say(format_args!(
            "{} {}",
            if change.after.is_some() { "Wrote" } else { "Deleted" },
            change.path
        ));
        if change.beads_removed > 0 {
            let blocks = counted(change.beads_removed, "Beads integration block");
            app.out
                .say(format_args!("  removed {blocks}; context.keep_beads: true in config.yaml keeps them"));
        }
        change.backup.iter().for_each(|backup| app.out.styled(DIM, format_args!("  backup: {backup}")));
    }
}

fn report(app: &App, outcome: &Outcome) -> Result<()> {
    print_changes(app, outcome);
    if outcome.changes.is_empty() && outcome.errors.is_empty() {
        app.out.say("Context files are up to date.");
    }
    app.out.json(outcome)?;
    conclude(app, outcome)
}

fn report_stale(app: &App, outcome: &Outcome) -> Result<()> {
    outcome.changes.iter().for_each(|change| app.out.say(format_args!("Stale: {}", change.path)));
    app.out.json(outcome)?;
    conclude(app, outcome)?;
    let stale = outcome.changes.len();
    ensure!(stale == 0, problem(counted(stale, "stale file"), "run pan sync"));
    app.out.say("Context files are up to date.");
    Ok(())
}

pub fn conclude(app: &App, outcome: &Outcome) -> Result<()> {
    outcome.notes.iter().for_each(|note| app.out.say(note));
    let Some((last, others)) = outcome.errors.split_last() else { return Ok(()) };
    others.iter().for_each(|error| terminal::complain(&anyhow::anyhow!("{error}")));
    bail!("{last}")
}

fn diff(app: &App, outcome: &Outcome) -> Result<()> {
    let mut files = Vec::new();
    for change in &outcome.changes {
        let diff = changes::unified(
            change.path.as_str(),
            &change.before,
            change.after.as_deref().unwrap_or_default(),
        );
        app.out.diff(&diff);
        files.push(json!({"path": change.path, "diff": diff}));
    }
    if files.is_empty() && outcome.errors.is_empty() {
        app.out.say("Nothing would change.");
    }
    app.out.json(&json!({"changes": files, "errors": outcome.errors, "notes": outcome.notes}))?;
    conclude(app, outcome)
}

fn received(app: &App, scope: &Scope, harness: Harness) -> Result<()> {
    let (config, mut journal) = (app.config()?, Journal::dry());
    let recipient =
        Recipient { home: &app.home, settings: &config.context, scope, harness, codex_home: None };
    let layers = recipient.receive(&mut journal);
    for layer in &layers {
        let launcher = (!layer.from_launcher.is_empty()).then_some("pan-launch");
        let carriers: Vec<_> = layer.files.iter().map(|file| file.as_str()).chain(launcher).collect();
        app.out.styled(BOLD, format_args!("{} layer: {}", layer.layer.name(), layer.source));
        app.out.styled(
            DIM,
            format_args!("about {} tokens, through {}", estimate_tokens(&layer.text), listed(&carriers)),
        );
        app.out.text(&layer.text);
        app.out.say("");
    }
    if layers.is_empty() && journal.warnings.is_empty() {
        app.out.say(format_args!(
            "{harness} would receive no context here. Start a layer with: pan context edit"
        ));
    }
    note_unregistered(app, scope);
    app.out.json(&layers)?;
    conclude(app, &Outcome { errors: journal.warnings, ..Outcome::default() })
}
