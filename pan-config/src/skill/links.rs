//! The places where a Markdown file points at other files.

use std::ops::Range;

use memchr::memmem;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

use crate::text::{Replacement, replaced};

pub(crate) const PLUGIN_ROOT: &str = "${CLAUDE_PLUGIN_ROOT}";

const PLACEHOLDERS: [(&str, Form); 5] = [
    (PLUGIN_ROOT, Form::FromPluginRoot),
    ("$CLAUDE_PLUGIN_ROOT", Form::FromPluginRoot),
    ("${CLAUDE_SKILL_DIR}", Form::FromSkill),
    ("$CLAUDE_SKILL_DIR", Form::FromSkill),
    ("{baseDir}", Form::FromSkill),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// A link, image or HTML attribute: a URL, relative to the file.
    Url,
    /// A code span that holds nothing but a `../` path.
    Path,
    /// What follows `${CLAUDE_PLUGIN_ROOT}/`.
    FromPluginRoot,
    /// What follows `${CLAUDE_SKILL_DIR}/`.
    FromSkill,
}

/// A pointer at a file, as it is written: `placeholder`, `separator` and `target` in a row.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    pub form: Form,
    /// Empty for a URL or a path, as is `separator`.
    pub placeholder: &'a str,
    /// A slash, after the closing quote if the placeholder is quoted for a shell.
    pub separator: &'a str,
    pub target: &'a str,
    /// Whether it stands where Markdown expects a URL, as one with a placeholder can.
    pub is_url: bool,
    start: usize,
}

impl Link<'_> {
    fn end(&self) -> usize {
        self.start + self.placeholder.len() + self.separator.len() + self.target.len()
    }
}

/// In the order of the text.
pub fn find(text: &str) -> Vec<Link<'_>> {
    let plain = |(range, form): (Range<usize>, Form)| Link {
        form,
        placeholder: "",
        separator: "",
        is_url: form == Form::Url,
        start: range.start,
        target: &text[range],
    };
    let mut links: Vec<_> = in_markdown(text).into_iter().map(plain).collect();
    links.extend(after_placeholders(text));
    links.sort_by_key(|link| link.start);
    links
}

