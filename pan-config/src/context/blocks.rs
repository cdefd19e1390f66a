//! `{{#harness:NAME}} … {{/harness:NAME}}`. Stacked and nested blocks both mean "any of these".

use std::collections::{BTreeMap, HashSet};

use clap::ValueEnum;
use serde::Serialize;

use super::markdown::{self, with_newlines};
use super::{near_miss, spacing};
use crate::error::suggest;
use crate::harness::Harness;
use crate::harness::instructions::AGENTS_MD;
use crate::text::without_bom;

/// A stretch of text between tags.
struct Piece {
    text: String,
    /// `None` outside all blocks.
    audience: Option<Vec<Harness>>,
}

impl Piece {
    fn is_for(&self, harness: Harness) -> bool {
        self.audience.as_ref().is_none_or(|audience| audience.contains(&harness))
    }

    fn is_for_all(&self, readers: &[Harness]) -> bool {
        readers.iter().all(|reader| self.is_for(*reader))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    pub line: usize,
    /// Otherwise a warning.
    pub error: bool,
    pub message: String,
}

pub struct Template {
    pieces: Vec<Piece>,
    pub faults: Vec<Fault>,
}

impl Template {
    pub fn parse(source: &str) -> Self {
        let source = with_newlines(without_bom(source));
        let mut parser = Parser::default();
        for (index, line) in source.split_inclusive('\n').enumerate() {
            parser.line(line, index + 1);
        }
        for (name, lines) in std::mem::take(&mut parser.open) {
            for line in lines {
                parser.fault(line, true, format!("{{{{#harness:{name}}}}} is never closed"));
            }
        }
        parser.faults.sort_by_key(|fault| fault.line);
        Self { pieces: parser.pieces, faults: parser.faults }
    }

    pub(crate) fn first_error(&self) -> Option<&Fault> {
        self.faults.iter().find(|fault| fault.error)
    }

    /// The text that every one of `readers` should get.
    pub fn render(&self, readers: &[Harness]) -> String {
        self.join(|_, piece| piece.is_for_all(readers).then(|| piece.text.clone()))
    }

    /// The text for `harness` that is not in `have`, the text that it gets some other way.
    pub(crate) fn missing_from(&self, have: &str, harness: Harness) -> String {
        let all = self.render(&[harness]);
        if have.is_empty() {
            return all;
        } else if have.trim_end() == all {
            return String::new();
        }
        let had = self.parts_in(have, harness);
        self.join(|number, piece| {
            let is_missing =
                |(index, part): &(usize, &str)| !part.trim().is_empty() && !had.contains(&(number, *index));
            let missing: Vec<_> = piece.text.lines().enumerate().filter(is_missing).map(|it| it.1).collect();
            match piece.audience {
                _ if missing.is_empty() || !piece.is_for(harness) => None,
                // A block goes whole, even if it shares a heading or a fence with the common text.
                Some(_) => Some(format!("{}\n\n", piece.text)),
                None => Some(format!("{}\n\n", missing.join("\n"))),
            }
        })
    }

    /// If `region` is text of ours that a formatter has rewritten, that text as we render it.
    pub(crate) fn before_formatting(&self, region: &str, harness: Harness) -> Option<String> {
        let known: HashSet<_> = self.pieces.iter().flat_map(|it| it.text.lines()).map(str::trim).collect();
        if region.lines().map(str::trim).all(|line| line.is_empty() || known.contains(line)) {
            return None;
        }
        let mut renders = groups_with(harness).map(|readers| self.render(&readers));
        if let Some(render) = renders.find(|render| markdown::says_the_same(region, render)) {
            return Some(render);
        }
        // A CLAUDE.md that imports AGENTS.md holds only what that lacks.
        let rest = self.missing_from(&self.render(&Harness::reading(AGENTS_MD)), harness);
        let region = region.strip_prefix("@AGENTS.md").unwrap_or(region);
        markdown::says_the_same(region, &rest).then_some(rest)
    }

    /// The lines of pieces that `have` holds, each as the number of the piece and of the line in it.
    /// A tag inside a line splits it into parts, which join differently for each group of readers.
    fn parts_in(&self, have: &str, harness: Harness) -> HashSet<(usize, usize)> {
        let lines: HashSet<_> = have.lines().map(str::trim).collect();
        let mut had = HashSet::new();
        for readers in groups_with(harness) {
            let pieces = self.pieces.iter().enumerate().filter(|(_, piece)| piece.is_for_all(&readers));
            let parts: Vec<_> = pieces
                .flat_map(|(number, piece)| {
                    piece
                        .text
                        .split_inclusive('\n')
                        .enumerate()
                        .map(move |(index, part)| ((number, index), part))
                })
                .collect();
            for line in parts.split_inclusive(|(_, part)| part.ends_with('\n')) {
                let is_listed = lines.contains(line.iter().map(|(_, part)| *part).collect::<String>().trim());
                had.extend(
                    line.iter().filter(|(_, part)| is_listed || lines.contains(part.trim())).map(|it| it.0),
                );
            }
        }
        had
    }

