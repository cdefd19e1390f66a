//! The skills that harnesses find by themselves, in the home and the project.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::files;

const GROUP_DEPTH: usize = 3;

pub struct NativeSkill {
    pub file: Utf8PathBuf,
    pub in_project: bool,
}

/// Each directory of skills, and whether it belongs to the project.
fn roots(home: &Home, scope: &Scope) -> Vec<(Utf8PathBuf, bool)> {
    let in_home =
        Harness::ALL.map(|harness| harness.config_dir(home)).into_iter().chain([home.user().join(".agents")]);
    let up_to_root = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
    let mut dirs: Vec<_> = up_to_root.map(Utf8Path::to_owned).chain(scope.project_dir()).collect();
    dirs.dedup();
    let in_project =
        dirs.iter().flat_map(|dir| [".claude", ".agents", ".codex", ".pi"].map(|name| dir.join(name)));
    let all = in_home.map(|dir| (dir, false)).chain(in_project.map(|dir| (dir, true)));
    all.map(|(dir, in_project)| (dir.join("skills"), in_project)).collect()
}

/// By directory name. Of two with one name, the first found stands for both.
pub fn catalog(home: &Home, scope: &Scope) -> BTreeMap<String, NativeSkill> {
    let (mut catalog, claude_root) = (BTreeMap::new(), Harness::Claude.config_dir(home).join("skills"));
    for (root, in_project) in roots(home, scope) {
        // Claude Code looks one level down. Codex and Pi also look inside groups.
        let depth = if root.ends_with(".claude/skills") || root == claude_root { 1 } else { GROUP_DEPTH };
        for dir in skill_directories(&root, depth) {
            let skill = NativeSkill { file: dir.join(SKILL_FILE), in_project };
            catalog.entry(files::name(&dir).to_owned()).or_insert(skill);
        }
    }
    catalog
}

fn skill_directories(root: &Utf8Path, depth: usize) -> Vec<Utf8PathBuf> {
    let within = |dir: Utf8PathBuf| match dir.join(SKILL_FILE).is_file() {
        true => vec![dir],
        false if depth > 1 && !dir.ends_with("node_modules") => skill_directories(&dir, depth - 1),
        false => Vec::new(),
    };
    files::children(root).into_iter().flat_map(within).collect()
}

/// `names`, plus what those skills call themselves: Codex and Pi go by the frontmatter.
pub fn with_declared_names(home: &Home, scope: &Scope, names: &BTreeSet<String>) -> BTreeSet<String> {
    let mut all = names.clone();
    if !names.is_empty() {
        for (root, _) in roots(home, scope) {
            let texts = names.iter().filter_map(|name| files::peek(&root.join(name).join(SKILL_FILE)));
            all.extend(texts.filter_map(|text| SkillFile::parse(&text).ok()?.name().map(str::to_owned)));
        }
    }
    all
}
