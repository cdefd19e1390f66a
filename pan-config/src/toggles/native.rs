//! The skills that harnesses find by themselves, in the home and the project.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::files;

/// A link to some huge tree must not hold a launch up.
const MAX_DIRECTORIES_PER_ROOT: usize = 10_000;
const CODEX_DEPTH: usize = 6;

pub struct NativeSkill {
    pub file: Utf8PathBuf,
    pub in_project: bool,
}

/// By directory name. Of two with one name, the first found stands for both, and the home comes first.
pub fn catalog(home: &Home, scope: &Scope) -> BTreeMap<String, NativeSkill> {
    let mut catalog = BTreeMap::new();
    let mut add = |harness, roots: Vec<Utf8PathBuf>, in_project| {
        for dir in roots.iter().flat_map(|root| searched_directories(harness, root)) {
            let file = dir.join(SKILL_FILE);
            if file.is_file() {
                catalog.entry(files::name(&dir).to_owned()).or_insert(NativeSkill { file, in_project });
            }
        }
    };
    for harness in Harness::ALL {
        add(harness, home_roots(home, harness, &harness.config_dir(home)), false);
    }
    for harness in Harness::ALL {
        add(harness, project_roots(scope, harness), true);
    }
    catalog
}

/// `names`, plus what those skills call themselves: Codex and Pi go by the frontmatter.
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
    let mut roots = BTreeSet::from_iter(home_roots(home, harness, config_dir));
    roots.extend(project_roots(scope, harness));
    if harness == Harness::Pi && scope.checkout.is_none() {
        // Outside git, nothing ends Pi's search upwards.
        roots.extend(scope.dir.ancestors().map(|dir| dir.join(".agents/skills")));
    }
    for dir in roots.iter().flat_map(|root| searched_directories(harness, root)) {
        if names.contains(files::name(&dir)) {
            all.extend(declared_name(&dir));
        }
    }
    all
}

fn declared_name(dir: &Utf8Path) -> Option<String> {
    let text = files::peek(&dir.join(SKILL_FILE))?;
    SkillFile::parse(&text).ok()?.name().map(str::to_owned)
}

fn home_roots(home: &Home, harness: Harness, config_dir: &Utf8Path) -> Vec<Utf8PathBuf> {
    let own = config_dir.join("skills");
    let shared = home.user().join(".agents/skills");
    match harness {
        Harness::Claude => vec![own],
        Harness::Codex => vec![own.join(".system"), own, shared],
        Harness::Pi => vec![own, shared],
    }
}

fn project_roots(scope: &Scope, harness: Harness) -> Vec<Utf8PathBuf> {
    let names: &[&str] = match harness {
        Harness::Claude => &[".claude/skills"],
        Harness::Codex => &[".agents/skills", ".codex/skills"],
        Harness::Pi => &[".agents/skills", ".pi/skills"],
    };
    let up_to_root = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
    let mut dirs: Vec<_> = up_to_root.map(Utf8Path::to_owned).chain(scope.project_dir()).collect();
    dirs.dedup();
    dirs.iter().flat_map(|dir| names.iter().map(|name| dir.join(name))).collect()
}

/// Every directory below `root` that `harness` would take for a skill if it held a `SKILL.md`.
fn searched_directories(harness: Harness, root: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut found = Vec::new();
    let mut followed_links = HashSet::new();
    let mut pending = VecDeque::from([(root.to_owned(), 1)]);
    while let Some((parent, depth)) = pending.pop_front() {
        for (dir, is_link) in subdirectories(&parent) {
            if is_passed_over(harness, files::name(&dir)) {
                continue;
            }
            // Links can form a loop.
            if looks_inside(harness, &dir, depth)
                && (!is_link || followed_links.insert(files::identity(&dir)))
            {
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

fn is_passed_over(harness: Harness, name: &str) -> bool {
    match harness {
        Harness::Claude => false,
        Harness::Codex => name.starts_with('.'),
        Harness::Pi => name.starts_with('.') || name == "node_modules",
    }
}

fn looks_inside(harness: Harness, dir: &Utf8Path, depth: usize) -> bool {
    match harness {
        Harness::Claude => false,
        Harness::Codex => depth < CODEX_DEPTH,
        Harness::Pi => !dir.join(SKILL_FILE).is_file(),
    }
}

/// Sorted, each with whether it is a link. Only a link costs a system call of its own.
fn subdirectories(parent: &Utf8Path) -> Vec<(Utf8PathBuf, bool)> {
    let mut dirs = Vec::new();
    for entry in parent.read_dir_utf8().into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            dirs.push((entry.into_path(), kind.is_symlink()));
        }
    }
    dirs.sort();
    dirs
}
