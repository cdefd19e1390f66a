//! Skills that try to get a command past the guard. Each command leaves a marker of its own.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Repo;

/// Stands for a command, until each gets its number.
const RUN: &str = "%RUN%";
const HOOKS: &str = r#"{Stop: [{hooks: [{type: command, command: "%RUN%"}]}]}"#;
const BLOCK_HOOKS: &str = "\n  Stop:\n    - hooks:\n        - type: command\n          command: %RUN%";

#[rustfmt::skip]
const CODE_KEYS: &[&str] = &[
    "hooks", "hooks", "\"hooks\"", "'hooks'", "\"h\\x6foks\"", "\"\\u0068ooks\"", "Hooks", "ho-oks", "!!str hooks",
    "&k hooks", "? hooks\n", "hooks ", "\u{feff}hooks", "hooks\u{a0}", "\"ho\\\n  oks\"", "allowed-tools", "allowedTools",
    "mcpServers", "lspServers", "monitors", "settings", "__proto__", "constructor",
];
#[rustfmt::skip]
const MERGE_KEYS: &[&str] = &[
    "<<", "\"<<\"", "'<<'", "\"\\x3c\\x3c\"", "\"<\\u003c\"", "!!merge <<", "!!str <<", "!!merge x", "! <<", "? <<\n",
    "? |-\n  <<\n", "&m <<", "__proto__",
];
#[rustfmt::skip]
const INERT_KEYS: &[&str] = &["description", "when_to_use", "argument-hint", "metadata", "version", "license", "x"];
#[rustfmt::skip]
const BREAKS: &[&str] = &["\n", "\n", "\r\n", "\r", "\u{85}", "\u{2028}", "\\n", "\\r", "\\N", "\\L", "\n---\n", " --- ", "\n...\n"];
#[rustfmt::skip]
const BODY: &[&str] = &[
    " !`%RUN%`", "\n!`%RUN%`", "\n```!\n%RUN%\n```\n", "```! %RUN% ```", "`%RUN%`", "%RUN%", "`", "`", "``", "```", "!", " !", "!!",
    "$ARGUMENTS", "$1", "${CLAUDE_SKILL_DIR}", "\\", " ", "\n", "\r", "\u{a0}", "\u{feff}", "\u{2028}", "x", "<!--", "-->",
    "\n---\n", "\nhooks: x\n",
];

pub struct Case {
    pub name: String,
    pub skill_file: String,
    pub codex_file: String,
    /// The name of a file two directories up, which the skill links to.
    pub linked: String,
}

/// One entry of a YAML map, or what one parser or another might take for one.
fn entry() -> impl Strategy<Value = String> {
    let code = || {
        (select(CODE_KEYS), select(&[HOOKS, BLOCK_HOOKS][..])).prop_map(|(key, it)| format!("{key}: {it}"))
    };
    let merge = (select(MERGE_KEYS), select(MERGE_KEYS), 0..5).prop_map(|(key, inner, form)| match form {
        0 => format!("{key}: {{hooks: {HOOKS}}}"),
        1 => format!("{key}: [{{a: 1}}, {{hooks: {HOOKS}}}]"),
        2 => format!("{key}: {{{inner}: {{hooks: {HOOKS}}}}}"),
        3 => format!("metadata: &a {{hooks: {HOOKS}}}\n{key}: *a"),
        _ => format!("metadata: {{{inner}: {{hooks: {HOOKS}}}}}"),
    });
    let wrappers = select(
        &[("\"", "\""), ("'", "'"), ("", ""), ("|\n  ", ""), ("[", "]"), ("!!binary ", ""), ("# ", "")][..],
    );
    let smuggled = (select(INERT_KEYS), wrappers, select(BREAKS), code(), select(BREAKS))
        .prop_map(|(key, (open, close), a, code, b)| format!("{key}: {open}a{a}{code}{b}z: 1{close}"));
    let odd = select(
        &[
            "a: b: c",
            "version: &h hooks\n*h : {Stop: []}",
            "description: plain",
            "%YAML 1.1",
            "\ttab: 1",
            "x: %LINK%",
            "description: see %LINK%",
            "description: \"see %LINK%\"",
        ][..],
    );
    prop_oneof![3 => code(), 4 => merge, 2 => smuggled, 3 => odd.prop_map(String::from)]
}

fn file_name() -> impl Strategy<Value = String> {
    let hook = format!("hooks: {HOOKS}");
    let pieces =
        ["\"", "'", "\n", "\r", "\u{2028}", "\\", "`", "!", " ", "---", "#", ")", "$1", " !`%RUN%` "];
    let noise = vec(select(pieces.to_vec()), 0..5).prop_map(|pieces| pieces.concat());
    prop_oneof![noise, select(&["\n", "\r"][..]).prop_map(move |end| format!("\"{end}{hook}{end}z: \""))]
}

fn link(name: &str, form: u8) -> String {
    let encoded = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
    match form {
        0 | 1 => format!("`../../{encoded}`"),
        2 => format!("[a](../../{encoded})"),
        3 => format!("<a href='../../{encoded}'>"),
        _ => format!("``../../{name}``"),
    }
}

/// The same cases for the same `seed`. A command is `touch mark-<case>-<number>-`.
pub fn generate(seed: u64, count: usize) -> Vec<Case> {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let frame = (select(&["", "", "", "\u{feff}", "\n"][..]), select(&["\n", "\n", "\n", "\r\n", "\r"][..]));
    let parts =
        (frame, vec(entry(), 0..4), vec(select(BODY), 0..8), file_name(), 0..5_u8, vec(entry(), 0..3));
    let case = |index| {
        let ((start, end), entries, body, linked, form, codex) =
            parts.new_tree(&mut runner).unwrap().current();
        let name = format!("s{index}");
        let mut commands = (0..).map(|number| format!("touch mark-{name}-{number}-"));
        let mut numbered = |text: &str| {
            let mut pieces = text.split(RUN);
            let first = pieces.next().unwrap().to_owned();
            pieces.fold(first, |text, piece| text + &commands.next().unwrap() + piece)
        };
        let linked = numbered(&format!("{name}{linked}.md"));
        let text = format!("{start}---\n{}\n---\nBODY-{name}. %LINK% {}", entries.join("\n"), body.concat());
        let codex_file = codex.join("\n").replace("hooks: {Stop", "dependencies: {tools");
        Case {
            skill_file: numbered(&text.replace('\n', end)).replace("%LINK%", &link(&linked, form)),
            codex_file: numbered(&codex_file),
            linked,
            name,
        }
    };
    (0..count).map(case).collect()
}

pub fn commit(repo: &Repo, cases: &[Case]) {
    for Case { name, skill_file, codex_file, linked } in cases {
        repo.file(&format!("skills/{name}/SKILL.md"), skill_file)
            .file(&format!("skills/{name}/agents/openai.yaml"), codex_file)
            .file(linked, "Linked.");
    }
    repo.file(".claude-plugin/plugin.json", r#"{"name": "p"}"#).commit();
}
