//! The skills that harnesses find by themselves, in the home and the project.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};

use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::files;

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
    let mut catalog = BTreeMap::new();
    for (root, in_project) in roots(home, scope) {
        for dir in files::children(&root) {
            let file = dir.join(SKILL_FILE);
            if file.is_file() {
                catalog.entry(files::name(&dir).to_owned()).or_insert(NativeSkill { file, in_project });
            }
        }
    }
    catalog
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
