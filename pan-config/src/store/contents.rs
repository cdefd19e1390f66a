//! A pack that has been read.

use std::io::Read;

use anyhow::{Context, Result};

use super::assemble::Options;
use super::known::Defaults;
use super::read::{read_document, read_skill};
use crate::model::{PartKind, Skill, Survey, Tree};
use crate::names::PackId;
use crate::skill::{SKILL_FILE, SkillFile};
use crate::sys::disk;

/// A pack's files together with their survey.
pub struct Contents {
    pub id: PackId,
    pub defaults: Defaults,
    pub tree: Tree,
    pub survey: Survey,
}

impl Contents {
    pub(crate) fn read_document(&self, skill: &Skill) -> Result<SkillFile> {
        if skill.is_gathered() {
            read_skill(&self.tree, &skill.dir)
        } else {
            read_document(&self.tree, skill)
        }
    }

    /// As a mount would hold it with consent.
    pub(crate) fn with_code_shown(&self, skill: &Skill) -> Result<String> {
        if !skill.is_gathered() {
            return Ok(self.read_document(skill)?.to_own_text());
        }
        let options = Options { skills: vec![skill.name.clone()], ..Options::everything(&self.survey) };
        let file = self.assemble(&options)?.files.remove(&format!("skills/{}/{SKILL_FILE}", skill.name));
        file.and_then(|file| file.text).with_context(|| format!("{} is left out to be safe", skill.name))
    }

    /// As its author wrote it, with nothing left out.
    pub fn original(&self, skill: &Skill) -> Result<String> {
        match self.tree.text(&skill.file)?.filter(|_| skill.declared.is_none()) {
            Some(text) => Ok(text),
            None => Ok(self.read_document(skill)?.to_own_text()),
        }
    }

    /// The text of an executable, unless it is a binary. Of any size, so that padding hides nothing.
    pub fn script(&self, path: &str) -> Result<Option<String>> {
        let mut bytes = Vec::new();
        let (mut file, _) = self.tree.open(path)?;
        file.by_ref().take(1 << 16).read_to_end(&mut bytes)?;
        if bytes.contains(&0) {
            return Ok(None);
        }
        file.read_to_end(&mut bytes)?;
        Ok(Some(disk::decode(&bytes)))
    }

    /// The other files in a skill's own directory.
    pub fn files_beside(&self, skill: &Skill) -> Result<Vec<String>> {
        let has_own_directory = skill.kind == PartKind::Skill && skill.dir != skill.plugin_root;
        let mut files = if has_own_directory { self.tree.files_under(&skill.dir)? } else { Vec::new() };
        files.retain(|file| *file != skill.file);
        Ok(files)
    }
}
