//! Where a plugin's skills, commands, agents and styles are, and what Claude Code calls them.

use anyhow::Result;
use serde_json::Value;

use super::declaration::Declaration;
use crate::model::{Kind, PartKind, Plugin, Skill, Tree};
use crate::names::path::{below, is_markdown, join, leaf, parent};
use crate::names::plain_name;
use crate::skill::SKILL_FILE;
use crate::store::read::read_document;

/// In the order of [`PartKind::DOCUMENTS`]: their manifest keys, and their usual directories.
pub const KEYS: [&str; 4] = ["skills", "commands", "agents", "outputStyles"];
pub const DIRECTORIES: [&str; 4] = ["skills", "commands", "agents", "output-styles"];

/// Where a command that has no file of its own gets one.
const DECLARED_COMMANDS: &str = ".claude-plugin/commands";

/// Adds the plugin's documents to the discovery, and their places to `plugin.paths`.
pub fn find(plugin: &mut Plugin, declaration: &mut Declaration<'_>) -> Result<()> {
    let mut search =
        Search { tree: declaration.tree, plugin: &plugin.name, root: declaration.root, found: Vec::new() };
    for ((kind, key), usual) in PartKind::DOCUMENTS.into_iter().zip(KEYS).zip(DIRECTORIES) {
        let usual = join(search.root, usual);
        let [own, listed] = [&declaration.manifest, &declaration.entry].map(|source| source[key].clone());
        // A manifest's skills add to the usual ones, and its other lists replace them. Entries that
        // share the marketplace's own directory would all get every skill.
        let is_shared = declaration.entry["source"].is_string() && search.root == declaration.found.root;
        let has_usual = if kind == PartKind::Skill { !is_shared || listed.is_null() } else { own.is_null() };
        let before = search.found.len();
        if has_usual {
            search.place(kind, &usual)?;
        }
        let in_usual = search.found.len() - before;
        let mut places = Vec::new();
        for written in [own, listed] {
            if let (PartKind::Command, Value::Object(commands)) = (kind, &written) {
                places.extend(
                    commands.iter().filter_map(|(name, entry)| search.declared(name, entry, declaration)),
                );
                continue;
            }
            for path in declaration.paths(&written) {
                let before = search.found.len();
                search.place(kind, &path)?;
                let is_stray_file =
                    search.tree.is_file(&path) && search.found.iter().all(|it| it.file != path);
                if kind == PartKind::Skill && is_stray_file {
                    declaration
                        .found
                        .skip(&path, "listed in a manifest, which has to name a skill's directory");
                }
                places.extend((search.found.len() > before).then_some(path));
            }
        }
        let has_no_skills = places.is_empty() && !search.tree.is_dir(&usual);
        if kind == PartKind::Skill && has_no_skills && search.tree.is_file(&join(search.root, SKILL_FILE)) {
            search.place(kind, search.root)?;
            places.push(search.root.to_owned());
        }
        if kind != PartKind::Skill && in_usual > 0 && !places.is_empty() {
            places.insert(0, usual);
        }
        if kind == PartKind::Agent && !places.is_empty() {
            // Claude Code takes no directory in a list of agents.
            places = search.found[before..].iter().map(|agent| agent.file.clone()).collect();
        }
        if !places.is_empty() || (!has_usual && kind != PartKind::Skill) {
            let from_root = |path: &String| below(path, search.root).unwrap_or_default().to_owned();
            plugin.paths.insert(key.to_owned(), places.iter().map(from_root).collect());
        }
    }
    declaration.found.skills.append(&mut search.found);
    Ok(())
}

struct Search<'a> {
    tree: &'a Tree,
    plugin: &'a str,
    root: &'a str,
    found: Vec<Skill>,
}

