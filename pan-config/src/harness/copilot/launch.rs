//! A launch: variables for skills and context, and `--plugin-dir` for the rest.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::{Result, ensure};
use camino::Utf8PathBuf;
use serde_json::json;

use super::{own_hooks, servers, translate};
use crate::harness::arguments::{self, has_flag};
use crate::harness::draft::{NO_CONTEXT, NO_OVERRIDES};
use crate::harness::{Draft, NO_PACKS};
use crate::model::Mount;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::env;

const PLUGIN_DIR: &str = "--plugin-dir";

pub const FLAGS: &[&str] = &[PLUGIN_DIR, servers::MCP_CONFIG];

const SKILL_DIRS: &str = "COPILOT_SKILLS_DIRS";
const INSTRUCTION_DIRS: &str = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";

/// A prompt always follows a flag, so a plain first word is a subcommand, be it Copilot's or AWS's.
pub fn starts_agent(args: &[OsString]) -> bool {
    args.first().is_none_or(|first| first.as_encoded_bytes().starts_with(b"-"))
        && !has_flag(args, &["-h", "--help", "-v", "--version"])
}

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    if let Some(mount) = mount {
        let skill_dirs = draft.skill_dirs(mount, &own_list(SKILL_DIRS));
        let added = skill_dirs.and_then(|dirs| add_to(draft, SKILL_DIRS, dirs));
        draft.journal.attempt(NO_PACKS, added);
    }

    let plugins = draft.launch_files(mount, translate::PLUGIN);
    if !plugins.is_empty() && draft.can_use(PLUGIN_DIR, "agents and hooks not applied") {
        // Of two such plugins with one name Copilot takes the first, and says so.
        let last_given = arguments::values(draft.args, &[PLUGIN_DIR]).pop();
        draft.insert(last_given.map_or(0, |given| given.index + 1), PLUGIN_DIR, plugins);
    }
    own_hooks::apply(draft, mount);
    servers::apply(draft, mount);
    hide(draft);

    if !draft.additions.context.is_empty() {
        // The empty line keeps a rule at the start from passing for frontmatter.
        let tree = [("overdeck.instructions.md".to_owned(), format!("\n{}\n", draft.additions.context))];
        let stored = draft.journal.store_tree(draft.home, &tree);
        let added = stored.and_then(|dir| add_to(draft, INSTRUCTION_DIRS, vec![dir]));
        draft.journal.attempt(NO_CONTEXT, added);
    }
}

/// Those of the hidden skills that Copilot has, by each name that it may know them by.
fn names_to_hide(draft: &Draft<'_>) -> Result<BTreeSet<String>> {
    let mut hidden = draft.additions.hidden_skills.clone();
    if !hidden.is_empty() {
        let present = draft.native_skills().files()?;
        hidden.retain(|name| present.contains_key(name));
    }
    draft.native_skills().with_declared_names(&hidden)
}

/// A plugin's skill takes the place of a personal one with its name. Ours are stubs that nobody can invoke.
fn hide(draft: &mut Draft<'_>) {
    let home = draft.home;
    let hidden = names_to_hide(draft);
    let hidden = draft.journal.attempt(NO_OVERRIDES, hidden).unwrap_or_default();
    if hidden.is_empty() || !draft.can_use(PLUGIN_DIR, NO_OVERRIDES) {
        return;
    }
    let mut tree = vec![(translate::MANIFEST.to_owned(), json!({"name": "overdeck-hidden"}).to_string())];
    for name in hidden {
        let mut stub = SkillFile::of("Off here. pan skills list says why.", String::new());
        stub.disable();
        tree.push((format!("skills/{}/{SKILL_FILE}", tree.len()), stub.to_text(&name)));
    }
    let dir = draft.journal.store_tree(home, &tree);
    let dir = draft.journal.attempt(NO_OVERRIDES, dir);
    draft.prepend(PLUGIN_DIR, dir);
}

fn own_list(variable: &str) -> Vec<Utf8PathBuf> {
    env::variable(variable)
        .unwrap_or_default()
        .split(',')
        .filter(|dir| !dir.is_empty())
        .map(Into::into)
        .collect()
}

fn add_to(draft: &mut Draft<'_>, variable: &str, dirs: Vec<Utf8PathBuf>) -> Result<()> {
    if dirs.is_empty() {
        return Ok(());
    }
    ensure!(
        dirs.iter().all(|dir| !dir.as_str().contains(',')),
        "{variable} cannot hold a path with a comma; set OVERDECK_HOME to one without"
    );
    let all: Vec<_> = own_list(variable).into_iter().chain(dirs).map(String::from).collect();
    draft.env.insert(variable.into(), all.join(","));
    Ok(())
}
