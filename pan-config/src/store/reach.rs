//! The order in which a person reads a plugin's code: what runs, the files that it names, and those that they name.
//!
//! This guesses, and decides nothing. What a consent covers is in [`super::code`].

use std::collections::HashMap;

use anyhow::Result;
use indexmap::IndexSet;

use super::Contents;
use super::assemble::Options;
use super::code::Code;
use super::mounted::{Inspected, Mounted};
use crate::model::{Files, Plugin};
use crate::names::path::{join, leaf, parent};

/// In a line with one of these, a word may be a module, whose file has an extension that the word lacks.
const IMPORTS: [&str; 3] = ["import", "require", "from "];

/// The files that a consent to one plugin covers.
#[derive(Default)]
pub struct Reach {
    /// Nearest to the command lines first.
    pub named: Vec<CodeFile>,
    pub others: Vec<CodeFile>,
}

pub struct CodeFile {
    /// Among the files of all plugins, as a diff names it.
    pub place: String,
    /// From the root of the repository.
    pub source: String,
}

impl Contents {
    pub fn reach(&self, plugin: &Plugin) -> Result<Reach> {
        let options = Options { plugin: Some(plugin.name.clone()), ..Options::everything(&self.survey) };
        let assembled = self.assemble(&options)?.files.into_iter();
        let files: Files = assembled.map(|(place, file)| (join(plugin.place(), &place), file)).collect();

        let mut mounted = Vec::new();
        for (place, file) in &files {
            if let Some(source) = &file.source {
                mounted.push(Mounted { place, source, content: Inspected::read(&self.tree, source)? });
            }
        }
        let Some(code) = Code::of(&self.survey, plugin, &mounted, &files) else {
            return Ok(Reach::default());
        };

        let named = self.named_by(&code)?;
        let covered = code.covered(&code.named_prose(&self.tree)?);
        let places: IndexSet<_> = named.iter().map(|file| file.place).collect();
        let others = covered.into_iter().filter(|file| !places.contains(file.place));
        Ok(Reach {
            named: named.iter().copied().map(CodeFile::of).collect(),
            others: others.map(CodeFile::of).collect(),
        })
    }

    fn named_by<'a>(&self, code: &Code<'a>) -> Result<Vec<&'a Mounted<'a>>> {
        let names = Names::of(&code.files);
        let mut found = names.find(&code.shown, "");
        let on_command_lines = found.len();

        let mut next = 0;
        while let Some(&at) = found.get_index(next) {
            // Prose mentions everything. It is followed only where a command line may run it.
            let file = code.files[at];
            if !file.content.is_prose || next < on_command_lines {
                found.extend(names.find(&self.script(file.source)?.unwrap_or_default(), parent(file.place)));
            }
            next += 1;
        }
        Ok(found.into_iter().map(|at| code.files[at]).collect())
    }
}

impl CodeFile {
    fn of(file: &Mounted<'_>) -> Self {
        Self { place: file.place.to_owned(), source: file.source.to_owned() }
    }
}

/// Finds files by the words of a text. Each goes by its position in `places`.
struct Names<'a> {
    places: Vec<&'a str>,
    /// What code would import each as.
    modules: Vec<&'a str>,
    by_name: HashMap<&'a str, Vec<usize>>,
    by_module: HashMap<&'a str, Vec<usize>>,
    /// Those with a name that is more than one word.
    unusual: Vec<usize>,
}

impl<'a> Names<'a> {
    fn of(files: &[&'a Mounted<'a>]) -> Self {
        let places: Vec<_> = files.iter().map(|file| file.place).collect();
        let modules: Vec<_> = places.iter().map(|place| module_of(place)).collect();
        let (mut by_name, mut by_module) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, file) in files.iter().enumerate() {
            by_name.entry(leaf(file.place)).or_default().push(at);
            if !file.content.is_prose {
                by_module.entry(leaf(modules[at])).or_default().push(at);
            }
        }
        let unusual = (0..places.len()).filter(|at| !leaf(places[*at]).chars().all(is_in_path)).collect();
        Self { places, modules, by_name, by_module, unusual }
    }

    /// In the order in which `text`, a file in `dir`, names them.
    fn find(&self, text: &str, dir: &str) -> IndexSet<usize> {
        let mut found = IndexSet::new();
        for line in text.lines() {
            let may_import = IMPORTS.iter().any(|word| line.contains(word)) || line.contains(" -m ");
            for word in line.split(|c| !is_in_path(c)).map(|word| word.trim_end_matches('.')) {
                if let Some(files) = self.by_name.get(leaf(word)) {
                    found.extend(closest(word, dir, files, &self.places));
                } else if may_import || word.contains('/') {
                    let module = if word.contains('/') { word.to_owned() } else { word.replace('.', "/") };
                    let files = self.by_module.get(leaf(&module)).map_or(&[][..], Vec::as_slice);
                    found.extend(closest(&module, dir, files, &self.modules));
                }
            }
        }

        let unescaped = text.replace('\\', "");
        found.extend(self.unusual.iter().filter(|at| unescaped.contains(leaf(self.places[**at]))));
        found
    }
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "._-+@/".contains(c)
}

/// `lib/rules` for `lib/rules.py`, and for `lib/rules/index.js`.
fn module_of(place: &str) -> &str {
    let name = leaf(place);
    match name.rsplit_once('.') {
        Some(("index" | "__init__", _)) => parent(place),
        Some((stem, _)) if !stem.is_empty() => &place[..place.len() - name.len() + stem.len()],
        _ => place,
    }
}

/// Of the `files` with the right name: those whose path ends most like `word`, and of those, any in `dir`.
fn closest(word: &str, dir: &str, files: &[usize], paths: &[&str]) -> Vec<usize> {
    let likeness = |at: usize| {
        let pairs = paths[at].rsplit('/').zip(word.rsplit('/'));
        (pairs.take_while(|(ours, theirs)| ours == theirs).count(), parent(paths[at]) == dir)
    };
    let best = files.iter().map(|at| likeness(*at)).max();
    files.iter().copied().filter(|at| Some(likeness(*at)) == best).collect()
}
