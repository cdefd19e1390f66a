//! The calls of the Context page.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::context::delivery::Recipient;
use pan_config::context::layers::Layer;
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::scope::Scope;
use pan_config::settings::Settings;
use pan_config::store::changes::unified;
use pan_config::sys::disk;
use pan_config::sys::lock::Lock;
use pan_config::text::{estimate_tokens, printable_lines, sha256, without_bom};
use serde::{Deserialize, Serialize};

fn layer_of(home: &Home, scope: &Scope) -> Result<Layer> {
    let Some(project) = &scope.project else { return Ok(Layer::global(home)) };
    let is_there = disk::is_dir(&project.path)?;
    Layer::project(scope).filter(|_| is_there).ok_or_else(|| {
        let message = format!("the directory of project {} does not exist: {}", project.key, project.path);
        problem(message, project.move_hint())
    })
}

#[derive(Serialize)]
pub struct Opened {
    file: Utf8PathBuf,
    /// As a text area holds it.
    text: String,
    /// A file that does not exist has none.
    version: Option<String>,
    /// Whether it is the main worktree's, in a worktree that has none.
    borrowed: bool,
}

impl Opened {
    fn of(scope: &Scope, layer: &Layer, content: Option<&str>) -> Self {
        Self {
            file: layer.file.clone(),
            text: without_bom(content.unwrap_or_default()).replace("\r\n", "\n").replace('\r', "\n"),
            version: content.map(sha256),
            borrowed: layer.root.as_ref().is_some_and(|root| *root != scope.team_root()),
        }
    }
}

pub fn open(home: &Home, scope: &Scope) -> Result<Opened> {
    let layer = layer_of(home, scope)?;
    Ok(Opened::of(scope, &layer, layer.read()?.as_deref()))
}

/// The library does not export the type of its faults.
#[derive(Serialize)]
pub struct Previewed<Faults> {
    faults: Faults,
    previews: Vec<Preview>,
    diff: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview {
    harness: Harness,
    title: &'static str,
    tokens: usize,
    text: String,
    from_launcher: String,
}

/// With the diff from `against` to `text`, for a conflict.
pub fn preview(
    settings: &Settings,
    scope: &Scope,
    text: &str,
    against: Option<String>,
) -> Result<Previewed<impl Serialize + use<>>> {
    let home = &settings.home;
    let (layer, config) = (layer_of(home, scope)?, settings.config()?);
    let settings = &config.context;
    let previews = Harness::all().map(|harness| {
        let config_dir = &harness.config_dir(home);
        let recipient = Recipient { home, settings, scope, harness, config_dir, is_private: false };
        let whole = layer.preview(text, settings, harness);
        Preview {
            harness,
            title: harness.facts().title,
            tokens: estimate_tokens(&whole),
            text: printable_lines(&whole),
            from_launcher: printable_lines(&recipient.foresee(&layer, text)),
        }
    });
    let diff = against.map(|theirs| printable_lines(&unified(layer.file.as_str(), &theirs, text)));
    Ok(Previewed { faults: layer.faults(text), previews: previews.collect(), diff: diff.unwrap_or_default() })
}

#[derive(Deserialize)]
pub struct Draft {
    text: String,
    /// The file that it was typed for, and what that held.
    file: Option<Utf8PathBuf>,
    version: Option<String>,
    /// Whether it replaces text that it was not typed over.
    #[serde(default)]
    backup: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Save {
    Done { saved: bool, layer: Opened, backup: Option<Utf8PathBuf> },
    Refused { saved: bool, layer: Opened },
}

/// Writes only over the version that was opened. Either way, returns what the file now holds.
pub fn save(home: &Home, scope: &Scope, draft: Draft) -> Result<Save> {
    let layer = layer_of(home, scope)?;
    let _lock = Lock::file(&home.lock_file("context"), "the context layers")?;
    let before = layer.read()?;
    // A first sync creates the global layer, with nothing of anyone's in it.
    let was_only_seeded = draft.version.is_none() && before.as_deref() == Some(layer.kind.starter());
    let is_as_opened = was_only_seeded || before.as_ref().map(sha256) == draft.version;
    if !is_as_opened || draft.file.is_some_and(|file| file != layer.file) {
        return Ok(Save::Refused { saved: false, layer: Opened::of(scope, &layer, before.as_deref()) });
    }
    let backup =
        before.as_ref().filter(|_| draft.backup).map(|text| layer.back_up(home, text)).transpose()?;
    let after = in_style_of(&before.unwrap_or_default(), &draft.text);
    layer.write(&after)?;
    Ok(Save::Done { saved: true, layer: Opened::of(scope, &layer, Some(&after)), backup })
}

/// `text` with the byte order mark and the line ends of `original`.
fn in_style_of(original: &str, text: &str) -> String {
    let mark = original.strip_suffix(without_bom(original)).unwrap_or_default();
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', line_end))
}
