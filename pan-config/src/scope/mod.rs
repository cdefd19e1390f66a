//! Which project and issue a directory belongs to.

mod bare;
mod checkout;
mod reftable;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
pub use checkout::Checkout;
use serde::{Deserialize, Serialize};

use crate::error::problem;
use crate::names::IssueId;
use crate::settings::{Project, Projects, issue};
use crate::sys::log::debug;
use crate::sys::{disk, env, files};

const ISSUE_VARIABLE: &str = "OVERDECK_ISSUE_ID";

/// A project or issue that was named, and so is not worked out.
#[derive(Clone, Debug, Default)]
pub struct Named {
    /// A key, or `.` for the project around the directory.
    pub project: Option<String>,
    pub issue: Option<IssueId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    pub dir: Utf8PathBuf,
    pub checkout: Option<Checkout>,
    pub project: Option<Project>,
    pub issue: Option<IssueId>,
    /// The project whose files hold the issue's toggles. Without one, the issue decides nothing.
    pub issue_owner: Option<Project>,
    /// The `feature-<issue>` directory at or above `dir`.
    pub feature_dir: Option<Utf8PathBuf>,
}

impl Scope {
    /// The scope of a launch in `dir`, which is a real path.
    pub fn at(dir: &Utf8Path, projects: &Projects, named: &Named) -> Result<Self> {
        let checkout = Checkout::around(dir)?;
        let project = match named.project.as_deref() {
            None => project_around(dir, checkout.as_ref(), projects)?,
            Some(key) => Some(project_named(key, dir, projects)?),
        };
        match (project, &named.project) {
            (None, _) => debug!("project: none is registered at or above {dir}, or at its main checkout"),
            (Some(project), Some(_)) => debug!("project: {}, by --project", project.key),
            (Some(project), None) => {
                debug!("project: {}, since {dir} belongs to {}", project.key, project.path)
            }
        }

        let (feature_dir, in_directory) = feature_directory(dir, projects)?.unzip();
        let issue = if let Some(issue) = &named.issue {
            Some((issue.clone(), "--issue"))
        } else if let Some(issue) = in_directory {
            Some((issue, "the name of a feature- directory"))
        } else if let Some(issue) = issue_of_branch(project, checkout.as_ref())? {
            Some((issue, "the name of the branch"))
        } else {
            issue_of_variable(project).map(|issue| (issue, ISSUE_VARIABLE))
        };
        match &issue {
            Some((issue, origin)) => debug!("issue: {issue}, by {origin}"),
            None => debug!("issue: none is named by a directory, the branch or {ISSUE_VARIABLE}"),
        }
        Ok(Self { checkout, feature_dir, ..Self::of(dir, project, issue.map(|(issue, _)| issue), projects) })
    }

    /// Exactly the levels that were named. `dir` only serves to resolve `.`, and to choose among
    /// projects with the same issue prefix.
    pub fn named(dir: &Utf8Path, projects: &Projects, named: &Named) -> Result<Self> {
        let project = match (&named.project, &named.issue) {
            (Some(key), _) => Some(project_named(key, dir, projects)?),
            (None, Some(issue)) => project_around(dir, Checkout::around(dir)?.as_ref(), projects)?
                .filter(|project| issue.is_number() || project.owns(issue)),
            (None, None) => None,
        };
        let scope = Self::of(dir, project, named.issue.clone(), projects);
        if let (Some(issue), None) = (&scope.issue, &scope.issue_owner) {
            let hint = match issue.prefix() {
                "" => "a number needs a project: run this in its directory, or write PREFIX-NUMBER".into(),
                prefix => format!("in the project's directory, run pan project add --issue-prefix {prefix}"),
            };
            return Err(problem(format_args!("no registered project owns issue {issue}"), hint));
        }
        Ok(scope)
    }

    fn of(dir: &Utf8Path, project: Option<&Project>, issue: Option<IssueId>, projects: &Projects) -> Self {
        let issue = issue.map(|issue| project.map_or(issue.clone(), |project| project.issue(issue)));
        let owner = issue.as_ref().and_then(|issue| {
            project.filter(|it| issue.is_number() || it.owns(issue)).or_else(|| projects.owner(issue))
        });
        match (&issue, owner) {
            (Some(issue), Some(owner)) => debug!("issue: {issue} has its toggles in project {}", owner.key),
            (Some(issue), None) => debug!("issue: {issue} decides nothing, since no project has its prefix"),
            (None, _) => {}
        }
        Self {
            dir: dir.to_owned(),
            checkout: None,
            feature_dir: None,
            project: project.or(owner).cloned(),
            issue,
            issue_owner: owner.cloned(),
        }
    }

