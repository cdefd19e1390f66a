//! The npm packages of a plugin, which Claude Code's own install would install from its lock file.
//!
//! ```text
//! packs/<id>/packages/<hash of the plugin's name and its two files>/     made once a consent has named them
//!   node_modules/                                                        each unit of the plugin links to it
//!   failure                                                              why the last try left none
//! ```

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use serde_json::Value;

use super::Cached;
use super::added::{self, NODE_MODULES};
use super::consent::CodeState;
use crate::error::one_line;
use crate::home::{Home, PackDir};
use crate::model::{File, Plugin, Recipe, Survey, Tree};
use crate::names::path::join;
use crate::sys::disk;
use crate::sys::files::{self, Staging};
use crate::sys::process::{self, Outcome};
use crate::text::{Digest, enumerated};

const MANIFEST: &str = "package.json";
const FAILURE: &str = "failure";
const LIMIT: Duration = Duration::from_secs(300);

const BUN: &[&str] = &["bun", "install", "--frozen-lockfile", "--ignore-scripts"];
const NPM: &[&str] = &["npm", "ci", "--ignore-scripts"];
/// The first that a plugin has decides.
const LOCK_FILES: [(&str, &[&str]); 4] =
    [("bun.lock", BUN), ("bun.lockb", BUN), ("npm-shrinkwrap.json", NPM), ("package-lock.json", NPM)];

/// Those of one plugin.
pub struct Packages {
    pub plugin: String,
    /// From the root of the repository.
    root: String,
    lock_file: &'static str,
    command: &'static [&'static str],
    /// Those that it asks for by name. The lock file brings theirs.
    names: Vec<String>,
    dir: Utf8PathBuf,
}

impl Packages {
    /// Of each of these `plugins` that has code, since a consent covers the files of no other.
    pub fn all_of(cached: &Cached<'_>, survey: &Survey, plugins: &[String]) -> Result<Vec<Self>> {
        let (tree, mut all) = (cached.tree().with_links_resolved(), Vec::new());
        for plugin in plugins.iter().filter_map(|name| survey.plugin(name)) {
            if plugin.code_digest.is_some() && !plugin.is_gathered {
                all.extend(tree.checked(Self::of(cached, &tree, plugin))?);
            }
        }
        Ok(all)
    }

    fn of(cached: &Cached<'_>, tree: &Tree, plugin: &Plugin) -> Result<Option<Self>> {
        let has = |name: &str| tree.kind(&join(&plugin.root, name)).is_some();
        let Some((lock_file, command)) = LOCK_FILES.into_iter().find(|(name, _)| has(name)) else {
            return Ok(None);
        };
        let Some(text) = tree.text(&join(&plugin.root, MANIFEST))?.filter(|_| !has(NODE_MODULES)) else {
            return Ok(None);
        };

        // What is wrong with a manifest, the installer says.
        let manifest: Value = serde_json::from_str(&text).unwrap_or_default();
        let lists =
            ["dependencies", "optionalDependencies", "devDependencies"].map(|key| manifest[key].as_object());
        let names: Vec<_> = lists.into_iter().flatten().flat_map(|list| list.keys().cloned()).collect();
        if names.is_empty() && manifest.is_object() {
            return Ok(None);
        }

        let mut lock = Vec::new();
        std::io::copy(&mut tree.open(&join(&plugin.root, lock_file))?.0, &mut lock)?;
        let dir = cached.dir.packages().join(Digest::default().add(&plugin.name).add(text).add(lock).short());
        Ok(Some(Self {
            plugin: plugin.name.clone(),
            root: plugin.root.clone(),
            lock_file,
            command,
            names,
            dir,
        }))
    }

    /// For the prompt.
    pub fn describe(&self) -> String {
        let Self { plugin, lock_file, command, names, .. } = self;
        let names = enumerated(names.iter().map(String::as_str), "and");
        format!("{plugin}: {names}, with all else in its {lock_file}, by {}", command.join(" "))
    }

    /// Notes that the user has allowed the code on a prompt that named them.
    pub fn agree(&self) -> Result<()> {
        Ok(fs_err::create_dir_all(&self.dir)?)
    }

    pub fn is_agreed(&self) -> Result<bool> {
        Ok(disk::is_dir(&self.dir)?)
    }

