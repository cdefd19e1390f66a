//! `@path` in a skill or command, by which Claude Code puts a file in the prompt without asking.

use super::inline_shell::is_name;

/// What previews call one.
pub const LABEL: &str = "includes";

/// Directories whose files the agent may read anyway.
const OWN_DIRECTORIES: [&str; 3] = ["${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_SKILL_DIR}", "${CLAUDE_PROJECT_DIR}"];

/// The position of each `@` that could name a file outside the plugin and the project, with the rest of its word.
fn escaping(body: &str) -> impl Iterator<Item = (usize, &str)> {
    body.match_indices('@').filter_map(|(at, _)| {
        // An empty argument leaves nothing of its placeholder.
        let before = body[..at].trim_end_matches(is_name).strip_suffix('$').unwrap_or(&body[..at]);
        let starts_word = before.len() < at || !before.ends_with(|c: char| c.is_ascii_graphic() && c != '}');
        let rest = &body[at + 1..];
        let mut ends = rest.char_indices().skip(1).take(4096);
        let is_end = |c: char| if rest.starts_with('"') { c == '"' } else { c.is_ascii_whitespace() };
        let word = if starts_word {
            &rest[..ends.find(|(_, c)| is_end(*c)).map_or(rest.len(), |(end, _)| end)]
        } else {
            ""
        };
        (!word.starts_with(char::is_whitespace) && leaves(word.trim_start_matches('"'))).then_some((at, word))
    })
}

fn leaves(path: &str) -> bool {
    let own = OWN_DIRECTORIES.iter().find_map(|dir| path.strip_prefix(dir));
    // Anything else after such a directory names one beside it, and an option can stand for anything.
    if own.is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/'))
        || own.unwrap_or(path).contains("${")
    {
        return true;
    }
    let mut pieces = own.unwrap_or(path).split('$');
    let mut certain = pieces.next().unwrap_or_default().to_owned();
    certain.extend(pieces.map(|piece| piece.trim_start_matches(is_name)));
    let certain = certain.trim_start();
    certain.split('/').any(|part| part == "..") || (own.is_none() && certain.starts_with(['/', '~']))
}

pub fn find(body: &str) -> Vec<String> {
    escaping(body).map(|(_, word)| format!("@{word}")).collect()
}

/// `body` with each such file only named, so that the agent has to ask before it reads it.
pub fn defuse(body: &str) -> String {
    let (mut defused, mut copied) = (String::with_capacity(body.len()), 0);
    for (at, _) in escaping(body) {
        defused.extend([&body[copied..at], "the file:"]);
        copied = at + 1;
    }
    defused + &body[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_leaves_the_plugin_and_the_project_counts() {
        let inside = "@README.md @$1 @${CLAUDE_PLUGIN_ROOT}/a.md a@/b '@/alias' @types/node @ /x";
        assert_eq!((find(inside).len(), defuse(inside).as_str()), (0, inside));
        for outside in [
            "@/etc/x",
            "a @~/.ssh/id",
            "@a/../../b",
            "。@/x",
            "$1@/x",
            "@$1/etc/x",
            "@${CLAUDE_PROJECT_DIR}2/x",
            "@${user_config.path}",
            "${user_config.none}@/x",
            "@\"/a b\"",
            "@${CLAUDE_SKILL_DIR}/../x",
        ] {
            assert_eq!((find(outside).len(), find(&defuse(outside)).len()), (1, 0), "{outside}");
        }
    }
}
