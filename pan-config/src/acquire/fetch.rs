//! From a source and a ref to a commit that is extracted and surveyed.

use anyhow::{Context, Result, bail};

use crate::error::{Hint, is_io, problem};
use crate::git::{Located, Repository};
use crate::home::Home;
use crate::model::Survey;
use crate::names::path::normalize;
use crate::names::{PackId, SourceUrl};
use crate::settings::{Consents, PackEntry, ReadOptions};
use crate::store::Cached;
use crate::sys::lock::Lock;
use crate::sys::log::debug;

/// A pack's directory, under its lock.
pub struct Fetcher<'a> {
    pub home: &'a Home,
    pub lock: &'a Lock,
    /// Their commits have to stay in the cache, whatever goes wrong.
    pub trusted: &'a [PackEntry],
}

impl Fetcher<'_> {
    /// The commit that the ref names now. The entry has no consents.
    pub fn resolve(
        &self,
        id: PackId,
        url: SourceUrl,
        reference: String,
        mut read_options: ReadOptions,
        located: Located,
    ) -> Result<PackEntry> {
        if reference.is_empty() || reference.starts_with('-') {
            bail!(problem(
                format_args!("invalid ref: `{reference}`"),
                "pass a tag, a branch or a commit with --ref"
            ));
        }
        if let Some(path) = &read_options.path {
            let inside =
                normalize("", path).with_context(|| format!("the path {path} leaves the repository"));
            read_options.path = Some(inside.hint("give --path from the top of the repository")?);
        }
        let repository = Repository::open_or_create(&self.home.pack(&id).repository(), &url)?;
        let commit =
            repository.resolve(&url, located.remote, &reference).with_context(|| format!("pack {id}"))?;
        let mut entry = PackEntry {
            id,
            url,
            reference,
            commit,
            read_options,
            consents: Consents::default(),
            browser: false,
            edits: Vec::new(),
            folder: None,
        };
        if let Some(path) = &located.path {
            entry.read_options.path =
                directory_named(&repository, &entry, path).inspect_err(|_| self.forget(&entry))?;
        }
        Ok(entry)
    }

    /// A commit from [`Self::resolve`], with the layout that it turns out to have.
    pub fn latest(&self, entry: PackEntry) -> Result<(PackEntry, Survey)> {
        let (mut entry, survey) = self.pinned(entry)?;
        let survey = with_top_level_skills(self.home, &mut entry, survey)?;
        Ok((entry, survey))
    }

    /// Exactly the commit of `entry`.
    pub fn pinned(&self, entry: PackEntry) -> Result<(PackEntry, Survey)> {
        let survey = Cached::restore(self.home, &entry, self.lock).and_then(|cached| cached.survey());
        let survey = survey.inspect_err(|_| self.forget(&entry))?;
        Ok((entry, survey))
    }

    /// Takes a commit that was refused off the disk. What this cannot take, `gc` does.
    fn forget(&self, entry: &PackEntry) {
        if !entry.is_link() && self.trusted.iter().all(|trusted| trusted.commit != entry.commit) {
            let cached = Cached::at(self.home, entry);
            let repository = Repository::open_or_create(&cached.dir.repository(), &entry.url);
            let forgotten = cached.discard().and(repository.and_then(|it| it.forget(&entry.commit)));
            if let Err(error) = forgotten {
                debug!("cache: {} of {} stays on disk: {error:#}", entry.commit, entry.id);
            }
        }
    }
}

/// The last layout is stored as a path, so that no pack which was trusted as empty gains skills unasked.
fn with_top_level_skills(home: &Home, entry: &mut PackEntry, survey: Survey) -> Result<Survey> {
    if !survey.is_empty() || entry.read_options.path.is_some() || !survey.root.is_empty() {
        return Ok(survey);
    }
    let mut from_top = entry.clone();
    from_top.read_options.path = Some(String::new());
    match Cached::at(home, &from_top).survey() {
        Ok(found) if !found.is_empty() => {
            *entry = from_top;
            Ok(found)
        }
        Err(error) if is_io(&error) => Err(error),
        // Skills there that are past a limit leave the pack as empty as it was.
        _ => Ok(survey),
    }
}

/// The directory that a source's `path` means. It has to agree with `--path`, which `entry` holds.
fn directory_named(repository: &Repository, entry: &PackEntry, path: &str) -> Result<Option<String>> {
    let inside = normalize("", path).with_context(|| format!("the path {path} leaves the repository"));
    let mut dir = inside.hint("give the repository alone, and --path from its top")?;
    // A link to a file means the directory that holds it. Most forges' URLs do not tell the two apart.
    if repository.is_file(&entry.commit, &dir)? {
        dir.truncate(dir.rfind('/').unwrap_or(0));
    }
    match &entry.read_options.path {
        // The top of the repository is where a link starts when it has chosen no directory.
        Some(flag) if dir.is_empty() => Ok(Some(flag.clone())),
        Some(flag) if *flag != dir => bail!(problem(
            format_args!("the source names the directory {dir}, but --path names {flag}"),
            "leave out one of them",
        )),
        _ if dir.is_empty() => Ok(None),
        _ => Ok(Some(dir)),
    }
}