    /// Why the plugin has to do without them, and the next step. `None` if it has them.
    fn lack(&self, id: &str) -> Result<Option<String>> {
        if disk::is_dir(&self.dir.join(NODE_MODULES))? {
            return Ok(None);
        }

        let lack = format!("the npm packages of {} are not installed", self.plugin);
        Ok(Some(match disk::read_lossy(&self.dir.join(FAILURE))? {
            Some(why) => format!("{lack}: {why}; run pan doctor --fix"),
            None => format!("{lack}; run pan allow {}@{id}", self.plugin),
        }))
    }

    /// Installs them if the user has agreed to that. An installer's failure is kept for [`Self::lack`].
    fn provide(&self, cached: &Cached<'_>) -> Result<()> {
        let installed = self.dir.join(NODE_MODULES);
        if !self.is_agreed()? {
            return Ok(());
        }
        if !disk::is_dir(&installed)?
            && let Err(error) = self.install(&cached.tree().with_links_resolved())
        {
            return files::write_cache(&self.dir.join(FAILURE), one_line(&error));
        }

        let link = cached.dir.added(&cached.entry.commit, &self.plugin).join(NODE_MODULES);
        if disk::link_target(&link)?.as_ref() != Some(&installed) {
            files::remove(&link)?;
            files::symlink(&installed, &link)?;
        }
        Ok(())
    }

    /// In a directory with the two files alone, so that no `.npmrc` of the plugin's chooses a program to run.
    fn install(&self, tree: &Tree) -> Result<()> {
        let staging = Staging::inside(&self.dir)?;
        for name in [MANIFEST, self.lock_file] {
            File::copy_of(&join(&self.root, name)).write(tree, &staging.path().join(name))?;
        }

        let (program, args) = self.command.split_first().context("no installer")?;
        let mut command = Command::new(program);
        command.args(args).current_dir(staging.path());
        let doing = format!("Installing the npm packages of {}", self.plugin);
        let finished = process::run_with_status(&mut command, LIMIT, &doing)?;

        let said: Vec<_> =
            finished.stderr.lines().map(str::trim).filter(|line| !line.is_empty()).take(3).collect();
        match finished.outcome {
            Outcome::Succeeded => {}
            Outcome::Failed => bail!("{program} failed ({})", said.join(" ")),
            Outcome::TimedOut => bail!("{program} took more than {} minutes", LIMIT.as_secs() / 60),
        }

        // An installer makes none if no package is for this machine.
        fs_err::create_dir_all(staging.path().join(NODE_MODULES))?;
        fs_err::rename(staging.path().join(NODE_MODULES), self.dir.join(NODE_MODULES))?;
        files::remove(&self.dir.join(FAILURE))
    }
}

/// Installs all that the user has agreed to for this commit. `home` has the units.
pub fn provide(home: &Home, cached: &Cached<'_>) -> Result<()> {
    let all = of_allowed_code(cached)?;
    all.iter().try_for_each(|packages| packages.provide(cached))?;
    if all.is_empty() { Ok(()) } else { added::exchange_all(home, &cached.entry.id) }
}

/// A line for each plugin whose code is allowed, and has to do without its packages.
pub fn lacks(cached: &Cached<'_>) -> Result<Vec<String>> {
    let all = of_allowed_code(cached)?;
    all.iter().filter_map(|packages| packages.lack(&cached.entry.id).transpose()).collect()
}

fn of_allowed_code(cached: &Cached<'_>) -> Result<Vec<Packages>> {
    if cached.entry.consents.is_empty() {
        return Ok(Vec::new());
    }
    let allowed = cached.code_states(&cached.index()?)?.with(CodeState::Allowed);
    Packages::all_of(cached, &cached.survey()?, &allowed)
}

/// Whether the unit of `recipe` gets any.
pub(crate) fn are_linked(recipe: &Recipe) -> Result<bool> {
    let Some(shared) = &recipe.added_dir else { return Ok(false) };
    Ok(disk::is_dir(&shared.join(NODE_MODULES))?)
}

/// Those installed packages of `pack` that no plugin links to from `kept`, its directories of added files.
pub(crate) fn unused(pack: &PackDir, kept: &[Utf8PathBuf]) -> Result<Vec<Utf8PathBuf>> {
    let mut linked = Vec::new();
    for commit in kept {
        for plugin in disk::children(commit)? {
            linked.extend(disk::link_target(&plugin.join(NODE_MODULES))?);
        }
    }

    let mut unused = Vec::new();
    for dir in disk::children(&pack.packages())? {
        let installed = dir.join(NODE_MODULES);
        if disk::is_dir(&installed)? && !linked.contains(&installed) {
            unused.push(dir);
        }
    }
    Ok(unused)
}
