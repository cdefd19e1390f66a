//! The ways in which repositories lay out their skills, in the order in which we try them.
//!
//! No layout scans the whole tree: that would mount test fixtures and per-harness copies.

use std::collections::HashSet;

use anyhow::Result;
use serde_json::Value;

use super::manifest::{CLAUDE_MANIFEST, Manifest};
use super::marketplace;
use crate::model::{Discovery, Kind, Skill, Tree};
use crate::names::path::{inside, join};
use crate::settings::ReadOptions;
use crate::skill::SKILL_FILE;

const SCAN_DEPTH: usize = 4;

#[derive(Clone, Copy)]
enum Layout {
    Documented,
    LooseManifest,
    Marketplace(&'static str),
    RootSkill,
    HarnessDirectory(&'static str),
    /// The directory that the user pointed at holds the skills itself.
    ChosenDirectory,
}

pub struct Search<'a> {
    tree: &'a Tree,
    root: &'a str,
    /// The manifest's `skills` field.
    declared: Value,
    skills_root: &'a str,
    plugins: &'a [String],
    layouts: std::vec::IntoIter<Layout>,
    candidates: Vec<Skill>,
    scanned: HashSet<String>,
}

impl<'a> Search<'a> {
    pub fn new(
        tree: &'a Tree,
        root: &'a str,
        manifest: Option<Manifest>,
        skills_root: &'a str,
        read_options: &'a ReadOptions,
    ) -> Self {
        let marketplaces = marketplace::FILES.map(Layout::Marketplace);
        let mut layouts = vec![Layout::Documented, Layout::LooseManifest];
        layouts.extend(marketplaces);
        layouts.extend([
            Layout::RootSkill,
            Layout::HarnessDirectory(".claude/skills"),
            Layout::HarnessDirectory(".agents/skills"),
        ]);
        layouts.extend(read_options.path.is_some().then_some(Layout::ChosenDirectory));
        if !read_options.plugins.is_empty() {
            layouts = vec![Layout::Marketplace(marketplace::file_in(tree, root))];
        }
        Self {
            tree,
            root,
            declared: manifest.map(|manifest| manifest.0["skills"].clone()).unwrap_or_default(),
            skills_root,
            plugins: &read_options.plugins,
            layouts: layouts.into_iter(),
            candidates: Vec::new(),
            scanned: HashSet::new(),
        }
    }

    pub fn take_candidates(&mut self) -> Vec<Skill> {
        std::mem::take(&mut self.candidates)
    }

    /// Collects the candidates of the next layout. False when there is none left.
    pub fn next_layout(&mut self, found: &mut Discovery) -> Result<bool> {
        let Some(layout) = self.layouts.next() else {
            found.layout = None;
            return Ok(false);
        };
        let (root, declared) = (self.root, self.declared.clone());
        found.layout = match layout {
            Layout::Documented => {
                self.documented(&declared, found);
                None
            }
            Layout::LooseManifest => {
                self.listed(root, &declared, found);
                Some(format!("directories that {CLAUDE_MANIFEST} names"))
            }
            Layout::Marketplace(file) => {
                self.marketplace(file, found)?;
                Some(format!("marketplace {file}"))
            }
            Layout::RootSkill => {
                found.searched.push(join(root, SKILL_FILE));
                self.take_if_skill(root, root);
                Some("one skill at the root".into())
            }
            Layout::HarnessDirectory(dir) => {
                self.scan(root, &join(root, dir), SCAN_DEPTH, found);
                Some(dir.into())
            }
            Layout::ChosenDirectory => {
                self.scan(root, root, if root.is_empty() { 1 } else { SCAN_DEPTH }, found);
                Some("skills directly under the root".into())
            }
        };
        Ok(true)
    }

