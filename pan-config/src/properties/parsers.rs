//! No text makes a parser panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use crate::context::blocks::Template;
use crate::context::region::{self, BEADS, BEGIN, END};
use crate::harness::Harness;
use crate::skill::{SkillFile, inline_shell, links};
use crate::yaml::{Edit, Literal};

const SPACING: &[&str] =
    &["\n", "\n", "\r\n", "\r", " ", "  ", "\t", "\u{feff}", "\u{2028}", "é", "🦀", "\0", "x"];

#[rustfmt::skip]
const YAML: &[&str] = &[
    "---", "\n---\n", "...", "name: ", "description: ", "hooks:", "a:", "a: ", "\n  b: ", ": ", "- ", "? ", "[", "]",
    "{", "}", ",", "\"", "'", "\\", "\\u", "|", ">-", "|9", "&a ", "*a", "<<: ", "!!str ", "!", "%YAML 1.2", " #", "~",
];

/// Text made of a format's own tokens, which gets much further into a parser than noise does.
fn soup(tokens: &'static [&'static str]) -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        6 => select(tokens).prop_map(String::from),
        4 => select(SPACING).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

/// In Markdown, a lone carriage return ends a line too.
fn has_line(text: &str, number: usize) -> bool {
    (1..=text.replace("\r\n", "\n").split_terminator(['\r', '\n']).count()).contains(&number)
}

#[test]
fn any_frontmatter_is_read_and_its_canonical_form_is_stable() {
    for_all(3000, soup(YAML), |frontmatter| {
        let mut file = SkillFile::parse(&format!("---\n{frontmatter}\n---\nBody.\n")).unwrap();
        file.withhold_code();
        let mounted = file.to_text("x");
        let again = SkillFile::parse(&mounted).unwrap();
        assert_eq!(
            (again.name(), again.code(), &again.body),
            (Some("x"), Vec::new(), &file.body),
            "{mounted}"
        );
    });
}

#[test]
fn any_skill_body_keeps_its_text_and_loses_its_commands() {
    #[rustfmt::skip]
    const MARKDOWN: &[&str] = &[
        "!", "`", "```", "$1", "$", "${CLAUDE_PLUGIN_ROOT}/", "[", "]", "](", ")", "[r]: ", "<", ">", "../", "\\", "&amp;",
        "<a href=\"", "\"", "> ", "- ",
    ];
    for_all(3000, soup(MARKDOWN), |body| {
        assert_eq!(
            links::rewrite(&body, |link| Some([link.placeholder, link.separator, link.target].concat())),
            body
        );
        assert_eq!(inline_shell::commands(&inline_shell::defuse(&body)), [""; 0]);
    });
}

#[test]
fn any_layer_renders_and_its_faults_are_on_its_lines() {
    #[rustfmt::skip]
    const TAGS: &[&str] = &[
        "{{#harness:pi}}", "{{/harness:pi}}", "{{#harness:codex}}", "{{/harness:codex}}", "{{#harness:", "{{/", "{{#",
        "{{", "{", "}}", "harnes",
    ];
    for_all(3000, (soup(TAGS), soup(TAGS)), |(layer, have)| {
        let template = Template::parse(&layer);
        assert!(template.faults.iter().all(|fault| has_line(&layer, fault.line)));
        for harness in Harness::all() {
            assert_eq!(template.missing_from("", harness), template.render(&[harness]));
            template.missing_from(&have, harness);
        }
    });
}

#[test]
fn any_file_gets_a_region_or_a_refusal_with_a_line() {
    const MARKERS: &[&str] =
        &[BEGIN, END, BEADS.0, BEADS.1, "<!-- BEGIN OVERDECK CONTEXT", "-->", "```", "~~~", "\n"];
    for_all(3000, (soup(MARKERS), soup(MARKERS)), |(file, content)| {
        assert_eq!(region::content(&file).is_ok(), region::without(&file).is_ok());
        assert!(region::strip(&file, BEADS).0.len() <= file.len());
        match region::with(&file, &content) {
            Ok(written) => assert!(region::content(&written).unwrap().is_some()),
            Err(refusal) => assert!(has_line(&file, refusal.line)),
        }
    });
}

#[test]
fn an_edit_of_any_text_is_made_or_refused_without_a_trace() {
    for_all(6000, (soup(YAML), proptest::option::of(any::<bool>())), |(text, value)| {
        let Ok(mut edit) = Edit::of(&text) else { return };
        let before = edit.text();
        match edit.put(&["a", "b"], value.map(Literal::Flag)) {
            Ok(()) => assert_eq!(Edit::of(&edit.text()).unwrap().root().get("a").get("b").flag(), value),
            Err(_) => assert_eq!(edit.text(), before),
        }
    });
}
