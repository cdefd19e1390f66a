//! A launch: `-c` overrides, and either one inert link in the user's home or a private home.

use super::home::CodexHome;
use super::mode::{Mode, mode};
use super::overrides::{self, INSTRUCTIONS, Overrides};
use super::translate::{ForLaunch, Role};
use crate::harness::draft::{MAX_ARGUMENT_BYTES, NO_CONTEXT, NO_OVERRIDES, NO_PACKS};
use crate::harness::{Draft, arguments};
use crate::model::{MARKETPLACE, Mount, Unit};
use crate::text::quoted;
use anyhow::{Result, ensure};

const CONFIG: &str = "--config";
const PLUGINS: &str = "plugin";
const NO_DAEMON: &str = "--no-daemon";

pub const FLAGS: &[&str] = &[CONFIG, PLUGINS, NO_DAEMON];

pub fn apply(draft: &mut Draft<'_>) {
    let (additions, theirs) = (draft.additions, Overrides::given(draft.args));
    let codex = CodexHome { dir: draft.config_dir.to_owned() };

    let enabled = if draft.is_private { install(draft, &codex) } else { link(draft, &codex) };
    let mut ours = draft.journal.attempt(NO_PACKS, enabled).unwrap_or_default();
    ours.extend(additions.switched.iter().map(|(key, on)| format!("plugins.{key}.enabled={on}")));
    ours.extend(additions.replaced.iter().map(|key| format!("plugins.{key}.enabled=false")));
    if let Some(mount) = additions.mount.as_ref().filter(|mount| mount.units.iter().any(|unit| unit.is_whole))
    {
        let overrides = roles_and_hooks(draft, mount, &theirs);
        ours.extend(
            draft.journal.attempt("agents and hooks of plugins not applied", overrides).unwrap_or_default(),
        );
    }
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
        let text =
            own.map_or_else(|| additions.context.clone(), |own| format!("{own}\n\n{}", additions.context));
        ours.extend(draft.journal.attempt(NO_CONTEXT, setting(INSTRUCTIONS, &quoted(&text))));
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

/// The user has allowed these hooks already, so Codex is told that they are trusted, for this launch.
fn roles_and_hooks(draft: &mut Draft<'_>, mount: &Mount, theirs: &Overrides) -> Result<Vec<String>> {
    let marketplace =
        if draft.is_private { MARKETPLACE.to_owned() } else { CodexHome::marketplace_of(mount) };
    let (mut overrides, mut trusted) = (Vec::new(), Vec::new());
    for unit in mount.units.iter().filter(|unit| unit.is_whole) {
        let ForLaunch { roles, hook_hashes } = ForLaunch::of(unit)?;
        for Role { name, description, instructions } in roles {
            // A role's text takes the place of the launch's.
            let text = format!("{instructions}\n\n{}", draft.additions.context);
            let file = draft.journal.store(
                draft.home,
                "toml",
                &format!("{INSTRUCTIONS} = {}\n", quoted(text.trim())),
            )?;
            overrides.push(format!(
                "agents.{name}={{description={},config_file={}}}",
                quoted(&description),
                quoted(file.as_str())
            ));
        }
        for (hook, hash) in hook_hashes {
            let key = format!("{}@{marketplace}:{hook}", unit.name);
            trusted.push(format!("{}={{trusted_hash={}}}", quoted(&key), quoted(&hash)));
        }
    }
    if !trusted.is_empty() {
        let entries = [theirs.hook_entries(), trusted].concat();
        overrides.push(setting("hooks.state", &format!("{{{}}}", entries.join(",")))?);
    }
    Ok(overrides)
}

fn setting(key: &str, value: &str) -> Result<String> {
    let setting = format!("{key}={value}");
    ensure!(setting.len() <= MAX_ARGUMENT_BYTES, "it is over the 128 KiB that fit in an argument");
    Ok(setting)
}

/// Links the mount into the user's own home, and returns the overrides that turn it on.
fn link(draft: &mut Draft<'_>, codex: &CodexHome) -> Result<Vec<String>> {
    let mount = draft.additions.mount.as_ref();
    let Some(mount) = mount.filter(|_| draft.can_use(CONFIG, NO_PACKS) && draft.can_use(PLUGINS, NO_PACKS))
    else {
        return Ok(Vec::new());
    };
    let home = draft.home;
    draft.journal.write(&codex.link_for(mount), || codex.link(home, mount))?;
    // With quotes around the key, Codex accepts it and does nothing.
    let marketplace = CodexHome::marketplace_of(mount);
    Ok(mount
        .units
        .iter()
        .map(|Unit { name, .. }| format!("plugins.{name}@{marketplace}.enabled=true"))
        .collect())
}

/// A private home holds its packs in its own `config.toml`, and needs no overrides for them.
fn install(draft: &mut Draft<'_>, codex: &CodexHome) -> Result<Vec<String>> {
    let mount = draft.additions.mount.as_ref().filter(|_| draft.can_use(PLUGINS, NO_PACKS));
    let home = draft.home;
    draft.journal.write(&codex.config(), || codex.install(home, mount)).map(|()| Vec::new())
}
