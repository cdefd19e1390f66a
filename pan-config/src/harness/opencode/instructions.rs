//! OpenCode reads `AGENTS.md`, and Claude Code's files where there is none.

use camino::Utf8Path;

use super::settings::is_set;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Reader};
use crate::home::Home;

pub fn global_file(home: &Home, config_dir: &Utf8Path) -> Option<Loaded> {
    let of_claude_code =
        || Loaded::at(home.user().join(".claude").join(CLAUDE_MD)).filter(|_| reads_claude_md());
    Loaded::at(config_dir.join(AGENTS_MD)).or_else(of_claude_code)
}

/// Of the first name that any directory up to the checkout's has, it reads every such file.
pub fn project_files(&Reader { scope, roots, .. }: &Reader<'_>) -> Vec<Loaded> {
    let dirs =
        scope.dir.ancestors().take_while(|dir| scope.checkout.is_none() || dir.starts_with(scope.root()));
    let called = |name| dirs.clone().filter_map(|dir| roots.load(dir.join(name))).collect::<Vec<_>>();
    let names = [AGENTS_MD, CLAUDE_MD, "CONTEXT.md"]
        .into_iter()
        .filter(|name| *name != CLAUDE_MD || reads_claude_md());
    names.map(called).find(|files| !files.is_empty()).unwrap_or_default()
}

fn reads_claude_md() -> bool {
    !is_set("OPENCODE_DISABLE_CLAUDE_CODE") && !is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
}
