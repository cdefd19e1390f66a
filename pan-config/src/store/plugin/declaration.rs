//! What a plugin's manifest and its entry in a marketplace say, taken together.

use serde_json::Value;

use crate::model::{Discovery, Kind, Tree};
use crate::names::path::{below, inside, join};
use crate::store::manifest::{CLAUDE_MANIFEST, read_json};

pub struct Declaration<'a> {
    pub tree: &'a Tree,
    pub root: &'a str,
    /// Null if there is none, or if it is broken.
    pub manifest: Value,
    pub entry: Value,
    pub found: &'a mut Discovery,
}

/// A piece of JSON, with the path or manifest key that names it in messages.
pub struct Document {
    pub label: String,
    pub value: Value,
}

impl<'a> Declaration<'a> {
    pub fn read(
        tree: &'a Tree,
        root: &'a str,
        entry: Value,
        with_manifest: bool,
        found: &'a mut Discovery,
    ) -> Self {
        found.plugin_roots.push(root.to_owned());
        found.searched.push(root.to_owned());
        let mut declaration = Self { tree, root, manifest: Value::Null, entry, found };
        if with_manifest && let Some(manifest) = declaration.load(CLAUDE_MANIFEST) {
            match manifest.value {
                Value::Object(_) => declaration.manifest = manifest.value,
                _ => declaration.found.skip(&manifest.label, "not a JSON object"),
            }
        }
        declaration
    }

    /// The manifest's value for `key`, then the entry's.
    pub fn values(&self, key: &str) -> Vec<Value> {
        [&self.manifest[key], &self.entry[key]]
            .into_iter()
            .filter(|value| !value.is_null())
            .cloned()
            .collect()
    }

    pub fn skip_key(&mut self, key: &str, why: &str) {
        self.found.skip(&format!("{} ({key})", join(self.root, CLAUDE_MANIFEST)), why);
    }

    /// The path in the repository that a manifest means by `written`. A wrong one is noted.
    pub fn path(&mut self, written: &Value) -> Option<String> {
        let path = written.as_str().and_then(|path| inside(self.root, path));
        let path = path.filter(|path| matches!(self.tree.kind(path), Some(Kind::File | Kind::Directory)));
        if path.is_none() {
            let shown = written.as_str().map_or_else(|| written.to_string(), str::to_owned);
            self.found.skip(
                &join(self.root, shown.trim_start_matches("./")),
                "listed in a manifest, but not in the plugin",
            );
        }
        self.found.searched.extend(path.clone());
        path
    }

    /// The same for one path or a list of them.
    pub fn paths(&mut self, written: &Value) -> Vec<String> {
        items(written).iter().filter_map(|path| self.path(path)).collect()
    }

    /// The JSON file at `file` in the plugin, if there is one. A broken one is noted.
    pub fn load(&mut self, file: &str) -> Option<Document> {
        let label = join(self.root, file);
        let value =
            read_json(self.tree, &label).inspect_err(|error| self.found.skip(&label, error.to_string()));
        Some(Document { value: value.ok()??, label })
    }

    /// The file at the `usual` place, and all that `values` hold or name. Each file counts once.
    pub fn documents(&mut self, usual: Option<&str>, key: &str, values: &[Value]) -> Vec<Document> {
        let mut documents = Vec::from_iter(usual.and_then(|file| self.load(file)));
        for value in values.iter().flat_map(items) {
            if !value.is_string() {
                let label = format!("{} ({key})", join(self.root, CLAUDE_MANIFEST));
                documents.push(Document { label, value: value.clone() });
            } else if let Some(path) = self.path(value)
                && documents.iter().all(|document| document.label != path)
            {
                documents.extend(self.load(below(&path, self.root).unwrap_or_default()));
            }
        }
        documents
    }
}

/// The items of a list. A lone value counts as a list of one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Null => &[],
        Value::Array(items) => items,
        _ => std::slice::from_ref(value),
    }
}
