//! One skill, command, agent or style of a whole plugin, as Claude Code gets it.

use anyhow::Result;

use crate::model::{File, Skill, Tree};
use crate::skill::{SkillFile, guard};
use crate::store::assemble::linker::Linker;
use crate::store::read::{read_document, source};

/// With links that work in the mount.
pub fn relinked(tree: &Tree, document: &Skill, linker: &mut Linker<'_>) -> Result<SkillFile> {
    let mut file = read_document(tree, document)?;
    file.body = linker.relink(&file.body, &document.file);
    file.fields.rewrite_code(&mut |text| linker.relink(text, &document.file));
    Ok(file)
}

/// Fails if the guard does not pass the final text.
pub fn publish(document: &Skill, mut file: SkillFile, allow_code: bool) -> Result<File> {
    if !allow_code {
        file.withhold_code();
    }
    let text = file.to_own_text();
    guard::check_markdown(&text, document.kind.keys(), if allow_code { &document.code } else { &[] })?;
    Ok(File { source: source(document).map(str::to_owned), ..File::generated(text) })
}
