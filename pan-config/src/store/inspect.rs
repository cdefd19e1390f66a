//! A look into each file that a mount of the whole pack would hold.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Read;

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use crate::model::{Files, PartKind, Skill, Survey, Tree};
use crate::names::path::{below, is_markdown, join, leaf};
use crate::skill::{Finding, SKILL_FILE, audit};
use crate::sys::files;
use crate::text::Digest;

pub struct Inspected {
    /// Of its content and its executable bit.
    pub digest: String,
    pub executable: bool,
    /// Markdown that does not look like a script.
    is_prose: bool,
    lfs_pointer: bool,
    hidden: Option<String>,
    /// If it is not prose, the names of the Markdown files that it mentions.
    mentions: Vec<String>,
}

impl Inspected {
    pub fn read(tree: &Tree, path: &str) -> Result<Self> {
        let (file, executable) = tree.open(path)?;
        let mut digest = Digest::default();
        digest.add([u8::from(executable)]);
        let mut is_prose = is_markdown(path) && !executable;
        let (mut lfs_pointer, mut hidden, mut mentions) = (false, None, Vec::new());
        let mut chunk = Vec::with_capacity(64 * 1024);
        while (&file).take(files::MAX_TEXT_BYTES).read_to_end(&mut chunk)? > 0 {
            digest.add(&chunk);
            is_prose &= !chunk.starts_with(b"#!");
            lfs_pointer |= audit::is_lfs_pointer(&chunk);
            // Random bytes hold anything, so only what may be shown as text is searched.
            if is_markdown(path) || !chunk.contains(&0) {
                let text = files::decode(&chunk);
                hidden = hidden.or_else(|| audit::hidden_characters(&text));
                if !is_prose {
                    mentions.extend(markdown_names(&text).map(str::to_owned));
                }
            }
            chunk.clear();
        }
        Ok(Self { digest: digest.full(), executable, is_prose, lfs_pointer, hidden, mentions })
    }
}

fn markdown_names(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    text.split(move |c| !is_name(c)).filter(|word| is_markdown(word))
}

/// A file of the mount.
struct Entry<'a> {
    place: &'a str,
    source: &'a str,
    file: Inspected,
}

/// Fills in all that `survey` says about the content of files.
pub fn inspect(tree: &Tree, mounted: &Files, survey: &mut Survey) -> Result<()> {
    let mut entries = Vec::new();
    let mut digests: BTreeMap<Option<usize>, Digest> = BTreeMap::new();
    let owners: HashMap<_, _> = survey.skills.iter().map(|skill| place_of(survey, skill)).zip(0..).collect();
    let owner_of =
        |place: &str| Utf8Path::new(place).ancestors().find_map(|it| owners.get(it.as_str())).copied();
    for (place, file) in mounted {
        match (&file.source, &file.text) {
            (Some(source), _) => entries.push(Entry { place, source, file: Inspected::read(tree, source)? }),
            (None, text) => {
                digests.entry(owner_of(place)).or_default().add(text.as_deref().unwrap_or_default());
            }
        }
    }
    survey.code_digest = code_digest(survey, &entries, mounted);

    for Entry { place, source, file } in entries {
        let owner = owner_of(place);
        digests.entry(owner).or_default().add(place).add(&file.digest);
        if file.executable || source.ends_with(".sh") {
            survey.executables.push(source.to_owned());
        }
        if file.lfs_pointer {
            survey.lfs_pointers.push(source.to_owned());
        }
        if let Some(hidden) = file.hidden {
            let notes = owner.map_or(&mut survey.linked_notes, |owner| &mut survey.skills[owner].notes);
            notes.push(Finding::new("hidden Unicode", format!("{source}: {hidden}")));
        }
    }
    for list in [&mut survey.executables, &mut survey.lfs_pointers] {
        list.sort();
        list.dedup();
    }
    for (owner, digest) in digests {
        match owner {
            Some(owner) => survey.skills[owner].digest = digest.short(),
            None => survey.linked_digest = digest.short(),
        }
    }
    Ok(())
}

/// Where a mount of everything has a skill's directory, or another document.
pub fn place_of(survey: &Survey, skill: &Skill) -> String {
    match &skill.plugin {
        Some(plugin) if survey.is_whole => {
            let own = if skill.kind == PartKind::Skill { &skill.dir } else { &skill.file };
            join(plugin, below(own, &skill.plugin_root).unwrap_or_default())
        }
        _ => join("skills", &skill.name),
    }
}

/// Covers the code, and every file but the prose that neither the code nor a script names.
fn code_digest(survey: &Survey, entries: &[Entry<'_>], mounted: &Files) -> Option<String> {
    let mut digest = Digest::default();
    let mut details = String::new();
    for (owner, finding) in survey.code() {
        digest.add(owner).add(&finding.kind).add(&finding.detail);
        details.extend([&finding.detail, "\n"]);
    }
    if details.is_empty() {
        return None;
    }
    // Each plugin is a unit of its own, so code cannot reach the files of another.
    let with_code: HashSet<_> = survey.code().filter_map(|(owner, _)| owner.split(':').next()).collect();
    let is_reachable = |entry: &&Entry<'_>| {
        !survey.is_whole || entry.place.split('/').next().is_some_and(|plugin| with_code.contains(plugin))
    };
    let entries: Vec<_> = entries.iter().filter(is_reachable).collect();
    if survey.is_whole {
        // So that no consent for skills only can match.
        digest.add("whole");
        for plugin in survey.plugins.iter().filter(|plugin| with_code.contains(plugin.name.as_str())) {
            digest.add(json!([plugin.parts, plugin.manifest.get("userConfig")]).to_string());
        }
    }
    // Scripts that check or list skills name `SKILL.md`, and would tie the consent to all prose. Those
    // of a whole pack run unasked.
    let in_scripts = entries
        .iter()
        .flat_map(|entry| &entry.file.mentions)
        .filter(|name| survey.is_whole || *name != SKILL_FILE);
    let in_scripts: HashSet<_> = in_scripts.map(String::as_str).collect();
    let taking_over: HashSet<_> =
        survey.skills.iter().filter(|it| takes_over(survey, it)).map(|it| place_of(survey, it)).collect();
    for Entry { place, source, file } in entries {
        let is_named = details.contains(leaf(place)) || in_scripts.contains(leaf(source));
        if !file.is_prose || is_named || taking_over.contains(*place) {
            digest.add(place).add(&file.digest);
        }
    }
    // A command that a manifest spells out has no file in the commit.
    for (place, file) in mounted.iter().filter(|(place, _)| survey.is_whole && is_markdown(place)) {
        if file.source.is_none() && (details.contains(leaf(place)) || in_scripts.contains(leaf(place))) {
            digest.add(place).add(file.text.as_deref().unwrap_or_default());
        }
    }
    Some(digest.full())
}

/// Whether the text of an agent or a style is itself what consent lets into a session.
fn takes_over(survey: &Survey, document: &Skill) -> bool {
    let has_settings = || {
        survey.plugins.iter().any(|plugin| {
            document.plugin.as_ref() == Some(&plugin.name) && plugin.parts.contains_key(&PartKind::Settings)
        })
    };
    matches!(document.kind, PartKind::Agent | PartKind::Style)
        && (!document.code.is_empty() || has_settings())
}
