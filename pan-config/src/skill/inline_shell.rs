//! Commands that Claude Code runs while it loads a skill: `` !`cmd` `` and a fence tagged `!`.
//!
//! It fills in `$ARGUMENTS`, `$1` and the like first, and an empty one can join the pieces of a
//! marker. So the search here looks through placeholders.

#[derive(Clone, Copy, PartialEq)]
enum Marker {
    Span,
    Fence,
}

/// The position of each `!` that starts a command.
fn markers(body: &str) -> Vec<(usize, Marker)> {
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

fn is_name(c: char) -> bool {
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
    let command = |(at, marker): (usize, Marker)| {
        let rest = &body[at + 1..];
        let (text, end) = match marker {
            Marker::Span => (rest.split_once('`').map_or(rest, |(_, text)| text), "`"),
            Marker::Fence => (rest, "```"),
        };
        text.split_once(end).map_or(text, |(command, _)| command).trim()
    };
    markers(body).into_iter().map(command).collect()
}

/// `body` with each command as plain text, which the agent may still choose to run.
pub fn defuse(body: &str) -> String {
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
            ("Use `select!` and `!`, `x`!", &[], "Use `select!` and `!`, `x`!"),
        ] {
            assert_eq!((commands(body).as_slice(), defuse(body).as_str()), (found, defused));
            assert!(commands(defused).is_empty());
        }
    }
}
