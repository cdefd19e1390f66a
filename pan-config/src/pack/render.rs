//! The files that a mount holds for some skills of a pack.
//!
//! Skills go to a flat `skills/<name>/`. What they link to elsewhere in the repository goes to
//! `linked/`, where no harness looks, and the links are pointed there.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};

use anyhow::{Context, Result};
use camino::Utf8Path;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::discover::read_skill;
use super::tree::{Kind, Tree, below, join, leaf, normalize, parent, relative};
use super::{Adapter, Contents, Skill, Survey, known};
use crate::skill::codex::{self, CodexFile};
use crate::skill::links::{self, Form};
use crate::skill::{SKILL_FILE, inline_shell};
use crate::special::deft;
use crate::sys::files;

const LINKED: &str = "linked";

/// What a rewritten link may not hold as it is. With `!` and the backtick here, a file name
/// cannot smuggle a command into a skill.
const URL_ESCAPES: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'\'')
    .add(b'#')
    .add(b'%')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'`')
    .add(b'!');

pub struct Options {
    /// In name order.
    pub skills: Vec<String>,
    pub allow_code: bool,
    /// Name skills `pack:skill`, for a harness without namespaces.
    pub qualified: bool,
}

impl Options {
    pub fn everything(survey: &Survey, allow_code: bool) -> Self {
        Self {
            skills: survey.skills.iter().map(|skill| skill.name.clone()).collect(),
            allow_code,
            qualified: false,
        }
    }
}

/// By path below the plugin's directory.
pub type Files = BTreeMap<String, File>;

#[derive(Default)]
pub struct File {
    /// The file of the repository that it comes from.
    pub source: Option<String>,
    /// Its content, where that is not the source's.
    pub text: Option<String>,
}

impl File {
    pub fn copy_of(source: &str) -> Self {
        Self { source: Some(source.to_owned()), text: None }
    }

    pub fn generated(text: String) -> Self {
        Self { source: None, text: Some(text) }
    }

    /// Its content, and whether it is executable.
    pub fn read(&self, tree: &Tree) -> Result<(Cow<'_, [u8]>, bool)> {
        if let Some(text) = &self.text {
            return Ok((text.as_bytes().into(), false));
        }
        let (mut source, executable) =
            tree.open(self.source.as_deref().context("a file without content")?)?;
        let mut bytes = Vec::new();
        source.read_to_end(&mut bytes)?;
        Ok((bytes.into(), executable))
    }

    pub fn write(&self, tree: &Tree, to: &Utf8Path) -> Result<()> {
        let written = match (&self.text, &self.source) {
            (None, Some(source)) => {
                let (mut source, executable) = tree.open(source)?;
                io::copy(&mut source, &mut files::create(to, executable)?).map(drop)
            }
            (text, _) => files::create(to, false)?.write_all(text.as_deref().unwrap_or_default().as_bytes()),
        };
        written.with_context(|| format!("cannot write {to}"))
    }
}

impl Contents {
    pub fn render(&self, options: &Options) -> Result<Files> {
        let mut renderer = Renderer { pack: self, options, files: Files::new(), pending: Vec::new() };
        for skill in
            self.survey.skills.iter().filter(|skill| options.skills.binary_search(&skill.name).is_ok())
        {
            renderer.add_skill(skill)?;
        }
        for extra in known::options(&self.id).extras {
            renderer.bring(&join(&self.survey.root, extra), "")?;
        }
        while let Some(source) = renderer.pending.pop() {
            renderer.add_file(&source, None)?;
        }
        Ok(renderer.files)
    }
}

struct Renderer<'a> {
    pack: &'a Contents,
    options: &'a Options,
    files: Files,
    /// Files outside skills that have their place in `files`, but whose links are not followed yet.
    pending: Vec<String>,
}

