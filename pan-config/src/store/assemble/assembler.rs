//! Gathering files, with all that they link to.

use std::collections::HashSet;

use anyhow::Result;
use unicase::UniCase;

use super::linker::Linker;
use super::{Options, skill};
use crate::model::{File, Files, Kind, Skill, Skipped};
use crate::names::path::{below, is_markdown, leaf, parent};
use crate::skill::codex;
use crate::store::Contents;

/// Files that introduce a directory to people, and link to everything around it.
const FRONT_PAGES: [&str; 6] =
    ["readme", "changelog", "contributing", "code_of_conduct", "security", "license"];

#[derive(Default)]
pub struct Assembled {
    pub files: Files,
    /// The skills that the guard did not pass. They have no files.
    pub refused: Vec<Skipped>,
}

pub struct Assembler<'a> {
    pub pack: &'a Contents,
    pub options: &'a Options,
    assembled: Assembled,
    /// The files and directories outside skills whose links have been, or will be, followed.
    followed: HashSet<String>,
    /// Those files whose turn is still to come, each with the skill that led to it.
    pending: Vec<(String, &'a Skill)>,
    /// The files that were written on purpose, and not merely copied. No copy takes their place.
    written: Files,
}

impl<'a> Assembler<'a> {
    pub fn new(pack: &'a Contents, options: &'a Options) -> Self {
        Self {
            pack,
            options,
            assembled: Assembled::default(),
            followed: HashSet::new(),
            pending: Vec::new(),
            written: Files::new(),
        }
    }

    /// A copy whose final place `is_loaded` by a harness has passed no guard, and so is left out.
    pub fn finish(mut self, is_loaded: impl Fn(&str) -> bool) -> Result<Assembled> {
        while let Some((source, skill)) = self.pending.pop() {
            self.add_file(&source, self.outside(skill))?;
        }
        let taken: HashSet<_> = self.written.keys().map(UniCase::new).collect();
        self.assembled.files.retain(|place, _| !is_loaded(place) && !taken.contains(&UniCase::new(place)));
        self.assembled.files.extend(self.written);
        Ok(self.assembled)
    }

    fn outside(&self, skill: &'a Skill) -> Linker<'a> {
        let linker = Linker::outside(self.pack, skill);
        if self.options.translated_for.is_some() { linker.translating() } else { linker }
    }

    pub fn add(&mut self, place: String, file: File) {
        self.written.insert(place, file);
    }

    pub fn has_anything_at(&self, place: &str) -> bool {
        self.written.keys().any(|file| below(file, place).is_some())
    }

    pub fn refuse(&mut self, path: &str, why: &anyhow::Error) {
        self.assembled.refused.push(Skipped::new(path, format!("left out to be safe: {why:#}")));
    }

    /// Copies a file of a whole plugin to its own place.
    pub fn add_plugin_file(&mut self, source: &str, owner: &'a Skill) -> Result<()> {
        let mut linker = self.outside(owner);
        linker.leaves_skill = !is_front_page(source);
        self.add_file(source, linker)
    }

    pub fn add_skill(&mut self, skill: &'a Skill) -> Result<()> {
        let mut linker = Linker::inside(self.pack, skill);
        let prepared = skill::Prepared::read(self.pack, skill, &mut linker)?;
        let mentions = prepared.body().to_owned();
        match prepared.into_files(self.options) {
            Ok(files) => self.written.extend(files),
            Err(why) => {
                self.refuse(&skill.dir, &why);
                return Ok(());
            }
        }
        self.bring_linked(&skill.file, linker)?;

        for source in self.pack.tree.files_under(&skill.dir)? {
            let rest = below(&source, &skill.dir).unwrap_or_default();
            if source == skill.file || is_in_the_way_of_codex_file(rest) {
                continue;
            }
            let mut linker = Linker::inside(self.pack, skill);
            linker.leaves_skill = !is_front_page(&source) || mentions.contains(leaf(&source));
            self.add_file(&source, linker)?;
        }
        Ok(())
    }

    fn add_file(&mut self, source: &str, mut linker: Linker<'a>) -> Result<()> {
        let mut file = File::copy_of(source);
        let markdown = if is_markdown(source) { self.pack.tree.small_file(source)? } else { None };
        if let Some(text) = markdown.and_then(|bytes| String::from_utf8(bytes).ok()) {
            // No harness fills in the placeholders of a file that the agent merely reads.
            file.respellings = linker.respellings(&text, source, &self.options.plugin_dir);
        }
        self.assembled.files.insert(linker.place(source), file);
        self.bring_linked(source, linker)
    }

    pub fn bring_linked(&mut self, source: &str, linker: Linker<'a>) -> Result<()> {
        for target in &linker.outside {
            if self.pack.tree.is_dir(target) && below(source, target).is_some() {
                // A link back up, as in a breadcrumb, does not ask for the whole repository.
                for (child, kind) in self.pack.tree.children(target) {
                    if kind == Kind::File {
                        self.copy(&child, linker.skill);
                    }
                }
            } else if is_front_page(target) && below(&linker.skill.dir, parent(target)).is_some() {
                self.copy(target, linker.skill);
            } else {
                self.bring(target, linker.skill)?;
            }
        }
        Ok(())
    }

    /// Gives a file or directory a place outside the skills, with all that it links to.
    pub(super) fn bring(&mut self, target: &str, skill: &'a Skill) -> Result<()> {
        if !self.followed.insert(target.to_owned()) {
            return Ok(());
        }
        if self.pack.tree.is_file(target) {
            self.pending.push((target.to_owned(), skill));
        }
        for source in self.pack.tree.files_under(target)? {
            // What a whole plugin has of its own is there already, or is withheld.
            let is_own = !skill.is_gathered() && below(&source, &skill.plugin_root).is_some();
            if !is_own && self.followed.insert(source.clone()) {
                self.pending.push((source, skill));
            }
        }
        Ok(())
    }

    /// Gives a file a place outside the skills, without what it links to.
    fn copy(&mut self, source: &str, skill: &Skill) {
        let place = Linker::outside(self.pack, skill).place(source);
        self.assembled.files.entry(place).or_insert_with(|| File::copy_of(source));
    }
}

pub fn is_front_page(path: &str) -> bool {
    let stem = leaf(path).split('.').next().unwrap_or_default();
    is_markdown(path) && FRONT_PAGES.iter().any(|page| stem.eq_ignore_ascii_case(page))
}

/// We write that file ourselves. On macOS, Codex would find another spelling of it too.
pub fn is_in_the_way_of_codex_file(path: &str) -> bool {
    path.split('/').zip(codex::FILE.split('/')).all(|(theirs, ours)| unicase::eq(theirs, ours))
}
