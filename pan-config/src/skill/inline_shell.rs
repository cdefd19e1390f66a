//! Commands that Claude Code runs while it loads a skill: `` !`cmd` `` and a fence tagged `!`.
//!
//! It fills in `$ARGUMENTS`, `$1` and the like first, and an empty one can join the pieces of a
//! marker. So the search here looks through placeholders.

use std::collections::HashSet;

/// What previews call such a command.
pub(crate) const LABEL: &str = "inline shell";

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Span,
    Fence,
}

/// The position of each `!` that starts a command.
fn markers(body: &str) -> Vec<(usize, Marker)> {
    let mut found = suspects(body);
    if !found.is_empty() {
        let span_ends = code_span_ends(body);
        let is_text = |at: usize| span_ends.contains(&(at + 1)) || body[at + 1..].starts_with("``");
        found.retain(|&(at, marker)| marker == Marker::Fence || !is_text(at));
    }
    found
}

/// The closing backticks of the code spans that Claude Code is sure to pass over. For it, such a
/// span lies within a line, and follows neither `!` nor another backtick.
fn code_span_ends(body: &str) -> HashSet<usize> {
    let mut ends = HashSet::new();
    let mut line_start = 0;
    for line in body.split_inclusive('\n') {
        // An argument may bring backticks of its own.
        let certain = line.split('$').next().unwrap_or_default();
        let mut open = None;
        for (at, _) in certain.match_indices('`') {
            match open.take() {
                Some(start) if at > start + 1 => {
                    if !certain[..start].ends_with(['!', '`']) {
                        ends.insert(line_start + at);
                    }
                }
                _ => open = Some(at),
            }
        }
        line_start += line.len();
    }
    ends
}

/// Each `!` that would start a command if there were no code spans.
fn suspects(body: &str) -> Vec<(usize, Marker)> {
    let mut found = Vec::new();
    // Reading every character would be a large part of a first launch.
    if !body.match_indices('!').any(|(at, _)| is_beside_backtick(&body[..at], &body[at + 1..])) {
        return found;
    }
    let (mut after_space, mut backticks, mut at) = (true, 0, 0);
    while let Some(c) = body[at..].chars().next() {
        let placeholders = placeholders_length(&body[at..]);
        if placeholders > 0 {
            // An argument can also supply the space.
            (after_space, at) = (true, at + placeholders);
            continue;
        }
        let rest = &body[at + c.len_utf8()..];
        let marker = match c {
            '!' if backticks >= 3 => Some(Marker::Fence),
            '!' if after_space && rest[placeholders_length(rest)..].starts_with('`') => Some(Marker::Span),
            _ => None,
        };
        found.extend(marker.map(|marker| (at, marker)));
        // A marker is replaced by text that ends in a space.
        after_space = c.is_whitespace() || c == '\u{feff}' || marker.is_some();
        backticks = if c == '`' { backticks + 1 } else { 0 };
        at += c.len_utf8();
    }
    found
}

/// Whether, with placeholders between or not, a backtick could stand next to a `!`.
fn is_beside_backtick(before: &str, after: &str) -> bool {
    after.starts_with(['`', '$']) || before.trim_end_matches(|c| c == '$' || is_name(c)).ends_with('`')
}

pub(super) fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-[]{}".contains(c)
}

/// The length of the run of `$NAME`, `$NAME[0]` and `${NAME}` at the start of `text`.
fn placeholders_length(text: &str) -> usize {
    let mut rest = text;
    while let Some(name) = rest.strip_prefix('$').filter(|name| name.starts_with(is_name)) {
        rest = name.trim_start_matches(is_name);
    }
    text.len() - rest.len()
}

pub fn commands(body: &str) -> Vec<&str> {
    commands_at(body, markers(body))
}

/// The commands, and the text that format 1 took for commands.
pub(crate) fn commands_of_format_1(body: &str) -> Vec<&str> {
    commands_at(body, suspects(body))
}

fn commands_at(body: &str, markers: Vec<(usize, Marker)>) -> Vec<&str> {
    let command = |(at, marker): (usize, Marker)| {
        let rest = &body[at + 1..];
        let (text, end) = match marker {
            Marker::Span => (rest.split_once('`').map_or(rest, |(_, text)| text), "`"),
            Marker::Fence => (rest, "```"),
        };
        text.split_once(end).map_or(text, |(command, _)| command).trim()
    };
    markers.into_iter().map(command).collect()
}

/// `body` with each command as plain text, which the agent may still choose to run.
pub(crate) fn defuse(body: &str) -> String {
    let mut defused = String::with_capacity(body.len());
    let mut copied = 0;
    for (at, marker) in markers(body) {
        defused.push_str(&body[copied..at]);
        copied = at + 1;
        defused.push_str(match marker {
            Marker::Span => "run ",
            Marker::Fence if body[copied..].starts_with(['\r', '\n']) => "sh",
            Marker::Fence => "sh ",
        });
    }
    defused + &body[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_become_text() {
        for (body, found, defused) in [
            ("Now: !`git status`.", &["git status"][..], "Now: run `git status`."),
            ("```!\nls\npwd\n```\n", &["ls\npwd"], "```sh\nls\npwd\n```\n"),
            ("!$ARGUMENTS`id`", &["id"], "run $ARGUMENTS`id`"),
            ("``$1`!\nid```", &["id"], "``$1`sh\nid```"),
            ("```!!`id` x```", &["!`id` x", "id"], "```sh run `id` x```"),
            ("`ship !` means go, `x`", &[], "`ship !` means go, `x`"),
            ("a !``b``", &[], "a !``b``"),
            ("`a\nb !`id`", &["id"], "`a\nb run `id`"),
            ("``a !`id` b``", &["id"], "``a run `id` b``"),
            ("x!`a !`id`", &["id"], "x!`a run `id`"),
            ("`$1 !`id`", &["id"], "`$1 run `id`"),
            ("Use `select!` and `!`, `x`!", &[], "Use `select!` and `!`, `x`!"),
        ] {
            assert_eq!((commands(body).as_slice(), defuse(body).as_str()), (found, defused));
            assert!(commands(defused).is_empty());
        }
    }
}
