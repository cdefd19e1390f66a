//! A launch: `--plugin-dir` for each pack, one `--settings`, and an appended system prompt.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value, json};

use super::given::{self, GivenSettings, PLUGIN_DIR, SETTINGS};
use super::options::{self, Setting};
use super::settings::ENABLED_PLUGINS;
use crate::harness::Draft;
use crate::harness::arguments::{self, is_any};
use crate::harness::draft::{MAX_ARGUMENT_BYTES, NO_CONTEXT, NO_PACKS};
use crate::home::Home;
use crate::model::{Additions, Hook, Mount, Unit};
use crate::sys::{disk, files};

const APPEND: &str = "--append-system-prompt";
const APPEND_FILE: &str = "--append-system-prompt-file";

pub const FLAGS: &[&str] = &[PLUGIN_DIR, SETTINGS, APPEND];

const NO_SETTINGS: &str = "skill overrides and launch settings not applied";

/// Several of these are only subcommands as the first argument, and become a prompt after ours.
#[rustfmt::skip]
const NO_AGENT: &[&str] = &[
    "accept-program", "attach", "auth", "auto-mode", "bridge", "daemon", "doctor", "gateway", "import", "install",
    "kill", "logs", "mcp", "plugin", "plugins", "project", "purge", "rc", "remote", "remote-control", "respawn",
    "rm", "sandbox", "self-hosted-runner", "setup-token", "stop", "sync", "ultrareview", "update", "upgrade",
    "-h", "--help", "-v", "--version",
];

pub fn starts_agent(args: &[OsString]) -> bool {
    !args.first().is_some_and(|first| is_any(first, NO_AGENT))
}

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let additions = draft.additions;
    if !additions.context.is_empty() && draft.can_use(APPEND, NO_CONTEXT) {
        let appended = append_context(draft);
        draft.journal.attempt(NO_CONTEXT, appended);
    }
    let mount = mount.filter(|_| draft.can_use(PLUGIN_DIR, NO_PACKS));
    let units = mount.map(|mount| without_namesakes(draft, mount)).unwrap_or_default();
    let plugins = mount.map(|mount| mount.plugins());
    let link = refresh_launch_link(draft, plugins.as_deref());
    let link = draft.journal.attempt("launch link not updated", link).flatten();

    // A skill's other files are read through a tool call, which would ask for permission.
    let mut readable = mount.map(|mount| places_of(draft.home, mount)).unwrap_or_default();
    readable.extend(link.clone());
    let settings = settings(additions, &readable);
    let options = options::of(draft, &units);
    let has_settings = !settings.is_empty() && draft.can_use(SETTINGS, NO_SETTINGS) && {
        let passed = pass_settings(draft, settings, options);
        draft.journal.attempt(NO_SETTINGS, passed).is_some()
    };

    if let Some((mount, plugins)) = mount.zip(link.or(plugins)) {
        let needs_settings =
            |id: &str| additions.contributions.iter().any(|it| it.bound_to.as_deref() == Some(id));
        let units = units.iter().filter(|unit| has_settings || !needs_settings(&unit.pack));
        draft.prepend(PLUGIN_DIR, units.map(|unit| format!("{plugins}/{}/{}", unit.name, mount.hash())));
    }
}

/// Of two plugins with one name only one has its hooks run, so one that the user asks for by hand stays.
fn without_namesakes<'a>(draft: &mut Draft<'_>, mount: &'a Mount) -> Vec<&'a Unit> {
    let theirs = given::plugins_with_code(draft.args, draft.config_dir, &draft.additions.scope);
    let Some(theirs) = draft.journal.attempt(NO_PACKS, theirs) else { return Vec::new() };

    let mut units = Vec::new();
    for unit @ Unit { name, pack, .. } in &mount.units {
        match theirs.iter().find(|plugin| plugin.name == *name) {
            None => units.push(unit),
            Some(plugin) => draft.journal.warn(format!(
                "{name} of pack {pack} not applied: it would stop the hooks or servers of your {}, \
                 which you gave for this launch",
                plugin.key
            )),
        }
    }
    units
}

/// Claude Code wants a rule for each link on the way to a file, and for the file itself.
fn places_of(home: &Home, mount: &Mount) -> Vec<Utf8PathBuf> {
    let named = [&mount.dir].into_iter().chain(mount.units.iter().map(|unit| &unit.dir));
    let mut places: Vec<_> = named.cloned().collect();
    for dir in [home.mounts(), home.units()] {
        let real = files::real_path(&dir);
        if real != dir {
            let inside = places.iter().filter_map(|place| place.strip_prefix(&dir).ok());
            places.extend(inside.map(|rest| real.join(rest)).collect::<Vec<_>>());
        }
    }
    places
}

/// Under `--agent`, points that agent's link at `plugins`, or deletes it.
fn refresh_launch_link(draft: &mut Draft<'_>, plugins: Option<&Utf8Path>) -> Result<Option<Utf8PathBuf>> {
    let Some(agent) = draft.agent else { return Ok(None) };
    let link = draft.home.launch_link(agent);
    match plugins {
        // Also when it is right already: its age tells gc that the agent is in use.
        Some(plugins) => draft.journal.write(&link, || files::symlink(plugins, &link))?,
        None if disk::link_status(&link)?.is_symlink() => {
            draft.journal.write(&link, || files::remove(&link))?
        }
        None => {}
    }
    Ok(plugins.map(|_| link))
}

