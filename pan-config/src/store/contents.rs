//! A pack that has been read.

use anyhow::Result;

use super::known::Defaults;
use super::read::{read_document, read_skill};
use crate::model::{PartKind, Skill, Survey, Tree};
use crate::names::PackId;
use crate::skill::SkillFile;

/// A pack's files together with their survey.
pub struct Contents {
    pub id: PackId,
    pub defaults: Defaults,
    pub tree: Tree,
    pub survey: Survey,
}

impl Contents {
    pub(crate) fn read_document(&self, skill: &Skill) -> Result<SkillFile> {
        if self.survey.is_whole {
            read_document(&self.tree, skill)
        } else {
            read_skill(&self.tree, &skill.dir)
        }
    }

    /// As its author wrote it, with nothing left out.
    pub fn original(&self, skill: &Skill) -> Result<String> {
        match self.tree.text(&skill.file)?.filter(|_| skill.declared.is_none()) {
            Some(text) => Ok(text),
            None => Ok(self.read_document(skill)?.to_own_text()),
        }
    }

    /// The other files in a skill's own directory.
    pub fn files_beside(&self, skill: &Skill) -> Result<Vec<String>> {
        let has_own_directory = skill.kind == PartKind::Skill && skill.dir != skill.plugin_root;
        let mut files = if has_own_directory { self.tree.files_under(&skill.dir)? } else { Vec::new() };
        files.retain(|file| *file != skill.file);
        Ok(files)
    }
}
