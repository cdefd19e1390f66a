//! What an installation is in a pack, and whether the two have the same files.

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{copy, skills_cli};
use crate::harness::installed::read_json;
use crate::harness::{Harness, Installation};
use crate::home::Home;
use crate::model::{Plugin, Skill, Survey, Tree};
use crate::names::{PluginId, SkillId, SourceUrl, is_slug};
use crate::settings::PackEntry;
use crate::settings::adopted::Original;
use crate::settings::options::{Declared, Owner, as_text};
use crate::skill::SkillFile;
use crate::state::{Item, Subject};
use crate::store::Cached;

pub struct Member {
    pub installation: Installation,
    pub subject: Subject,
    /// Why the pack may not be what the user has now.
    pub doubt: Option<String>,
    /// A skill may have been copied once for each agent.
    pub(super) copies: Vec<Utf8PathBuf>,
    pub(super) has_code: bool,
    /// `None` for a skill.
    plugin: Option<Plugin>,
    source: String,
}

/// Those of `installations` that the pack has.
pub fn among(
    home: &Home,
    installations: &[Installation],
    pack: &Cached<'_>,
    survey: &Survey,
) -> Result<Vec<Member>> {
    let tree = pack.contents()?.tree;
    let mut members = Vec::new();
    for installation in installations {
        members.extend(Member::of(home, installation, pack.entry, survey, &tree)?);
    }
    Ok(members)
}

impl Member {
    fn of(
        home: &Home,
        installation: &Installation,
        entry: &PackEntry,
        survey: &Survey,
        tree: &Tree,
    ) -> Result<Option<Self>> {
        let pack = &*entry.id;
        let (subject, dir, has_code, copies, whole);
        if installation.marketplace.is_some() {
            let Some(plugin) = find_plugin(installation, survey)? else { return Ok(None) };
            subject = Subject::Plugin(PluginId { plugin: &plugin.name, pack }.to_string());
            dir = &plugin.root;
            has_code = !plugin.code.is_empty();
            copies = vec![installation.files.clone()];
            whole = Some(plugin.clone());
        } else {
            let Some(skill) = find_skill(&installation.name, survey, tree)? else { return Ok(None) };
            subject = Subject::Skill(SkillId { pack, name: &skill.name }.to_string());
            dir = &skill.dir;
            has_code = !skill.code.is_empty();
            copies = skills_cli::copies(home, installation.project.as_deref(), &installation.name)?;
            whole = None;
        }

        let commit = entry.commit.short();
        let doubt = first_difference(&copies, tree, dir)?.map(|file| match installation.commit {
            Some(_) => format!("its copy was edited: {file} differs from {commit}"),
            None => format!(
                "its commit cannot be confirmed: {file} differs from {commit}, \
                 so the copy was edited or the source has moved on"
            ),
        });
        Ok(Some(Self {
            installation: installation.clone(),
            subject,
            doubt,
            copies,
            has_code,
            plugin: whole,
            source: entry.url.essence(),
        }))
    }

    /// Stores each plain option that pan has no value for. They are global, as the installer's are.
    pub(super) fn carry_options(&self, home: &Home) -> Result<()> {
        let Some(plugin) = &self.plugin else { return Ok(()) };
        let owner = Owner { home: home.root(), source: &self.source, plugin: &plugin.name, project: None };

        for option in Declared::all(&plugin.manifest).iter().filter(|option| !option.is_sensitive) {
            let Some(value) = self.installation.options.get(&option.key) else { continue };
            // With one that does not fit, the old copy stays, and `status` names the option.
            if let Ok(stored) = option.to_store(&as_text(value))
                && owner.level_of(&option.key)?.is_none()
            {
                owner.set(&option.key, stored)?;
            }
        }
        Ok(())
    }

    /// The one that it was installed for. `None` for a skill, whose installer serves them all.
    pub fn harness(&self) -> Option<Harness> {
        Harness::all().find(|harness| harness.facts().title == self.installation.installer)
    }

    pub(super) fn is_skill(&self) -> bool {
        matches!(self.subject, Subject::Skill(_))
    }

    pub(super) fn original(&self) -> Original {
        let Installation { installer, key, project, source, reference, removal, is_on, .. } =
            &self.installation;
        Original {
            installer: (*installer).to_owned(),
            key: key.clone(),
            project: project.clone(),
            scope: removal.split(' ').skip_while(|word| *word != "--scope").nth(1).map(Into::into),
            source: source.as_ref().map(|url| SourceUrl::from(url).without_credentials().expose().to_owned()),
            reference: reference.clone(),
            was_on: *is_on,
        }
    }
}

fn find_plugin<'a>(installation: &Installation, survey: &'a Survey) -> Result<Option<&'a Plugin>> {
    let named = |name: &str| survey.authored().find(|plugin| plugin.name == name);
    if let Some(plugin) = named(&installation.name) {
        return Ok(Some(plugin));
    }
    // A marketplace may list a plugin under another name than its manifest's.
    let manifest = read_json(&installation.files.join(".claude-plugin/plugin.json"))?;
    Ok(manifest["name"].as_str().and_then(named))
}

fn find_skill<'a>(name: &str, survey: &'a Survey, tree: &Tree) -> Result<Option<&'a Skill>> {
    for skill in &survey.skills {
        if Item::named(&skill.name).name == name || skill.alias.as_deref() == Some(name) {
            return Ok(Some(skill));
        }
        // A pack mounts a skill with such a name under that of its directory.
        if !is_slug(name) {
            let text = tree.text(&skill.file)?.unwrap_or_default();
            if SkillFile::parse(&text).is_ok_and(|file| file.name() == Some(name)) {
                return Ok(Some(skill));
            }
        }
    }
    Ok(None)
}

/// With its whole path, if there are several copies.
fn first_difference(copies: &[Utf8PathBuf], commit: &Tree, dir: &str) -> Result<Option<String>> {
    for copy in copies {
        if let Some(file) = copy::first_difference(copy, commit, dir)? {
            return Ok(Some(if copies.len() == 1 { file } else { copy.join(file).into() }));
        }
    }
    Ok(None)
}
