//! OpenCode reads `AGENTS.md`, and Claude Code's files where there is none.

use anyhow::Result;
use camino::Utf8Path;

use super::settings::is_set;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Reader, all_of, first_of};
use crate::home::Home;

pub fn global_file(home: &Home, config_dir: &Utf8Path) -> Result<Option<Loaded>> {
    let of_claude_code = reads_claude_md().then(|| home.user().join(".claude").join(CLAUDE_MD));
    first_of([config_dir.join(AGENTS_MD)].into_iter().chain(of_claude_code), Loaded::at)
}

/// Of the first name that any directory up to the checkout's has, it reads every such file.
pub fn project_files(&Reader { scope, roots, .. }: &Reader<'_>) -> Result<Vec<Loaded>> {
    let dirs =
        scope.dir.ancestors().take_while(|dir| scope.checkout.is_none() || dir.starts_with(scope.root()));
    for name in [AGENTS_MD, CLAUDE_MD, "CONTEXT.md"] {
        if name == CLAUDE_MD && !reads_claude_md() {
            continue;
        }
        let files = all_of(dirs.clone(), |dir| roots.load(dir.join(name)))?;
        if !files.is_empty() {
            return Ok(files);
        }
    }
    Ok(Vec::new())
}

fn reads_claude_md() -> bool {
    !is_set("OPENCODE_DISABLE_CLAUDE_CODE") && !is_set("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")
}
