//! The text of one skill.

use crate::error::{problem, unknown};
use crate::harness::native;
use crate::home::Home;
use crate::model::Index;
use crate::names::SkillId;
use crate::scope::Scope;
use crate::settings::Config;
use crate::skill::SKILL_FILE;
use crate::state::Registry;
use crate::store::Cached;
use crate::store::assemble::Options;
use crate::sys::files;
use crate::text::enumerated;
use anyhow::{Result, bail};

/// A native skill's `SKILL.md`, or a pack skill's as it is mounted, with any code shown.
pub fn skill_text(home: &Home, scope: &Scope, name: &str) -> Result<String> {
    let Some(SkillId { pack: id, name: skill }) = SkillId::parse(name) else {
        let catalog = native::catalog(home, scope);
        let text = catalog.get(name).and_then(|skill| files::peek(&skill.file));
        return text
            .ok_or_else(|| unknown("skill", name, catalog.keys(), "pan skills list shows the skills"));
    };
    let registry = Registry::at(home, &Config::load(home)?, scope);
    let contents = Cached::open(home, registry.pack(id)?)?.contents()?;
    let (index, survey) = (Index::from(&contents.survey), &contents.survey);
    let found: Vec<_> = index.skills_called(skill).collect();
    let text = match found[..] {
        [] => None,
        [name] if survey.is_whole => {
            let documents = survey.skills.iter().filter(|document| document.name == *name);
            Some(
                documents
                    .map(|document| Ok(contents.read_document(document)?.to_own_text()))
                    .collect::<Result<_>>()?,
            )
        }
        [name] => {
            let mut files = contents
                .assemble(&Options { skills: vec![name.clone()], ..Options::everything(survey) })?
                .files;
            files.remove(&format!("skills/{name}/{SKILL_FILE}")).and_then(|file| file.text)
        }
        _ => {
            let names: Vec<_> = found.iter().map(|name| format!("{id}/{name}")).collect();
            let names = enumerated(names.iter().map(String::as_str), "or");
            bail!(problem(format_args!("several plugins have a {skill}"), format_args!("name one: {names}")))
        }
    };
    let known = survey.skills.iter().map(|skill| format!("{id}/{}", skill.name));
    text.ok_or_else(|| unknown("skill", name, known, "pan skills list shows the skills"))
}
