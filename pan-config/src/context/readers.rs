//! Which harness reads which file by itself, as measured on the real ones.
//!
//! In each directory from the working one upwards:
//! - Claude Code reads its three files and what they import, and `AGENTS.md` only if none of
//!   those three has content anywhere on the way.
//! - Codex reads `AGENTS.override.md` or else `AGENTS.md`, up to the top of the checkout.
//! - Pi reads the first of `AGENTS.override.md`, `AGENTS.md` and `CLAUDE.md`.

use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::pack::tree::{normalize, parent};
use crate::scope::{Checkout, Scope};
use crate::sys::files;

pub const CLAUDE_MD: &str = "CLAUDE.md";
pub const AGENTS_MD: &str = "AGENTS.md";
const OVERRIDE_MD: &str = "AGENTS.override.md";
pub const OTHER_CLAUDE_FILES: [&str; 2] = [".claude/CLAUDE.md", "CLAUDE.local.md"];

/// Whether anything is left once whole-line comments are dropped, as Claude Code drops them.
pub fn has_content(text: &str) -> bool {
    let is_comment = |line: &str| line.starts_with("<!--") && line.ends_with("-->");
    crate::text::without_bom(text).lines().map(str::trim).any(|line| !line.is_empty() && !is_comment(line))
}

pub fn file_has_content(path: &Utf8Path) -> bool {
    files::peek(path).is_some_and(|text| has_content(&text))
}

/// Whether one of Claude Code's files in `dir` imports the `AGENTS.md` there.
pub fn imports_agents(dir: &Utf8Path) -> bool {
    [CLAUDE_MD].into_iter().chain(OTHER_CLAUDE_FILES).any(|name| {
        let text = files::peek(&dir.join(name)).unwrap_or_default();
        // Imports do not count in code, which is every second stretch between backticks.
        let words = text.split('`').step_by(2).flat_map(str::split_whitespace);
        words
            .filter_map(|word| normalize(parent(name), word.strip_prefix('@')?))
            .any(|path| path == AGENTS_MD)
    })
}

/// The instructions file in a harness's own configuration directory.
pub fn global_file(harness: Harness, config_dir: &Utf8Path) -> Utf8PathBuf {
    match harness {
        Harness::Claude => config_dir.join(CLAUDE_MD),
        Harness::Codex => first_of(config_dir, &[OVERRIDE_MD]).unwrap_or_else(|| config_dir.join(AGENTS_MD)),
        Harness::Pi => first_of(config_dir, &[OVERRIDE_MD, AGENTS_MD, CLAUDE_MD])
            .unwrap_or_else(|| config_dir.join(AGENTS_MD)),
    }
}

fn first_of(dir: &Utf8Path, names: &[&str]) -> Option<Utf8PathBuf> {
    names.iter().map(|name| dir.join(name)).find(|file| file.is_file())
}

/// The project files that `harness` loads when it starts in `scope`.
pub fn project_files(
    home: &Home,
    scope: &Scope,
    harness: Harness,
    config_dir: &Utf8Path,
) -> Vec<Utf8PathBuf> {
    let dirs = scope.dir.ancestors();
    let main = scope.checkout.as_ref().and_then(Checkout::main);
    match harness {
        Harness::Claude => {
            // From a worktree inside its main checkout, the main checkout's files are passed over.
            let is_own = |dir: &&Utf8Path| {
                dir.starts_with(scope.root()) || main.as_ref().is_none_or(|main| !dir.starts_with(main))
            };
            let dirs: Vec<_> = dirs.filter(is_own).collect();
            let own = dirs
                .iter()
                .flat_map(|dir| [CLAUDE_MD].into_iter().chain(OTHER_CLAUDE_FILES).map(|name| dir.join(name)));
            let global = Harness::Claude.default_dir(home).join(CLAUDE_MD);
            let mut loaded: Vec<_> = own.filter(|file| *file != global && file_has_content(file)).collect();
            let falls_back = loaded.is_empty();
            loaded.extend(
                dirs.iter()
                    .filter(|dir| falls_back || imports_agents(dir))
                    .filter_map(|dir| first_of(dir, &[AGENTS_MD])),
            );
            loaded
        }
        Harness::Codex => {
            let names: &[_] = if codex_falls_back(config_dir) {
                &[OVERRIDE_MD, AGENTS_MD, CLAUDE_MD]
            } else {
                &[OVERRIDE_MD, AGENTS_MD]
            };
            dirs.take_while(|dir| dir.starts_with(scope.root()))
                .filter_map(|dir| first_of(dir, names))
                .collect()
        }
        Harness::Pi => {
            let in_dir = |dir| first_of(dir, &[OVERRIDE_MD, AGENTS_MD, CLAUDE_MD]);
            // A worktree's file stands in for the main checkout's file of the same name.
            let shadowed = main.zip(in_dir(scope.root())).map(|(main, own)| main.join(files::name(&own)));
            dirs.filter_map(in_dir).filter(|file| Some(file) != shadowed.as_ref()).collect()
        }
    }
}

/// Whether the user told Codex to read `CLAUDE.md` where there is no `AGENTS.md`.
fn codex_falls_back(config_dir: &Utf8Path) -> bool {
    const KEY: &str = "project_doc_fallback_filenames";
    let config = files::peek(&config_dir.join("config.toml")).filter(|text| text.contains(KEY));
    let config = config.and_then(|text| text.parse::<toml_edit::DocumentMut>().ok()).unwrap_or_default();
    config
        .get(KEY)
        .and_then(|names| names.as_array())
        .is_some_and(|names| names.iter().any(|name| name.as_str() == Some(CLAUDE_MD)))
}
