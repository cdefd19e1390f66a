//! The skills that harnesses find by themselves, in the home and the project.
//!
//! A harness passes over a skill or a directory that it cannot read, so these searches do too.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use camino::{Utf8Path, Utf8PathBuf};

use super::Harness;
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

pub struct NativeSkill {
    pub file: Utf8PathBuf,
    pub in_project: bool,
}

/// By directory name. Of two with one name, the first found stands for both, and the home comes first.
pub fn catalog(home: &Home, scope: &Scope) -> BTreeMap<String, NativeSkill> {
    let mut catalog = BTreeMap::new();
    let mut add = |harness, roots: Vec<Utf8PathBuf>, in_project| {
        for dir in roots.iter().flat_map(|root| searched_directories(harness, root)) {
            if is_skill(&dir) {
                let file = dir.join(SKILL_FILE);
                catalog.entry(files::name(&dir).to_owned()).or_insert(NativeSkill { file, in_project });
            }
        }
    };
    let in_use: Vec<_> = Harness::in_use(home).collect();
    for &harness in &in_use {
        add(harness, home_roots(home, harness, &harness.config_dir(home)), false);
    }
    for harness in in_use {
        add(harness, project_roots(scope, harness), true);
    }
    catalog
}

/// The `SKILL.md` of each skill that `harness` finds, by directory name.
pub fn seen_by(
    home: &Home,
    scope: &Scope,
    harness: Harness,
    config_dir: &Utf8Path,
) -> BTreeMap<String, Utf8PathBuf> {
    let dirs = all_directories(home, scope, harness, config_dir).into_iter();
    dirs.filter(|dir| is_skill(dir)).map(|dir| (files::name(&dir).to_owned(), dir.join(SKILL_FILE))).collect()
}

/// Where any harness looks for the skills of `project`, or else for the user's own.
pub fn roots(home: &Home, project: Option<&Utf8Path>) -> Vec<Utf8PathBuf> {
    let roots_of = |harness: Harness| match project {
        Some(dir) => harness.facts().skills.in_project.iter().map(|root| dir.join(root)).collect(),
        None => home_roots(home, harness, &harness.config_dir(home)),
    };
    Harness::all().flat_map(roots_of).collect()
}

/// `names`, plus what those skills call themselves in their frontmatter.
pub fn with_declared_names(
    home: &Home,
    scope: &Scope,
    harness: Harness,
    config_dir: &Utf8Path,
    names: &BTreeSet<String>,
) -> BTreeSet<String> {
    let mut all = names.clone();
    if names.is_empty() {
        return all;
    }
    for dir in all_directories(home, scope, harness, config_dir) {
        if names.contains(files::name(&dir)) {
            all.extend(declared_name(&dir));
        }
    }
    all
}

/// Whether `harness`, with this configuration directory, has a skill in a directory called `name`.
pub fn has(home: &Home, scope: &Scope, harness: Harness, config_dir: &Utf8Path, name: &str) -> bool {
    let dirs = all_directories(home, scope, harness, config_dir);
    dirs.iter().any(|dir| files::name(dir) == name && is_skill(dir))
}

/// The names of the skills at the real paths `dirs`, but for those that hiding would cost a namesake.
pub fn found_only_at(
    home: &Home,
    scope: &Scope,
    harness: Harness,
    config_dir: &Utf8Path,
    dirs: &[&Utf8Path],
) -> Vec<String> {
    if dirs.is_empty() {
        return Vec::new();
    }
    let found = all_directories(home, scope, harness, config_dir);
    let is_alone = |name: &&str| {
        let mut namesakes = found.iter().filter(|dir| files::name(dir) == *name).peekable();
        namesakes.peek().is_some() && namesakes.all(|dir| dirs.contains(&&*files::real_path(dir)))
    };
    dirs.iter().map(|dir| files::name(dir)).filter(is_alone).map(str::to_owned).collect()
}