impl Search<'_> {
    fn place(&mut self, kind: PartKind, path: &str) -> Result<()> {
        match kind {
            PartKind::Skill if self.tree.is_file(&join(path, SKILL_FILE)) => {
                self.add(kind, &join(path, SKILL_FILE), |declared| plain_name(declared.unwrap_or(leaf(path))))
            }
            PartKind::Skill => {
                for (dir, _) in self.tree.children(path) {
                    if self.tree.is_file(&join(&dir, SKILL_FILE)) {
                        self.add(kind, &join(&dir, SKILL_FILE), |_| plain_name(leaf(&dir)))?;
                    }
                }
                Ok(())
            }
            _ if self.tree.is_file(path) => self.file(kind, path, ""),
            _ => self.directory(kind, path, ""),
        }
    }

    /// Each directory on the way down adds its name and a colon to `prefix`.
    fn directory(&mut self, kind: PartKind, dir: &str, prefix: &str) -> Result<()> {
        let children = self.tree.children(dir);
        let is_skill_file = |(path, kind): &&(String, Kind)| {
            *kind == Kind::File && leaf(path).eq_ignore_ascii_case(SKILL_FILE)
        };
        if let Some((file, _)) = children.iter().find(is_skill_file).filter(|_| kind == PartKind::Command) {
            let name = prefix.strip_suffix(':').unwrap_or(leaf(dir));
            return self.add(PartKind::Skill, file, |_| name.to_owned());
        }
        for (path, entry) in children {
            match entry {
                Kind::File => self.file(kind, &path, prefix)?,
                Kind::Directory => self.directory(kind, &path, &format!("{prefix}{}:", leaf(&path)))?,
                Kind::Other => {}
            }
        }
        Ok(())
    }

    fn file(&mut self, kind: PartKind, path: &str, prefix: &str) -> Result<()> {
        if !is_markdown(path) {
            return Ok(());
        }
        let stem = leaf(path).strip_suffix(".md").unwrap_or(leaf(path));
        self.add(kind, path, |declared| {
            format!("{prefix}{}", declared.filter(|_| kind != PartKind::Command).unwrap_or(stem))
        })
    }

    /// `name` gets the name in the frontmatter, if there is one.
    fn add(&mut self, kind: PartKind, file: &str, name: impl FnOnce(Option<&str>) -> String) -> Result<()> {
        if self.found.iter().any(|other| other.file == file) {
            return Ok(());
        }
        let mut found = self.at(kind, file);
        let text = read_document(self.tree, &found)?;
        let name =
            Some(name(text.name())).filter(|name| !name.is_empty()).unwrap_or_else(|| self.plugin.to_owned());
        found.alias =
            text.name().filter(|declared| kind == PartKind::Skill && *declared != name).map(Into::into);
        found.name = format!("{}:{name}", self.plugin);
        self.found.push(found);
        Ok(())
    }

    /// An entry of the manifest's map of commands. Returns the file that it will be.
    fn declared(&mut self, name: &str, entry: &Value, declaration: &mut Declaration<'_>) -> Option<String> {
        let mut entry = entry.clone();
        if entry["source"].is_string() {
            entry["source"] =
                declaration.path(&entry["source"]).filter(|path| self.tree.is_file(path))?.into();
        }
        let file = join(self.root, &format!("{DECLARED_COMMANDS}/{name}.md"));
        let is_file_name = (1..=100).contains(&name.len())
            && !name.starts_with('.')
            && name.chars().all(|c| c.is_alphanumeric() || "._-:+ ".contains(c));
        let is_usable = entry["source"].is_string() || entry["content"].is_string();
        if !is_usable || !is_file_name || self.found.iter().any(|other| other.file == file) {
            declaration.skip_key(
                &format!("commands.{name}"),
                "a command needs a plain name of its own, and a source or content",
            );
            return None;
        }
        let name = format!("{}:{name}", self.plugin);
        self.found.push(Skill { name, declared: Some(entry), ..self.at(PartKind::Command, &file) });
        Some(file)
    }

    fn at(&self, kind: PartKind, file: &str) -> Skill {
        let (plugin, plugin_root) = (Some(self.plugin.to_owned()), self.root.to_owned());
        Skill {
            kind,
            plugin,
            plugin_root,
            dir: parent(file).to_owned(),
            file: file.to_owned(),
            ..Skill::default()
        }
    }
}
