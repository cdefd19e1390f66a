//! The skills that harnesses find by themselves, in the home and the project.
//!
//! A harness passes over a skill or a directory that is closed to it, so these searches do too.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::home::Home;
use crate::scope::Scope;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::{disk, files};

/// A link to some huge tree must not hold a launch up.
const MAX_DIRECTORIES_PER_ROOT: usize = 10_000;

/// Where a harness looks for skills.
pub struct SkillSearch {
    /// From its configuration directory.
    pub in_config: &'static [&'static str],
    /// From the user's home.
    pub in_home: &'static [&'static str],
    /// From each directory between the working one and the top of the project.
    pub in_project: &'static [&'static str],
    /// Outside git, from each directory above the working one.
    pub above: &'static [&'static str],
    /// How many directories down from each of those.
    pub depth: usize,
    pub looks_inside_skills: bool,
    pub passes_over: fn(&str) -> bool,
}

/// The skills of one harness, started in one place.
#[derive(Clone, Copy)]
pub struct NativeSkills<'a> {
    pub home: &'a Home,
    pub scope: &'a Scope,
    pub search: &'a SkillSearch,
    pub config_dir: &'a Utf8Path,
}

impl NativeSkills<'_> {
    /// The `SKILL.md` of each, by directory name.
    pub fn files(self) -> Result<BTreeMap<String, Utf8PathBuf>> {
        let dirs = skills_among(self.directories()?)?;
        Ok(dirs.iter().map(|dir| (files::name(dir).to_owned(), dir.join(SKILL_FILE))).collect())
    }

    /// The directory names of the project's.
    pub fn of_project(self) -> Result<BTreeSet<String>> {
        let dirs = directories_under(self.search, project_roots(self.scope, self.search))?;
        Ok(skills_among(dirs)?.iter().map(|dir| files::name(dir).to_owned()).collect())
    }

    /// Whether one is in a directory called `name`.
    pub fn has(self, name: &str) -> Result<bool> {
        let mut dirs = self.directories()?;
        dirs.retain(|dir| files::name(dir) == name);
        Ok(!skills_among(dirs)?.is_empty())
    }

    /// `names`, plus what the skills in directories of those names call themselves.
    pub fn with_declared_names(self, names: &BTreeSet<String>) -> Result<BTreeSet<String>> {
        let mut all = names.clone();
        if names.is_empty() {
            return Ok(all);
        }
        for dir in self.directories()? {
            if names.contains(files::name(&dir)) {
                all.extend(declared_name(&dir)?);
            }
        }
        Ok(all)
    }

    /// What they call themselves, with those under `further_roots`.
    pub(super) fn declared_names(self, further_roots: &[Utf8PathBuf]) -> Result<HashSet<String>> {
        let mut dirs = self.directories()?;
        dirs.extend(directories_under(self.search, further_roots)?);
        dirs.iter().filter_map(|dir| declared_name(dir).transpose()).collect()
    }

    /// The names of those at the real paths `dirs`, but for those that hiding would cost a namesake.
    pub fn found_only_at(self, dirs: &[&Utf8Path]) -> Result<Vec<String>> {
        if dirs.is_empty() {
            return Ok(Vec::new());
        }
        let found = self.directories()?;
        let is_alone = |name: &&str| {
            let mut namesakes = found.iter().filter(|dir| files::name(dir) == *name).peekable();
            namesakes.peek().is_some() && namesakes.all(|dir| dirs.contains(&&*files::real_path(dir)))
        };
        Ok(dirs.iter().map(|dir| files::name(dir)).filter(is_alone).map(str::to_owned).collect())
    }

    fn directories(self) -> Result<Vec<Utf8PathBuf>> {
        let Self { home, scope, search, config_dir } = self;
        let mut roots = BTreeSet::from_iter(home_roots(home, search, config_dir));
        roots.extend(project_roots(scope, search));
        if scope.checkout.is_none() {
            for name in search.above {
                roots.extend(scope.dir.ancestors().map(|dir| dir.join(name)));
            }
        }
        directories_under(search, roots)
    }
}

pub(super) fn declared_name(dir: &Utf8Path) -> Result<Option<String>> {
    let text = disk::or_passed_over(disk::read_lossy(&dir.join(SKILL_FILE)))?;
    Ok(text.and_then(|text| SkillFile::parse(&text).ok()?.name().map(str::to_owned)))
}

fn is_skill(dir: &Utf8Path) -> Result<bool> {
    disk::or_passed_over(disk::is_file(&dir.join(SKILL_FILE)))
}

pub(super) fn skills_among(dirs: Vec<Utf8PathBuf>) -> Result<Vec<Utf8PathBuf>> {
    let mut skills = Vec::new();
    for dir in dirs {
        if is_skill(&dir)? {
            skills.push(dir);
        }
    }
    Ok(skills)
}

pub(super) fn home_roots(home: &Home, search: &SkillSearch, config_dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let own = search.in_config.iter().map(|name| config_dir.join(name));
    own.chain(search.in_home.iter().map(|name| home.user().join(name))).collect()
}

pub(super) fn project_roots(scope: &Scope, search: &SkillSearch) -> Vec<Utf8PathBuf> {
    let names = search.in_project;
    let up_to_root = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
    let mut dirs: Vec<_> = up_to_root.map(Utf8Path::to_owned).chain(scope.project_dir()).collect();
    dirs.dedup();
    dirs.iter().flat_map(|dir| names.iter().map(|name| dir.join(name))).collect()
}

/// Every directory below `roots` that the harness would take for a skill if it held a `SKILL.md`.
pub(super) fn directories_under(
    search: &SkillSearch,
    roots: impl IntoIterator<Item = impl AsRef<Utf8Path>>,
) -> Result<Vec<Utf8PathBuf>> {
    let mut found = Vec::new();
    for root in roots {
        found.extend(walk(search, root.as_ref())?);
    }
    Ok(found)
}

fn walk(rules: &SkillSearch, root: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    let mut found = Vec::new();
    let mut followed_links = HashSet::new();
    let mut pending = VecDeque::from([(root.to_owned(), 1)]);
    while let Some((parent, depth)) = pending.pop_front() {
        for (dir, is_link) in subdirectories(&parent)? {
            if (rules.passes_over)(files::name(&dir)) {
                continue;
            }
            let looks_inside = depth < rules.depth && (rules.looks_inside_skills || !is_skill(&dir)?);
            // Links can form a loop.
            if looks_inside && (!is_link || followed_links.insert(disk::status(&dir)?.identity)) {
                pending.push_back((dir.clone(), depth + 1));
            }
            found.push(dir);
        }
        if found.len() >= MAX_DIRECTORIES_PER_ROOT {
            break;
        }
    }
    Ok(found)
}

/// Sorted, each with whether it is a link. Only a link costs a system call of its own.
fn subdirectories(parent: &Utf8Path) -> Result<Vec<(Utf8PathBuf, bool)>> {
    let mut dirs = Vec::new();
    for (name, kind) in disk::or_passed_over(disk::entries(parent))? {
        let path = parent.join(name);
        if kind.is_dir() || (kind.is_symlink() && disk::or_passed_over(disk::is_dir(&path))?) {
            dirs.push((path, kind.is_symlink()));
        }
    }
    Ok(dirs)
}
