//! `pan allow`: let the code of plugins run, or stop it.

use anyhow::{Result, bail};
use clap::Args;
use indexmap::IndexMap;
use pan_config::acquire::consent;
use pan_config::error::{problem, unknown};
use pan_config::listing::version;
use pan_config::names::PluginId;
use pan_config::settings::{Adapter, PackEntry};
use pan_config::state::{Registry, Subject};
use pan_config::store::consent::{CodeState, CodeStates};
use pan_config::store::targets::Targets;
use pan_config::store::{Cached, known};
use serde::Serialize;

use crate::app::{App, Previewing};
use crate::complete;
use crate::pack::packages;
use crate::prompt::Reading;
use crate::screens::code::CodeReview;
use crate::terminal::BOLD;

#[derive(Args)]
pub struct Allow {
    /// A pack, PLUGIN@PACK, or a plugin's name alone
    #[arg(value_name = "TARGET", required = true, add = complete::code_targets())]
    targets: Vec<String>,
    /// Withdraw your consent, from every commit of the pack
    #[arg(long)]
    off: bool,
    #[command(flatten)]
    flags: Previewing,
}

/// A pack's code, as a command has left it.
#[derive(Serialize)]
pub struct Allowed {
    id: String,
    /// Of the plugins that the command was about.
    code: CodeState,
    plugins: Vec<String>,
}

impl Allow {
    pub fn run(self, app: &App) -> Result<()> {
        let mut results = Vec::new();
        for (id, plugins) in self.plugins_by_pack(app)? {
            let plugins = plugins.unwrap_or_default();
            results.push(if self.off {
                withhold(app, &id, plugins)?
            } else {
                allow(app, &id, plugins, self.flags)?
            });
        }
        app.out.json(&results)
    }

    /// `None` for all of a pack.
    fn plugins_by_pack(&self, app: &App) -> Result<IndexMap<String, Option<Vec<String>>>> {
        let scope = app.here_or_global();
        let registry = app.registry_at(&scope)?;
        let targets = Targets { home: &app.home, registry: &registry, scope: &scope, turning_on: false };

        let mut packs = IndexMap::new();
        for typed in &self.targets {
            let found = match targets.packs_or_plugins(typed)? {
                // It may be the id of a pack that was only tried.
                none if none.is_empty() && self.off && !typed.contains('@') => {
                    vec![Subject::Pack(typed.clone())]
                }
                none if none.is_empty() => return Err(unmatched(app, &registry, typed)),
                found => found,
            };
            for subject in found {
                let Some(PluginId { plugin, pack }) = PluginId::parse(subject.name()) else {
                    packs.insert(subject.name().to_owned(), None);
                    continue;
                };
                if !registry.pack(pack)?.read_options.whole {
                    let message = format!("{pack} has its skills alone, and one consent covers them all");
                    bail!(problem(message, format_args!("name the pack: pan allow {pack}")));
                }
                let so_far = packs.entry(pack.to_owned()).or_insert(Some(Vec::new()));
                so_far.iter_mut().for_each(|plugins| plugins.push(plugin.to_owned()));
            }
        }
        Ok(packs)
    }
}

fn unmatched(app: &App, registry: &Registry, typed: &str) -> anyhow::Error {
    match registry.hint_for_source(typed) {
        Some(_) if typed.split('/').next().is_some_and(|id| registry.has(id)) => problem(
            format_args!("{typed} is not a plugin"),
            "consent is for a whole plugin; name that, or its pack",
        ),
        Some(hint) => problem("unknown pack", hint),
        None => unknown(
            "pack or plugin",
            typed,
            complete::with_code(app).unwrap_or_default(),
            "pan list shows them",
        ),
    }
}

fn refuse_runtime_pack(registry: &Registry, id: &str) -> Result<()> {
    if registry.get(id).and_then(known::adapter_of).is_some_and(Adapter::is_runtime) {
        let message = format!("{id} is a runtime pack, so its code is trusted with its commit");
        bail!(problem(message, format_args!("to stop it, run pan off {id}")));
    }
    Ok(())
}

/// No `plugins` means all.
pub fn withhold(app: &App, id: &str, plugins: Vec<String>) -> Result<Allowed> {
    refuse_runtime_pack(&app.registry_here()?, id)?;
    consent::withhold_code(&app.settings, id, &plugins)?;

    let whose = if plugins.is_empty() { id.to_owned() } else { plugins.join(", ") };
    app.out.say(format_args!("The code of {whose} is withheld from the next launch on."));
    Ok(Allowed { id: id.into(), code: CodeState::Withheld, plugins })
}

/// Shows the code, and fails unless the user agrees to it. No `plugins` means all.
pub fn allow(app: &App, id: &str, named: Vec<String>, flags: Previewing) -> Result<Allowed> {
    let registry = app.registry_here()?;
    refuse_runtime_pack(&registry, id)?;
    let entry = registry.pack(id)?;

    let code = CodeStates::of(&app.settings, entry)?;
    let plugins: Vec<_> =
        code.plugins().filter(|it| named.is_empty() || named.contains(it)).cloned().collect();
    if plugins.is_empty() {
        let whose = if named.is_empty() { id.to_owned() } else { named.join(", ") };
        app.out.say(format_args!("{whose} has no code to allow."));
        return Ok(Allowed { id: id.into(), code: CodeState::None, plugins });
    }

    offer(app, entry, &plugins, flags.full, |question, reading| {
        let action = format!("allow the code of {}", code.targets(id, &plugins));
        app.out.confirm_after_reading(flags.yes, question, action, reading).map(|()| true)
    })?;
    Ok(Allowed { id: id.into(), code: CodeState::Allowed, plugins })
}

/// Shows the code that these `plugins` have in the trusted `entry`, and allows it if the user `agrees`.
pub fn offer(
    app: &App,
    entry: &PackEntry,
    plugins: &[String],
    is_full: bool,
    agrees: impl FnOnce(&str, Option<Reading<'_>>) -> Result<bool>,
) -> Result<bool> {
    if !ask(app, entry, plugins, is_full, agrees)? {
        return Ok(false);
    }
    let allowed = consent::allow(&app.settings, entry, plugins)?;
    let whose = CodeStates::of(&app.settings, &allowed)?.targets(&entry.id, plugins).replace(' ', ", ");
    let then = if entry.is_link() {
        "If it changes, it is off until you allow it again"
    } else {
        "If an update changes it, pan update shows you how"
    };
    app.out.say(format_args!("Allowed the code of {whose}. {then}."));
    packages::provide(app, &allowed)?;
    Ok(true)
}

/// The question alone, for a commit that need not be trusted yet.
pub fn ask(
    app: &App,
    entry: &PackEntry,
    plugins: &[String],
    is_full: bool,
    agrees: impl FnOnce(&str, Option<Reading<'_>>) -> Result<bool>,
) -> Result<bool> {
    let contents = Cached::open(&app.home, entry)?.contents()?;
    let review = CodeReview::of(&contents, plugins)?;
    app.out.styled(BOLD, format_args!("The code of {} {}", entry.id, version(entry, Some(&contents.survey))));
    review.print(app, entry, is_full)?;

    let has_agreed = agrees("Allow this code?", Reading::of_files(&|| review.text()))?;
    if has_agreed {
        packages::agree(app, entry, plugins)?;
    }
    Ok(has_agreed)
}
