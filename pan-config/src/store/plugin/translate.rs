//! A whole plugin for a harness that cannot load it as it is.
//!
//! The skills that are on go to a flat `skills/`, over an inert copy of the plugin's tree. The
//! harness makes what it can of the other parts.

use anyhow::{Context, Result};
use camino::Utf8Path;
use serde_json::json;

use super::layout::{folded, is_manifest_or_code};
use super::{document, own};
use crate::harness::Harness;
use crate::home;
use crate::model::hooks::Hooks;
use crate::model::servers::Servers;
use crate::model::{
    Bridged, Bundle, FOR_LAUNCH, File, LAUNCH_DIR, PartKind, Plugin, Prompt, Skill, Translation,
};
use crate::names::path::{below, is_markdown, leaf, parent};
use crate::names::plain_name;
use crate::skill::{codex, guard, keys};
use crate::store::assemble::Assembler;
use crate::store::assemble::linker::Linker;
use crate::store::manifest::CLAUDE_MANIFEST;

/// Whether the copy of the tree has `source`.
pub fn keeps(plugin: &Plugin, source: &str) -> bool {
    let rest = folded(below(source, &plugin.root).unwrap_or_default());
    let is_loose_skill = parent(&rest) == "skills" && is_markdown(&rest);
    let is_about_a_skill = rest.starts_with("skills/") && rest.ends_with(codex::FILE);
    // Nothing here puts `bin/` on a PATH, and hooks and servers may call into it.
    rest.starts_with("bin/") || !(is_manifest_or_code(&rest) || is_loose_skill || is_about_a_skill)
}

/// Without the code that `harness` is not to run.
fn as_it_runs(plugin: &Plugin, harness: Harness, allow_own_code: bool) -> Plugin {
    let mut plugin = plugin.clone();
    if !allow_own_code {
        own::withhold(&mut plugin);
    }
    if plugin.own_part(harness.name(), PartKind::Hooks).is_some() {
        plugin.parts.remove(&PartKind::Hooks);
    }
    plugin
}

pub fn add_files<'a>(
    assembler: &mut Assembler<'a>,
    plugin: &Plugin,
    documents: &[&'a Skill],
    harness: Harness,
) -> Result<()> {
    let (pack, options) = (assembler.pack, assembler.options);
    let plugin = &as_it_runs(plugin, harness, options.allow_own_code);
    let name = plain_name(&plugin.name);
    let runs_code = options.allow_code && options.has_session_parts;
    let mut bundle = Bundle {
        name: &name,
        version: leaf(&options.plugin_dir),
        dir: &options.plugin_dir,
        launch_dir: Utf8Path::new(&options.plugin_dir).with_file_name(LAUNCH_DIR),
        bridge: home::bridge_in(&options.home),
        data_dir: &options.data_dir,
        skills: Vec::new(),
        commands: Vec::new(),
        agents: Vec::new(),
        hooks: if runs_code { Hooks::of(plugin) } else { Hooks::default() },
        servers: if runs_code { Servers::of(plugin, harness.name()) } else { Servers::default() },
    };
    for document in documents.iter().filter(|document| options.has(document)) {
        let prompts = match document.kind {
            PartKind::Command => &mut bundle.commands,
            PartKind::Agent => &mut bundle.agents,
            PartKind::Skill => {
                assembler.add_skill(document)?;
                bundle.skills.push(document.short_name());
                continue;
            }
            _ => continue,
        };
        let mut linker = Linker::outside(pack, document).translating();
        let mut file = document::relinked(&pack.tree, document, &mut linker)?;
        file.body = options.fill_in(&file.body, bundle.dir);
        file.withhold_code();
        prompts.push(Prompt {
            name: document.short_name().to_owned(),
            description: file.description(),
            argument_hint: file.text("argument-hint").map(str::to_owned),
            is_manual_only: file.is_manual_only() || options.is_manual(document),
            body: file.body,
        });
        assembler.bring_linked(&document.file, linker)?;
    }

    assembler.add(CLAUDE_MANIFEST.into(), File::generated(json!({"name": name}).to_string()));
    if runs_code {
        let bridged = Bridged {
            harness: harness.name().to_owned(),
            source: options.source.clone(),
            home: options.home.clone(),
            root: bundle.dir.into(),
            data_dir: bundle.data_dir.into(),
            plugin: plugin.clone(),
        };
        assembler
            .add(format!("{FOR_LAUNCH}{}", Bridged::FILE), File::generated(serde_json::to_string(&bridged)?));
    }
    let Translation { files, launch_files } = harness.translate(&bundle);
    let launch_files = launch_files.into_iter().map(|(place, text)| (format!("{FOR_LAUNCH}{place}"), text));
    for (place, text) in files.into_iter().chain(launch_files) {
        let checked =
            if is_markdown(&place) { guard::check_markdown(&text, &keys::SKILL, &[]) } else { Ok(()) };
        match checked.with_context(|| format!("for {harness}")) {
            Ok(()) => assembler.add(place, File::generated(text)),
            Err(why) => assembler.refuse(&place, &why),
        }
    }
    Ok(())
}
