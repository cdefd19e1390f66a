//! What only `--whole` would bring to a skills-only pack: further skills, and what its skills call.
//!
//! The latter goes by the names in their text, so it is an estimate.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use crate::model::{Files, PartKind, Skill, Survey, Tree};
use crate::names::path::{below, is_markdown, join, leaf, normalize, parent};
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::disk;

/// A skills-only pack, beside what it would be if it were whole.
pub struct Depths<'a> {
    pub id: &'a str,
    /// A mount of all its skills.
    pub mounted: &'a Files,
    pub tree: &'a Tree,
    /// The same, with its links resolved.
    pub whole_tree: &'a Tree,
    pub whole_documents: &'a [Skill],
}

/// A file of a plugin that a skill could call by `name`.
struct Callable {
    name: String,
    /// As a preview says it.
    label: String,
    source: String,
}

impl Depths<'_> {
    /// Fills in `only_whole`, and each skill's `lacks`.
    pub fn note(&self, survey: &mut Survey) -> Result<()> {
        survey.only_whole = self.further_skills(survey);

        let mut by_root = HashMap::new();
        for skill in &mut survey.skills {
            if !by_root.contains_key(&skill.plugin_root) {
                by_root.insert(skill.plugin_root.clone(), self.callables(&skill.plugin_root)?);
            }
            let mut lacks = self.named_in_text(skill, &by_root[&skill.plugin_root], &survey.plugin_names)?;
            lacks.extend(self.reached_by_files(skill)?);
            skill.lacks = lacks.into_iter().collect();
        }
        Ok(())
    }

    fn further_skills(&self, survey: &Survey) -> Vec<String> {
        let names: HashSet<_> = survey.skills.iter().map(|skill| skill.name.as_str()).collect();
        let dirs: HashSet<_> = survey.skills.iter().map(|skill| &skill.dir).collect();

        let mut further = BTreeSet::new();
        for skill in self.whole_documents.iter().filter(|document| document.kind == PartKind::Skill) {
            let name = skill.alias.as_deref().unwrap_or(skill.short_name());
            if !dirs.contains(&skill.dir) && !names.contains(name) {
                further.insert(skill.short_name().to_owned());
            }
        }
        further.into_iter().collect()
    }

    fn callables(&self, root: &str) -> Result<Vec<Callable>> {
        let mut found = Vec::new();
        for dir in ["agents", "bin", "scripts", "hooks", "workflows"] {
            for source in self.whole_tree.files_under(&join(root, dir))? {
                let path = below(&source, root).unwrap_or_default().to_owned();
                let mut add = |name: &str, label: String| {
                    found.push(Callable { name: name.to_owned(), label, source: source.clone() })
                };
                // A plain word, such as `reviewer`, is too often just that.
                let own_name = leaf(&path).trim_end_matches(".md");
                match dir {
                    "agents" if is_markdown(&path) && own_name.contains(['-', '_']) => {
                        add(own_name, format!("the agent {own_name}"))
                    }
                    "bin" if own_name.contains(['-', '_', '.']) => add(own_name, path.clone()),
                    _ => {}
                }
                add(&path, path.clone());
            }
        }
        Ok(found)
    }

    fn named_in_text(
        &self,
        skill: &Skill,
        callables: &[Callable],
        plugin_names: &[String],
    ) -> Result<BTreeSet<String>> {
        // After the rewrite, a path that resolves in the mount no longer ends as it did.
        let file = self.mounted.get(&format!("skills/{}/{SKILL_FILE}", skill.name));
        let text = file.and_then(|file| file.text.as_deref()).unwrap_or_default();
        let words: HashSet<_> = words(text).collect();
        let mut lacks = BTreeSet::new();

        for Callable { name, label, source } in callables {
            let is_its_own =
                || below(source, &skill.dir).is_some() || self.tree.is_file(&join(&skill.dir, name));
            if *name != skill.name && words.contains(name.as_str()) && !is_its_own() {
                lacks.insert(label.clone());
            }
        }

        for word in words {
            let Some((plugin, name)) = word.split_once(':') else { continue };
            // Under the pack's own id its skills keep their names, and the rest is still missing.
            let is_missing = |document: &Skill| match plugin == self.id {
                true => document.kind != PartKind::Skill && document.short_name() == name,
                false => document.name == word,
            };
            if plugin_names.iter().any(|known| known == plugin) || self.whole_documents.iter().any(is_missing)
            {
                lacks.insert(word.to_owned());
            }
        }

        if text.contains("\nagent:")
            && let Some(agent) = SkillFile::parse(text)?.text("agent")
            && self.whole_documents.iter().any(|it| it.kind == PartKind::Agent && it.short_name() == agent)
        {
            lacks.insert(format!("the agent {agent}"));
        }
        Ok(lacks)
    }

    /// The skill's own symlinks, and what its scripts name elsewhere in the plugin.
    fn reached_by_files(&self, skill: &Skill) -> Result<Vec<String>> {
        let mut reached = Vec::new();
        for path in self.whole_tree.files_under(&skill.dir)? {
            if !self.tree.is_file(&path) {
                reached.push(path);
            } else if !is_markdown(&path)
                && let Some(script) = self.tree.small_file(&path)?.filter(|bytes| !bytes.contains(&0))
            {
                let script = disk::decode(&script);
                let words = script.split(|c: char| !c.is_alphanumeric() && !"/._-${}".contains(c));
                reached.extend(words.filter_map(|word| self.left_behind(word, &path, skill)));
            }
        }
        Ok(reached.iter().filter_map(|path| below(path, &skill.plugin_root)).map(str::to_owned).collect())
    }

    /// What `word` in `script` names outside its skill, if the same word leads nowhere in the mount.
    fn left_behind(&self, word: &str, script: &str, skill: &Skill) -> Option<String> {
        for Reading { in_repository, in_mount } in readings(word, script, skill) {
            // JavaScript leaves the extension out.
            let spellings = [in_repository.clone(), format!("{in_repository}.js")];
            let Some(target) = spellings.into_iter().find(|path| self.whole_tree.kind(path).is_some()) else {
                continue;
            };
            let is_apart = below(&target, &skill.dir).is_none() && below(&skill.dir, &target).is_none();
            let is_mounted = in_mount.is_some_and(|place| self.mounts_anything_like(place));
            return (is_apart && !is_mounted).then_some(target);
        }
        None
    }

    fn mounts_anything_like(&self, start: String) -> bool {
        let next = self.mounted.range(start.clone()..).next();
        next.is_some_and(|(place, _)| place.starts_with(&start))
    }
}

/// Where a path in a script leads.
struct Reading {
    in_repository: String,
    in_mount: Option<String>,
}

/// A path starts from the plugin's root, or goes up from the script's directory or from the skill's.
fn readings(word: &str, script: &str, skill: &Skill) -> Vec<Reading> {
    let reading = |in_repository: &str, in_mount: &str, path: &str| {
        Some(Reading { in_repository: normalize(in_repository, path)?, in_mount: normalize(in_mount, path) })
    };
    if let Some((start, rest)) = word.split_once('/')
        && start.trim_end_matches('}').ends_with("PLUGIN_ROOT")
    {
        return Vec::from_iter(reading(&skill.plugin_root, "", rest));
    }

    let Some(upward) = word.find("../").map(|at| &word[at..]) else { return Vec::new() };
    let place = join("skills", &skill.name);
    let starts = [below(parent(script), &skill.dir).unwrap_or_default(), ""];
    starts.iter().filter_map(|from| reading(&join(&skill.dir, from), &join(&place, from), upward)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"/._-:".contains(c));
    words.map(|word| word.trim_start_matches(['.', '/']).trim_end_matches(['.', ':']))
}
