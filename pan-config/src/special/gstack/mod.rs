//! gstack: skills that call scripts by absolute path, and so are mounted from a render.

mod browser;
mod leftovers;
mod render;
mod runtime;
mod setup;
mod skill_map;

use anyhow::{Context, Result};
use skill_map::Class;

use super::runtime::{Leftovers, Runtime};
use super::seam::{Facts, Integration};
use crate::error::Hint;
use crate::git::Omitted;
use crate::model::{Discovery, Extracted, Kind, Known, Skill, Survey, Tree};
use crate::names::path::{join, leaf, parent};
use crate::settings::{Adapter, PackEntry, Projects};
use crate::skill::SKILL_FILE;
use crate::sys::programs;

const DISCLOSURE: &str = "gstack's own bash and bun scripts run from its directory in the pack cache, with \
    telemetry and update checks off. Its opt-in skills can send code to OpenAI (codex) or call paid or cloud APIs. \
    The optional browser runtime downloads npm packages and Chromium into browser/ there.";

/// Top-level directories that a render leaves out.
const UNRENDERED: [&str; 4] = [".git", ".github", "node_modules", "test"];

const FACTS: Facts = Facts {
    title: "gstack",
    known: Known {
        id: "gstack",
        url: "https://github.com/eltmon/gstack",
        upstream: "https://github.com/garrytan/gstack",
        adapter: Some(Adapter::GstackRuntime),
        disclosure: Some(DISCLOSURE),
        ..Known::CUSTOM
    },
    own_adapter: Some(Adapter::GstackRuntime),
    carries: &["hooks"],
    requires: Some("bun"),
    ..Facts::NONE
};

pub struct Gstack;

impl Integration for Gstack {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn discover(&self, tree: &Tree, found: &mut Discovery) {
        discover(tree, found);
    }

    fn amend(&self, tree: &Tree, survey: &mut Survey) -> Result<()> {
        survey.executables = executables(tree)?;
        Ok(())
    }

    fn runtime<'a>(&self, pack: &'a Extracted<'a>) -> Option<Box<dyn Runtime + 'a>> {
        Some(Box::new(render::Render { pack }))
    }

    fn check(&self, _entry: &PackEntry) -> Option<(&'static str, Result<String>)> {
        let version = programs::version_on_path("bun").context("gstack needs it");
        Some(("bun", version.hint("run npm install -g bun, or see https://bun.sh")))
    }

    fn leftovers(&self, projects: &Projects) -> Leftovers {
        leftovers::find(projects)
    }
}

/// A skill is named by its top-level directory, whatever its frontmatter says.
fn discover(tree: &Tree, found: &mut Discovery) {
    // `setup` renders the whole repository, whatever --path says.
    found.root.clear();
    let entries = tree.children("");
    for (dir, _) in entries.iter().filter(|(dir, _)| tree.is_file(&join(dir, SKILL_FILE))) {
        match skill_map::class_of(dir) {
            Some(Class::Mounted { opt_in, needs_browser }) => {
                found.skills.push(Skill {
                    name: dir.clone(),
                    dir: dir.clone(),
                    opt_in,
                    needs_browser,
                    ..Skill::default()
                });
            }
            Some(Class::Excluded(reason)) => found.skip(dir, reason),
            None => found.skip(dir, "unreviewed"),
        }
    }
    // gstack gives some skills a second name with a symlink, which a render leaves out.
    for Omitted { path, .. } in tree.omitted(&entries) {
        match skill_map::class_of(&path) {
            Some(Class::Excluded(reason)) => found.skip(&path, reason),
            _ if parent(&path).is_empty() || (leaf(&path) == SKILL_FILE && !parent(&path).contains('/')) => {
                found.searched.push(path);
            }
            _ => {}
        }
    }
}

/// Every script of the render, since any skill can call any of them.
fn executables(tree: &Tree) -> Result<Vec<String>> {
    let mut found = Vec::new();
    for (top, kind) in tree.children("").into_iter().filter(|(top, _)| !UNRENDERED.contains(&top.as_str())) {
        for path in if kind == Kind::File { vec![top] } else { tree.files_under(&top)? } {
            if path.ends_with(".sh") || tree.open(&path)?.1 {
                found.push(path);
            }
        }
    }
    Ok(found)
}
