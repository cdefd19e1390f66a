//! The entries of `projects.yaml`, and reading and editing that file.

use std::rc::Rc;

use anyhow::Result;
use camino::Utf8PathBuf;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::error::unknown;
use crate::home::Home;
use crate::names::IssueId;
use crate::settings::{Overrides, PackEntry, Settings, ignored_in, yaml_file};
use crate::sys::disk;
use crate::text::shell_word;
use crate::yaml::{Edit, Node};

const PINS: &str = "skill_pack_pins";

/// In file order.
#[derive(Debug, Default)]
pub struct Projects(pub Vec<Project>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]

pub struct Project {
    pub key: String,
    /// With `~` expanded. Empty if the entry has no absolute path; it then holds no directory.
    pub path: Utf8PathBuf,
    /// The repository that `path` is in a worktree of, if it is bare. Its other worktrees belong here too.
    pub bare_repository: Option<Utf8PathBuf>,
    /// Where the project is in each of those worktrees. Empty for the top.
    pub path_in_worktree: Utf8PathBuf,
    /// As written; see [`Self::prefixes`].
    pub(super) issue_prefixes: Vec<String>,
    /// The repository, below `path`, that holds the issue files.
    pub(super) records_repo: Option<String>,

    pub overrides: Overrides,
    /// The packs that are not at their global commit here.
    pub pins: Vec<PackEntry>,
    /// The toggles that the team file had when it was last imported or exported.
    pub shared: Overrides,
    /// The digest of that whole file.
    pub shared_digest: String,

    pub sageox_upload: bool,

    pub managed_deft: Option<ManagedDeft>,
    /// Its toggles that have no effect, each as `line: reason`.
    #[serde(skip)]
    pub ignored: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManagedDeft {
    pub mode: String,
    pub plan_digest: String,
    pub enabled_at: String,
}

impl Project {
    fn read(home: &Home, key: &str, node: &Node) -> Result<Self> {
        let records = node.get("pan_records").get("repo").text();
        let mut repos = node.get("workspace").get("repos").items().iter();
        let records_repo = records.and_then(|name| repos.find(|repo| repo.get("name").text() == Some(name)));
        let deft = node.get("deft_integration");
        let deft_text = |key| deft.get(key).text().unwrap_or_default().to_owned();
        let path = node.get("path").text().map(|path| home.expand(path));
        let bare_repository = node.get("bare_repository").text().map(|path| home.expand(path));
        Ok(Self {
            key: key.to_owned(),
            path: path.filter(|path| path.is_absolute()).unwrap_or_default(),
            bare_repository: bare_repository.filter(|path| path.is_absolute()),
            path_in_worktree: node.get("path_in_worktree").text().unwrap_or_default().into(),
            issue_prefixes: [node.get("issue_prefix").texts(), node.get("issue_prefixes").texts()].concat(),
            records_repo: records_repo.and_then(|repo| repo.get("path").text()).map(str::to_owned),
            overrides: Overrides::read(node, "skill_pack_overrides", "skill_overrides")?,
            pins: PackEntry::read_pins(node.section(PINS)?)?,
            shared: Overrides::read(node.get("team_toggles"), "packs", "skills")?,
            shared_digest: node.get("team_digest").text().unwrap_or_default().to_owned(),
            ignored: ignored_in(node, &["skill_pack_overrides", "skill_overrides"])
                .map(|it| format!("{}: {}", it.line, it.reason))
                .collect(),
            sageox_upload: node.get("sageox_upload").text() == Some("enabled"),
            managed_deft: (deft.get("mode").text() == Some("managed")).then(|| ManagedDeft {
                mode: deft_text("mode"),
                plan_digest: deft_text("plan_digest"),
                enabled_at: deft_text("enabled_at"),
            }),
        })
    }

    /// The prefixes of its issues, in upper case: those given, or else its key without hyphens.
    pub fn prefixes(&self) -> Vec<String> {
        if self.issue_prefixes.is_empty() {
            return vec![self.key.replace('-', "").to_uppercase()];
        }
        let distinct: IndexSet<_> = self.issue_prefixes.iter().map(|prefix| prefix.to_uppercase()).collect();
        distinct.into_iter().collect()
    }

    /// Whether any issue id can start with one of its prefixes. One that comes from the key may not.
    pub fn can_own_issues(&self) -> bool {
        self.prefixes().iter().any(|prefix| is_prefix(prefix))
    }

