//! `pan edit`: change a file of someone else's pack, and go on getting their updates.

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;
use clap::Args;
use pan_config::error::{Hint, problem, unknown};
use pan_config::manage::editing::{self, Sitting};
use pan_config::model::Skill;
use pan_config::names::SkillId;
use pan_config::names::path::normalize;
use pan_config::settings::PackEntry;
use pan_config::settings::edits::{self, EditLevel};
use pan_config::store::{Cached, Contents};
use pan_config::text::{counted, enumerated};
use serde::Serialize;

use super::draft::DraftFile;
use crate::app::{App, Yes};
use crate::screens::print_patch;
use crate::terminal::{self, BOLD, DIM, GREEN};
use crate::{complete, project};

#[derive(Args)]
pub struct Edit {
    /// A skill, command or agent. With --file, --show or --reset, a pack will do
    #[arg(value_name = "PACK/NAME", required_unless_present = "show", add = complete::packs_or_skills())]
    target: Option<String>,
    /// Any other text file, by its path from the skill or from the top of the repository
    #[arg(long, value_name = "PATH", requires = "target")]
    file: Option<String>,
    /// For every project
    #[arg(long, short)]
    global: bool,
    /// Print the edits that apply here
    #[arg(long, conflicts_with_all = ["reset", "yes"])]
    show: bool,
    /// Drop the edits
    #[arg(long)]
    reset: bool,
    #[command(flatten)]
    yes: Yes,
}

/// An edit that the command has shown, stored or dropped.
#[derive(Serialize)]
struct Row {
    pack: String,
    file: String,
    level: EditLevel,
    /// Where it is stored.
    path: Utf8PathBuf,
    patch: String,
}

impl Row {
    fn of(app: &App, entry: &PackEntry, edit: &edits::Edit) -> Self {
        Self {
            pack: entry.id.to_string(),
            file: edit.file().to_owned(),
            level: edit.level.clone(),
            path: app.settings.edit_path(&entry.url, &edit.level, edit.file()),
            patch: edit.versions[0].in_short().to_string(),
        }
    }
}

impl Edit {
    pub fn run(self, app: &App) -> Result<()> {
        let registry = app.registry_here()?;
        let Some(target) = self.target.as_deref().map(SkillId::as_stored) else {
            let entries: Vec<_> =
                registry.iter().map(|entry| self.at_its_level(app, entry)).collect::<Result<_>>()?;
            return show(app, &entries, None);
        };

        let (id, name) = SkillId::parse(&target).map_or((&*target, None), |id| (id.pack, Some(id.name)));
        let entry = registry.pack(id)?;
        if entry.is_link() {
            bail!(problem(
                format_args!("{id} is your own folder"),
                format_args!("edit its files in {}", entry.url)
            ));
        }
        let entry = self.at_its_level(app, entry)?;
        let file = self.file_in(&Cached::open(&app.home, &entry)?.contents()?, &entry, name)?;

        match file {
            _ if self.show => show(app, &[entry], file.as_deref()),
            _ if self.reset => self.drop_edits(app, &entry, file.as_deref()),
            Some(file) => self.change(app, &entry, &file),
            None => bail!(problem(
                format_args!("{id} is a whole pack"),
                format_args!("name a skill as {id}/NAME, or a file with --file")
            )),
        }
    }

    /// With `--global`, a project's edits play no part.
    fn at_its_level(&self, app: &App, entry: &PackEntry) -> Result<PackEntry> {
        let mut entry = entry.clone();
        if self.global {
            entry.edits = editing::stored(&app.settings, &entry, &EditLevel::Global)?;
            entry.edits.retain(|edit| !edit.is_empty());
            entry.edits.sort_by(|a, b| a.file().cmp(b.file()));
        }
        Ok(entry)
    }

    fn level(&self, app: &App) -> Result<EditLevel> {
        Ok(if self.global { EditLevel::Global } else { EditLevel::Project(project::this_project(app)?.key) })
    }

    /// From the top of the repository, and without links. `None` for all of the pack.
    fn file_in(&self, contents: &Contents, entry: &PackEntry, name: Option<&str>) -> Result<Option<String>> {
        let document = name.map(|name| document_called(contents, name)).transpose()?;
        let Some(typed) = &self.file else { return Ok(document.map(|it| contents.tree.real(&it.file))) };

        let dirs = document.iter().map(|it| it.dir.as_str()).chain(["", &contents.survey.root]);
        let mut paths = dirs.filter_map(|dir| normalize(dir, typed));
        // One that the author has removed can still have an edit.
        let found = paths
            .find(|path| contents.tree.is_file(path) || entry.edits.iter().any(|edit| edit.file() == path));
        let found = contents.tree.checked(found.with_context(|| format!("{} has no file {typed}", entry.id)));
        let path = found.hint("give its path from the top of the repository")?;
        Ok(Some(if contents.tree.is_file(&path) { contents.tree.real(&path) } else { path }))
    }

