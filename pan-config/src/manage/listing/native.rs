//! The skills that harnesses find by themselves.

use std::collections::HashMap;

use super::{SkillRow, stored};
use crate::harness::native::{self, NativeSkill};
use crate::home::Home;
use crate::model::Skill;
use crate::scope::Scope;
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Blurb, SkillFile};
use crate::special;
use crate::state::{Decision, Levels, Source};
use crate::sys::files;

pub fn rows(home: &Home, scope: &Scope, levels: &Levels) -> Vec<SkillRow> {
    let mut hidden_by_pack = HashMap::new();
    for integration in special::ALL {
        let pack = integration.facts().known.id;
        hidden_by_pack.extend(integration.hidden_skills(scope, levels).into_iter().map(|name| (name, pack)));
    }
    let row = |(name, skill): (String, NativeSkill)| {
        let decision = match hidden_by_pack.get(&name).map(|pack| levels.pack(pack).source) {
            Some(Source::Own(level)) => Decision { enabled: false, source: Source::Pack(level) },
            _ => levels.native_skill(&name),
        };
        SkillRow {
            project_skill: skill.in_project,
            stored: stored(levels, std::slice::from_ref(&name), |values| &values.skills),
            listed_as: name.clone(),
            ..SkillRow::of(name.clone(), read(&name, &skill).unwrap_or_default(), decision)
        }
    };
    native::catalog(home, scope).into_iter().map(row).collect()
}

fn read(name: &str, skill: &NativeSkill) -> Option<Skill> {
    let file = SkillFile::parse(&files::peek(&skill.file)?).ok()?;
    let beside = files::peek(&skill.file.with_file_name(codex::FILE)).unwrap_or_default();
    let blurb = Blurb::of(&file, &CodexFile::parse(&beside));
    Some(Skill { description: file.summary(), tokens: file.listing_tokens(name), blurb, ..Skill::default() })
}
