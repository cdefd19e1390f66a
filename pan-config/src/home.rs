//! Every path under `$OVERDECK_HOME`.
//!
//! Directories with a `-v1` suffix are caches of ours: a new format gets a new name.

use std::env;

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use crate::error::Hint;
use crate::names::Commit;
use crate::sys::env::variable_os;
use crate::sys::lock::Lock;
use crate::text::Digest;

#[derive(Clone, Debug)]
pub struct Home {
    root: Utf8PathBuf,
    user: Utf8PathBuf,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        let user = env::home_dir().context("cannot tell where the home directory is").hint("set HOME")?;
        let user = Utf8PathBuf::try_from(user).hint("set HOME to a UTF-8 path")?;
        let mut home = Self { root: user.join(".overdeck"), user };
        if let Some(root) = variable_os("OVERDECK_HOME").filter(|root| !root.is_empty()) {
            let root = root.to_str().context("OVERDECK_HOME is not UTF-8").hint("set it to a UTF-8 path")?;
            home.root = camino::absolute_utf8(home.expand(root))?;
        }
        Ok(home)
    }

    /// The user's home directory.
    pub fn user(&self) -> &Utf8Path {
        &self.user
    }

    /// `path`, with a leading `~` replaced by the user's home directory.
    pub fn expand(&self, path: &str) -> Utf8PathBuf {
        let in_home = path.strip_prefix("~/").or((path == "~").then_some(""));
        in_home.map_or_else(|| path.into(), |rest| self.user.join(rest.trim_start_matches('/')))
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn config(&self) -> Utf8PathBuf {
        self.root.join("config.yaml")
    }

    pub fn projects(&self) -> Utf8PathBuf {
        self.root.join("projects.yaml")
    }

    /// The lock file of `name`. Overdeck uses the same `projects.yaml.lock`.
    pub fn lock_file(&self, name: &str) -> Utf8PathBuf {
        self.root.join(format!("{name}.lock"))
    }

    pub fn packs(&self) -> Utf8PathBuf {
        self.root.join("packs")
    }

    /// The lock on `packs/`, for taking away what a starting launch may be reading.
    pub(crate) fn lock_out_launches(&self) -> Result<Lock> {
        Lock::directory(&self.packs(), "launches that are starting")
    }

    pub fn pack(&self, id: &str) -> PackDir {
        PackDir(self.packs().join(id))
    }

    pub fn mounts(&self) -> Utf8PathBuf {
        self.root.join("packs/mounts")
    }

    /// What mounts link to, in one directory per pack.
    pub(crate) fn units(&self) -> Utf8PathBuf {
        units_in(&self.root)
    }

    /// A link to the launcher, under the name that makes it the bridge. Units hold this path.
    pub(crate) fn bridge(&self) -> Utf8PathBuf {
        bridge_in(&self.root)
    }

    /// What the servers of translated plugins keep, in one directory per plugin.
    pub(crate) fn plugin_data(&self) -> Utf8PathBuf {
        self.root.join("plugin-data")
    }

    /// The values of plugins' options, secrets among them.
    pub(crate) fn options(&self) -> Utf8PathBuf {
        options_in(&self.root)
    }

    /// The user's changes to the files of packs.
    pub fn edits(&self) -> Utf8PathBuf {
        self.root.join("edits")
    }

    pub(crate) fn trust(&self) -> Utf8PathBuf {
        self.root.join("trust")
    }

    /// A small home for each thing that `pan try` or `pan show` has fetched.
    pub(crate) fn trials(&self) -> Utf8PathBuf {
        self.root.join("trials")
    }

    /// The same user's, with other settings and packs.
    pub(crate) fn at(&self, root: Utf8PathBuf) -> Self {
        Self { root, user: self.user.clone() }
    }

    pub(crate) fn adopted(&self) -> Utf8PathBuf {
        self.root.join("adopted.json")
    }

    pub(crate) fn worktrees(&self) -> Utf8PathBuf {
        self.root.join("worktrees")
    }

    /// The record of the checkout at the real path `dir`.
    pub(crate) fn worktree(&self, dir: &Utf8Path) -> Utf8PathBuf {
        self.worktrees().join(format!("{}.json", Digest::default().add(dir.as_str()).short()))
    }

    /// One directory per `--agent`, holding its launch link.
    pub(crate) fn agents(&self) -> Utf8PathBuf {
        self.root.join("launch")
    }

    pub(crate) fn launch_link(&self, agent: &str) -> Utf8PathBuf {
        self.agents().join(agent).join("skill-packs")
    }

    /// Content-addressed files that launches hand to a harness.
    pub fn launch_files(&self) -> Utf8PathBuf {
        self.root.join("cache/launch-v1")
    }

    /// The flags that each harness binary was seen to have.
    pub(crate) fn flag_records(&self) -> Utf8PathBuf {
        self.root.join("cache/probes-v1")
    }

    /// What earlier launches decided.
    pub(crate) fn memos(&self) -> Utf8PathBuf {
        self.root.join("cache/decisions-v1")
    }

    /// Where format 1 kept what `projects.yaml` meant. Only `gc` goes there.
    pub(crate) fn former_memos(&self) -> Utf8PathBuf {
        self.root.join("cache/settings-v1")
    }

    pub(crate) fn updates(&self) -> Utf8PathBuf {
        self.root.join("cache/updates.json")
    }

    /// As old as the last sweep that nobody asked for.
    pub(crate) fn last_sweep(&self) -> Utf8PathBuf {
        self.root.join("cache/last-sweep")
    }

    pub(crate) fn global_layer(&self) -> Utf8PathBuf {
        self.root.join("context/global.md")
    }

    pub(crate) fn rendered_global(&self, harness: &str) -> Utf8PathBuf {
        self.root.join(format!("context/{harness}-global.md"))
    }

    pub(crate) fn sync_manifest(&self) -> Utf8PathBuf {
        self.root.join(".sync-manifest.json")
    }

    pub(crate) fn backups(&self) -> Utf8PathBuf {
        self.root.join("backups")
    }

    pub fn shims(&self) -> Utf8PathBuf {
        self.root.join("bin")
    }

    /// Where `man` looks for the programs in [`Self::shims`].
    pub fn man_pages(&self) -> Utf8PathBuf {
        self.root.join("share/man/man1")
    }
}

