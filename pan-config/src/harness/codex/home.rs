//! What launches put in a Codex home, and how it comes out again.
//!
//! The user's own home gets one inert link per mount. An agent's private home gets a marketplace
//! block in its `config.toml` and a copy of each plugin.

use anyhow::{Context, Result};
use camino::{Utf8Path, Utf8PathBuf};

use super::block::{Block, with_block};
use crate::error::Hint;
use crate::harness::instructions::AGENTS_MD;
use crate::harness::{MountLink, Traces};
use crate::home::Home;
use crate::model::{File, MARKETPLACE, Mount, Tree, Unit};
use crate::sys::disk;
use crate::sys::files::{self, Staging, temporaries_in};
use crate::sys::lock::Lock;
use crate::text::Digest;

/// A symlink to each Codex home that a launch wrote in.
fn records(home: &Home) -> Utf8PathBuf {
    home.root().join("codex-homes")
}

pub fn add_traces(home: &Home, traces: &mut Traces) -> Result<()> {
    traces.directories.push(records(home));
    for record in disk::children(&records(home))? {
        if files::name(&record).starts_with(files::TEMPORARY) {
            continue;
        }
        let Some(dir) = disk::link_target(&record)? else { continue };
        if !disk::exists(&dir)? {
            traces.dead_records.push(("record of a Codex home", record));
        }

        let codex = CodexHome { dir };
        let links = codex.links(home)?.into_iter();
        traces.links.extend(links.map(|(link, mount)| MountLink { kind: "Codex cache link", link, mount }));
        traces.instruction_files.push(codex.dir.join(AGENTS_MD));

        let copies = codex.cache().join(MARKETPLACE);
        if disk::is_dir(&copies)? {
            traces.private_homes.push(codex.dir.clone());
        }
        traces.directories.extend(disk::children(&copies)?);
        traces.directories.extend([copies, codex.cache(), codex.dir]);
    }
    Ok(())
}

pub struct CodexHome {
    pub dir: Utf8PathBuf,
}

impl CodexHome {
    pub fn at(dir: &Utf8Path) -> Self {
        Self { dir: dir.to_owned() }
    }

    pub fn record(&self, home: &Home) -> Result<()> {
        let link = records(home).join(Digest::default().add(self.dir.as_str()).short());
        if disk::link_status(&link)?.is_symlink() { Ok(()) } else { files::symlink(&self.dir, &link) }
    }

    pub fn config(&self) -> Utf8PathBuf {
        self.dir.join("config.toml")
    }

    pub fn cache(&self) -> Utf8PathBuf {
        self.dir.join("plugins/cache")
    }

    /// A marketplace name of the mount's own keeps concurrent launches apart.
    pub fn marketplace_of(mount: &Mount) -> String {
        format!("{MARKETPLACE}-{}", mount.hash())
    }

    pub fn link_for(&self, mount: &Mount) -> Utf8PathBuf {
        self.cache().join(Self::marketplace_of(mount))
    }

    pub fn link(&self, home: &Home, mount: &Mount) -> Result<()> {
        let (link, target) = (self.link_for(mount), mount.unit_links());
        if disk::link_target(&link)?.is_some_and(|current| current == target) {
            return Ok(());
        }
        self.record(home)?;
        files::symlink(&target, &link)
    }

    /// The links that lead to mounts of `home`, each with its mount's directory.
    fn links(&self, home: &Home) -> Result<Vec<(Utf8PathBuf, Utf8PathBuf)>> {
        let mut links = Vec::new();
        for link in disk::children(&self.cache())? {
            if files::name(&link).starts_with(MARKETPLACE)
                && let Some(mut mount) = disk::link_target(&link)?
                && mount.pop()
                && (mount.starts_with(home.mounts()) || !disk::exists(&mount)?)
            {
                links.push((link, mount));
            }
        }
        Ok(links)
    }

    pub fn copy_of(&self, mount: &Mount, unit: &Unit) -> Utf8PathBuf {
        self.cache().join(MARKETPLACE).join(&unit.name).join(mount.hash())
    }

    /// Makes `mount` the only packs of this private home.
    pub fn install(&self, home: &Home, mount: Option<&Mount>) -> Result<()> {
        if mount.is_some() {
            self.record(home)?;
        }
        let _lock = Lock::directory_briefly(&self.dir)?;
        let mut wanted = Vec::new();
        for (mount, unit) in
            mount.into_iter().flat_map(|mount| mount.units.iter().map(move |unit| (mount, unit)))
        {
            let copy = self.copy_of(mount, unit);
            if !disk::is_dir(&copy)? {
                copy_tree(&unit.files(), &copy)?;
            }
            wanted.push(copy);
        }
        self.write_block(|_| {
            mount.map(|mount| {
                (mount.dir.to_string(), mount.units.iter().map(|unit| unit.name.clone()).collect())
            })
        })?;
        for pack in disk::children(&self.cache().join(MARKETPLACE))? {
            let is_wanted = wanted.iter().any(|copy| copy.starts_with(&pack));
            let stale = if is_wanted { disk::children(&pack)? } else { vec![pack] };
            stale.iter().filter(|path| !wanted.contains(path)).try_for_each(|path| files::remove(path))?;
        }
        Ok(())
    }

    /// Takes one pack, or with `None` all of them, out of a private home.
    pub fn uninstall(&self, id: Option<&str>) -> Result<()> {
        // The user's own home has no such directory, and its config.toml is never written.
        let copies = self.cache().join(MARKETPLACE);
        if !disk::is_dir(&copies)? {
            return Ok(());
        }
        let _lock = Lock::directory(&self.dir, self.dir.as_str())?;
        self.write_block(|block| {
            let (source, mut ids) = block?;
            ids.retain(|other| id.is_some_and(|id| other != id));
            (!ids.is_empty()).then_some((source, ids))
        })?;
        // What a try that was killed had set aside.
        temporaries_in(&copies)?.iter().try_for_each(|dir| files::remove(dir))?;
        files::remove(&id.map_or_else(|| copies.clone(), |id| copies.join(id)))
    }

    fn write_block(&self, change: impl FnOnce(Option<Block>) -> Option<Block>) -> Result<()> {
        let path = self.config();
        let before = disk::read_text(&path)?.unwrap_or_default();
        let after = with_block(&before, change)
            .with_context(|| format!("cannot edit {path}"))
            .hint("correct that file")?;
        if after == before { Ok(()) } else { files::write(&path, after, files::PRIVATE) }
    }
}

/// A real copy: Codex does not follow a link in place of a version directory.
fn copy_tree(from: &Utf8Path, to: &Utf8Path) -> Result<()> {
    let staging = Staging::inside(to.parent().context("a copy needs a directory")?)?;
    let tree = Tree::new(from, Vec::new());
    tree.files_under("")?
        .iter()
        .try_for_each(|path| File::copy_of(path).write(&tree, &staging.path().join(path)))?;
    staging.publish(to)
}
