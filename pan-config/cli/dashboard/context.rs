//! The calls of the Context page.

use anyhow::Result;
use camino::Utf8PathBuf;
use pan_config::context::delivery::Recipient;
use pan_config::context::layers::Layer;
use pan_config::context::sync::{self, Plan};
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::scope::Scope;
use pan_config::settings::Config;
use pan_config::store::changes::unified;
use pan_config::sys::lock::Lock;
use pan_config::text::{estimate_tokens, printable_lines, sha256, without_bom};
use serde::Deserialize;
use serde_json::{Value, json};

fn layer_of(home: &Home, scope: &Scope) -> Result<Layer> {
    let Some(project) = &scope.project else { return Ok(Layer::global(home)) };
    Layer::project(scope).filter(|_| project.path.is_dir()).ok_or_else(|| {
        let message = format!("the directory of project {} does not exist: {}", project.key, project.path);
        problem(message, project.move_hint())
    })
}

pub fn open(home: &Home, scope: &Scope) -> Result<Value> {
    let layer = layer_of(home, scope)?;
    Ok(describe(scope, &layer, layer.read()?.as_deref()))
}

/// The text is as a text area holds it. A file that does not exist has no version.
fn describe(scope: &Scope, layer: &Layer, content: Option<&str>) -> Value {
    let text = without_bom(content.unwrap_or_default()).replace("\r\n", "\n").replace('\r', "\n");
    let is_borrowed = layer.root.as_ref().is_some_and(|root| *root != scope.team_root());
    json!({"file": layer.file, "text": text, "version": content.map(sha256), "borrowed": is_borrowed})
}

/// With the diff from `against` to `text`, for a conflict.
pub fn preview(home: &Home, scope: &Scope, text: &str, against: Option<String>) -> Result<Value> {
    let (layer, settings) = (layer_of(home, scope)?, &Config::load(home)?.context);
    let previews = Harness::all().map(|harness| {
        let config_dir = &harness.config_dir(home);
        let recipient = Recipient { home, settings, scope, harness, config_dir, is_private: false };
        let whole = layer.preview(text, settings, harness);
        json!({
            "harness": harness,
            "title": harness.facts().title,
            "tokens": estimate_tokens(&whole),
            "text": printable_lines(&whole),
            "fromLauncher": printable_lines(&recipient.foresee(&layer, text)),
        })
    });
    let diff = against.map(|theirs| printable_lines(&unified(layer.file.as_str(), &theirs, text)));
    Ok(json!({
        "faults": layer.faults(text),
        "previews": previews.collect::<Value>(),
        "diff": diff.unwrap_or_default(),
    }))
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

/// Writes only over the version that was opened. Either way, returns what the file now holds.
pub fn save(home: &Home, scope: &Scope, draft: Draft) -> Result<Value> {
    let layer = layer_of(home, scope)?;
    let _lock = Lock::file(&home.lock_file("context"), "the context layers")?;
    let before = layer.read()?;
    // A first sync creates the global layer, with nothing of anyone's in it.
    let was_only_seeded = draft.version.is_none() && before.as_deref() == Some(layer.kind.starter());
    let is_as_opened = was_only_seeded || before.as_ref().map(sha256) == draft.version;
    if !is_as_opened || draft.file.is_some_and(|file| file != layer.file) {
        return Ok(json!({"saved": false, "layer": describe(scope, &layer, before.as_deref())}));
    }
    let backup =
        before.as_ref().filter(|_| draft.backup).map(|text| layer.back_up(home, text)).transpose()?;
    let after = in_style_of(&before.unwrap_or_default(), &draft.text);
    layer.write(&after)?;
    Ok(json!({"saved": true, "layer": describe(scope, &layer, Some(&after)), "backup": backup}))
}

/// `text` with the byte order mark and the line ends of `original`.
fn in_style_of(original: &str, text: &str) -> String {
    let mark = original.strip_suffix(without_bom(original)).unwrap_or_default();
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', line_end))
}

pub fn stale(home: &Home, scope: &Scope) -> Result<Value> {
    Ok(json!(Plan::sync(home, scope, None)?.outcome))
}

pub fn sync(home: &Home, scope: &Scope) -> Result<Value> {
    Ok(json!(sync::sync(home, scope, None)?))
}
