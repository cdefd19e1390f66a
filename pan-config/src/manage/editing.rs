//! One sitting with one file of a pack: the text to start from, and the edit that the new text makes.

use anyhow::{Context, Result, bail};
use camino::Utf8PathBuf;

use crate::acquire::consent;
use crate::error::{Hint, is_io, problem};
use crate::git::merge::MARKER;
use crate::settings::edits::{Edit, EditLevel};
use crate::settings::patch::Patch;
use crate::settings::{Adapter, PackEntry, Settings};
use crate::store::consent::CodeState;
use crate::store::edited::{self, Outcome};
use crate::store::{Cached, known};
use crate::text::without_bom;

pub struct Sitting<'a> {
    settings: &'a Settings,
    /// With the edits that apply at `level`.
    entry: PackEntry,
    level: EditLevel,
    /// The one that applies so far, from whichever level.
    earlier: Option<Edit>,
    /// The one that `level` itself has.
    stored: Option<Edit>,
    /// No change yet, on the commit that the edit is for. That is not the pinned one if an update is in conflict.
    base: Patch,
    /// What the editor opens.
    pub text: String,
    pub is_in_conflict: bool,
}

/// An edit that waits for the user's answer.
pub struct Draft {
    edit: Edit,
    /// The plugins whose consent goes along with it.
    pub renewed: Vec<String>,
    /// The pack with it.
    entry: PackEntry,
}

impl<'a> Sitting<'a> {
    pub fn begin(settings: &'a Settings, entry: &PackEntry, level: EditLevel, file: &str) -> Result<Self> {
        if known::adapter_of(entry).is_some_and(Adapter::is_runtime) {
            bail!(problem(
                format_args!("{} makes its skills with its own setup", entry.id),
                "fork it to change them"
            ));
        }
        let earlier = entry.edits.iter().find(|edit| edit.file() == file).cloned();
        let stored = stored(settings, entry, &level)?.into_iter().find(|edit| edit.file() == file);

        let start_at = |commit: &PackEntry| -> Result<Option<(Patch, Outcome, String)>> {
            let cached = Cached::open(&settings.home, commit)?;
            let Some(text) = edited::text_of(&cached.tree(), file)? else { return Ok(None) };
            let base = Patch::between(file, &commit.commit, &text, &text);
            let (outcome, text) = match &earlier {
                Some(edit) => edited::merged(&cached.dir.edited(), edit, &text)?,
                None => (Outcome::Applied, text),
            };
            Ok(Some((base, outcome, text)))
        };
        let start =
            start_at(&entry.unedited())?.with_context(|| format!("{} has no text file {file}", entry.id));
        let mut start = start.hint("give its path from the top of the repository")?;

        // An update that stopped at this edit has left its commit in the cache.
        if let Some(update) =
            settings.known_update(entry)?.filter(|_| earlier.is_some() && start.1 != Outcome::Conflict)
        {
            match start_at(&PackEntry { commit: update.commit, ..entry.unedited() }) {
                Ok(Some(ahead @ (_, Outcome::Conflict, _))) => start = ahead,
                Err(error) if is_io(&error) => return Err(error),
                _ => {}
            }
        }
        let (base, outcome, text) = start;
        Ok(Self {
            settings,
            entry: entry.clone(),
            level,
            earlier,
            stored,
            base,
            text,
            is_in_conflict: outcome == Outcome::Conflict,
        })
    }

    /// Whether the edit is for the commit that an update is waiting to go to.
    pub fn is_for_an_update(&self) -> bool {
        self.base.commit != self.entry.commit
    }

    /// What an editor has `saved`, with the line breaks and the first bytes of the text that it was given.
    pub fn as_the_author_writes(&self, saved: &str) -> String {
        let original = self.base.before();
        let mut text = without_bom(saved).to_owned();
        if original.matches('\n').count() == original.matches("\r\n").count() && original.contains('\n') {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        } else if !original.contains("\r\n") {
            text = text.replace("\r\n", "\n");
        }
        original[..original.len() - without_bom(&original).len()].to_owned() + &text
    }

    /// What to show: the change to the text that was opened, or for a conflict to the author's.
    pub fn difference(&self, text: &str) -> Patch {
        let before = if self.is_in_conflict { self.base.before() } else { self.text.clone() };
        Patch::between(&self.base.file, &self.base.commit, &before, text).in_short()
    }