impl Renderer<'_> {
    fn add_skill(&mut self, skill: &Skill) -> Result<()> {
        let tree = &self.pack.tree;
        let (skill_file, codex_file) = (join(&skill.dir, SKILL_FILE), join(&skill.dir, codex::FILE));
        let mut codex = CodexFile::default();
        for source in tree.files_under(&skill.dir)? {
            if source == codex_file {
                codex = CodexFile::parse(&tree.text(&source)?.unwrap_or_default());
            // On macOS, Codex would find another spelling of its file too.
            } else if source != skill_file && !source.eq_ignore_ascii_case(&codex_file) {
                self.add_file(&source, Some(skill))?;
            }
        }

        let mut file = read_skill(tree, &skill.dir)?;
        if self.pack.survey.adapter == Adapter::DeftReadonly {
            file.body = deft::with_host_notice(&file.body);
        }
        if file.is_manual_only() {
            codex.make_manual_only();
        }
        if !self.options.allow_code {
            file.withhold_code();
            codex.withhold_code();
        }
        let name = if self.options.qualified {
            format!("{}:{}", self.pack.id, skill.name)
        } else {
            skill.name.clone()
        };
        let mut text = self.relink(&file.render(&name), &skill_file, Some(skill))?;
        if !self.options.allow_code {
            // Last of all, so that nothing above can have put a command together.
            let body = text.find("\n---\n").unwrap_or_default();
            text = text[..body].to_owned() + &inline_shell::defuse(&text[body..]);
        }
        let dir = join("skills", &skill.name);
        self.files.insert(join(&dir, SKILL_FILE), File { source: Some(skill_file), text: Some(text) });
        let text = Some(codex.render()).filter(|text| !text.is_empty());
        if text.is_some() {
            self.files.insert(
                join(&dir, codex::FILE),
                File { source: Some(codex_file).filter(|it| tree.is_file(it)), text },
            );
        }
        Ok(())
    }

    fn add_file(&mut self, source: &str, skill: Option<&Skill>) -> Result<()> {
        let mut file = File::copy_of(source);
        let markdown = if source.ends_with(".md") { self.pack.tree.small_file(source)? } else { None };
        if let Some(text) = markdown.and_then(|bytes| String::from_utf8(bytes).ok()) {
            file.text = Some(self.relink(&text, source, skill)?).filter(|relinked| *relinked != text);
        }
        self.files.insert(self.place(source, skill), file);
        Ok(())
    }

    /// Where the repository's `path` is in the mount, for a reader inside `skill`.
    fn place(&self, path: &str, skill: Option<&Skill>) -> String {
        // A harness would load a file with one of these names by itself.
        let inert = |place: String, names: &[&str]| match place.strip_suffix(".md") {
            Some(stem) if names.contains(&leaf(&place)) => format!("{stem}.inert.md"),
            _ => place,
        };
        if let Some((skill, rest)) = skill.and_then(|skill| Some((skill, below(path, &skill.dir)?))) {
            let rest =
                if rest == SKILL_FILE { rest.to_owned() } else { inert(rest.to_owned(), &[SKILL_FILE]) };
            return join(&join("skills", &skill.name), &rest);
        }
        let is_extra = |rest: &&str| {
            known::options(&self.pack.id).extras.iter().any(|extra| below(rest, extra).is_some())
        };
        let place = below(path, &self.pack.survey.root)
            .filter(is_extra)
            .map_or_else(|| join(LINKED, path), str::to_owned);
        inert(place, &[SKILL_FILE, "CLAUDE.md", "AGENTS.md"])
    }

    /// `text`, the content of `source`, with links that work from its place in the mount.
    fn relink(&mut self, text: &str, source: &str, skill: Option<&Skill>) -> Result<String> {
        let here = self.place(source, skill);
        let skill_place = skill.map(|skill| join("skills", &skill.name)).unwrap_or_default();
        let mut outside = Vec::new();
        let relinked = links::rewrite(text, |written, form| {
            let (path, suffix) = written.split_at(written.find(['#', '?']).unwrap_or(written.len()));
            let decoded = percent_decode_str(path).decode_utf8().ok().filter(|path| !path.is_empty())?;
            let (from_repository, from_mount) = match form {
                Form::FromPluginRoot => (skill?.plugin_root.as_str(), ""),
                Form::FromSkill => (skill?.dir.as_str(), skill_place.as_str()),
                Form::Url | Form::Path => (parent(source), parent(&here)),
            };
            // As on GitHub, a leading slash means the root of the repository.
            let target = decoded
                .strip_prefix('/')
                .map_or_else(|| normalize(from_repository, &decoded), |path| normalize("", path))?;
            match (self.pack.tree.kind(&target)?, form) {
                (Kind::Other, _) | (Kind::Directory, Form::Path) => return None,
                _ => {}
            }
            let place = self.place(&target, skill);
            if skill.is_none_or(|skill| below(&target, &skill.dir).is_none()) {
                outside.push(target);
            }
            if normalize(from_mount, &decoded).as_ref() == Some(&place) {
                return None;
            }
            let path = relative(from_mount, &place) + if decoded.ends_with('/') { "/" } else { "" };
            Some(if form == Form::Url {
                format!("{}{suffix}", utf8_percent_encode(&path, URL_ESCAPES))
            } else {
                path + suffix
            })
        });
        outside.iter().try_for_each(|target| self.bring(target, source))?;
        Ok(relinked)
    }

    /// Gives `target`, which `source` links to, a place outside the skills.
    fn bring(&mut self, target: &str, source: &str) -> Result<()> {
        let tree = &self.pack.tree;
        let sources = match tree.kind(target) {
            Some(Kind::File) => vec![target.to_owned()],
            // A link back up, as in a breadcrumb, does not ask for the whole repository.
            Some(Kind::Directory) if below(source, target).is_some() => tree
                .children(target)
                .into_iter()
                .filter(|(_, kind)| *kind == Kind::File)
                .map(|(path, _)| path)
                .collect(),
            _ => tree.files_under(target)?,
        };
        for source in sources {
            if let std::collections::btree_map::Entry::Vacant(slot) =
                self.files.entry(self.place(&source, None))
            {
                slot.insert(File::copy_of(&source));
                self.pending.push(source);
            }
        }
        Ok(())
    }
}
