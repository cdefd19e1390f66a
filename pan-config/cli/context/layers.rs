//! Looking at and editing the layers.

use anyhow::{Result, bail, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use pan_config::context::delivery::{Received, Recipient};
use pan_config::context::layers::{Kind, Layer};
use pan_config::context::own_files::{self, OwnFile};
use pan_config::context::repeats::{self, Repeat};
use pan_config::context::sync::{self, Outcome};
use pan_config::context::{Fault, rules};
use pan_config::error::{problem, suggest};
use pan_config::harness::Harness;
use pan_config::model::Journal;
use pan_config::scope::Scope;
use pan_config::settings::Delivery;
use pan_config::state::on_or_off;
use pan_config::text::{counted, estimate_tokens};
use serde::Serialize;

use super::outcome::conclude;
use crate::app::App;
use crate::prompt;
use crate::terminal::{self, BOLD, Cell, DIM, RED, YELLOW, listed};

#[derive(Serialize)]
pub struct Described {
    layer: Kind,
    file: Utf8PathBuf,
    exists: bool,
}

/// In place of a layer's name, for one of the user's own files.
const OWN: &str = "own";

#[derive(Serialize)]
struct Validated {
    layer: &'static str,
    file: Utf8PathBuf,
    faults: Vec<Fault>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Read<'a> {
    Layer(&'a Received),
    /// With every key of a layer's entry, and no text, so that a script can treat the two alike.
    OwnFile {
        layer: &'static str,
        source: &'a Utf8Path,
        text: &'static str,
        files: [&'a Utf8Path; 1],
        from_launcher: &'static str,
        tokens: Option<usize>,
    },
}

pub fn list(app: &App, scope: &Scope, only: Option<Kind>) -> Result<()> {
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
            rules::all(&app.settings.config()?.context).into_iter().map(row),
        );
    }
    app.out.json(&layers.iter().map(describe).collect::<Vec<_>>())
}

fn note_unregistered(app: &App, scope: &Scope) {
    if Layer::unregistered(scope).is_some() {
        app.out.styled(YELLOW, sync::unregistered_note(&app.settings, scope));
    }
}

pub fn describe(layer: &Layer) -> Described {
    Described { layer: layer.kind, file: layer.file.clone(), exists: layer.exists() }
}

pub fn edit(app: &App, scope: &Scope, kind: Kind) -> Result<()> {
    let layer = match kind {
        Kind::Global => Layer::global(&app.home),
        Kind::Project => match Layer::project(scope).or_else(|| Layer::unregistered(scope)) {
            Some(layer) => layer,
            None => {
                let hint = app.settings.projects()?.add_hint();
                bail!(problem(format_args!("{} is not in a registered project", app.dir), hint))
            }
        },
        Kind::Workspace => {
            bail!(problem("every launch assembles the workspace layer anew", "edit the project layer"))
        }
    };
    layer.seed()?;
    prompt::open_in_editor(&layer.file)?;
    layer.source()?;
    app.out.say(match app.settings.config()?.context.delivery {
        Delivery::Files => "Run pan sync to render it.",
        Delivery::Launch => "The next launch gets it.",
    });
    app.out.json(&describe(&layer))
}

pub fn validate(app: &App, scope: &Scope) -> Result<()> {
    let mut layers = Layer::all(&app.home, scope);
    layers.extend(Layer::unregistered(scope));
    let (mut reports, mut errors) = (Vec::new(), 0);
    let mut own_reports = Vec::new();
    for layer in layers {
        let Some(read) = layer.read().transpose() else { continue };
        let Ok(text) = read.inspect_err(terminal::complain) else {
            errors += 1;
            continue;
        };
        let faults = layer.faults(&text);
        let repeats = repeats::here(&app.home, &layer, scope)?;
        if faults.is_empty() && repeats.is_empty() {
            app.out.say(format_args!("{}: ok", layer.file));
        }
        for fault in &faults {
            let (style, severity) = if fault.error { (RED, "error") } else { (YELLOW, "warning") };
            app.out
                .styled(style, format_args!("{}:{}: {severity}: {}", layer.file, fault.line, fault.message));
            errors += usize::from(fault.error);
        }
        reports.push(Validated { layer: layer.kind.name(), file: layer.file, faults });
        for Repeat { file, fault } in repeats {
            app.out.styled(YELLOW, format_args!("{file}:{}: warning: {}", fault.line, fault.message));
            own_reports.push(Validated { layer: OWN, file, faults: vec![fault] });
        }
    }
    reports.extend(own_reports);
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
    let settings = app.settings.config()?.context.clone();
    let known: Vec<_> = rules::all(&settings).iter().map(|rule| rule.name).collect();
    for name in settings.rules.keys().filter(|name| !known.contains(&name.as_str())) {
        let advice = suggest(name, &known, "pan context list shows them");
        terminal::warn(format_args!("{}: no bundled rule is called {name}; {advice}", app.home.config()));
    }
    Ok(())
}

pub fn received(app: &App, scope: &Scope, harness: Harness) -> Result<()> {
    let (config, mut journal) = (app.settings.config()?, Journal::dry());
    let layers = Recipient {
        home: &app.home,
        settings: &config.context,
        scope,
        harness,
        config_dir: &harness.config_dir(&app.home),
        is_private: false,
    }
    .receive(&mut journal);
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
    let own = own_files::read_by(harness, &app.home, scope)?;
    if layers.is_empty() && journal.warnings.is_empty() {
        let nothing = if own.is_empty() { "context" } else { "layer" };
        app.out.say(format_args!(
            "{harness} would receive no {nothing} here. Start a layer with: pan context edit"
        ));
    }
    print_own_files(app, harness, &own);
    note_unregistered(app, scope);
    let entries = layers.iter().map(Read::Layer).chain(own.iter().map(describe_own_file));
    app.out.json(&entries.collect::<Vec<_>>())?;
    conclude(app, &Outcome { errors: journal.warnings, ..Outcome::default() })
}

fn print_own_files(app: &App, harness: Harness, own: &[OwnFile]) {
    if !own.is_empty() {
        app.out.styled(BOLD, format_args!("Your own files, which {harness} also reads:"));
    }
    for file in own {
        match file.tokens {
            Some(tokens) => app.out.say(format_args!("  {} (about {})", file.path, counted(tokens, "token"))),
            None => app.out.say(format_args!("  {} (a link that pan does not follow)", file.path)),
        }
    }
}

fn describe_own_file(OwnFile { path, tokens }: &OwnFile) -> Read<'_> {
    Read::OwnFile { layer: OWN, source: path, text: "", files: [path], from_launcher: "", tokens: *tokens }
}