    /// Fails if `text` would cost the pack something that it has now.
    pub fn draft(&self, text: &str) -> Result<Draft> {
        let (home, Patch { file, commit, .. }) = (&self.settings.home, &self.base);
        if self.is_in_conflict
            && text.lines().any(|line| line.starts_with(MARKER) || line.starts_with(">>>>>>> the author"))
        {
            bail!(problem(
                format_args!("{file} still has conflict markers"),
                "keep what you want of each side, and delete them"
            ));
        }
        anyhow::ensure!(
            !text.contains('\0'),
            problem(format_args!("{file} is no longer text"), "save it as UTF-8")
        );

        let mut versions = vec![Patch::between(file, commit, &self.base.before(), text)];
        // The earlier versions go on serving the commits that they were made for.
        versions.extend(
            self.earlier.iter().filter(|_| self.is_in_conflict).flat_map(|edit| edit.versions.clone()),
        );

        let before = Cached::open(home, &self.entry)?;
        let code = before.code_states(&before.index()?)?;
        // An edit on top of an imported one must not renew what that has made lapse.
        let is_own = self.earlier.as_ref().is_none_or(|earlier| earlier.is_own)
            || code.with(CodeState::Lapsed).is_empty() && !code.with(CodeState::Allowed).is_empty();
        let edit = Edit { versions, level: self.level.clone(), is_own, is_shared: false };

        let mut entry = self.entry.clone();
        entry.edits.retain(|other| other.file() != file);
        entry.edits.extend((!edit.is_empty()).then(|| edit.clone()));
        entry.edits.sort_by(|a, b| a.file().cmp(b.file()));

        let at_its_commit = |entry: &PackEntry| {
            Cached::open(home, &PackEntry { commit: commit.clone(), ..entry.clone() })?.survey()
        };
        let (old, new) = (at_its_commit(&self.entry)?, at_its_commit(&entry)?);
        let known = old.faults();
        if let Some((path, why)) =
            new.faults().iter().find(|fault| known.iter().all(|other| other.0 != fault.0))
        {
            bail!(problem(
                format_args!("{path} would not work: {why}"),
                "run pan edit again, and correct that"
            ));
        }

        let (old, new) = (before.index()?, Cached::open(home, &entry)?.index()?);
        let changed = new
            .code_digests()
            .filter(|it| code.allows(it.0) && !old.code_digests().any(|other| other == *it));
        Ok(Draft { renewed: changed.map(|(plugin, _)| plugin.clone()).collect(), edit, entry })
    }

    /// Returns the file that holds it.
    pub fn save(&self, Draft { edit, renewed, entry }: Draft) -> Result<Utf8PathBuf> {
        // The consent comes first, so that no crash stops a hook.
        let (before, after) =
            (Cached::open(&self.settings.home, &self.entry)?, Cached::open(&self.settings.home, &entry)?);
        let (had, index) = (before.code_states(&before.index()?)?, after.index()?);
        let has = after.code_states(&index)?;

        let mut consents = after.by_plugin(&entry.consents, &index)?;
        let lapsed: Vec<_> =
            index.code_digests().filter(|(it, _)| renewed.contains(it) && !has.allows(it)).collect();
        for (plugin, digest) in &lapsed {
            consents.add(
                plugin,
                if had.allows_own(plugin) { Some(&digest.all) } else { digest.without_own.as_ref() },
            );
        }
        if !lapsed.is_empty() {
            consent::record(self.settings, &entry, |entry| entry.consents = consents.clone())?;
        }

        self.settings.save_edit(&entry.url, &edit, self.stored.as_ref())?;
        Ok(self.settings.edit_path(&entry.url, &edit.level, edit.file()))
    }
}

/// Those of `entry` that `level` has, whether or not they apply.
pub fn stored(settings: &Settings, entry: &PackEntry, level: &EditLevel) -> Result<Vec<Edit>> {
    settings.edits(&entry.url, level)?.into_iter().collect()
}

/// Drops `edit`. One of the team's is not this person's to delete, so in `project` it is set aside.
pub fn reset(
    settings: &Settings,
    entry: &PackEntry,
    edit: &Edit,
    level: &EditLevel,
    is_also_the_teams: bool,
) -> Result<()> {
    if !is_also_the_teams {
        return settings.delete_edit(&entry.url, edit);
    }
    let Patch { file, commit, .. } = &edit.versions[0];
    let none = Edit {
        versions: vec![Patch::between(file, commit, "", "")],
        level: level.clone(),
        is_own: true,
        is_shared: false,
    };
    let stored = stored(settings, entry, level)?.into_iter().find(|stored| stored.file() == file);
    settings.save_edit(&entry.url, &none, stored.as_ref())
}