fn all_directories(home: &Home, scope: &Scope, harness: Harness, config_dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut roots = BTreeSet::from_iter(home_roots(home, harness, config_dir));
    roots.extend(project_roots(scope, harness));
    if scope.checkout.is_none() {
        for name in harness.facts().skills.above {
            roots.extend(scope.dir.ancestors().map(|dir| dir.join(name)));
        }
    }
    roots.iter().flat_map(|root| searched_directories(harness, root)).collect()
}

/// What the skills that `harness` finds, also under `further_roots`, call themselves.
pub(super) fn declared_names(
    home: &Home,
    scope: &Scope,
    harness: Harness,
    config_dir: &Utf8Path,
    further_roots: &[Utf8PathBuf],
) -> HashSet<String> {
    let mut dirs = all_directories(home, scope, harness, config_dir);
    dirs.extend(further_roots.iter().flat_map(|root| searched_directories(harness, root)));
    dirs.iter().filter_map(|dir| declared_name(dir)).collect()
}

/// The directory names of the project's skills that `harness` finds.
pub fn of_project(scope: &Scope, harness: Harness) -> BTreeSet<String> {
    let dirs =
        project_roots(scope, harness).into_iter().flat_map(|root| searched_directories(harness, &root));
    dirs.filter(|dir| is_skill(dir)).map(|dir| files::name(&dir).to_owned()).collect()
}

pub(super) fn declared_name(dir: &Utf8Path) -> Option<String> {
    let text = disk::read_lossy(&dir.join(SKILL_FILE)).ok()??;
    SkillFile::parse(&text).ok()?.name().map(str::to_owned)
}

fn is_skill(dir: &Utf8Path) -> bool {
    disk::is_file(&dir.join(SKILL_FILE)).unwrap_or(false)
}

fn home_roots(home: &Home, harness: Harness, config_dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let search = &harness.facts().skills;
    let own = search.in_config.iter().map(|name| config_dir.join(name));
    own.chain(search.in_home.iter().map(|name| home.user().join(name))).collect()
}

fn project_roots(scope: &Scope, harness: Harness) -> Vec<Utf8PathBuf> {
    let names = harness.facts().skills.in_project;
    let up_to_root = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
    let mut dirs: Vec<_> = up_to_root.map(Utf8Path::to_owned).chain(scope.project_dir()).collect();
    dirs.dedup();
    dirs.iter().flat_map(|dir| names.iter().map(|name| dir.join(name))).collect()
}

/// Every directory below `root` that `harness` would take for a skill if it held a `SKILL.md`.
fn searched_directories(harness: Harness, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let search = &harness.facts().skills;
    let mut found = Vec::new();
    let mut followed_links = HashSet::new();
    let mut pending = VecDeque::from([(root.to_owned(), 1)]);
    while let Some((parent, depth)) = pending.pop_front() {
        for (dir, is_link) in subdirectories(&parent) {
            if (search.passes_over)(files::name(&dir)) {
                continue;
            }
            let looks_inside = depth < search.depth && (search.looks_inside_skills || !is_skill(&dir));
            // Links can form a loop.
            if looks_inside && (!is_link || followed_links.insert(files::identity(&dir))) {
                pending.push_back((dir.clone(), depth + 1));
            }
            found.push(dir);
        }
        if found.len() >= MAX_DIRECTORIES_PER_ROOT {
            break;
        }
    }
    found
}

/// Sorted, each with whether it is a link. Only a link costs a system call of its own.
fn subdirectories(parent: &Utf8Path) -> Vec<(Utf8PathBuf, bool)> {
    let mut dirs = Vec::new();
    for (name, kind) in disk::entries(parent).unwrap_or_default() {
        let path = parent.join(name);
        if kind.is_dir() || (kind.is_symlink() && disk::is_dir(&path).unwrap_or(false)) {
            dirs.push((path, kind.is_symlink()));
        }
    }
    dirs
}
