//! The layer files: where each is, and what it says.

use anyhow::{Result, bail};
use camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::backups::Backups;
use super::blocks::{Fault, Template};
use super::{references, rules};
use crate::error::problem;
use crate::git::links;
use crate::harness::Harness;
use crate::home::Home;
use crate::scope::Scope;
use crate::settings::ContextSettings;
use crate::sys::disk::{self, Status};
use crate::sys::files;

const GLOBAL_STARTER: &str =
    "<!-- Instructions for every agent on this machine. Run `pan sync` after editing. -->\n";
const PROJECT_STARTER: &str =
    "<!-- Instructions for every agent in this project. Run `pan sync` after editing. -->\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Global,
    Project,
    Workspace,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Project => "project",
            Self::Workspace => "workspace",
        }
    }

    /// What a new file says. It is for the author, and no agent gets it.
    pub fn starter(self) -> &'static str {
        if self == Self::Global { GLOBAL_STARTER } else { PROJECT_STARTER }
    }
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub kind: Kind,
    pub file: Utf8PathBuf,
    /// The project or workspace, which the file may not lead out of.
    pub root: Option<Utf8PathBuf>,
}

impl Layer {
    pub fn global(home: &Home) -> Self {
        Self { kind: Kind::Global, file: home.global_layer(), root: None }
    }

    /// The project or workspace layer of `root`, at its former place if it is only there.
    pub(crate) fn in_dir(kind: Kind, root: &Utf8Path) -> Self {
        let [file, former] =
            [".overdeck", ".pan"].map(|dir| root.join(format!("{dir}/context/{}.md", kind.name())));
        let has_former = || disk::exists(&former).unwrap_or(true);
        let file = if !may_exist(&file) && has_former() { former } else { file };
        Self { kind, file, root: Some(root.to_owned()) }
    }

    /// A worktree's own project layer, or else the main checkout's, which may be uncommitted.
    pub fn project(scope: &Scope) -> Option<Self> {
        let here = Self::in_dir(Kind::Project, &scope.project_dir()?);
        let main = || Some(Self::in_dir(Kind::Project, &scope.project.as_ref()?.path)).filter(Self::exists);
        Some(if here.exists() { here } else { main().unwrap_or(here) })
    }

    /// The project layer of a checkout that is not registered, which no launch applies.
    pub fn unregistered(scope: &Scope) -> Option<Self> {
        scope.project.is_none().then(|| Self::in_dir(Kind::Project, scope.root())).filter(Self::exists)
    }

    /// The layers that apply in `scope`, widest first, whether or not their files exist.
    pub fn all(home: &Home, scope: &Scope) -> Vec<Self> {
        let workspace = scope.workspace().map(|dir| Self::in_dir(Kind::Workspace, dir));
        [Some(Self::global(home)), Self::project(scope), workspace].into_iter().flatten().collect()
    }

    /// Also where that cannot be told, so that nothing takes its place and reading it says why.
    pub fn exists(&self) -> bool {
        may_exist(&self.file)
    }

    fn confine(&self) -> Result<()> {
        self.root.iter().try_for_each(|root| links::confine(&self.file, root).map(drop))
    }

    pub fn read(&self) -> Result<Option<String>> {
        if !self.exists() {
            return Ok(None);
        }
        self.confine()?;
        disk::read_text(&self.file)
    }

    pub fn write(&self, text: &str) -> Result<()> {
        self.confine()?;
        files::write(&self.file, text, files::ORDINARY)
    }

    /// Keeps `text`, which the file is about to lose, among the backups.
    pub fn back_up(&self, home: &Home, text: &str) -> Result<Utf8PathBuf> {
        Backups::now(home).save(&self.file, text)
    }

    /// Creates the file with its starter text if there is none.
    pub fn seed(&self) -> Result<()> {
        if disk::link_status(&self.file)?.exists() { self.confine() } else { self.write(self.kind.starter()) }
    }

    /// The text to render, or an error with file and line if its blocks are malformed.
    pub fn source(&self) -> Result<Option<String>> {
        self.read()?.map(|text| self.source_in(&text)).transpose()
    }

    pub(super) fn source_in(&self, text: &str) -> Result<String> {
        if let Some(fault) = Template::parse(text).first_error() {
            bail!(problem(
                format_args!("{}:{}: {}", self.file, fault.line, fault.message),
                "correct that line"
            ));
        }
        Ok(self.without_starter(text))
    }

    /// All that is wrong with `text` as this layer, in line order.
    pub fn faults(&self, text: &str) -> Vec<Fault> {
        let mut faults = Template::parse(text).faults;
        // Nobody writes the workspace layer by hand.
        if self.kind != Kind::Workspace {
            faults.extend(references::faults(&self.file, self.root.as_deref(), text));
        }
        faults.sort_by_key(|fault| fault.line);
        faults
    }

    fn without_starter(&self, text: &str) -> String {
        text.replacen(self.kind.starter().trim_end(), "", 1)
    }

    /// What `harness` would get from this layer if its file said `text`.
    pub fn preview(&self, text: &str, settings: &ContextSettings, harness: Harness) -> String {
        let source = self.without_starter(text);
        let template = if self.kind == Kind::Global {
            with_rules(&source, settings, &[harness])
        } else {
            Template::parse(&source)
        };
        template.render(&[harness])
    }
}

fn may_exist(file: &Utf8Path) -> bool {
    disk::link_status(file).map_or(true, Status::exists)
}

/// The global layer's `source` followed by the bundled rules, as `readers` get it.
pub(crate) fn with_rules(source: &str, settings: &ContextSettings, readers: &[Harness]) -> Template {
    with_rules_as_in("", source, settings, readers)
}

/// Like [`with_rules`], but a rule keeps the wording that an earlier release gave it in `synced`.
pub(super) fn with_rules_as_in(
    synced: &str,
    source: &str,
    settings: &ContextSettings,
    readers: &[Harness],
) -> Template {
    let rules = rules::all(settings);
    let bodies: Vec<_> =
        rules.iter().filter(|rule| rule.enabled).map(|rule| rule.wording_in(synced)).collect();
    if bodies.is_empty() {
        return Template::parse(source);
    }
    let divider = if Template::parse(source).render(readers).is_empty() { "" } else { "---\n\n" };
    Template::parse(&format!("{source}\n\n{divider}## Overdeck Engineering Rules\n\n{}", bodies.join("\n\n")))
}
