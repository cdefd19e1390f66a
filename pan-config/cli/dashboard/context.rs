//! The calls of the Context page.

use anyhow::Result;
use pan_config::context::layers::Layer;
use pan_config::context::sync::{self, Plan};
use pan_config::error::problem;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::scope::Scope;
use pan_config::settings::Config;
use pan_config::sys::lock::Lock;
use pan_config::text::{estimate_tokens, printable_lines, sha256, without_bom};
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
    Ok(describe(&layer, layer.read()?.as_deref()))
}

/// The text is as a text area holds it. A file that does not exist has no version.
fn describe(layer: &Layer, content: Option<&str>) -> Value {
    let text = without_bom(content.unwrap_or_default()).replace("\r\n", "\n").replace('\r', "\n");
    json!({"file": layer.file, "text": text, "version": content.map(sha256)})
}

pub fn preview(home: &Home, scope: &Scope, text: &str) -> Result<Value> {
    let (layer, settings) = (layer_of(home, scope)?, Config::load(home)?.context);
    let previews = Harness::all().map(|harness| {
        let text = layer.preview(text, &settings, harness);
        json!({"harness": harness, "tokens": estimate_tokens(&text), "text": printable_lines(&text)})
    });
    Ok(json!({"faults": layer.faults(text), "previews": previews.collect::<Value>()}))
}

/// Writes only over the version that was `opened`. Either way, returns what the file now holds.
pub fn save(home: &Home, scope: &Scope, text: &str, opened: Option<String>) -> Result<Value> {
    let layer = layer_of(home, scope)?;
    let _lock = Lock::file(&home.lock_file("context"), "the context layers")?;
    let before = layer.read()?;
    if before.as_ref().map(sha256) != opened {
        return Ok(json!({"saved": false, "layer": describe(&layer, before.as_deref())}));
    }
    let after = in_style_of(&before.unwrap_or_default(), text);
    layer.write(&after)?;
    Ok(json!({"saved": true, "layer": describe(&layer, Some(&after))}))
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