/// `packs/<id>/`.
#[derive(Clone)]
pub struct PackDir(Utf8PathBuf);

impl PackDir {
    pub fn path(&self) -> &Utf8Path {
        &self.0
    }

    pub(crate) fn repository(&self) -> Utf8PathBuf {
        self.0.join("repo.git")
    }

    /// The commit's files. It appears by rename, so if it exists it is complete.
    pub(crate) fn extraction(&self, commit: &Commit) -> Utf8PathBuf {
        self.0.join(&**commit)
    }

    /// What we know about extractions, in files whose names start with the commit.
    pub(crate) fn indexes(&self) -> Utf8PathBuf {
        self.0.join("index-v1")
    }

    /// The edited files, in a directory for each commit and set of edits.
    pub(crate) fn edited(&self) -> Utf8PathBuf {
        self.0.join("edited")
    }

    /// What a runtime pack's `setup` made, one directory per commit.
    pub fn prepared(&self) -> Utf8PathBuf {
        self.0.join("render")
    }

    /// What allowed code has added to the directories of plugins, in one directory per commit.
    pub(crate) fn all_added(&self) -> Utf8PathBuf {
        self.0.join("added")
    }

    pub(crate) fn added(&self, commit: &Commit, plugin: &str) -> Utf8PathBuf {
        self.all_added().join(&**commit).join(plugin)
    }

    /// The extraction of the commit that a directory from [`Self::added`] is of.
    pub(crate) fn extraction_for(added: &Utf8Path) -> Option<Utf8PathBuf> {
        let of_commit = added.parent()?;
        Some(of_commit.parent()?.with_file_name(of_commit.file_name()?))
    }

    /// The npm packages of plugins.
    pub(crate) fn packages(&self) -> Utf8PathBuf {
        self.0.join("packages")
    }

    /// A runtime pack's own data, which cannot be rebuilt.
    pub fn state(&self) -> Utf8PathBuf {
        self.0.join("state")
    }

    pub fn browser(&self) -> Utf8PathBuf {
        self.0.join("browser")
    }
}

/// The working directory, or its nearest ancestor that a settings file could name.
pub fn working_directory() -> Result<Utf8PathBuf> {
    let cwd =
        env::current_dir().context("cannot read the working directory").hint("cd to one that exists")?;
    Ok(cwd.ancestors().find_map(Utf8Path::from_path).unwrap_or("/".into()).to_owned())
}

/// Under this name, `pan-launch` is the bridge.
pub const BRIDGE: &str = "pan-bridge";

pub(crate) fn bridge_in(root: &Utf8Path) -> Utf8PathBuf {
    root.join("cache").join(BRIDGE)
}

pub(crate) fn options_in(root: &Utf8Path) -> Utf8PathBuf {
    root.join("options")
}

pub(crate) fn units_in(root: &Utf8Path) -> Utf8PathBuf {
    root.join("cache/units-v1")
}
