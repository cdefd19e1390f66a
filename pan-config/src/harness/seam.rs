//! What general code may ask of a harness, and what most of them answer.

use std::ffi::OsString;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::cost::{Bill, Entry, Site, Usage};
use super::draft::Draft;
use super::facts::Facts;
use super::installed::{Installation, Installed, KnownMarketplace};
use super::instructions::{Loaded, Reader, Roots, first_of};
use super::servers::Dialect;
use super::{fit, hooks};
use crate::home::Home;
use crate::model::hooks::Hooks;
use crate::model::servers::Servers;
use crate::model::{Bundle, Mount, PartKind, Plugin, Survey, Translation, Unit};
use crate::scope::Scope;
use crate::skill::{Finding, SkillFile};

/// One of [`Harness::ALL`].
#[derive(Clone, Copy)]
pub struct Harness(pub(super) &'static Driver);

/// All that is particular to one harness. The methods of [`Harness`] below say what each function answers.
#[allow(clippy::type_complexity, reason = "each field is the signature of a method")]
pub(super) struct Driver {
    pub facts: Facts,
    pub starts_agent: fn(&[OsString]) -> bool,
    pub directory_in: fn(&[OsString]) -> Option<&str>,
    pub config_dir_in: fn(&[OsString]) -> Option<&str>,
    /// Where other variables than its own move its configuration directory.
    pub moved_default_dir: fn() -> Option<Utf8PathBuf>,
    pub adapt: fn(&str, SkillFile, &[Finding]) -> Result<Adapted>,
    /// It is given the part of the launch's mount that there is room for.
    pub apply: fn(&mut Draft<'_>, Option<&Mount>),
    pub bill: fn(&Site<'_>, &[Entry<'_>]) -> Result<Bill>,
    pub usage: fn(&Home, &Utf8Path) -> Option<Usage>,
    pub translate: fn(&Bundle<'_>) -> Translation,
    /// How it speaks to the bridge, unless it runs a plugin's hooks by itself.
    pub hooks: Option<&'static hooks::Dialect>,
    pub untranslated_hooks: fn(&Plugin) -> Vec<String>,
    /// How its translation writes a server.
    pub servers: Option<Dialect>,
    pub installed: fn(&Site<'_>, Option<&[&str]>) -> Result<Vec<Installed>>,
    pub installations: fn(&Utf8Path) -> Result<Vec<Installation>>,
    pub marketplaces: fn(&Utf8Path) -> Result<Vec<KnownMarketplace>>,
    /// If it does not simply take the first of its global files that is there.
    pub global_file: Option<fn(&Home, &Utf8Path) -> Result<Option<Loaded>>>,
    pub project_files: fn(&Reader<'_>) -> Result<Vec<Loaded>>,
    pub with_imports: fn(&Home, &Roots, Vec<Loaded>) -> Result<Vec<Loaded>>,
    /// It is given its configuration directory.
    pub check_pack: fn(&Utf8Path, &str, &Survey) -> Result<()>,
    pub add_traces: fn(&Home, &mut Traces) -> Result<()>,
    pub record_private_home: fn(&Home, &Utf8Path) -> Result<()>,
    pub copy_in: fn(&Utf8Path, &Mount, &Unit) -> Option<Utf8PathBuf>,
    pub take_out_of: fn(&Utf8Path, Option<&str>) -> Result<()>,
}

impl Driver {
    /// A harness that gets nothing, and has nothing of its own to look at.
    pub const PLAIN: Self = Self {
        facts: Facts::USUAL,
        starts_agent: |_| true,
        directory_in: |_| None,
        config_dir_in: |_| None,
        moved_default_dir: || None,
        adapt: |name, skill, _| Ok(Adapted::plain(name, &skill)),
        apply: |_, _| {},
        bill: |_, entries| Ok(Bill { lines: vec![0; entries.len()], shared: 0, limit: None }),
        usage: |_, _| None,
        translate: |_| Translation::default(),
        hooks: None,
        untranslated_hooks: |_| Vec::new(),
        servers: None,
        installed: |_, _| Ok(Vec::new()),
        installations: |_| Ok(Vec::new()),
        marketplaces: |_| Ok(Vec::new()),
        global_file: None,
        project_files: |_| Ok(Vec::new()),
        with_imports: |_, _, loaded| Ok(loaded),
        check_pack: |_, _, _| Ok(()),
        add_traces: |_, _| Ok(()),
        record_private_home: |_, _| Ok(()),
        copy_in: |_, _, _| None,
        take_out_of: |_, _| Ok(()),
    };
}

impl Harness {
    pub fn facts(self) -> &'static Facts {
        &self.0.facts
    }

    /// If not, as for `login`, the arguments are passed on untouched.
    pub(crate) fn starts_agent(self, args: &[OsString]) -> bool {
        (self.0.starts_agent)(args)
    }

    /// The directory that the arguments send the agent to.
    pub(crate) fn directory_in(self, args: &[OsString]) -> Option<&str> {
        (self.0.directory_in)(args)
    }

    /// The configuration directory that the arguments choose.
    pub(crate) fn config_dir_in(self, args: &[OsString]) -> Option<&str> {
        (self.0.config_dir_in)(args)
    }

    /// Its configuration directory when its own variable does not move that.
    pub fn default_dir(self, home: &Home) -> Utf8PathBuf {
        (self.0.moved_default_dir)().unwrap_or_else(|| home.user().join(self.facts().default_dir))
    }

    pub(crate) fn hides_project_skills(self) -> bool {
        self.facts().hides_project_skills
    }

    /// A skill's final text, in which it runs no code but the `allowed`. The guard checks it afterwards.
    pub(crate) fn adapt(self, name: &str, skill: SkillFile, allowed: &[Finding]) -> Result<Adapted> {
        (self.0.adapt)(name, skill, allowed)
    }

    /// Turns a launch's additions into arguments and variables.
    pub(crate) fn apply(self, draft: &mut Draft<'_>) {
        fit::as_much_as_fits(draft, self.0.apply);
    }

    /// What listing `entries` adds to every request, under the user's own settings.
    pub(crate) fn bill(self, site: &Site<'_>, entries: &[Entry<'_>]) -> Result<Bill> {
        (self.0.bill)(site, entries)
    }

    /// Its own record of which skills were used. `None` if it keeps none that we can read.
    pub(crate) fn usage(self, home: &Home, config_dir: &Utf8Path) -> Option<Usage> {
        (self.0.usage)(home, config_dir)
    }

    /// The files that bring it what a plugin has besides skills.
    pub(crate) fn translate(self, bundle: &Bundle<'_>) -> Translation {
        (self.0.translate)(bundle)
    }

    pub(crate) fn hook_dialect(self) -> Option<&'static hooks::Dialect> {
        self.0.hooks
    }

    /// Whether it runs any hook or server of `plugin`, be it only in part.
    pub(crate) fn runs_any(self, plugin: &Plugin) -> bool {
        let name = self.facts().name;
        let runs_hook = |hook| self.0.hooks.is_none_or(|dialect| dialect.event_of(hook).is_some());
        let runs_server =
            |server| self.0.servers.as_ref().is_none_or(|dialect| dialect.takes(server, plugin));

        let (hooks, servers) = (Hooks::of(plugin), Servers::of(plugin, name));
        let has_hooks = match plugin.own_part(name, PartKind::Hooks) {
            Some(events) => events.as_object().is_some_and(|events| !events.is_empty()),
            None => hooks.meant_for(name).iter().any(runs_hook),
        };
        has_hooks || servers.declared.iter().any(runs_server)
    }

    /// The single hooks and servers that [`Self::translate`] leaves out.
    pub(crate) fn untranslated(self, plugin: &Plugin) -> Vec<String> {
        let mut lost = (self.0.untranslated_hooks)(plugin);
        if let Some(dialect) = &self.0.servers {
            lost.extend(dialect.untranslated(plugin));
        }
        lost
    }

    /// The user's own plugins that could be on here: those that it or their marketplace calls by one of
    /// these names, or all.
    pub(crate) fn installed(
        self,
        home: &Home,
        config_dir: &Utf8Path,
        scope: &Scope,
        names: Option<&[&str]>,
    ) -> Result<Vec<Installed>> {
        (self.0.installed)(&Site { home, config_dir, scope }, names)
    }

    /// Where each of the user's own plugins came from, whichever project it is for.
    pub(crate) fn installations(self, config_dir: &Utf8Path) -> Result<Vec<Installation>> {
        (self.0.installations)(config_dir)
    }

    /// Those that the user has added to it. No project's settings count.
    pub(crate) fn marketplaces(self, config_dir: &Utf8Path) -> Result<Vec<KnownMarketplace>> {
        (self.0.marketplaces)(config_dir)
    }

    /// The instructions file that it loads from its configuration directory.
    pub(crate) fn global_file(self, home: &Home, config_dir: &Utf8Path) -> Result<Option<Loaded>> {
        match self.0.global_file {
            Some(in_its_own_way) => in_its_own_way(home, config_dir),
            None => first_of(self.facts().context.global, |name| Loaded::at(config_dir.join(name))),
        }
    }

    /// The instructions files that it loads from the working directory and those above it.
    pub(crate) fn project_files(self, reader: &Reader<'_>) -> Result<Vec<Loaded>> {
        (self.0.project_files)(reader)
    }

    /// `loaded`, and the files under `roots` that those import.
    pub(crate) fn with_imports(self, home: &Home, roots: &Roots, loaded: Vec<Loaded>) -> Result<Vec<Loaded>> {
        (self.0.with_imports)(home, roots, loaded)
    }

    /// Fails if something in its own set-up is at odds with this pack.
    pub fn check_pack(self, home: &Home, id: &str, survey: &Survey) -> Result<()> {
        (self.0.check_pack)(&self.config_dir(home), id, survey)
    }

    /// Makes [`Self::traces`] look at the private home `dir`.
    pub(crate) fn record_private_home(self, home: &Home, dir: &Utf8Path) -> Result<()> {
        (self.0.record_private_home)(home, dir)
    }

    /// Where the private home `dir` would keep its copy of a mount's unit.
    pub(crate) fn copy_in(self, dir: &Utf8Path, mount: &Mount, unit: &Unit) -> Option<Utf8PathBuf> {
        (self.0.copy_in)(dir, mount, unit)
    }

    /// Takes the plugin with this name, or with `None` all of them, out of the private home `dir`.
    pub(crate) fn take_out_of(self, dir: &Utf8Path, name: Option<&str>) -> Result<()> {
        (self.0.take_out_of)(dir, name)
    }
}

pub struct Adapted {
    pub text: String,
    /// The place of an empty launch file, by which launches know something about this skill.
    pub mark: Option<String>,
}

impl Adapted {
    pub(crate) fn plain(name: &str, skill: &SkillFile) -> Self {
        Self { text: skill.to_text(name), mark: None }
    }
}

#[derive(Default)]
pub struct Traces {
    pub links: Vec<MountLink>,
    /// The private homes that hold packs.
    pub private_homes: Vec<Utf8PathBuf>,
    /// The files that may have a region from a launch.
    pub instruction_files: Vec<Utf8PathBuf>,
    /// Where an interrupted launch may have left a temporary file.
    pub directories: Vec<Utf8PathBuf>,
    /// Records of homes that are gone, each with its kind for `gc`'s report.
    pub dead_records: Vec<(&'static str, Utf8PathBuf)>,
}

pub struct MountLink {
    /// For `gc`'s report.
    pub kind: &'static str,
    pub link: Utf8PathBuf,
    pub mount: Utf8PathBuf,
}
