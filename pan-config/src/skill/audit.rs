//! What a reader skimming a skill would miss.

use std::collections::BTreeMap;

use crate::text::{hidden_kind, without_bom};

const TEXT_EXTENSIONS: &str = "c cfg conf cpp crt css csv env go h html ini java js json jsx \
    key local lock log md mdx pem php properties py rb rs sh sql tf tfvars toml ts tsx txt xml yaml yml";

/// A summary of the hidden characters in `text`, such as `2 zero-width from line 7`.
pub(crate) fn hidden_characters(text: &str) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    let mut kinds: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (index, line) in without_bom(text).lines().enumerate().filter(|(_, line)| !line.is_ascii()) {
        for kind in line.chars().filter_map(hidden_kind) {
            kinds.entry(kind).or_insert((0, index + 1)).0 += 1;
        }
    }
    let parts: Vec<_> =
        kinds.iter().map(|(kind, (count, line))| format!("{count} {kind} from line {line}")).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

/// The `@path` mentions that would make Claude Code put a file from outside the pack in the prompt.
/// A relative path counts, since it is resolved in the user's project.
pub(crate) fn outside_inclusions(body: &str) -> Vec<&str> {
    let mentions = body.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    let mut paths: Vec<_> =
        mentions.map(|path| path.trim_end_matches([',', '.', ';', ':', ')', '"'])).collect();
    paths.retain(|path| names_outside_file(path));
    paths.sort_unstable();
    paths.dedup();
    paths
}

fn names_outside_file(path: &str) -> bool {
    if path.starts_with("${CLAUDE_SKILL_DIR}") || path.starts_with("${CLAUDE_PLUGIN_ROOT}") {
        return path.contains("..");
    }
    // This tells `@notes.md` from `@app.route(`, `@types/node` and `@someone`.
    let is_extension = |text: &str| match path.contains('/') {
        true => text.len() <= 5 && text.bytes().all(|b| b.is_ascii_lowercase()),
        false => TEXT_EXTENSIONS.split(' ').any(|known| known == text),
    };
    path.starts_with(['/', '~', '.', '"', '$'])
        || path.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
}

pub(crate) fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() <= 1024 && bytes.starts_with(b"version https://git-lfs.github.com/spec/v1")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inclusions_are_told_from_decorators_and_addresses() {
        let body = "See @~/.ssh/id, @.env and @README.md. Not a@b.com, @app.route(\"/\"), @types/node or \
                    @${CLAUDE_SKILL_DIR}/a.md, but @${CLAUDE_SKILL_DIR}/../x";
        assert_eq!(outside_inclusions(body), ["${CLAUDE_SKILL_DIR}/../x", ".env", "README.md", "~/.ssh/id"]);
    }

    #[test]
    fn hidden_characters_are_counted_by_kind() {
        let summary = hidden_characters("\u{feff}é\na\u{200b}b\u{200d}\n\u{202e}\u{e0041}");
        assert_eq!(
            summary.unwrap(),
            "1 bidirectional from line 3, 1 tag from line 3, 2 zero-width from line 2"
        );
        assert_eq!(hidden_characters("\u{feff}é"), None);
    }
}
