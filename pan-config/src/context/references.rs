//! Links and imports that work where a layer is written, and not where its text is read.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag, TagEnd};

use super::blocks::Fault;
use super::markdown::with_newlines;
use crate::harness::instructions::AGENTS_MD;
use crate::sys::disk::{self, Status};

/// A warning for each such link and import in `text`, which is written in `file` and read in the project `root`.
pub fn faults(file: &Utf8Path, root: Option<&Utf8Path>, text: &str) -> Vec<Fault> {
    let text = with_newlines(text);
    let place = Place { written_in: file.parent().unwrap_or(file), read_in: root };
    let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut faults = Vec::new();
    let mut warn = |at: usize, message: Option<String>| {
        let line = line_ends.partition_point(|end| *end < at) + 1;
        faults.extend(message.map(|message| Fault { line, error: false, message }));
    };
    let mut in_code = false;
    for (event, span) in Parser::new(&text).into_offset_iter() {
        let source = &text[span.clone()];
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Link { link_type: LinkType::Email, .. }) => {}
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                warn(span.start, place.about_link(&dest_url));
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                for url in urls_in_html(source) {
                    warn(span.start, place.about_link(url));
                }
            }
            Event::Text(_) if !in_code => {
                for at in source.match_indices('@').map(|(at, _)| span.start + at) {
                    warn(at, imported_at(&text, at).and_then(|path| place.about_import(path)));
                }
            }
            _ => {}
        }
    }
    faults
}

fn urls_in_html(html: &str) -> Vec<&str> {
    let mut urls = Vec::new();
    for opener in [" href=\"", " src=\"", " href='", " src='"] {
        urls.extend(html.split(opener).skip(1).filter_map(|rest| rest.split(['"', '\'']).next()));
    }
    urls
}

/// What follows the `@` at `at`, unless that is inside a word, as in an address.
fn imported_at(text: &str, at: usize) -> Option<&str> {
    let before = text[..at].chars().next_back();
    if !before.is_none_or(|c| c.is_whitespace() || "*_(}".contains(c)) {
        return None;
    }
    let word = text[at + 1..].split(|c: char| c.is_whitespace() || "#{".contains(c)).next()?;
    Some(word.trim_end_matches(|c: char| c.is_ascii_punctuation()))
}

struct Place<'a> {
    /// The directory of the layer's file.
    written_in: &'a Utf8Path,
    /// The top of the project. The global layer is read everywhere.
    read_in: Option<&'a Utf8Path>,
}

impl Place<'_> {
    fn about_link(&self, url: &str) -> Option<String> {
        let (path, suffix) = url.split_at(url.find(['#', '?']).unwrap_or(url.len()));
        let has_scheme = path.split('/').next().is_some_and(|first| first.contains(':'));
        if path.is_empty() || has_scheme || path.starts_with(['/', '~', '{', '$']) {
            return None;
        }
        let file = percent_decode_str(path).decode_utf8_lossy();
        if self.works_as_written(&file) {
            return None;
        }
        let Some(root) = self.read_in else {
            return Some(format!(
                "the link {url} is relative, and this text is read in every directory; write {}{suffix}",
                self.respelt(path)
            ));
        };
        let beside = normalized(&self.written_in.join(&*file));
        let advice = if reached(&beside).exists() || (path.starts_with("..") && beside.starts_with(root)) {
            format!("write {}{suffix}", self.respelt(path))
        } else {
            format!("write the file's path from there, such as {}{suffix}", self.respelt(path))
        };
        Some(format!("the link {url} is dead at the top of the project, where this text is read; {advice}"))
    }

    fn about_import(&self, path: &str) -> Option<String> {
        let is_file = reached(&self.written_in.join(path)).is_file()
            || self.read_in.is_some_and(|root| reached(&root.join(path)).is_file());
        let looks_like_file =
            path.ends_with(".md") || ["./", "../", "~/"].iter().any(|start| path.starts_with(start));
        // Every harness gets a project's AGENTS.md.
        if !(is_file || looks_like_file) || (path == AGENTS_MD && self.read_in.is_some()) {
            return None;
        }
        let stays = path.starts_with(['~', '/']) || self.works_as_written(path);
        let file = if stays { path.into() } else { self.respelt(path) };
        Some(format!(
            "only Claude Code follows the import @{path}, and not in text that a launch brings; \
             put that file's text here, or write: Read `{file}`"
        ))
    }

    fn works_as_written(&self, path: &str) -> bool {
        let Some(root) = self.read_in else { return false };
        let from_top = normalized(&root.join(path));
        reached(&from_top).exists()
            && (from_top.starts_with(root) || !reached(&self.written_in.join(path)).exists())
    }

    /// `path`, which starts at the layer's file, as the text's readers can follow it.
    fn respelt(&self, path: &str) -> Utf8PathBuf {
        let start = self.read_in.and_then(|root| self.written_in.strip_prefix(root).ok());
        let respelt = normalized(&start.unwrap_or(self.written_in).join(path));
        if respelt.as_str().is_empty() { ".".into() } else { respelt }
    }
}

/// A link to what cannot be reached is dead for its readers, whatever the reason.
fn reached(path: &Utf8Path) -> Status {
    disk::status(path).unwrap_or_default()
}

/// `path` without `.`, and without each `..` that undoes a name.
fn normalized(path: &Utf8Path) -> Utf8PathBuf {
    let mut normal = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            other => normal.push(other),
        }
    }
    normal
}
