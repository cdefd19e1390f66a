//! Where each file of the repository is in a mount, and links that lead there.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::model::{Kind, Skill};
use crate::names::path::{below, join, leaf, normalize, parent, relative};
use crate::names::plain_name;
use crate::skill::SKILL_FILE;
use crate::skill::links::{self, Form, Link};
use crate::store::Contents;
use crate::text::Replacement;

const LINKED: &str = "linked";

/// Harnesses load these by themselves. On macOS they do so whatever the case of the name.
pub const INSTRUCTION_FILES: [&str; 5] =
    [SKILL_FILE, "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "AGENTS.override.md"];

/// All but what [`links::is_plain`] takes, so that no file name can make syntax.
const URL_ESCAPES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

/// Rewrites the links of one file.
pub struct Linker<'a> {
    pack: &'a Contents,
    /// The skill that the file belongs to, or that led to it.
    pub skill: &'a Skill,
    is_inside: bool,
    /// For a whole plugin: whether the harness looks for skills at any depth of `skills/`.
    is_translating: bool,
    /// If not, links that lead out of the skill stay as they are.
    pub leaves_skill: bool,
    /// What the links so far need from outside the skill.
    pub outside: Vec<String>,
}

impl<'a> Linker<'a> {
    /// For a file in the skill's own directory of the mount.
    pub fn inside(pack: &'a Contents, skill: &'a Skill) -> Self {
        Self { pack, skill, is_inside: true, is_translating: true, leaves_skill: true, outside: Vec::new() }
    }

    /// For any other file: of the skill's whole plugin, or one that the skill links to.
    pub fn outside(pack: &'a Contents, skill: &'a Skill) -> Self {
        Self { is_inside: false, is_translating: false, ..Self::inside(pack, skill) }
    }

    pub fn translating(self) -> Self {
        Self { is_translating: true, ..self }
    }

    /// An author's plugin keeps its own layout.
    fn in_plugin<'p>(&self, path: &'p str) -> Option<&'p str> {
        below(path, &self.skill.plugin_root).filter(|_| !self.skill.is_gathered())
    }

    fn in_skill<'p>(&self, path: &'p str) -> Option<&'p str> {
        below(path, &self.skill.dir).filter(|_| self.is_inside)
    }

    pub fn skill_place(&self) -> String {
        match self.in_plugin(&self.skill.dir) {
            Some(own) if !self.is_inside => own.to_owned(),
            _ => join("skills", &plain_name(self.skill.short_name())),
        }
    }

    /// Where the repository's `path` is in the mount.
    pub fn place(&self, path: &str) -> String {
        match (self.in_skill(path), self.in_plugin(path)) {
            (Some(_), _) if path == self.skill.file => join(&self.skill_place(), SKILL_FILE),
            (Some(rest), _) => inert(join(&self.skill_place(), rest), &[SKILL_FILE]),
            (None, Some(rest)) if self.is_translating => inert(rest.to_owned(), &[SKILL_FILE]),
            (None, Some(rest)) => rest.to_owned(),
            (None, None) => inert(
                self.as_extra(path).map_or_else(|| join(LINKED, path), str::to_owned),
                &INSTRUCTION_FILES,
            ),
        }
    }

    fn as_extra<'p>(&self, path: &'p str) -> Option<&'p str> {
        let rest = below(path, &self.pack.survey.root)?;
        self.pack.defaults.extras.iter().any(|extra| below(rest, extra).is_some()).then_some(rest)
    }

    /// `text`, the content of `source`, with links that work from its place in the mount.
    pub fn relink(&mut self, text: &str, source: &str) -> String {
        let here = self.place(source);
        links::rewrite(text, |link| self.respell(link, source, parent(&here), None))
    }

    /// What [`Self::relink`] would change, but a path behind a placeholder is written from `plugin_dir`.
    pub fn respellings(&mut self, text: &str, source: &str, plugin_dir: &str) -> Vec<Replacement> {
        let here = self.place(source);
        links::respellings(text, |link| self.respell(link, source, parent(&here), Some(plugin_dir)))
    }

    fn respell(
        &mut self,
        link: Link<'_>,
        source: &str,
        here: &str,
        plugin_dir: Option<&str>,
    ) -> Option<String> {
        let (written, suffix) = parts_of(link)?;
        let target = self.resolve(&written, link.form, source)?;
        let is_outside = self.in_skill(&target).is_none() && self.in_plugin(&target).is_none();
        if is_outside && !self.leaves_skill {
            return None;
        }
        let place = self.place(&target);
        if is_outside {
            self.outside.push(target);
        }

        let (start, from) = match (link.form, plugin_dir) {
            (Form::Url | Form::Path, _) => ("", here.to_owned()),
            (_, Some(plugin_dir)) => (plugin_dir, String::new()),
            (Form::FromPluginRoot, None) => (link.placeholder, String::new()),
            (Form::FromSkill, None) => (link.placeholder, self.skill_place()),
        };
        if start == link.placeholder && normalize(&from, &written).as_ref() == Some(&place) {
            return None;
        }
        Some(format!(
            "{start}{}{}{suffix}",
            link.separator,
            spelled(link, &written, relative(&from, &place))?
        ))
    }

    /// The file or directory of the repository that `written` names in `source`.
    pub fn resolve(&self, written: &str, form: Form, source: &str) -> Option<String> {
        let base = match form {
            Form::Url | Form::Path => parent(source),
            Form::FromPluginRoot if self.skill.is_gathered() => &self.author_of(source).plugin_root,
            Form::FromPluginRoot => &self.skill.plugin_root,
            Form::FromSkill => &self.author_of(source).dir,
        };
        let target = match written.strip_prefix('/') {
            _ if written.is_empty() => return None,
            // As on GitHub, a leading slash means the root of the repository.
            Some(from_root) => normalize("", from_root)?,
            None => normalize(base, written)?,
        };
        match (self.pack.tree.kind(&target)?, form) {
            (Kind::Other, _) | (Kind::Directory, Form::Path) => None,
            _ => Some(target),
        }
    }

    /// The skill for which `source` was written.
    fn author_of(&self, source: &str) -> &'a Skill {
        let mut candidates = [self.skill].into_iter().chain(&self.pack.survey.skills);
        candidates.find(|skill| below(source, &skill.dir).is_some()).unwrap_or(self.skill)
    }
}

/// The path that `link` names, and any fragment or query after it.
pub fn parts_of(link: Link<'_>) -> Option<(Cow<'_, str>, &str)> {
    let (written, suffix) = link.target.split_at(link.target.find(['#', '?']).unwrap_or(link.target.len()));
    match link.form {
        Form::Url | Form::Path => Some((percent_decode_str(written).decode_utf8().ok()?, suffix)),
        Form::FromPluginRoot | Form::FromSkill => Some((written.into(), suffix)),
    }
}

/// `path` as it can stand in `link`, in place of what is `written` there.
pub fn spelled(link: Link<'_>, written: &str, path: String) -> Option<String> {
    let path = path + if written.ends_with('/') { "/" } else { "" };
    let is_safe = |c| links::is_plain(c) || (link.form == Form::Path && " +,@".contains(c));
    match link.form {
        Form::Url => Some(utf8_percent_encode(&path, URL_ESCAPES).to_string()),
        _ => path.chars().all(is_safe).then_some(path),
    }
}

/// `place`, renamed if it has one of these `names`.
pub fn inert(place: String, names: &[&str]) -> String {
    match place.rsplit_once('.') {
        Some((stem, _)) if names.iter().any(|name| unicase::eq(*name, leaf(&place))) => {
            format!("{stem}.inert.md")
        }
        _ => place,
    }
}