    /// The same levels, seen from the project's own directory, or from none.
    pub fn at_home(self) -> Self {
        let dir = self.project.as_ref().map(|project| project.path.clone()).filter(|dir| dir.is_absolute());
        Self { dir: dir.unwrap_or_else(|| "/".into()), ..self }
    }

    /// The top of the checkout, or the directory itself outside git.
    pub fn root(&self) -> &Utf8Path {
        self.checkout.as_ref().map_or(&self.dir, |checkout| &checkout.root)
    }

    /// The project's directory as this launch has it: in a linked worktree, the copy there.
    pub(crate) fn project_dir(&self) -> Option<Utf8PathBuf> {
        let project = self.project.as_ref().filter(|project| project.path.is_absolute())?;
        let in_worktree = || {
            let checkout = self.checkout.as_ref()?;
            if let Some(dir) = bare::directory_in(checkout, project) {
                return Some(dir);
            }
            let inside = files::real_path(&project.path).strip_prefix(checkout.main()?).ok()?.to_owned();
            Some(checkout.root.iter().chain(&inside).collect())
        };
        Some(in_worktree().unwrap_or_else(|| project.path.clone()))
    }

    /// The directory that would hold the team file: in a worktree, the copy there.
    pub fn team_root(&self) -> Utf8PathBuf {
        self.project_dir().unwrap_or_else(|| self.root().to_owned())
    }

    /// The directory that was made for this issue, if the launch is in one.
    pub fn workspace(&self) -> Option<&Utf8Path> {
        self.project.as_ref().and(self.issue.as_ref())?;
        let linked = self.checkout.as_ref().filter(|checkout| checkout.is_linked());
        self.feature_dir.as_deref().or(linked.map(|checkout| checkout.root.as_path()))
    }
}

/// The project that `dir` would be, for [`Projects::add`].
pub fn draft_project(dir: &Utf8Path, projects: &Projects) -> Result<Project> {
    if !disk::is_dir(dir)? {
        return Err(problem(
            format_args!("{dir} is not a directory"),
            "give the path of the project's checkout",
        ));
    }
    bare::draft_project(&files::real_path(dir), projects)
}

fn issue_of_branch(project: Option<&Project>, checkout: Option<&Checkout>) -> Result<Option<IssueId>> {
    let Some((project, checkout)) = project.zip(checkout) else { return Ok(None) };
    let branch = checkout.branch()?.unwrap_or_default();
    if let Some(issue) = IssueId::in_branch(&branch).into_iter().find(|issue| project.owns(issue)) {
        return Ok(Some(issue));
    }

    // Most numbers in a branch's name are dates or versions.
    for issue in IssueId::numbers_in_branch(&branch).map(|number| project.issue(number)) {
        if disk::exists(&issue::path(project, &issue))? {
            return Ok(Some(issue));
        }
    }
    Ok(None)
}

fn issue_of_variable(project: Option<&Project>) -> Option<IssueId> {
    let issue: IssueId = env::variable(ISSUE_VARIABLE)?.parse().ok()?;
    (!issue.is_number() || project.is_some()).then_some(issue)
}

/// A source folder such as `feature-flags-2` is not one: no project has its prefix, and it is no workspace.
fn feature_directory(dir: &Utf8Path, projects: &Projects) -> Result<Option<(Utf8PathBuf, IssueId)>> {
    for dir in dir.ancestors() {
        let Some(issue) = IssueId::of_directory(files::name(dir)) else { continue };
        let is_in_workspaces = dir.parent().is_some_and(|parent| parent.ends_with("workspaces"));
        if projects.owner(&issue).is_some() || is_in_workspaces || disk::exists(&dir.join(".git"))? {
            return Ok(Some((dir.to_owned(), issue)));
        }
    }
    Ok(None)
}

fn project_around<'a>(
    dir: &Utf8Path,
    checkout: Option<&Checkout>,
    projects: &'a Projects,
) -> Result<Option<&'a Project>> {
    // Of two at the same directory, the one that is registered there comes last and wins.
    let around = bare::holding(dir, checkout, projects).into_iter().chain(projects.holding(dir)?);
    let mut innermost = around.max_by_key(|(_, root)| root.as_str().len());

    if innermost.is_none()
        && let Some(checkout) = checkout
        && let Some(main) = checkout.main()
    {
        innermost = projects.holding(&main.join(dir.strip_prefix(&checkout.root)?))?;
    }
    Ok(innermost.map(|(project, _)| project))
}

fn project_named<'a>(key: &str, dir: &Utf8Path, projects: &'a Projects) -> Result<&'a Project> {
    if key != "." {
        return projects.get(key);
    }
    project_around(dir, Checkout::around(dir)?.as_ref(), projects)?
        .ok_or_else(|| problem(format_args!("{dir} is not in a registered project"), projects.add_hint()))
}
