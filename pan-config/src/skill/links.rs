//! The places where a Markdown file points at other files.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

const PLACEHOLDERS: [(&str, Form); 5] = [
    ("${CLAUDE_PLUGIN_ROOT}/", Form::FromPluginRoot),
    ("$CLAUDE_PLUGIN_ROOT/", Form::FromPluginRoot),
    ("${CLAUDE_SKILL_DIR}/", Form::FromSkill),
    ("$CLAUDE_SKILL_DIR/", Form::FromSkill),
    ("{baseDir}/", Form::FromSkill),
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

/// `text` with each target replaced by what `retarget` returns for it, and nothing else changed.
pub fn rewrite(text: &str, mut retarget: impl FnMut(&str, Form) -> Option<String>) -> String {
    let mut targets = [in_markdown(text), after_placeholders(text)].concat();
    targets.sort_by_key(|(range, _)| range.start);
    let (mut rewritten, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, form) in targets {
        if range.start >= copied
            && let Some(target) = retarget(&text[range.clone()], form)
        {
            rewritten.extend([&text[copied..range.start], &target]);
            copied = range.end;
        }
    }
    rewritten + &text[copied..]
}

fn in_markdown(text: &str) -> Vec<(Range<usize>, Form)> {
    // Most files link to nothing that could move, and parsing is most of a first launch's work.
    if !["](", "]:", "../", "href=", "src="].iter().any(|sign| text.contains(sign)) {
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

fn after_placeholders(text: &str) -> Vec<(Range<usize>, Form)> {
    let is_path = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    let path_from = |start: usize| {
        let path = text[start..].split(|c| !is_path(c)).next().unwrap_or_default().trim_end_matches('.');
        start..start + path.len()
    };
    let present = PLACEHOLDERS.into_iter().filter(|(placeholder, _)| text.contains(placeholder));
    let paths = |(placeholder, form): (&'static str, Form)| {
        text.match_indices(placeholder).map(move |(at, _)| (path_from(at + placeholder.len()), form))
    };
    present.flat_map(paths).collect()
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
        assert_eq!(rewrite(text, |target, _| Some(format!("<{target}>"))), expected);
    }
}