    fn join(&self, select: impl Fn(usize, &Piece) -> Option<String>) -> String {
        let selected = self.pieces.iter().enumerate().filter_map(|(number, it)| select(number, it));
        spacing::join(&selected.collect::<Vec<_>>())
    }
}

/// Each set of harnesses that may share a file with `harness`.
fn groups_with(harness: Harness) -> impl Iterator<Item = Vec<Harness>> {
    let everyone = Harness::synced().chain([harness]).collect();
    Harness::synced().map(move |other| vec![harness, other]).chain([everyone])
}

#[derive(Default)]
struct Parser<'a> {
    pieces: Vec<Piece>,
    faults: Vec<Fault>,
    /// For each name, the lines of its tags that are still open.
    open: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, mut rest: &'a str, number: usize) {
        let mut searched = 0;
        while let Some(at) = rest[searched..].find("{{").map(|at| searched + at) {
            let Some((opens, name, after)) = tag(&rest[at..]) else {
                searched = at + 1;
                continue;
            };
            self.text(&rest[..at], number);
            self.tag(opens, name, number);
            (rest, searched) = (after, 0);
        }
        self.text(rest, number);
    }

    fn text(&mut self, text: &str, line: usize) {
        for warning in near_miss::warnings(text) {
            self.fault(line, false, warning);
        }
        match self.pieces.last_mut() {
            Some(piece) => piece.text.push_str(text),
            None => self.pieces.push(Piece { text: text.to_owned(), audience: None }),
        }
    }

    fn tag(&mut self, opens: bool, name: &'a str, line: usize) {
        if opens {
            self.open.entry(name).or_default().push(line);
            if Harness::from_str(name, false).is_err() {
                let advice = suggest(
                    name,
                    Harness::all().map(Harness::name),
                    format_args!("use {}", Harness::names("or")),
                );
                self.fault(
                    line,
                    false,
                    format!("no harness is called {name}, so nobody gets this block; {advice}"),
                );
            }
        } else if let Some(lines) = self.open.get_mut(name) {
            lines.pop();
            if lines.is_empty() {
                self.open.remove(name);
            }
        } else {
            self.fault(line, true, format!("{{{{/harness:{name}}}}} closes a block that is not open"));
        }
        let is_open = |harness: &Harness| {
            harness
                .to_possible_value()
                .is_some_and(|value| value.get_name_and_aliases().any(|name| self.open.contains_key(name)))
        };
        let audience = (!self.open.is_empty()).then(|| Harness::all().filter(is_open).collect());
        self.pieces.push(Piece { text: String::new(), audience });
    }

    fn fault(&mut self, line: usize, error: bool, message: String) {
        self.faults.push(Fault { line, error, message });
    }
}

/// If `text` starts with a tag: whether it opens, its name, and the text after it.
fn tag(text: &str) -> Option<(bool, &str, &str)> {
    let opening = text.strip_prefix("{{#harness:");
    let rest = opening.or_else(|| text.strip_prefix("{{/harness:"))?;
    let (name, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))?);
    after.strip_prefix("}}").filter(|_| !name.is_empty()).map(|after| (opening.is_some(), name, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLAUDE: Harness = Harness::ALL[0];
    const CODEX: Harness = Harness::ALL[1];
    const PI: Harness = Harness::ALL[2];

    const LAYER: &str = "all\n\n{{#harness:pi}}{{#harness:codex}}\nboth\n{{/harness:pi}}\ncodex\n{{/harness:codex}}\n\n\
                         {{#harness:ohmypi}}\n```\npi\n```\n{{/harness:ohmypi}}\n```\nend\n```\n";

    #[test]
    fn blocks_are_a_union_and_files_an_intersection() {
        let template = Template::parse(LAYER);
        assert_eq!(template.faults, []);
        assert_eq!(template.render(&[CLAUDE]), "all\n\n```\nend\n```");
        assert_eq!(template.render(&[CODEX]), "all\n\nboth\n\ncodex\n\n```\nend\n```");
        assert_eq!(template.render(&[CODEX, PI]), "all\n\nboth\n\n```\nend\n```");
    }

    #[test]
    fn only_what_a_file_lacks_is_missing() {
        let template = Template::parse(LAYER);
        let file = template.render(&[CODEX, PI]);
        assert_eq!(template.missing_from(&file, PI), "```\npi\n```");
        assert_eq!(template.missing_from(&file, CLAUDE), "");
        assert_eq!(Template::parse("- a\n- new\n- b\n").missing_from("- a\n- b", PI), "- new");
    }

    #[test]
    fn a_block_inside_a_line_is_told_from_the_same_words_elsewhere() {
        let template = Template::parse("Use the API{{#harness:pi}} PI{{/harness:pi}}, not a PI.\nUse");
        assert_eq!(template.missing_from(&template.render(&[CODEX, PI]), PI), " PI");
        assert_eq!(template.missing_from("Use the API PI, not a PI.", PI), "Use");
    }

    #[test]
    fn faults_have_lines() {
        let template = Template::parse("{{/harness:pi}}\r\n{{#harness:cladue}}\n{{ #harness:pi }}\n");
        let found: Vec<_> = template.faults.iter().map(|fault| (fault.line, fault.error)).collect();
        assert_eq!(found, [(1, true), (2, false), (2, true), (3, false)]);
        assert!(template.faults[1].message.ends_with("did you mean claude?"));
    }
}
