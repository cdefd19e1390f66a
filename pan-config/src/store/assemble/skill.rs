//! The two files of a skill that harnesses act on, written anew and passed through the guard.

use anyhow::{Context, Result};

use super::Options;
use super::linker::Linker;
use crate::harness::Adapted;
use crate::model::{File, Files, Skill};
use crate::names::path::{join, leaf};
use crate::skill::codex::{self, CodexFile};
use crate::skill::{Finding, SKILL_FILE, SkillFile, guard, keys};
use crate::special;
use crate::store::Contents;
use crate::store::read::read_codex_file;

/// A skill after every rewrite that is the same in all mounts.
pub struct Prepared<'a> {
    pack: &'a Contents,
    skill: &'a Skill,
    file: SkillFile,
    codex: CodexFile,
    /// Its directory in the unit.
    dir: String,
}

/// The skill's code as a mount would hold it, which is what a person is asked about.
pub fn code_of(pack: &Contents, skill: &Skill) -> Result<Vec<Finding>> {
    Ok(Prepared::read(pack, skill, &mut Linker::inside(pack, skill))?.code())
}

impl<'a> Prepared<'a> {
    pub fn read(pack: &'a Contents, skill: &'a Skill, linker: &mut Linker<'_>) -> Result<Self> {
        let mut file = pack.read_document(skill)?;
        let mut codex = read_codex_file(&pack.tree, &skill.dir)?;
        if let Some(integration) = special::with_adapter(pack.survey.adapter) {
            integration.rewrite(&mut file.body);
        }
        if file.is_manual_only() {
            codex.make_manual_only();
        }
        let source = &skill.file;
        file.body = linker.relink(&file.body, source);
        file.fields.rewrite_code(&mut |text| linker.relink(text, source));
        Ok(Self { pack, skill, file, codex, dir: linker.skill_place() })
    }

    pub fn body(&self) -> &str {
        &self.file.body
    }

    fn code(&self) -> Vec<Finding> {
        [self.file.code(), self.codex.fields.code()].concat()
    }

    /// Fails if the guard does not pass the final text.
    pub fn into_files(self, options: &Options) -> Result<Files> {
        let mut allowed = match options.allow_code {
            false => Vec::new(),
            // Its own `setup` wrote these files, and the user agreed to run that.
            true if self.pack.survey.adapter.is_runtime() => self.code(),
            true => self.skill.code.clone(),
        };
        let Self { pack, skill, mut file, mut codex, dir } = self;
        if options.is_manual(skill) {
            file.leave_to_user();
            codex.make_manual_only();
        }
        if options.fills_in_paths {
            let skill_dir = join(&options.plugin_dir, &dir);
            let fill_in = |text: &str| options.fill_in(text, &skill_dir);
            file.body = fill_in(&file.body);
            let filled: Vec<_> =
                allowed.iter().map(|it| Finding::new(&it.kind, fill_in(&it.detail))).collect();
            allowed.extend(filled);
        }
        // A harness that a plugin is translated for runs none of a `SKILL.md`.
        if !options.allow_code || options.translated_for.is_some() {
            file.withhold_code();
        }
        if !options.allow_code {
            codex.fields.withhold_code();
        }
        let owner = skill.owner();
        let name = if options.qualified { format!("{owner}:{}", leaf(&dir)) } else { leaf(&dir).to_owned() };

        let mut files = Files::new();
        let mut publish = |name: &str, text: String| {
            let source = Some(join(&skill.dir, name)).filter(|source| pack.tree.is_file(source));
            files.insert(join(&dir, name), File { source, ..File::generated(text) });
        };
        let Adapted { text, mark } = match options.adapted_for {
            Some(harness) => {
                harness.adapt(&name, file, &allowed).with_context(|| format!("for {harness}"))?
            }
            None => Adapted::plain(&name, &file),
        };
        guard::check_markdown(&text, &keys::SKILL, &allowed).context(SKILL_FILE)?;
        publish(SKILL_FILE, text);
        if let Some(text) = codex.to_text() {
            guard::check_yaml(&text, &keys::CODEX, &allowed).context(codex::FILE)?;
            publish(codex::FILE, text);
        }
        files.extend(mark.map(|place| (place, File::generated(String::new()))));
        Ok(files)
    }
}
