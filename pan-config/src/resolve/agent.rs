//! Whom a resolution is for.

use camino::Utf8PathBuf;

use crate::context::delivery::{Received, Recipient};
use crate::harness::Harness;
use crate::harness::native::NativeSkills;
use crate::home::Home;
use crate::model::Journal;
use crate::scope::Scope;
use crate::settings::ContextSettings;
use crate::workspace::Workspace;

/// A harness, as one launch starts it.
#[derive(Debug)]
pub struct Agent {
    pub harness: Harness,
    pub config_dir: Utf8PathBuf,
    /// Whether `config_dir` is a private home.
    pub is_private: bool,
    /// An orchestrator's name for it.
    pub name: Option<String>,
    /// A report builds none.
    pub builds_mount: bool,
}

impl Agent {
    /// What typing the harness's name would start, for a report.
    pub fn usual(home: &Home, harness: Harness) -> Self {
        Self {
            harness,
            config_dir: harness.config_dir(home),
            is_private: false,
            name: None,
            builds_mount: false,
        }
    }

    pub(crate) fn native_skills<'a>(&'a self, workspace: &'a Workspace<'_>) -> NativeSkills<'a> {
        let Workspace { settings, scope, .. } = workspace;
        NativeSkills {
            home: &settings.home,
            scope,
            search: &self.harness.facts().skills,
            config_dir: &self.config_dir,
        }
    }

    /// Its context layers, widest first.
    pub(crate) fn layers(
        &self,
        home: &Home,
        settings: &ContextSettings,
        scope: &Scope,
        journal: &mut Journal,
    ) -> Vec<Received> {
        let Self { harness, config_dir, is_private, .. } = self;
        Recipient { home, settings, scope, harness: *harness, config_dir, is_private: *is_private }
            .receive(journal)
    }
}