    fn change(&self, app: &App, entry: &PackEntry, file: &str) -> Result<()> {
        let level = self.level(app)?;
        let sitting = Sitting::begin(&app.settings, entry, level.clone(), file)?;
        for draft in DraftFile::left_over(&app.home, &entry.id)? {
            terminal::warn(format_args!(
                "an earlier text of yours was never saved; take what you need from {draft}, and delete it"
            ));
        }

        let draft = DraftFile::create(&app.home, &entry.id, file, &sitting.text)?;
        let outcome = draft
            .edit()
            .and_then(|text| self.save(app, &sitting, &sitting.as_the_author_writes(&text), entry));
        if outcome.is_ok() || draft.has(&sitting.text) {
            draft.discard()?;
        } else {
            terminal::warn(format_args!("your text is kept in {}", draft.path));
        }
        outcome?;

        let here = app
            .registry_here()?
            .pack(&entry.id)?
            .edits
            .iter()
            .find(|it| it.file() == file)
            .map(|it| it.level.clone());
        if let Some(narrower) = here.filter(|applies| *applies != level && self.global) {
            app.out.styled(
                DIM,
                format_args!("Here the {} has an edit of that file, which goes before it.", narrower.name()),
            );
        }
        let stored = editing::stored(&app.settings, entry, &level)?;
        app.out.json(&Vec::from_iter(
            stored.iter().filter(|it| it.file() == file).map(|it| Row::of(app, entry, it)),
        ))
    }

    fn save(&self, app: &App, sitting: &Sitting<'_>, text: &str, entry: &PackEntry) -> Result<()> {
        if text == sitting.text && !sitting.is_in_conflict {
            app.out.say("Nothing was changed.");
            return Ok(());
        }
        let (draft, difference) = (sitting.draft(text)?, sitting.difference(text));
        print_patch(&app.out, &difference);

        let question = match &draft.renewed[..] {
            [] => "Keep this edit?".to_owned(),
            plugins => format!("Keep this edit, with the code of {} still allowed?", plugins.join(", ")),
        };
        app.out.confirm(self.yes, &question, "keep this edit")?;
        sitting.save(draft)?;

        let place = if self.global { "in every project" } else { "in this project" };
        app.out.styled(GREEN, format_args!("Edited {} of {} {place}.", difference.file, entry.id));
        if sitting.is_for_an_update() {
            app.out
                .styled(BOLD, format_args!("That resolves the conflict. To go on: pan update {}", entry.id));
        }
        // The edit may have brought code of its own.
        crate::advice::about_lapses(app, app.registry_here()?.pack(&entry.id)?)
    }

    fn drop_edits(&self, app: &App, entry: &PackEntry, file: Option<&str>) -> Result<()> {
        let level = self.level(app)?;
        let is_meant = |edit: &&edits::Edit| file.is_none_or(|file| edit.file() == file);
        let own = editing::stored(&app.settings, entry, &level)?;
        let is_the_teams = |edit: &&edits::Edit| matches!(edit.level, EditLevel::Team(_));
        let of_team: Vec<_> = entry.edits.iter().filter(is_meant).filter(is_the_teams).collect();
        let own: Vec<_> = own
            .iter()
            .filter(is_meant)
            .filter(|it| of_team.iter().all(|other| other.file() != it.file()))
            .collect();

        let all: Vec<_> = own.iter().chain(&of_team).copied().collect();
        if all.is_empty() {
            let has_global = entry.edits.iter().any(|edit| is_meant(&edit));
            let hint = if has_global {
                "it has a global one; pass --global"
            } else {
                "pan edit --show prints the edits here"
            };
            bail!(problem(
                format_args!("{} has no edit to drop at this level", file.unwrap_or(&entry.id)),
                hint
            ));
        }
        all.iter().for_each(|edit| print_patch(&app.out, &edit.versions[0].in_short()));
        let edits = counted(all.len(), "edit");
        app.out.confirm(self.yes, &format!("Drop {edits}?"), format_args!("drop {edits}"))?;

        for edit in &all {
            editing::reset(&app.settings, entry, edit, &level, is_the_teams(edit))?;
        }
        app.out.styled(GREEN, format_args!("Dropped {edits} of {}.", entry.id));
        if !of_team.is_empty() {
            app.out.styled(DIM, "To drop that for the team too: pan export");
        }
        crate::advice::about_lapses(app, app.registry_here()?.pack(&entry.id)?)?;
        app.out.json(&Vec::from_iter(all.iter().map(|edit| Row::of(app, entry, edit))))
    }
}

fn show(app: &App, entries: &[PackEntry], file: Option<&str>) -> Result<()> {
    let mut rows = Vec::new();
    for entry in entries {
        for edit in entry.edits.iter().filter(|edit| file.is_none_or(|file| edit.file() == file)) {
            app.out.styled(BOLD, format_args!("{}: {} ({})", entry.id, edit.file(), edit.level.name()));
            print_patch(&app.out, &edit.versions[0].in_short());
            rows.push(Row::of(app, entry, edit));
        }
    }
    if rows.is_empty() {
        app.out.say("No edit applies here.");
    }
    app.out.json(&rows)
}

fn document_called<'a>(contents: &'a Contents, name: &str) -> Result<&'a Skill> {
    let (id, all) = (&contents.id, &contents.survey.skills);
    match all.iter().filter(|skill| skill.is_called(name)).collect::<Vec<_>>()[..] {
        [] => Err(unknown(
            "skill",
            name,
            all.iter().map(Skill::short_name),
            format_args!("pan list {id} shows them"),
        )),
        [only] => Ok(only),
        ref several => {
            let files = enumerated(several.iter().map(|skill| skill.file.as_str()), "or");
            Err(problem(
                format_args!("{id} has several called {name}"),
                format_args!("pass --file with {files}"),
            ))
        }
    }
}
