//! Holds the source to the rules of `docs/architecture.md`.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

/// Each imports only from those before it.
#[rustfmt::skip]
const LIBRARY: &[&str] = &[
    "error", "text", "names",
    "sys", "yaml", "home", "git", "skill",
    "settings", "scope", "state",
    "model",
    "harness", "special",
    "store", "context",
    "launch", "manage",
    "properties",
];
const LAUNCHER: &[&str] =
    &["environment", "sigchld", "invocation", "lineage", "program", "exec", "dry_run", "main"];

struct Source {
    /// From the directory that was searched.
    path: Utf8PathBuf,
    /// Without comments, strings and the tests at its end.
    code: String,
}

impl Source {
    fn module(&self) -> &str {
        self.path.iter().next().unwrap().trim_end_matches(".rs")
    }

    fn find(&self, pattern: &str) -> Vec<String> {
        Regex::new(pattern).unwrap().captures_iter(&self.code).map(|found| found[1].to_owned()).collect()
    }

    /// The top-level modules that it names.
    fn imports(&self) -> Vec<String> {
        // From a top-level module's own file, `super` is the crate.
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        let root = format!(r"(?:\bcrate::|\b(?:super::){{{depth}}})");
        let mut names = self.find(&format!(r"{root}([a-z_]+)"));
        for group in self.find(&format!(r"{root}\{{([^;]*)\}};")) {
            names.extend(group.split(',').map(|item| item.trim().split("::").next().unwrap().to_owned()));
        }
        names
    }
}

fn sources(dir: &str) -> Vec<Source> {
    let root = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join(dir);
    let not_code = Regex::new(r#"(?s)//[^\n]*|'\\?"'|"(?:[^"\\]|\\.)*""#).unwrap();
    let (mut found, mut pending) = (Vec::new(), vec![root.clone()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path()));
        } else if path.extension() == Some("rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code =
                not_code.replace_all(text.split("#[cfg(test)]\nmod tests").next().unwrap(), "").into_owned();
            found.push(Source { path: path.strip_prefix(&root).unwrap().to_owned(), code });
        }
    }
    assert!(found.len() > 5, "no sources in {root}");
    found
}

fn back_edges(dir: &str, order: &[&str]) -> Vec<String> {
    let rank = |module: &str| order.iter().position(|known| *known == module);
    let mut edges = Vec::new();
    for source in sources(dir).iter().filter(|source| source.module() != "lib") {
        let own =
            rank(source.module()).unwrap_or_else(|| panic!("{} has no place in the order", source.path));
        let later = source.imports().into_iter().filter(|module| rank(module).is_some_and(|rank| rank > own));
        edges.extend(later.map(|module| format!("{} imports {module}", source.path)));
    }
    edges
}

/// Each use of `pattern` in a file that is not at or below one of the paths that may have it.
fn strays(pattern: &str, allowed: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for dir in ["pan-config/src", "pan-config/cli", "launcher/src"] {
        for source in sources(dir) {
            let path = Utf8Path::new(dir).join(&source.path);
            if !allowed.iter().any(|place| path.starts_with(Utf8Path::new("pan-config").join(place))) {
                found.extend(source.find(pattern).into_iter().map(|name| format!("{path} has {name}")));
            }
        }
    }
    found
}

#[test]
fn imports_go_in_one_direction() {
    assert_eq!(back_edges("pan-config/src", LIBRARY), [""; 0]);
    assert_eq!(back_edges("launcher/src", LAUNCHER), [""; 0]);
    let reversed: Vec<_> = LIBRARY.iter().rev().copied().collect();
    assert!(back_edges("pan-config/src", &reversed).len() > 100, "the search finds no imports");
}

#[test]
fn general_code_asks_the_tables() {
    let harnesses = [
        "src/harness/mod.rs",
        "src/harness/claude",
        "src/harness/codex",
        "src/harness/pi",
        "src/harness/opencode",
        "src/harness/copilot",
    ];
    assert_eq!(
        strays(
            r"(harness::(?:claude|codex|pi|opencode|copilot)\b|Harness::ALL\[|\b(?:Claude|Codex|Pi|OpenCode|Copilot)\b)",
            &harnesses
        ),
        [""; 0]
    );
    let commands = ["src/special", "cli/special", "cli/skills.rs", "cli/pack/mod.rs"];
    assert_eq!(strays(r"\b((?:deft|gstack|sageox)::)", &commands), [""; 0]);
}

#[test]
fn only_the_registry_reads_the_registry() {
    assert_eq!(
        strays(r"(config\.trusted|\.malformed)\b", &["src/settings/config.rs", "src/state/registry.rs"]),
        [""; 0]
    );
}
