//! Symlinks in a project, which whoever wrote the repository may have put there.

use anyhow::{Context, Result, bail};
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::error::{Hint, problem};
use crate::sys::disk;
use crate::sys::files::{name, real_path};

const MAX_LINKS: usize = 40;
const INSTRUCTION_FILES: [&str; 2] = ["CLAUDE.md", "AGENTS.md"];
const SYMLINK_MODE: &str = "120000 ";

/// The real path of a project's file. Refused if links lead out of the project or into git's own
/// files, or if a committed link leads to something that git does not track.
pub fn confine(path: &Utf8Path, root: &Utf8Path) -> Result<Utf8PathBuf> {
    let route = Route::follow(path, root)?;
    if !route.ends_in_project() {
        bail!(problem(
            format_args!("{path} links outside the project, to {}", route.end),
            "replace the link with a file"
        ));
    }
    route.check_committed_links()?;
    Ok(route.end)
}

/// Why `path` exposes a file that is not the repository's, if it does. The user's own links expose nothing.
pub fn exposure(path: &Utf8Path, root: &Utf8Path) -> Option<anyhow::Error> {
    Route::follow(path, root).ok()?.check_committed_links().err()
}

/// The way from a project's directory to one of its files. Every path but `named` is a real one.
struct Route<'a> {
    named: &'a Utf8Path,
    root: Utf8PathBuf,
    links: Vec<Utf8PathBuf>,
    /// It need not exist.
    end: Utf8PathBuf,
}

impl<'a> Route<'a> {
    fn follow(named: &'a Utf8Path, root: &Utf8Path) -> Result<Self> {
        let inside = named.strip_prefix(root).with_context(|| format!("{named} is not in {root}"))?;
        let root = real_path(root);
        let mut route = Self { named, end: root.clone(), root, links: Vec::new() };
        route.walk(inside)?;
        Ok(route)
    }

    fn walk(&mut self, path: &Utf8Path) -> Result<()> {
        for part in path.components() {
            match part {
                Utf8Component::CurDir => {}
                Utf8Component::ParentDir if disk::is_dir(&self.end)? => {
                    self.end.pop();
                }
                Utf8Component::Normal(name) => self.enter(name)?,
                // A `..` after something that is no directory stays, and is refused.
                other => self.end.push(other),
            }
        }
        Ok(())
    }

    fn enter(&mut self, name: &str) -> Result<()> {
        self.end.push(name);
        let target =
            disk::link_target(&self.end).with_context(|| format!("cannot tell where {} leads", self.named));
        // A failure may hide a link that the kernel would follow.
        let Some(target) = target.hint("check its permissions, and replace any link with a file")? else {
            return Ok(());
        };
        if self.links.len() == MAX_LINKS {
            bail!(problem(format_args!("{} is a loop of symlinks", self.named), "replace it with a file"));
        }
        self.links.push(self.end.clone());
        self.end.pop();
        self.walk(&target)
    }

    fn ends_in_project(&self) -> bool {
        let Ok(inside) = self.end.strip_prefix(&self.root) else { return false };
        !inside.iter().any(|part| part == ".." || part.eq_ignore_ascii_case(".git"))
    }

    /// As in `CLAUDE.md -> AGENTS.md`. Agents read the target anyway, committed or not.
    fn joins_instruction_files(&self) -> bool {
        let dir = self.end.parent();
        INSTRUCTION_FILES.contains(&name(self.named))
            && INSTRUCTION_FILES.contains(&name(&self.end))
            && (dir == Some(&self.root) || self.links.iter().all(|link| link.parent() == dir))
    }

    fn check_committed_links(&self) -> Result<()> {
        if self.links.is_empty() || self.joins_instruction_files() {
            return Ok(());
        }
        let project_checkout = checkout_of(&self.root)?;
        let top = project_checkout.unwrap_or(&self.root);
        for link in self.links.iter().filter(|link| link.starts_with(top)) {
            // A submodule has links of its own.
            let Some(checkout) = checkout_of(link.parent().unwrap_or(top))? else { continue };
            let is_exposed = self
                .is_exposed_by(link, checkout, project_checkout.unwrap_or(checkout))
                .with_context(|| format!("cannot tell whether the link {link} is committed"))
                .hint("make git status work there, or replace the link with a file")?;
            if is_exposed {
                bail!(problem(
                    format_args!(
                        "{link} is a committed link that leads to {}, which git does not track",
                        self.end
                    ),
                    "replace the link with a file, or commit its target if that is meant to be shared"
                ));
            }
        }
        Ok(())
    }

    /// The target counts as tracked only by `outermost`: a private clone inside it tracks its own secrets.
    fn is_exposed_by(&self, link: &Utf8Path, checkout: &Utf8Path, outermost: &Utf8Path) -> Result<bool> {
        Ok(!is_users_own(link, checkout)? && !is_tracked(&self.end, outermost)?)
    }
}

/// Git is only asked at the top of a checkout. Further down, committed files can pose as a repository.
fn checkout_of(dir: &Utf8Path) -> Result<Option<&Utf8Path>> {
    for dir in dir.ancestors() {
        if disk::link_status(&dir.join(".git"))?.exists() {
            return Ok(Some(dir));
        }
    }
    Ok(None)
}

/// Whether git sees `link`, and has no link of that name in its index.
fn is_users_own(link: &Utf8Path, checkout: &Utf8Path) -> Result<bool> {
    // On a file system that ignores case, a committed link can answer to another spelling.
    if !disk::children(link.parent().unwrap_or(checkout))?.iter().any(|child| child == link) {
        return Ok(false);
    }
    let pathspec = format!(":(literal,icase){}", link.strip_prefix(checkout)?);
    let entries = list_files(checkout, &["--stage", "--others", "--", &pathspec])?;
    Ok(!entries.is_empty() && !entries.iter().any(|entry| entry.starts_with(SYMLINK_MODE)))
}

fn is_tracked(file: &Utf8Path, checkout: &Utf8Path) -> Result<bool> {
    let Ok(inside) = file.strip_prefix(checkout) else { return Ok(false) };
    let entries = list_files(checkout, &["--recurse-submodules", "--", &format!(":(literal){inside}")])?;
    Ok(entries.iter().any(|entry| entry == inside.as_str()))
}

fn list_files(checkout: &Utf8Path, args: &[&str]) -> Result<Vec<String>> {
    let listed = super::ask(checkout, &[&["--no-literal-pathspecs", "ls-files", "-z"], args].concat())?;
    if !listed.succeeded() {
        bail!("git says: {}", listed.stderr.lines().next().unwrap_or("nothing"));
    }
    Ok(listed.stdout.split_terminator('\0').map(str::to_owned).collect())
}
