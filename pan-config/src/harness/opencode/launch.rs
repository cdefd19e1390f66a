//! A launch: settings in two variables, and a small plugin only for hooks, or where those would cost the
//! user something.
//!
//! With any plugin, OpenCode waits for npm before it starts, which takes over a minute offline.

use anyhow::{Context, Result};
use camino::Utf8Path;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};

use super::settings::{self, FILE, INLINE, Own};
use super::translate::{self, Parts};
use super::{hooks, servers};
use crate::harness::Draft;
use crate::harness::arguments::has_flag;
use crate::harness::draft::{NO_CONTEXT, NO_PACKS, read_launch_file};
use crate::harness::hooks::{NO_HOOKS, script};
use crate::model::{Mount, Unit};
use crate::sys::{disk, env, files};

/// The last rule that matches wins, and a key of the user's keeps its place when ours are merged in.
/// So ours go under a new key, a wildcard that matches the same tool.
const SKILL_TOOL: &str = "skil?";
/// The same, for every tool that writes files.
const EDIT_TOOLS: &str = "edi?";
/// Without it, OpenCode would rewrite a settings file.
const SCHEMA: &str = "https://opencode.ai/config.json";
const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-');

/// With it, npm gives up at once. `relay.js` knows it by this value, which npm reads as `true`.
const NPM_OFFLINE: (&str, &str) = ("npm_config_offline", " true ");

type Settings = Map<String, Value>;

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let additions = draft.additions;
    if mount.is_some() || !additions.context.is_empty() || !additions.hidden_skills.is_empty() {
        let extended = extend(draft, mount);
        draft.journal.attempt("skill packs and context not applied", extended);
    }
}

fn extend(draft: &mut Draft<'_>, mount: Option<&Mount>) -> Result<()> {
    let theirs = settings::parse(&env::variable(INLINE).unwrap_or_default())
        .with_context(|| format!("cannot add to your {INLINE}"))?;
    let own = Own::read(draft, &theirs)?;
    let mut inline = theirs.clone();

    if !draft.additions.context.is_empty() {
        let file = draft.journal.store(draft.home, "md", &draft.additions.context);
        append(&mut inline, "instructions", draft.journal.attempt(NO_CONTEXT, file));
    }
    hide(draft, mount, &mut inline)?;
    if let Some(mount) = mount {
        let mounted = add_packs(draft, mount, &own, &mut inline);
        draft.journal.attempt(NO_PACKS, mounted);
        add_hooks(draft, mount, &own, &mut inline);
    }

    if inline != theirs {
        draft.env.insert(INLINE.into(), Value::from(inline).to_string());
    }
    Ok(())
}

fn hide(draft: &mut Draft<'_>, mount: Option<&Mount>, inline: &mut Settings) -> Result<()> {
    let mut names = Vec::from_iter(draft.hidden_names());
    for dir in draft.launch_files(mount, translate::MANUAL_ONLY_DIR) {
        names.extend(disk::entries(&dir)?.into_iter().map(|(name, _)| name));
    }

    // A name from a repository must be neither a pattern nor a `{file:…}`.
    add_rules(inline, SKILL_TOOL, names.iter().map(|name| name.replace(['*', '{'], "?")), "deny");
    Ok(())
}

