//! A launch: `-c` overrides, and either one inert link in the user's home or a private home.

use anyhow::{Result, ensure};

use super::home::CodexHome;
use super::mode::{Mode, mode};
use super::overrides::{self, INSTRUCTIONS, Overrides};
use super::translate::{ForLaunch, Role};
use super::{hooks, servers};
use crate::harness::draft::{MAX_ARGUMENT_BYTES, NO_CONTEXT, NO_OVERRIDES, NO_PACKS, read_launch_file};
use crate::harness::{Draft, arguments};
use crate::model::Mount;
use crate::text::quoted;

const CONFIG: &str = "--config";
const PLUGINS: &str = "plugin";
const NO_DAEMON: &str = "--no-daemon";

pub const FLAGS: &[&str] = &[CONFIG, PLUGINS, NO_DAEMON];

pub fn apply(draft: &mut Draft<'_>, mount: Option<&Mount>) {
    let additions = draft.additions;
    let theirs = Overrides::given(draft.args);
    let codex = CodexHome::at(draft.config_dir);

    let mut ours = Vec::from_iter(additions.switched.iter().map(|(key, on)| switch(key, *on)));
    let mount = mount.filter(|_| draft.is_private || draft.can_use(CONFIG, NO_PACKS));
    let mount = mount.filter(|_| draft.can_use(PLUGINS, NO_PACKS));
    let plugins = plugins(draft, &codex, mount, &theirs);
    ours.extend(draft.journal.attempt(NO_PACKS, plugins).unwrap_or_default());
    ours.extend(servers::overrides(draft, mount));

    if !additions.hidden_skills.is_empty() && draft.can_use(CONFIG, NO_OVERRIDES) {
        let names = draft.hidden_names();
        let hidden = names.iter().map(|name| format!("{{name={},enabled=false}}", quoted(name)));
        let entries: Vec<_> = theirs.skill_entries().into_iter().chain(hidden).collect();
        ours.extend(
            draft
                .journal
                .attempt(NO_OVERRIDES, setting("skills.config", &format!("[{}]", entries.join(",")))),
        );
    }
    if !additions.context.is_empty() && draft.can_use(CONFIG, NO_CONTEXT) {
        // The key replaces the user's own value, so ours has to repeat that.
        let own = overrides::instructions(&theirs, draft.args, &codex, &additions.scope);
        let with_ours = own.and_then(|own| {
            let text = own
                .map_or_else(|| additions.context.clone(), |own| format!("{own}\n\n{}", additions.context));
            setting(INSTRUCTIONS, &quoted(&text))
        });
        ours.extend(draft.journal.attempt(NO_CONTEXT, with_ours));
    }
    if ours.is_empty() {
        return;
    }
    // With overrides the terminal runs its own server anyway, and without the flag says so.
    let silences_notice =
        mode(draft.args) == Mode::Terminal && !arguments::has_flag(draft.args, &[NO_DAEMON]);
    draft.insert(theirs.end_of_conflicts, "-c", ours);
    if silences_notice && draft.flags.has(NO_DAEMON) {
        draft.args.insert(0, NO_DAEMON.into());
    }
}

/// Puts the mount into Codex's home, and returns the overrides that turn on all of it.
fn plugins(
    draft: &mut Draft<'_>,
    codex: &CodexHome,
    mount: Option<&Mount>,
    theirs: &Overrides,
) -> Result<Vec<String>> {
    let home = draft.home;
    if draft.is_private {
        draft.journal.write(&codex.config(), || codex.install(home, mount))?;
    }
    let Some(mount) = mount else { return Ok(Vec::new()) };

    // A private home turns on its packs in its own `config.toml`.
    let mut overrides = Vec::new();
    if !draft.is_private {
        draft.journal.write(&codex.link_for(mount), || codex.link(home, mount))?;
        let marketplace = CodexHome::marketplace_of(mount);
        overrides
            .extend(mount.units.iter().map(|unit| switch(&format!("{}@{marketplace}", unit.name), true)));
    }

    let parts = roles_and_hooks(draft, mount, theirs);
    let Some(parts) = draft.journal.attempt("agents and hooks of plugins not applied", parts) else {
        return Ok(overrides);
    };

    // An installed plugin goes only once all of ours has arrived in its place.
    for key in &draft.additions.replaced {
        let name = key.split('@').next();
        if mount.units.iter().any(|unit| Some(unit.name.as_str()) == name) {
            overrides.push(switch(key, false));
        }
    }
    overrides.extend(parts);
    Ok(overrides)
}

/// With quotes around the key, Codex accepts it and does nothing.
fn switch(key: &str, on: bool) -> String {
    format!("plugins.{key}.enabled={on}")
}

fn roles_and_hooks(draft: &mut Draft<'_>, mount: &Mount, theirs: &Overrides) -> Result<Vec<String>> {
    let mut roles = Vec::new();
    let mut handlers = hooks::bridged(draft, mount);
    let authored = mount.units.iter().filter(|unit| !unit.is_gathered);
    for file in draft.existing(authored.map(|unit| unit.launch_dir().join(ForLaunch::FILE))) {
        let for_launch: ForLaunch = read_launch_file(&file)?;
        roles.extend(for_launch.roles);
        handlers.extend(for_launch.own_hooks);
    }
    Ok([role_overrides(draft, &roles)?, hooks::overrides(&handlers, theirs)].concat())
}

fn role_overrides(draft: &mut Draft<'_>, roles: &[Role]) -> Result<Vec<String>> {
    if roles.is_empty() {
        return Ok(Vec::new());
    }

    let mut files = Vec::new();
    for (number, role) in roles.iter().enumerate() {
        // A role's text takes the place of the launch's.
        let text = format!("{}\n\n{}", role.instructions, draft.additions.context);
        files.push((format!("{number}.toml"), format!("{INSTRUCTIONS} = {}\n", quoted(text.trim()))));
    }
    // Together, since all that is stored keeps a descriptor open, and a process has few.
    let dir = draft.journal.store_tree(draft.home, &files)?;

    let mut overrides = Vec::new();
    for (Role { name, description, .. }, (file, _)) in roles.iter().zip(&files) {
        let (description, file) = (quoted(description), quoted(dir.join(file).as_str()));
        overrides.push(format!("agents.{name}={{description={description},config_file={file}}}"));
    }
    Ok(overrides)
}

fn setting(key: &str, value: &str) -> Result<String> {
    let setting = format!("{key}={value}");
    ensure!(setting.len() <= MAX_ARGUMENT_BYTES, "it is over the 128 KiB that fit in an argument");
    Ok(setting)
}