    fn documented(&mut self, declared: &Value, found: &mut Discovery) {
        let root = self.root;
        let strictly_inside = |path: &str| inside(root, path).filter(|dir| dir != root);
        match declared {
            Value::String(path) => {
                if let Some(dir) = strictly_inside(path) {
                    self.scan(root, &dir, SCAN_DEPTH, found);
                }
            }
            Value::Array(entries) => {
                let mut take = |entry: &&Value| {
                    let dir = entry.as_str().and_then(strictly_inside);
                    found.searched.extend(dir.clone());
                    dir.is_some_and(|dir| self.take_if_skill(root, &dir))
                };
                let (taken, dropped): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| take(entry));
                // With none taken, the next layout reads these same entries more loosely.
                for entry in dropped.into_iter().filter(|_| !taken.is_empty()) {
                    found.skip(
                        &label(entry),
                        format!("listed in {CLAUDE_MANIFEST}, but not a skill directory of the plugin"),
                    );
                }
            }
            _ => self.scan(root, &join(root, self.skills_root), SCAN_DEPTH, found),
        }
    }

    /// Entries that may each name a skill, a directory of skills, or the plugin's root.
    fn listed(&mut self, plugin: &str, declared: &Value, found: &mut Discovery) {
        let entries = match declared {
            Value::Array(entries) => entries,
            Value::String(_) => std::slice::from_ref(declared),
            _ => &[],
        };
        for entry in entries {
            match entry.as_str().and_then(|path| inside(plugin, path)) {
                Some(dir) if self.take_if_skill(plugin, &dir) => {}
                Some(dir) if dir == plugin => {
                    self.scan(plugin, plugin, 1, found);
                    self.scan(plugin, &join(plugin, "skills"), SCAN_DEPTH, found);
                }
                Some(dir) if self.tree.is_dir(&dir) => self.scan(plugin, &dir, SCAN_DEPTH, found),
                _ => found.skip(&label(entry), "listed in a manifest, but not a directory of the plugin"),
            }
        }
    }

    fn marketplace(&mut self, file: &str, found: &mut Discovery) -> Result<()> {
        for entry in marketplace::entries(self.tree, self.root, file, self.plugins, found)? {
            let Some(dir) = entry.directory(found) else { continue };
            let before = self.candidates.len();
            self.plugin(dir, &entry.value["skills"], found);
            for skill in &mut self.candidates[before..] {
                skill.plugin = Some(entry.name.clone());
            }
            found.entries.push(entry.value);
        }
        Ok(())
    }

    fn plugin(&mut self, dir: &str, listed: &Value, found: &mut Discovery) {
        found.plugin_roots.push(dir.to_owned());
        if listed.is_array() || listed.is_string() {
            return self.listed(dir, listed, found);
        }
        let before = self.candidates.len();
        match Manifest::read(self.tree, dir) {
            Ok(manifest) => {
                self.listed(dir, &manifest.map(|it| it.0["skills"].clone()).unwrap_or_default(), found)
            }
            Err(error) => found.skip_manifest(&join(dir, CLAUDE_MANIFEST), error.to_string()),
        }
        if self.candidates.len() == before {
            self.scan(dir, &join(dir, "skills"), SCAN_DEPTH, found);
        }
        if self.candidates.len() == before {
            self.take_if_skill(dir, dir);
        }
    }

    fn scan(&mut self, plugin: &str, dir: &str, depth: usize, found: &mut Discovery) {
        // A manifest may name one directory any number of times.
        if depth == SCAN_DEPTH && !self.scanned.insert(dir.to_owned()) {
            return;
        }
        found.searched.push(dir.to_owned());
        self.descend(plugin, dir, depth);
    }

    fn descend(&mut self, plugin: &str, dir: &str, depth: usize) {
        for (child, kind) in self.tree.children(dir) {
            if kind == Kind::Directory && !self.take_if_skill(plugin, &child) && depth > 1 {
                self.descend(plugin, &child, depth - 1);
            }
        }
    }

    fn take_if_skill(&mut self, plugin: &str, dir: &str) -> bool {
        let is_skill = self.tree.is_file(&join(dir, SKILL_FILE));
        if is_skill {
            self.candidates.push(Skill {
                dir: dir.to_owned(),
                plugin_root: plugin.to_owned(),
                ..Skill::default()
            });
        }
        is_skill
    }
}

fn label(entry: &Value) -> String {
    entry.as_str().map_or_else(|| entry.to_string(), str::to_owned)
}