    /// Whether its directory is known to be gone. One that is merely out of reach is not.
    pub fn is_lost(&self) -> bool {
        disk::is_dir(&self.path).is_ok_and(|is_there| !is_there)
    }

    /// The next step when its directory is gone.
    pub fn move_hint(&self) -> String {
        format!("if it has moved, run pan project add --key {} in its new directory", shell_word(&self.key))
    }

    pub fn pin(&self, id: &str) -> Option<&PackEntry> {
        self.pins.iter().find(|pin| pin.id == *id)
    }

    /// Whether its team file has been imported or exported, and so has a say in its pins.
    pub fn follows_team_file(&self) -> bool {
        !self.shared_digest.is_empty()
    }

    /// Its issue that a bare number stands for. Any other id is returned as it is.
    pub(crate) fn issue(&self, id: IssueId) -> IssueId {
        let prefixed = |prefix: String| format!("{prefix}-{id}").parse().ok();
        self.prefixes().into_iter().filter(|_| id.is_number()).find_map(prefixed).unwrap_or(id)
    }

    pub fn owns(&self, issue: &IssueId) -> bool {
        self.prefixes().iter().any(|prefix| prefix == issue.prefix())
    }

    /// The directory whose `.pan/` holds the issue files.
    pub(crate) fn plan_home(&self) -> Utf8PathBuf {
        self.records_repo.as_ref().map_or_else(|| self.path.clone(), |repo| self.path.join(repo))
    }
}

impl Settings {
    pub fn projects(&self) -> Result<Rc<Projects>> {
        let path = self.home.projects();
        self.once(&path, || yaml_file::load(&path, |root| Projects::read(&self.home, root)))
    }

    pub(super) fn edit_projects<T>(
        &self,
        change: impl FnOnce(&Projects, &mut Edit) -> Result<T>,
    ) -> Result<T> {
        let (home, path) = (&self.home, self.home.projects());
        let (result, written) = yaml_file::update(&path, &home.lock_file("projects.yaml"), |edit| {
            let result = change(&Projects::read(home, edit.root())?, edit)?;
            Ok((result, Projects::read(home, edit.root())?))
        })?;
        self.keep(&path, written);
        Ok(result)
    }

    /// `change` gets the path of the project's entry in the file.
    pub(crate) fn edit_project(
        &self,
        key: &str,
        change: impl FnOnce(&mut Edit, &[&str]) -> Result<()>,
    ) -> Result<()> {
        self.edit_projects(|projects, edit| {
            projects.get(key)?;
            change(edit, &["projects", key])
        })
    }

    /// With `None`, the pack follows its global pin again.
    pub(crate) fn set_project_pin(&self, key: &str, id: &str, pin: Option<&PackEntry>) -> Result<()> {
        self.edit_project(key, |edit, entry| match pin {
            Some(pin) => pin.as_pin().write(edit, &[entry, &[PINS]].concat()),
            None => edit.put(&[entry, &[PINS, id]].concat(), None),
        })
    }
}

impl Projects {
    pub(super) fn read(home: &Home, root: &Node) -> Result<Self> {
        let all = root.section("projects")?;
        all.entries()
            .map(|(key, _)| Project::read(home, key, all.section(key)?))
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn get(&self, key: &str) -> Result<&Project> {
        let hint = "pan project list shows the projects, and pan project add registers one";
        let found = self.0.iter().find(|project| project.key == key);
        found.ok_or_else(|| unknown("project", key, self.0.iter().map(|project| &project.key), hint))
    }

    /// The next step in a directory that is in no project, which may be one that has moved there.
    pub fn add_hint(&self) -> String {
        match self.moved_here_hint() {
            Some(hint) => format!("{hint}; for a new project, leave --key out"),
            None => "run pan project add, or use pan add and pan on, which register it".into(),
        }
    }

    /// `None` if every project has its directory.
    pub fn moved_here_hint(&self) -> Option<String> {
        let lost: Vec<_> = self.0.iter().filter(|it| it.is_lost()).map(|it| shell_word(&it.key)).collect();
        match &lost[..] {
            [] => None,
            [key] => Some(format!("if project {key} has moved here, run pan project add --key {key}")),
            keys => {
                Some(format!("if one of {} has moved here, run pan project add --key KEY", keys.join(", ")))
            }
        }
    }

    pub fn owner(&self, issue: &IssueId) -> Option<&Project> {
        self.0.iter().find(|project| project.owns(issue))
    }
}

pub(super) fn is_prefix(text: &str) -> bool {
    format!("{text}-1").parse::<IssueId>().is_ok()
}