fn settings(additions: &Additions, readable: &[Utf8PathBuf]) -> Map<String, Value> {
    let mut settings = json!({});
    for name in &additions.hidden_skills {
        settings["skillOverrides"][name] = "off".into();
    }
    for (key, on) in &additions.switched {
        settings[ENABLED_PLUGINS][key] = (*on).into();
    }
    if !readable.is_empty() {
        settings["permissions"]["allow"] = readable.iter().map(|dir| read_rule(dir)).collect();
    }
    let lost_its_skills = additions.mount.is_some() && readable.is_empty();
    for contribution in additions.contributions.iter().filter(|it| it.bound_to.is_none() || !lost_its_skills)
    {
        for command in &contribution.denied_commands {
            push(&mut settings["permissions"]["deny"], format!("Bash({command}:*)").into());
        }
        for (name, value) in &contribution.session_env {
            settings["env"][name] = value.as_str().into();
        }
        for Hook { event, command } in &contribution.hooks {
            let group = json!({"matcher": "", "hooks": [{"type": "command", "command": command}]});
            push(&mut settings["hooks"][event], group);
        }
    }
    settings.as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn push(list: &mut Value, item: Value) {
    match list {
        Value::Array(items) => items.push(item),
        _ => *list = json!([item]),
    }
}

/// The rule is a gitignore pattern, in which `//` means the root of the file system.
fn read_rule(dir: &Utf8Path) -> String {
    let escaped =
        dir.as_str().chars().flat_map(|c| "*?[]\\".contains(c).then_some('\\').into_iter().chain([c]));
    format!("Read(/{}/**)", escaped.collect::<String>())
}

/// Claude Code takes only the last `--settings`, so ours are merged into the user's.
fn pass_settings(draft: &mut Draft<'_>, ours: Map<String, Value>, options: Vec<Setting>) -> Result<()> {
    let GivenSettings { values: mut merged, is_from_file, is_from_descriptor } = given::settings(draft.args)?;
    merge(&mut merged, ours.into())?;

    let has_secrets = is_from_descriptor || options.iter().any(|option| option.is_sensitive);
    for option in options {
        // A value that the user gives for this launch stands.
        if !option.is_in(&merged) {
            merge(&mut merged, option.into_settings())?;
        }
    }

    let mut value = merged.to_string();
    if has_secrets {
        value = draft.journal.store_secret(&value)?.into();
    } else if is_from_file || value.len() > MAX_ARGUMENT_BYTES / 2 {
        // The user's file may hold secrets too, which must not show in the process list.
        value = draft.journal.store(draft.home, "json", &value)?.into();
    }
    match arguments::values(draft.args, &[SETTINGS]).pop().map(|given| given.with(&value)) {
        Some(argument) => draft.replace(argument),
        None => draft.prepend(SETTINGS, [value]),
    }
    Ok(())
}

/// Lists add up and maps merge by key, as between Claude Code's own sources of settings.
fn merge(theirs: &mut Value, ours: Value) -> Result<()> {
    match (theirs, ours) {
        (Value::Object(theirs), Value::Object(ours)) => {
            for (key, value) in ours {
                merge(theirs.entry(key).or_insert(Value::Null), value)?;
            }
        }
        (Value::Array(theirs), Value::Array(ours)) => theirs.extend(ours),
        (theirs, ours) => {
            ensure!(
                theirs.is_null() || ours.is_string() || ours.is_boolean(),
                "your --settings does not have the shape that Claude Code documents"
            );
            *theirs = ours;
        }
    }
    Ok(())
}

/// Each of the two flags counts once, so we take the one that the user left free, or share one.
fn append_context(draft: &mut Draft<'_>) -> Result<()> {
    let context = &draft.additions.context;
    if arguments::values(draft.args, &[APPEND_FILE]).is_empty() {
        let file = draft.journal.store(draft.home, "md", context)?;
        draft.prepend(APPEND_FILE, [file.into_string()]);
        return Ok(());
    }
    let given = arguments::values(draft.args, &[APPEND]).pop();
    let own_length = given.as_ref().map_or(0, |given| given.prefix.len() + given.value.len() + 2);
    ensure!(
        own_length + context.len() <= MAX_ARGUMENT_BYTES,
        "it is over the 128 KiB that fit in an argument"
    );
    let context = context.replace('\0', "");
    match given.map(|given| given.with([given.value, context.as_ref()].join("\n\n".as_ref()))) {
        Some(argument) => draft.replace(argument),
        None => draft.prepend(APPEND, [context]),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Contribution;

    #[test]
    fn hooks_of_several_contributors_add_up() {
        let stop = |command: &str| Contribution {
            hooks: vec![Hook { event: "Stop", command: command.into() }],
            ..Contribution::default()
        };
        let additions = Additions { contributions: vec![stop("one"), stop("two")], ..Additions::default() };
        let groups = &settings(&additions, &[])["hooks"]["Stop"];
        assert_eq!([0, 1].map(|index| &groups[index]["hooks"][0]["command"]), ["one", "two"]);
    }
}
