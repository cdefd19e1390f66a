//! The files of a pack's plugins.

use anyhow::{Context, Result};

use super::{Assembled, Assembler, Options};
use crate::model::Plugin;
use crate::names::path::join;
use crate::store::quota::Quota;
use crate::store::{Contents, plugin};

impl Contents {
    pub(crate) fn assemble(&self, options: &Options) -> Result<Assembled> {
        let assembled = match &options.plugin {
            Some(name) => {
                let found = self.survey.plugins.iter().find(|plugin| plugin.name == *name);
                self.one(found.with_context(|| format!("{} has no plugin {name}", self.id))?, options)
            }
            None => self.all(options),
        };
        self.tree.checked(assembled)
    }

    fn one(&self, plugin: &Plugin, options: &Options) -> Result<Assembled> {
        if plugin.is_gathered { self.gathered(options) } else { plugin::assemble(self, plugin, options) }
    }

    fn gathered(&self, options: &Options) -> Result<Assembled> {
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

    fn all(&self, options: &Options) -> Result<Assembled> {
        let mut all = Assembled::default();
        let mut quota = Quota::default();
        for plugin in &self.survey.plugins {
            let Assembled { files, refused } = self.one(plugin, options)?;
            quota.add_files(&self.tree, &files)?;
            all.files.extend(files.into_iter().map(|(place, file)| (join(plugin.place(), &place), file)));
            all.refused.extend(refused);
        }
        Ok(all)
    }
}
