//! The places in a plugin that a harness loads by itself.

use super::documents::DIRECTORIES;
use super::parts;
use crate::model::{Plugin, Skill};
use crate::names::path::{below, leaf, parent};
use crate::skill::SKILL_FILE;
use crate::store::manifest::{CLAUDE_MANIFEST, CODEX_MANIFEST};

/// Other manifests, and what they would bring in by default.
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    CLAUDE_MANIFEST, CODEX_MANIFEST, ".claude-plugin/marketplace.json", ".cursor-plugin/plugin.json", "plugin.json",
    "mcp.json", "hooks.json", ".app.json",
];

/// Whether a harness reads `rest`, a path in a plugin, for its manifest or its code.
pub fn is_manifest_or_code(rest: &str) -> bool {
    let rest = folded(rest);
    MANIFESTS.contains(&rest.as_str()) || parts::ALL.iter().any(|part| (part.is_loaded)(&rest))
}

/// As a file system that ignores case sees it.
pub fn folded(path: &str) -> String {
    unicase::UniCase::new(path).to_folded_case()
}

/// Whether Claude Code could load `source` by itself.
pub fn is_loaded(plugin: &Plugin, skills: &[&Skill], source: &str) -> bool {
    let rest = below(source, &plugin.root).unwrap_or_default();
    if is_manifest_or_code(rest) {
        return true;
    }
    let rest = folded(rest);
    let listed = |key| plugin.paths.get(key).into_iter().flatten().map(|path| folded(path));
    if leaf(&rest) == folded(SKILL_FILE) {
        let (dir, mut roots) = (parent(&rest), listed("skills").chain([DIRECTORIES[0].into()]));
        let is_own = |root: &str| skills.iter().any(|skill| below(&skill.dir, &plugin.root) == Some(root));
        if dir.is_empty() || roots.any(|root| dir == root || (parent(dir) == root && !is_own(&root))) {
            return true;
        }
    }
    // It looks no further in a directory of commands that is a skill.
    let is_in_skill = |root: &str| {
        let holds_it =
            |skill: &&Skill| below(source, &skill.dir).is_some() && folded(source) != folded(&skill.file);
        let mut dirs =
            skills.iter().copied().filter(holds_it).filter_map(|skill| below(&skill.dir, &plugin.root));
        dirs.any(|dir| below(&folded(dir), root).is_some())
    };
    let mut commands = listed("commands").chain([DIRECTORIES[1].into()]);
    let mut others = listed("outputStyles").chain(DIRECTORIES[2..].iter().map(|dir| (*dir).to_owned()));
    rest.ends_with(".md")
        && (commands.any(|root| below(&rest, &root).is_some() && !is_in_skill(&root))
            || others.any(|root| below(&rest, &root).is_some()))
}
