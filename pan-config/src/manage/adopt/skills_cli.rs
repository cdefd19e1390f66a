//! What the npm package `skills` has installed. Neither of its lock files has a commit.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::Hint;
use crate::harness::{Installation, across};
use crate::home::Home;
use crate::scope::Scope;
use crate::skill::SKILL_FILE;
use crate::sys::{disk, env};
use crate::text::shell_word;

pub const INSTALLER: &str = "the skills CLI";

#[derive(Deserialize)]
struct Lock {
    /// By the name in each skill's frontmatter.
    skills: Map<String, Value>,
}

pub fn installations(home: &Home, here: &Scope) -> Result<Vec<Installation>> {
    let mut found = listed_in(home, &global_lock(home)?, None)?;
    found.extend(listed_in(home, &here.root().join("skills-lock.json"), Some(here.root()))?);
    Ok(found)
}

fn global_lock(home: &Home) -> Result<Utf8PathBuf> {
    if let Some(state) = env::variable("XDG_STATE_HOME") {
        let moved = Utf8Path::new(&state).join("skills/.skill-lock.json");
        if disk::exists(&moved)? {
            return Ok(moved);
        }
    }
    Ok(home.user().join(".agents/.skill-lock.json"))
}

fn listed_in(home: &Home, file: &Utf8Path, project: Option<&Utf8Path>) -> Result<Vec<Installation>> {
    let Some(text) = disk::read_lossy(file)? else { return Ok(Vec::new()) };
    let lock: Lock = serde_json::from_str(&text)
        .with_context(|| format!("cannot read {file}"))
        .hint("correct that file")?;

    let global = if project.is_some() { "" } else { "--global " };
    let mut installations = Vec::new();
    for (name, record) in &lock.skills {
        installations.push(Installation {
            installer: INSTALLER,
            key: name.clone(),
            name: name.clone(),
            files: copies(home, project, name)?.into_iter().next().unwrap_or_default(),
            source: repository_of(record, project),
            reference: record["ref"].as_str().map(Into::into),
            project: project.map(Into::into),
            is_on: true,
            is_recorded_in_repository: project.is_some(),
            removal: format!("npx skills remove {global}{}", shell_word(name)),
            ..Installation::default()
        });
    }
    Ok(installations)
}

fn repository_of(record: &Value, project: Option<&Utf8Path>) -> Option<String> {
    let source = record["sourceUrl"].as_str().or(record["source"].as_str())?;
    match record["sourceType"].as_str()? {
        "local" => Some(project.unwrap_or("/".into()).join(source).into()),
        "github" if !source.contains(':') => Some(format!("https://github.com/{source}")),
        "github" | "git" | "gitlab" => Some(source.into()),
        _ => None,
    }
}

/// The real path of each copy of the skill `name` that some harness finds, in `project` or else in the home.
pub fn copies(home: &Home, project: Option<&Utf8Path>, name: &str) -> Result<Vec<Utf8PathBuf>> {
    let mut copies = Vec::new();
    for root in across::skill_roots(home, project) {
        let Some(dir) = disk::real(&root.join(directory_of(name)))? else { continue };
        if !copies.contains(&dir) && disk::is_file(&dir.join(SKILL_FILE))? {
            copies.push(dir);
        }
    }
    Ok(copies)
}

/// As `skills` derives it from a skill's name.
pub fn directory_of(name: &str) -> String {
    let name = name.to_lowercase();
    let is_kept = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_';
    let words: Vec<_> = name.split(|c| !is_kept(c)).filter(|word| !word.is_empty()).collect();
    match words.join("-").trim_matches(['.', '-']) {
        "" => "unnamed-skill".into(),
        directory => directory.into(),
    }
}
