//! Holds the source to the rules of `docs/reference/architecture.md`.

mod sources;

use camino::Utf8Path;
use regex::Regex;
use sources::Sources;

const PROGRAMS: [&str; 3] = ["pan-config/src", "pan-config/cli", "launcher/src"];

/// Each imports only from those before it.
#[rustfmt::skip]
const LIBRARY: &[&str] = &[
    "lib", "error", "text", "names",
    "sys", "yaml", "home", "git", "skill",
    "settings", "scope", "state",
    "model",
    "harness", "special",
    "store", "context",
    "workspace", "resolve", "listing",
    "launch", "bridge", "acquire", "manage",
    "properties",
];

fn back_edges(order: &[&str]) -> Vec<String> {
    let rank = |file: &Utf8Path| {
        let module = file.iter().next().unwrap().trim_end_matches(".rs");
        order
            .iter()
            .position(|known| *known == module)
            .unwrap_or_else(|| panic!("{file} has no place in the order"))
    };
    let mut edges = Vec::new();
    for (file, imported) in Sources::read(PROGRAMS[0]).imports() {
        let later = imported.into_iter().filter(|other| rank(other) > rank(file));
        edges.extend(later.map(|other| format!("{file} imports {other}")));
    }
    edges
}

/// Each use of `pattern` in a file that is not at or below one of the paths that may have it.
fn strays(pattern: &str, allowed: &[&str]) -> Vec<String> {
    let (pattern, mut found) = (&Regex::new(pattern).unwrap(), Vec::new());
    for dir in PROGRAMS {
        for source in Sources::read(dir).iter() {
            let path = Utf8Path::new(dir).join(&source.file);
            if !allowed.iter().any(|place| path.starts_with(Utf8Path::new("pan-config").join(place))) {
                found.extend(source.find(pattern).into_iter().map(|name| format!("{path} has {name}")));
            }
        }
    }
    found
}

#[test]
fn imports_go_in_one_direction() {
    assert_eq!(back_edges(LIBRARY), [""; 0]);
    let reversed: Vec<_> = LIBRARY.iter().rev().copied().collect();
    assert!(back_edges(&reversed).len() > 100, "the search finds no imports");
}

#[test]
fn no_files_import_each_other() {
    let cycles = PROGRAMS.map(|dir| format!("{:?}", Sources::read(dir).cycles()));
    assert_eq!(cycles, ["{}"; 3]);
}

#[test]
fn a_cycle_is_found_through_re_exports_and_inline_paths() {
    let files = [
        ("lib.rs", "mod a;"),
        ("a/mod.rs", "mod b; mod c; mod d;\npub use b::B;\npub(crate) use c::{C, make};"),
        ("a/b.rs", "use super::{C, d};\npub struct B(C);"),
        ("a/c.rs", "pub struct C;\npub fn make() -> crate::a::B {}"),
        ("a/d.rs", "pub struct D(super::B);"),
    ];
    let sources = Sources::of(files.map(|(file, text)| (file.to_owned(), text.to_owned())));
    assert_eq!(format!("{:?}", sources.cycles()), r#"{{"a/b.rs", "a/c.rs"}}"#);
}

#[test]
fn only_the_reads_and_one_file_of_a_launch_know_that_decisions_are_reused() {
    assert_eq!(strays(r"\b(witness::|Memo\b)", &["src/sys", "src/launch/decide.rs"]), [""; 0]);
}

#[test]
fn what_is_printed_as_json_has_a_type() {
    let found = strays(r"\b(json!)", &["src"]);
    assert_eq!(found, [""; 0]);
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
