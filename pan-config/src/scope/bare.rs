//! Bare repositories, whose worktrees have no main checkout to belong to.
//!
//! Such a project is registered at one worktree, which stands in for the main checkout. Its entry
//! also names the repository, by which the other worktrees find it.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::checkout::{Checkout, head_reference};
use crate::settings::{Project, Projects};
use crate::sys::{disk, files};

/// The name that a bare repository usually has inside the directory of its worktrees.
const USUAL_NAME: &str = ".bare";

/// A directory that every worktree of one bare repository has.
#[derive(PartialEq)]
struct Bare {
    repository: Utf8PathBuf,
    /// From the top of a worktree.
    inside: Utf8PathBuf,
}

/// What to register for the real path `dir`.
pub(super) fn draft_project(dir: &Utf8Path, projects: &Projects) -> Result<Project> {
    let mut draft = Project::draft(dir);
    let Some(bare) = locate(dir)? else { return Ok(draft) };
    if bare.inside.as_str().is_empty() {
        draft.key = name_of(&bare.repository);
    }
    let path = match registered_path(&bare, dir, projects) {
        None => stand_in(&bare, dir)?,
        registered => registered,
    };
    if let Some(path) = path {
        draft.path = path;
        draft.bare_repository = Some(bare.repository);
        draft.path_in_worktree = bare.inside;
    }
    Ok(draft)
}

/// Goes by the directories, since an entry that was written by hand names no repository.
fn registered_path(bare: &Bare, asked: &Utf8Path, projects: &Projects) -> Option<Utf8PathBuf> {
    // A project that is out of reach must not keep another from being registered.
    let paths = projects.0.iter().filter_map(|project| disk::real(&project.path).ok()?);
    let of_repository = paths.filter(|path| locate(path).is_ok_and(|found| found.as_ref() == Some(bare)));
    asked_or_first(of_repository.collect(), asked)
}

fn asked_or_first(dirs: Vec<Utf8PathBuf>, asked: &Utf8Path) -> Option<Utf8PathBuf> {
    dirs.iter().find(|dir| *dir == asked).or(dirs.first()).cloned()
}

/// The bare repository that `dir` is, holds, or is in a worktree of.
fn locate(dir: &Utf8Path) -> Result<Option<Bare>> {
    let mut top_candidates = vec![dir.to_owned(), dir.join(USUAL_NAME)];
    if let Some(checkout) = Checkout::around(dir)? {
        let repository = files::real_path(checkout.repository());
        if checkout.is_linked() && is_bare(&repository)? {
            return Ok(Some(Bare { repository, inside: dir.strip_prefix(&checkout.root)?.to_owned() }));
        }
        if checkout.root == dir {
            top_candidates.push(repository);
        }
    }
    for repository in top_candidates {
        if is_bare(&repository)? {
            return Ok(Some(Bare { repository, inside: Utf8PathBuf::new() }));
        }
    }
    Ok(None)
}

/// One that is called `.git` does not count: the directory around it serves as the main checkout.
fn is_bare(repository: &Utf8Path) -> Result<bool> {
    if repository.ends_with(".git") || !disk::is_file(&repository.join("HEAD"))? {
        return Ok(false);
    }
    let says_bare = |line: &str| line.replace([' ', '\t'], "").eq_ignore_ascii_case("bare=true");
    for name in ["config", "config.worktree"] {
        if disk::read_lossy(&repository.join(name))?.is_some_and(|config| config.lines().any(says_bare)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The directory that a hidden repository shares with its worktrees, or else the repository itself.
fn container(repository: &Utf8Path) -> &Utf8Path {
    let is_home = |dir: &Utf8Path| std::env::home_dir().and_then(files::identity) == files::identity(dir);
    match repository.parent() {
        Some(parent) if files::name(repository).starts_with('.') && !is_home(parent) => parent,
        _ => repository,
    }
}

fn name_of(repository: &Utf8Path) -> String {
    files::name(container(repository)).trim_end_matches(".git").to_owned()
}

/// The project's directory in the default branch's worktree, which tends to outlive the others.
fn stand_in(bare: &Bare, asked: &Utf8Path) -> Result<Option<Utf8PathBuf>> {
    let default_branch = head_reference(&bare.repository)?;
    let mut others = Vec::new();
    for git_dir in disk::children(&bare.repository.join("worktrees"))? {
        let Some(dot_git) = disk::read_lossy(&git_dir.join("gitdir"))? else { continue };
        let root = git_dir.join(dot_git.trim()).with_file_name("");
        let Some(dir) = disk::real(&root.join(&bare.inside))? else { continue };
        if default_branch.is_some() && head_reference(&git_dir)? == default_branch {
            return Ok(Some(dir));
        }
        others.push(dir);
    }
    Ok(asked_or_first(others, asked))
}

/// The directory that `project` has in `checkout`, if that is a worktree of its bare repository.
pub(super) fn directory_in(checkout: &Checkout, project: &Project) -> Option<Utf8PathBuf> {
    let repository = files::identity(project.bare_repository.as_ref()?)?;
    if !checkout.is_linked() || files::identity(checkout.repository()) != Some(repository) {
        return None;
    }
    Some(checkout.root.iter().chain(&project.path_in_worktree).collect())
}

/// The innermost project that has `dir` through its bare repository, and its directory there.
pub(super) fn holding<'a>(
    dir: &Utf8Path,
    checkout: Option<&Checkout>,
    projects: &'a Projects,
) -> Option<(&'a Project, Utf8PathBuf)> {
    let root_of = |project: &Project| {
        let repository = project.bare_repository.as_ref()?;
        let is_at_top = project.path_in_worktree.as_str().is_empty();
        if is_at_top && repository.starts_with(dir) && container(repository) == dir {
            return Some(dir.to_owned());
        }
        directory_in(checkout?, project).filter(|root| dir.starts_with(root))
    };
    let found = projects.0.iter().filter_map(|project| Some((project, root_of(project)?)));
    found.max_by_key(|(_, root)| root.as_str().len())
}
