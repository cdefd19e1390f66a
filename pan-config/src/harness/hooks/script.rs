//! For a harness that takes no hooks but JavaScript: a module that passes its events to the bridge.

use camino::Utf8PathBuf;
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::invocation::{Invocation, NO_HOOKS};
use crate::harness::draft::Draft;
use crate::model::Mount;
use crate::model::hooks::{Event, Verdict};

const ENTRY: &str = "pan-hooks.mjs";

/// The module for the harness to load, if a mounted plugin has hooks for it. `relay` is the harness's own part.
pub fn store(
    draft: &mut Draft<'_>,
    mount: Option<&Mount>,
    dialect: &Dialect,
    relay: &str,
) -> Option<Utf8PathBuf> {
    let invocations = Invocation::all(dialect, draft, mount);
    if invocations.is_empty() {
        return None;
    }

    let entry = format!(
        "import {{ connect }} from \"./bridge.mjs\";\n\
         import {{ relay }} from \"./relay.mjs\";\n\
         export default async (harness) => relay(harness, connect({}, {}));\n",
        json!(invocations),
        json!(Verdict::default()),
    );
    let tree = [(ENTRY, entry.as_str()), ("bridge.mjs", include_str!("bridge.js")), ("relay.mjs", relay)];
    let dir = draft.journal.store_tree(draft.home, &tree.map(|(name, text)| (name.into(), text.into())));
    Some(draft.journal.attempt(NO_HOOKS, dir)?.join(ENTRY))
}

/// The module reads a verdict as it is.
pub fn answer(_: Event, verdict: &Verdict) -> Value {
    json!(verdict)
}
