//! Which files of a pack are wanted, and in what form.

use std::collections::BTreeMap;

use camino::Utf8PathBuf;

use crate::harness::Harness;
use crate::model::{Skill, Survey};
use crate::skill::links::{self, PLUGIN_ROOT};

pub struct Options {
    /// In name order.
    pub skills: Vec<String>,
    /// Those of them that the model is not told of, in name order.
    pub manual: Vec<String>,
    /// The hook events and servers to leave out.
    pub parts_off: Vec<String>,
    pub allow_code: bool,
    /// Whether that covers what a plugin declares in a harness's own format.
    pub allow_own_code: bool,
    /// Name skills `pack:skill`, for a harness without namespaces.
    pub qualified: bool,
    /// Where the files will be.
    pub plugin_dir: String,
    /// Put real paths in each `SKILL.md` too, for a harness that does not know the placeholders.
    pub fills_in_paths: bool,
    /// With none, all of them, each in its own place.
    pub plugin: Option<String>,
    pub translated_for: Option<Harness>,
    pub adapted_for: Option<Harness>,
    /// Whether the plugin's hooks, servers and the like are wanted.
    pub has_session_parts: bool,
    /// Where a translated plugin keeps its data.
    pub data_dir: String,
    pub option_texts: BTreeMap<String, String>,
    pub source: String,
    pub home: Utf8PathBuf,
}

impl Options {
    /// For reading: all skills with their code, in no place in particular.
    pub(crate) fn everything(survey: &Survey) -> Self {
        Self {
            skills: survey.skills.iter().map(|skill| skill.name.clone()).collect(),
            manual: Vec::new(),
            parts_off: Vec::new(),
            allow_code: true,
            allow_own_code: true,
            qualified: false,
            plugin_dir: PLUGIN_ROOT.into(),
            fills_in_paths: false,
            plugin: None,
            translated_for: None,
            adapted_for: None,
            has_session_parts: true,
            data_dir: String::new(),
            option_texts: BTreeMap::new(),
            source: String::new(),
            home: Utf8PathBuf::new(),
        }
    }

    /// The text of a document in `dir`, with what Claude Code would put in place of its placeholders.
    pub fn fill_in(&self, text: &str, dir: &str) -> String {
        let mut text = links::fill_in(text, &self.plugin_dir, dir);
        if self.translated_for.is_none() {
            return text;
        }

        // Projects share a unit, and every harness starts its tools in the project's directory.
        text = text.replace("${CLAUDE_PROJECT_DIR}", ".");
        if !self.data_dir.is_empty() {
            text = text.replace("${CLAUDE_PLUGIN_DATA}", &self.data_dir);
        }
        for (key, value) in &self.option_texts {
            text = text.replace(&format!("${{user_config.{key}}}"), value);
        }
        text
    }

    pub fn is_manual(&self, skill: &Skill) -> bool {
        skill.kind.can_be_typed() && self.manual.binary_search(&skill.name).is_ok()
    }

    pub fn has(&self, skill: &Skill) -> bool {
        self.skills.binary_search(&skill.name).is_ok()
    }
}
