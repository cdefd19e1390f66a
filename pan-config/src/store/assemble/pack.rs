//! The files of a pack, at either depth.

use anyhow::{Context, Result};

use super::{Assembled, Assembler, Options};
use crate::names::path::join;
use crate::store::quota::Quota;
use crate::store::{Contents, plugin};

impl Contents {
    pub(crate) fn assemble(&self, options: &Options) -> Result<Assembled> {
        let assembled =
            if self.survey.is_whole { self.assemble_plugins(options) } else { self.assemble_skills(options) };
        self.tree.checked(assembled)
    }

    fn assemble_skills(&self, options: &Options) -> Result<Assembled> {
        let mut assembler = Assembler::new(self, options);
        for skill in self.survey.skills.iter().filter(|skill| options.has(skill)) {
            assembler.add_skill(skill)?;
        }
        if let Some(skill) = self.survey.skills.first() {
            for extra in self.defaults.extras {
                assembler.bring(&join(&self.survey.root, extra), skill)?;
            }
        }
        assembler.finish(|_| false)
    }

    fn assemble_plugins(&self, options: &Options) -> Result<Assembled> {
        if let Some(name) = &options.plugin {
            let found = self.survey.plugins.iter().find(|plugin| plugin.name == *name);
            return plugin::assemble(
                self,
                found.with_context(|| format!("{} has no plugin {name}", self.id))?,
                options,
            );
        }
        let mut all = Assembled::default();
        let mut quota = Quota::default();
        for plugin in &self.survey.plugins {
            let Assembled { files, refused } = plugin::assemble(self, plugin, options)?;
            quota.add_files(&self.tree, &files)?;
            all.files.extend(files.into_iter().map(|(place, file)| (join(&plugin.name, &place), file)));
            all.refused.extend(refused);
        }
        Ok(all)
    }
}
