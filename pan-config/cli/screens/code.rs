//! The code of some plugins, in the order in which a person can judge it.

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::Result;
use pan_config::model::{Plugin, Survey};
use pan_config::resolve::namesakes;
use pan_config::settings::PackEntry;
use pan_config::store::packages::Packages;
use pan_config::store::reach::{CodeFile, Reach};
use pan_config::store::{Cached, Contents};
use pan_config::text::counted;

use super::{line, names_within};
use crate::app::App;

/// For the files that the commands name. The commands themselves are never cut short.
const LINES_OF_FILES: usize = 8;

pub struct CodeReview<'a> {
    contents: &'a Contents,
    plugins: &'a [String],
    reach: Reach,
}

impl<'a> CodeReview<'a> {
    pub fn of(contents: &'a Contents, plugins: &'a [String]) -> Result<Self> {
        let mut reach = Reach::default();
        for plugin in plugins.iter().filter_map(|name| contents.survey.plugin(name)) {
            let Reach { named, others } = contents.reach(plugin)?;
            reach.named.extend(named);
            reach.others.extend(others);
        }
        Ok(Self { contents, plugins, reach })
    }

    /// All that a consent would let run.
    pub fn print(&self, app: &App, entry: &PackEntry, is_full: bool) -> Result<()> {
        let (out, survey, Reach { named, others }) = (&app.out, &self.contents.survey, &self.reach);
        out.fields("Runs", self.command_lines());

        let named: Vec<_> = named.iter().map(|file| &file.source).collect();
        out.fields("Uses", names_within(if is_full { usize::MAX } else { LINES_OF_FILES }, &named));
        if is_full {
            out.fields("Also covers", others.iter().map(|file| &file.source));
        } else if !others.is_empty() {
            let files = counted(others.len(), if named.is_empty() { "file" } else { "other file" });
            out.field("Also covers", format_args!("{files} of the pack, which that code could load"));
        }

        let packages = Packages::all_of(&Cached::open(&app.home, entry)?, survey, self.plugins)?;
        out.fields("Packages", packages.iter().map(Packages::describe));
        out.fields(
            "Installed",
            namesakes::foreseen(&app.home, &app.here_or_global(), entry, survey, self.plugins)?,
        );

        let when = if survey.is_whole() { "wherever it is on" } else { "when its skill is invoked" };
        out.say(format_args!("Once allowed, it runs unprompted, with your permissions, {when}."));
        Ok(())
    }

    fn command_lines(&self) -> Vec<String> {
        let survey = &self.contents.survey;
        self.plugins
            .iter()
            .filter_map(|name| survey.plugin(name))
            .flat_map(|it| command_lines(survey, it))
            .collect()
    }

    /// For the pager: the command lines, the files that they lead to, and then the others.
    pub fn text(&self) -> Result<String> {
        let mut text = self.text_of_what_runs()?;
        self.add_files(&mut text, sources(&self.reach.others))?;
        Ok(text)
    }

    /// The same with each document before the others, and at the end any script that no consent is about.
    pub fn text_with_documents(&self) -> Result<String> {
        let (survey, mut text) = (&self.contents.survey, self.text_of_what_runs()?);
        let mut seen: HashSet<_> = sources(&self.reach.named).collect();
        for skill in
            survey.skills.iter().filter(|skill| skill.declared.is_some() || !seen.contains(&skill.file))
        {
            write!(text, "\n==> {} <==\n{}\n", skill.label(), self.contents.original(skill)?.trim_end())?;
        }

        seen.extend(survey.skills.iter().map(|skill| &skill.file));
        let rest = sources(&self.reach.others).chain(&survey.executables);
        self.add_files(&mut text, rest.filter(|path| seen.insert(path)))?;
        Ok(text)
    }

    fn text_of_what_runs(&self) -> Result<String> {
        let mut text: String = self.command_lines().iter().map(|line| format!("Runs: {line}\n")).collect();
        self.add_files(&mut text, sources(&self.reach.named))?;
        Ok(text)
    }

    fn add_files<'p>(&self, text: &mut String, paths: impl Iterator<Item = &'p String>) -> Result<()> {
        for path in paths {
            let script = self.contents.script(path)?;
            write!(text, "\n==> {path} <==\n{}\n", script.as_deref().unwrap_or("(not text)").trim_end())?;
        }
        Ok(())
    }
}

fn sources(files: &[CodeFile]) -> impl Iterator<Item = &String> {
    files.iter().map(|file| &file.source)
}

/// Each with when it runs.
pub fn command_lines(survey: &Survey, plugin: &Plugin) -> Vec<String> {
    survey.code_of(plugin).map(|(owner, finding)| line(owner, finding)).collect()
}
