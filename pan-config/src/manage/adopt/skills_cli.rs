//! The lock files of the npm package `skills`. Neither has a commit.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use crate::harness::installed::read_json;
use crate::harness::{Installation, native};
use crate::home::Home;
use crate::scope::Scope;
use crate::text::shell_word;

pub fn installations(home: &Home, here: &Scope) -> Result<Vec<Installation>> {
    let moved = std::env::var("XDG_STATE_HOME")
        .ok()
        .map(|dir| Utf8PathBuf::from(dir).join("skills/.skill-lock.json"));
    let global = moved.filter(|file| file.exists()).unwrap_or(home.user().join(".agents/.skill-lock.json"));
    let mut found = listed_in(&global, None, |name| native::in_home(home, name))?;
    let root = here.root();
    found.extend(listed_in(&root.join("skills-lock.json"), Some(root), |name| {
        native::in_project(root, name)
    })?);
    Ok(found)
}

fn listed_in(
    lock: &Utf8Path,
    project: Option<&Utf8Path>,
    find_copy: impl Fn(&str) -> Option<Utf8PathBuf>,
) -> Result<Vec<Installation>> {
    let installation = |(name, record): (&String, &Value)| {
        let source = record["sourceUrl"].as_str().or(record["source"].as_str());
        let source = match record["sourceType"].as_str() {
            Some("local") => source.map(|path| project.unwrap_or("/".into()).join(path).into()),
            Some("github") => {
                source.map(|it| if it.contains(':') { it.into() } else { format!("https://github.com/{it}") })
            }
            Some("git" | "gitlab") => source.map(Into::into),
            _ => None,
        };
        Installation {
            installer: "the skills CLI",
            key: name.clone(),
            name: name.clone(),
            files: Some(name)
                .filter(|name| !name.contains('/'))
                .and_then(|name| find_copy(name))
                .unwrap_or_default(),
            source,
            reference: record["ref"].as_str().map(Into::into),
            project: project.map(Into::into),
            is_on: true,
            is_recorded_in_repository: project.is_some(),
            removal: format!(
                "npx skills remove {}{}",
                if project.is_some() { "" } else { "--global " },
                shell_word(name)
            ),
            ..Installation::default()
        }
    };
    Ok(read_json(lock)?["skills"].as_object().into_iter().flatten().map(installation).collect())
}
