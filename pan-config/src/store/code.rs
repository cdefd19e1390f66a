//! What a consent covers: the code, and every mounted file that it could run.

use std::collections::HashSet;
use std::io::Read;

use aho_corasick::AhoCorasick;
use anyhow::{Context, Result};
use serde_json::json;

use super::mounted::{Mounted, place_of};
use crate::model::{File, Files, PartKind, Plugin, Skill, Survey, Tree};
use crate::names::path::{is_markdown, leaf};
use crate::skill::Finding;
use crate::text::Digest;

pub struct Code<'a> {
    survey: &'a Survey,
    /// What a person is asked about, each with the name of its plugin or document.
    findings: Vec<(&'a str, &'a Finding)>,
    /// The same, a line each.
    pub shown: String,
    /// The plugins that have some.
    owners: Vec<&'a Plugin>,
    /// The files of the commit that it can reach.
    pub files: Vec<&'a Mounted<'a>>,
    /// The place and text of each command that a manifest spells out, and that so has no file in the commit.
    pub spelled_out: Vec<(&'a str, &'a str)>,
}

impl<'a> Code<'a> {
    /// Each plugin is a unit of its own, so its code cannot reach the files of another. `mounted` is in
    /// the order of `all`. `None` if it has no code.
    pub fn of(
        survey: &'a Survey,
        plugin: &'a Plugin,
        mounted: &'a [Mounted<'a>],
        all: &'a Files,
    ) -> Option<Self> {
        let prefix = if plugin.is_gathered { String::new() } else { format!("{}/", plugin.place()) };
        let from_first = &mounted[mounted.partition_point(|file| file.place < prefix.as_str())..];
        let files = from_first.iter().take_while(|file| file.place.starts_with(&prefix)).collect();
        let its_own = all.range(prefix.clone()..).take_while(|(place, _)| place.starts_with(&prefix));
        Self::new(survey, survey.code_of(plugin).collect(), vec![plugin], files, its_own)
    }

    /// That of all its plugins together, as format 2 took it.
    pub fn of_pack(survey: &'a Survey, mounted: &'a [Mounted<'a>], all: &'a Files) -> Option<Self> {
        let has_code = |plugin: &&Plugin| survey.code_of(plugin).next().is_some();
        let owners: Vec<_> = survey.plugins.iter().filter(has_code).collect();
        let places: HashSet<_> = owners.iter().map(|plugin| plugin.place()).collect();
        let is_reachable = |file: &&Mounted<'_>| {
            places.contains("") || file.place.split('/').next().is_some_and(|top| places.contains(top))
        };
        let files = mounted.iter().filter(is_reachable).collect();
        Self::new(survey, survey.code().collect(), owners, files, all.iter())
    }

    fn new(
        survey: &'a Survey,
        findings: Vec<(&'a str, &'a Finding)>,
        owners: Vec<&'a Plugin>,
        files: Vec<&'a Mounted<'a>>,
        all: impl Iterator<Item = (&'a String, &'a File)>,
    ) -> Option<Self> {
        let shown: String = findings.iter().flat_map(|(_, finding)| [&finding.detail, "\n"]).collect();
        if shown.is_empty() {
            return None;
        }

        let generated = all.filter(|(place, file)| file.source.is_none() && is_markdown(place));
        let spelled_out = generated
            .map(|(place, file)| (place.as_str(), file.text.as_deref().unwrap_or_default()))
            .collect();
        Some(Self { survey, findings, shown, owners, files, spelled_out })
    }

    /// The places of the prose whose name stands in the code, in a file that is not prose, or in such prose.
    pub fn named_prose(&self, tree: &Tree) -> Result<HashSet<&'a str>> {
        let mut names = Vec::new();
        for file in self.files.iter().filter(|file| file.content.is_prose) {
            names.extend([leaf(file.place), leaf(file.source)]);
        }
        names.extend(self.spelled_out.iter().map(|(place, _)| leaf(place)));

        let mut search = Search::for_names(names)?;
        search.read(self.shown.as_bytes())?;

        let mut named = HashSet::new();
        loop {
            let before = named.len();
            for Mounted { place, source, content } in &self.files {
                let counts = !content.is_prose || search.has_seen(place) || search.has_seen(source);
                if counts && named.insert(*place) {
                    let (file, _) = tree.open(source)?;
                    search.read(file).with_context(|| format!("cannot read {source}"))?;
                }
            }
            for (place, text) in &self.spelled_out {
                if search.has_seen(place) && named.insert(*place) {
                    search.read(text.as_bytes())?;
                }
            }
            if named.len() == before {
                return Ok(named);
            }
        }
    }

    /// Of the code, of every file that is not prose, and of the prose at the `named` places.
    pub fn digest(&self, named: &HashSet<&str>) -> String {
        let survey = self.survey;
        let mut digest = Digest::default();
        for (owner, finding) in &self.findings {
            digest.add(owner).add(&finding.kind).add(&finding.detail);
        }

        if survey.is_whole() {
            // So that no consent for skills only can match.
            digest.add("whole");
        }
        for plugin in self.owners.iter().filter(|plugin| !plugin.is_gathered) {
            digest.add(json!([plugin.parts, plugin.manifest.get("userConfig")]).to_string());
            if !plugin.own.is_empty() {
                digest.add(json!(plugin.own).to_string());
            }
        }

        for Mounted { place, content, .. } in self.covered(named) {
            digest.add(place).add(&content.digest);
        }
        for (place, text) in self.spelled_out.iter().filter(|(place, _)| named.contains(place)) {
            digest.add(place).add(text);
        }
        digest.full()
    }

    /// The files that the digest goes by.
    pub fn covered(&self, named: &HashSet<&str>) -> Vec<&'a Mounted<'a>> {
        let documents = self.owners.iter().flat_map(|plugin| self.survey.documents_of(plugin));
        let taking_over: HashSet<_> =
            documents.filter(|it| takes_over(self.survey, it)).map(place_of).collect();
        let counts = |Mounted { place, content, .. }: &&Mounted<'_>| {
            !content.is_prose || named.contains(place) || taking_over.contains(*place)
        };
        self.files.iter().copied().filter(counts).collect()
    }
}

