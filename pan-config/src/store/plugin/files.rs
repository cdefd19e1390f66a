//! The files of one whole plugin: its own tree, less all that a harness would load unasked.
//!
//! Every file that a harness acts on is left out as it is, and written anew if it may be there.

use anyhow::Result;
use serde_json::{Map, Value};

use super::layout::is_loaded;
use super::{document, parts, translate, user_config};
use crate::model::{File, Files, PartKind, Plugin, Skill};
use crate::names::path::{below, join};
use crate::skill::SkillFile;
use crate::store::Contents;
use crate::store::assemble::linker::Linker;
use crate::store::assemble::{Assembled, Assembler, Options};
use crate::store::manifest::CLAUDE_MANIFEST;

pub fn assemble(pack: &Contents, plugin: &Plugin, options: &Options) -> Result<Assembled> {
    let plugin = &plugin.with_parts(|name| !options.parts_off.iter().any(|off| off == name));
    // Stands for the plugin where a file belongs to none of its skills.
    let whole = Skill { dir: plugin.root.clone(), plugin_root: plugin.root.clone(), ..Skill::default() };
    let documents: Vec<_> = pack.survey.documents_of(plugin).collect();
    let skills: Vec<_> =
        documents.iter().copied().filter(|document| document.kind == PartKind::Skill).collect();
    let mut assembler = Assembler::new(pack, options);
    for source in pack.tree.files_under(&plugin.root)? {
        let is_document = documents.iter().any(|document| document.file == source);
        let is_kept = match options.translated_for {
            None => !is_document && !is_loaded(plugin, &skills, &source),
            Some(_) => translate::keeps(plugin, &source),
        };
        if is_kept {
            let owner = skills
                .iter()
                .filter(|skill| below(&source, &skill.dir).is_some())
                .max_by_key(|skill| skill.dir.len());
            assembler.add_plugin_file(&source, owner.unwrap_or(&&whole))?;
        }
    }
    match options.translated_for {
        None => add_own_files(&mut assembler, plugin, &documents)?,
        Some(harness) => translate::add_files(&mut assembler, plugin, &documents, harness)?,
    }
    // A file that is linked from outside may have landed in a directory that the manifest lists.
    assembler.finish(|place| {
        options.translated_for.is_none() && is_loaded(plugin, &skills, &join(&plugin.root, place))
    })
}

/// The documents, the code and the manifest, as Claude Code takes them.
fn add_own_files<'a>(assembler: &mut Assembler<'a>, plugin: &Plugin, documents: &[&'a Skill]) -> Result<()> {
    let (pack, options) = (assembler.pack, assembler.options);
    for document in documents {
        let is_on = options.has(document);
        if !is_on && document.kind != PartKind::Skill {
            continue;
        }
        let mut linker = Linker::outside(pack, document);
        let mut file = document::relinked(&pack.tree, document, &mut linker)?;
        if !is_on {
            // Hooks and other skills may read it at its path.
            file.disable();
        } else if options.is_manual(document) {
            file.leave_to_user();
        }
        if document.dir == plugin.root && document.kind == PartKind::Skill && file.name().is_none() {
            // It would be named for the unit's directory.
            file.fields.known.insert("name".into(), document.short_name().into());
        }
        let place = linker.place(&document.file);
        match document::publish(document, file, is_on && options.allow_code) {
            Ok(file) => assembler.add(place, file),
            Err(why) => {
                assembler.refuse(&document.file, &why);
                if document.kind == PartKind::Skill {
                    // Without one, Claude Code would take the files beside it for commands or skills.
                    let mut blank = SkillFile::parse("")?;
                    blank.disable();
                    assembler.add(place, File::generated(blank.to_own_text()));
                }
            }
        }
        assembler.bring_linked(&document.file, linker)?;
    }

    let mut manifest = Map::from_iter([("name".to_owned(), Value::from(plugin.name.as_str()))]);
    manifest.extend(plugin.manifest.clone());
    if !options.allow_code {
        user_config::withhold_defaults(&mut manifest);
    }
    for (key, paths) in &plugin.paths {
        let present = paths.iter().filter(|path| assembler.has_anything_at(path));
        manifest.insert(key.clone(), present.map(|path| format!("./{path}")).collect());
    }
    let mut output = parts::Output { root: &plugin.root, manifest, files: Files::new() };
    for part in parts::ALL.iter().filter(|_| options.allow_code && options.has_session_parts) {
        if let Some(value) = plugin.parts.get(&part.kind) {
            (part.write)(value, &mut output);
        }
    }
    let manifest = Value::from(std::mem::take(&mut output.manifest));
    output.json(CLAUDE_MANIFEST, &manifest);
    output.files.into_iter().for_each(|(place, file)| assembler.add(place, file));
    Ok(())
}