fn add_packs(draft: &mut Draft<'_>, mount: &Mount, own: &Own, inline: &mut Settings) -> Result<()> {
    let Parts { command, agent } = parts(draft, mount)?;
    let has_prompts = !command.is_empty() || !agent.is_empty();
    let dir = &draft.additions.scope.dir;
    let own_roots: Vec<_> = own.skill_paths.iter().map(|path| dir.join(draft.home.expand(path))).collect();
    let paths = draft.skill_dirs(mount, &own_roots)?;

    let is_file_taken = has_prompts && env::variable_os(FILE).is_some_and(|file| !file.is_empty());
    if (own.are_partly_unknown || is_file_taken) && !is_pure(draft) {
        let launch = json!({"paths": paths, "command": command, "agent": agent});
        let script = format!("{}\nexport default async () => extend({launch});\n", include_str!("plugin.js"));
        let file = draft.journal.store(draft.home, "js", &script)?;
        add_plugin(inline, &file);
    } else {
        if is_file_taken {
            draft.journal.warn(format!("commands and agents not applied: unset {FILE}, or leave out --pure"));
        } else if has_prompts {
            let text = json!({"$schema": SCHEMA, "command": command, "agent": agent}).to_string();
            // JSON's own braces have a quote after them, so these are in text, which OpenCode must not expand.
            let text = text.replace("{env:", r"\u007benv:").replace("{file:", r"\u007bfile:");
            draft.env.insert(FILE.into(), draft.journal.store(draft.home, "json", &text)?.into());
        }
        let all = own.skill_paths.iter().cloned().chain(paths.into_iter().map(String::from));
        section(inline, "skills").insert("paths".into(), all.collect());
    }

    for (name, server) in servers::for_launch(draft, Some(mount)) {
        section(inline, "mcp").entry(name).or_insert(server);
    }
    open_for_reading(mount, own, inline);
    Ok(())
}

fn add_hooks(draft: &mut Draft<'_>, mount: &Mount, own: &Own, inline: &mut Settings) {
    let Some(file) = script::store(draft, Some(mount), &hooks::DIALECT, include_str!("relay.js")) else {
        return;
    };
    if is_pure(draft) {
        draft.journal.warn(format!("{NO_HOOKS}: leave out --pure, and unset OPENCODE_PURE"));
        return;
    }
    add_plugin(inline, &file);

    // Ours needs no package. With code of the user's own, OpenCode would wait without us too.
    let (name, value) = NPM_OFFLINE;
    if !own.may_need_packages && env::variable_os(name).is_none() {
        draft.env.insert(name.into(), value.into());
    }
}

fn add_plugin(inline: &mut Settings, file: &Utf8Path) {
    append(inline, "plugin", [format!("file://{}", utf8_percent_encode(file.as_str(), IN_URL))]);
}

/// Whether it loads no plugins.
fn is_pure(draft: &Draft<'_>) -> bool {
    has_flag(draft.args, &["--pure"]) || settings::is_set("OPENCODE_PURE")
}

/// OpenCode has one permission for all that is outside the project, be it to read or to write.
fn open_for_reading(mount: &Mount, own: &Own, inline: &mut Settings) {
    // It opens a skill's own directory by itself, and this opens what the skill links to.
    if !own.rules_on_outside && !own.are_partly_unknown {
        let mut dirs = vec![mount.plugins()];
        for unit in &mount.units {
            dirs.extend([files::real_path(&unit.files()), unit.files()]);
        }
        add_rules(inline, "external_directory", dirs.iter().map(|dir| dir.join("*").into()), "allow");
    }

    // It holds these against a path from the project, of which only the end is certain.
    let hashes = mount.units.iter().map(Unit::hash).chain([mount.hash()]);
    add_rules(inline, EDIT_TOOLS, hashes.map(|hash| format!("*{hash}/*")), "deny");
}

fn parts(draft: &mut Draft<'_>, mount: &Mount) -> Result<Parts> {
    let mut all = Parts::default();
    for file in draft.launch_files(Some(mount), translate::PARTS_FILE) {
        let parts: Parts = read_launch_file(&file)?;
        all.command.extend(parts.command);
        all.agent.extend(parts.agent);
    }
    Ok(all)
}

fn add_rules(inline: &mut Settings, tool: &str, patterns: impl Iterator<Item = String>, action: &str) {
    for pattern in patterns {
        section(section(inline, "permission"), tool).insert(pattern, action.into());
    }
}

/// The map under `key`. A permission that is one word stands for `{"*": word}`.
fn section<'a>(settings: &'a mut Settings, key: &str) -> &'a mut Settings {
    let value = settings.entry(key).or_insert_with(|| json!({}));
    if !value.is_object() {
        *value = json!({"*": value.take()});
    }
    value.as_object_mut().expect("it was just made a map")
}

fn append(settings: &mut Settings, key: &str, items: impl IntoIterator<Item = impl Into<String>>) {
    for item in items {
        if let Value::Array(list) = settings.entry(key).or_insert_with(|| json!([])) {
            list.push(item.into().into());
        }
    }
}