/// Whether the text of an agent or a style is itself what consent lets into a session.
fn takes_over(survey: &Survey, document: &Skill) -> bool {
    let has_settings = || {
        survey.plugin(document.owner()).is_some_and(|plugin| plugin.parts.contains_key(&PartKind::Settings))
    };
    matches!(document.kind, PartKind::Agent | PartKind::Style)
        && (!document.code.is_empty() || has_settings())
}

/// Looks for file names in any language. It knows no word boundaries, since each language has its own.
struct Search {
    /// Bare, and sorted.
    names: Vec<Vec<u8>>,
    automaton: AhoCorasick,
    seen: Vec<bool>,
}

impl Search {
    fn for_names(names: Vec<&str>) -> Result<Self> {
        let mut names: Vec<Vec<u8>> = names.iter().map(|name| bare(name.as_bytes()).collect()).collect();
        names.sort();
        names.dedup();
        Ok(Self { automaton: AhoCorasick::new(&names)?, seen: vec![false; names.len()], names })
    }

    fn read(&mut self, mut text: impl Read) -> Result<()> {
        let (mut chunk, mut window) = (Vec::new(), Vec::new());
        while text.by_ref().take(1 << 16).read_to_end(&mut chunk)? > 0 {
            window.extend(bare(&chunk));
            for found in self.automaton.find_overlapping_iter(&window) {
                self.seen[found.pattern()] = true;
            }
            // A name may begin in this chunk and end in the next.
            window.drain(..window.len().saturating_sub(self.automaton.max_pattern_len()));
            chunk.clear();
        }
        Ok(())
    }

    fn has_seen(&self, path: &str) -> bool {
        let name = bare(leaf(path).as_bytes()).collect();
        self.names.binary_search(&name).is_ok_and(|at| self.seen[at])
    }
}

/// Without quotes, escapes, line breaks and case, none of which keep a shell on macOS from finding a file.
fn bare(text: &[u8]) -> impl Iterator<Item = u8> {
    let is_syntax = |byte: &u8| matches!(byte, b'"' | b'\'' | b'\\') || byte.is_ascii_control();
    text.iter().filter(move |byte| !is_syntax(byte)).map(u8::to_ascii_lowercase)
}
