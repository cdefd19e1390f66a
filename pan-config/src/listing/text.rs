//! The text of one skill.

use anyhow::{Result, bail};

use crate::error::{problem, unknown};
use crate::harness::across;
use crate::model::Index;
use crate::names::SkillId;
use crate::scope::Scope;
use crate::settings::Settings;
use crate::state::Registry;
use crate::store::Cached;
use crate::sys::disk;
use crate::text::enumerated;

/// A native skill's `SKILL.md`, or a pack skill's as it is mounted, with any code shown.
pub fn skill_text(settings: &Settings, scope: &Scope, name: &str) -> Result<String> {
    let home = &settings.home;
    let Some(SkillId { pack: id, name: skill }) = SkillId::parse(name) else {
        let catalog = across::native_skills(home, scope)?;
        let text = catalog.get(name).map_or(Ok(None), |skill| disk::read_lossy(&skill.file))?;
        return text
            .ok_or_else(|| unknown("skill", name, catalog.keys(), "pan skills list shows the skills"));
    };
    let registry = Registry::at(settings, scope)?;
    let contents = Cached::open(home, registry.pack(id)?)?.contents()?;
    let (index, survey) = (Index::from(&contents.survey), &contents.survey);
    let found: Vec<_> = index.skills_called(skill).collect();
    let text = match found[..] {
        [] => None,
        [name] => {
            let documents = survey.skills.iter().filter(|document| document.name == *name);
            Some(documents.map(|document| contents.with_code_shown(document)).collect::<Result<_>>()?)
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