/// The links of `text` for which `respell` returns another spelling.
pub(crate) fn respellings(
    text: &str,
    mut respell: impl FnMut(Link<'_>) -> Option<String>,
) -> Vec<Replacement> {
    let (mut respellings, mut end) = (Vec::new(), 0);
    for link in find(text) {
        if link.start >= end
            && let Some(spelling) = respell(link)
        {
            end = link.end();
            if spelling != text[link.start..end] {
                respellings.push((link.start..end, spelling));
            }
        }
    }
    respellings
}

/// `text` with each link replaced by what `respell` returns for it, and nothing else changed.
pub(crate) fn rewrite(text: &str, respell: impl FnMut(Link<'_>) -> Option<String>) -> String {
    replaced(text, &respellings(text, respell))
}

pub(crate) fn has_placeholders(text: &str) -> bool {
    !placeholders(text).is_empty()
}

/// `text` with the directories in place of their placeholders, as Claude Code does it for a skill.
pub(crate) fn fill_in(text: &str, plugin_dir: &str, skill_dir: &str) -> String {
    let dir_of = |form| if form == Form::FromSkill { skill_dir } else { plugin_dir };
    let filled = placeholders(text).into_iter().map(|(range, form)| (range, dir_of(form).to_owned()));
    replaced(text, &filled.collect::<Vec<_>>())
}

/// Each file is searched ten times, and this is several times as quick as `str::contains`.
fn has(text: &str, sign: &str) -> bool {
    memmem::find(text.as_bytes(), sign.as_bytes()).is_some()
}

fn in_markdown(text: &str) -> Vec<(Range<usize>, Form)> {
    // Most files link to nothing that could move, and parsing is most of a first launch's work.
    if !["](", "]:", "../", "href=", "src="].iter().any(|sign| has(text, sign)) {
        return Vec::new();
    }
    let mut events = Parser::new(text).into_offset_iter();
    // The parser gives the span of a whole link. Its URL is the last thing there that reads so.
    let url_in = |span: Range<usize>, url: &str, opener: &str| {
        let source = &text[span.clone()];
        let openers = source.rmatch_indices(opener).map(|(at, _)| source[at + opener.len()..].trim_start());
        let rest = openers.map(|rest| rest.trim_start_matches('<')).find(|rest| rest.starts_with(url))?;
        let start = span.end - rest.len();
        Some((start..start + url.len(), Form::Url))
    };
    let mut found = Vec::new();
    for (event, span) in events.by_ref() {
        match event {
            Event::Start(
                Tag::Link { link_type: LinkType::Inline, dest_url, .. }
                | Tag::Image { link_type: LinkType::Inline, dest_url, .. },
            ) => found.extend(url_in(span, &dest_url, "](")),
            Event::Code(path) if path.starts_with("../") => {
                let start = text[span.clone()].find(&*path).map(|at| span.start + at);
                found.extend(start.map(|start| (start..start + path.len(), Form::Path)));
            }
            Event::Html(_) | Event::InlineHtml(_) => found.extend(in_html(text, span)),
            _ => {}
        }
    }
    let definitions = events.reference_definitions().iter();
    found.extend(
        definitions.filter_map(|(_, definition)| url_in(definition.span.clone(), &definition.dest, "]:")),
    );
    found
}

fn in_html(text: &str, span: Range<usize>) -> Vec<(Range<usize>, Form)> {
    let html = &text[span.clone()];
    let attributes =
        ["href=\"", "src=\"", "href='", "src='"].into_iter().flat_map(|opener| html.match_indices(opener));
    let value = |(at, opener): (usize, &str)| {
        let start = span.start + at + opener.len();
        Some((start..start + text[start..span.end].find(['"', '\''])?, Form::Url))
    };
    attributes.filter_map(value).collect()
}

fn placeholders(text: &str) -> Vec<(Range<usize>, Form)> {
    let mut found = Vec::new();
    for (placeholder, form) in PLACEHOLDERS.into_iter().filter(|(placeholder, _)| has(text, placeholder)) {
        for (start, _) in text.match_indices(placeholder) {
            let end = start + placeholder.len();
            let is_complete = placeholder.ends_with('}')
                || !text[end..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
            if is_complete {
                found.push((start..end, form));
            }
        }
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

fn after_placeholders(text: &str) -> impl Iterator<Item = Link<'_>> {
    placeholders(text).into_iter().filter_map(|(range, form)| {
        let rest = &text[range.end..];
        let separator = ["/", "\"/"].into_iter().find(|separator| rest.starts_with(separator))?;
        let path = rest[separator.len()..].split(|c| !is_plain(c)).next()?;
        Some(Link {
            form,
            separator,
            target: path.trim_end_matches('.'),
            is_url: text[..range.start].ends_with("]("),
            start: range.start,
            placeholder: &text[range],
        })
    })
}

/// Whether `c` is part of a path, and means nothing to Markdown, YAML or a shell.
pub(crate) fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "/._-".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_targets_change() {
        let text = "[../a](../a \"../a\") [![i](i.png)](<b c>) `../d` [r] <img src=\"e\">\r\n\n\
                    ```\n[no](no) ${CLAUDE_PLUGIN_ROOT}/f.sh.\n```\n[r]: g#x\n";
        let expected = "[../a](<../a> \"../a\") [![i](<i.png>)](<<b c>>) `<../d>` [r] <img src=\"<e>\">\r\n\n\
                        ```\n[no](no) ${CLAUDE_PLUGIN_ROOT}/<f.sh>.\n```\n[r]: <g#x>\n";
        let mark = |link: Link<'_>| Some(format!("{}{}<{}>", link.placeholder, link.separator, link.target));
        assert_eq!(rewrite(text, mark), expected);
    }
}
