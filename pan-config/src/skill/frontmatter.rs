//! Frontmatter, read as leniently as Claude Code reads it.

use anyhow::{Result, bail, ensure};

use crate::yaml::{self, Map, Node};

const MAX_BYTES: usize = 128 << 10;

/// The text between the two `---` lines, and the body after them.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.trim_start().split_inclusive('\n');
    let opening = lines.next().filter(|line| line.trim_end() == "---")?;
    let rest = &text.trim_start()[opening.len()..];
    let mut length = 0;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&rest[..length], &rest[length + line.len()..]));
        }
        length += line.len();
    }
    None
}

/// The fields. Where the whole is not YAML, each field is read alone, as YAML or else as text.
pub fn read(frontmatter: &str) -> Result<Map> {
    ensure!(frontmatter.len() <= MAX_BYTES, "the frontmatter is over the limit of 128 KiB");
    let mut size = 0;
    let mut strict = |text: &str| match yaml::try_parse(text) {
        Err(fault) if fault.is_over_limit() => {
            bail!("the frontmatter is over a limit: {}", fault.invalid.reason)
        }
        Err(_) => Ok(None),
        Ok(node) => {
            // Without an alias, it cannot be much larger than its text.
            size += if text.contains('*') { yaml::flow(&node).len() } else { text.len() };
            ensure!(
                size <= 8 * MAX_BYTES,
                "the frontmatter is over the limit of 1 MiB with its aliases expanded"
            );
            // `description: [draft]` is YAML, but not what its author meant.
            let is_text = |key| node.get(key).text().is_some() || node.get(key).is_empty();
            Ok(node.as_map().filter(|_| is_text("name") && is_text("description")).cloned())
        }
    };
    if let Some(fields) = strict(frontmatter)? {
        return Ok(fields);
    }
    let mut fields = Map::default();
    for chunk in chunks(frontmatter) {
        match strict(&chunk)? {
            Some(field) => fields.extend(field),
            None => fields.extend(as_text(&chunk)),
        }
    }
    Ok(fields)
}

/// Each unindented `key:` line with the lines that belong to it.
fn chunks(frontmatter: &str) -> Vec<String> {
    let mut chunks: Vec<String> = Vec::new();
    for line in frontmatter.split_inclusive('\n') {
        let starts_field = line.contains(':') && !line.starts_with([' ', '\t', '-', '#']);
        match chunks.last_mut() {
            Some(chunk) if !starts_field => chunk.push_str(line),
            _ => chunks.push(line.to_owned()),
        }
    }
    chunks
}

fn as_text(chunk: &str) -> Option<(String, Node)> {
    let (key, value) = chunk.split_once(':')?;
    let value = value.split_whitespace().collect::<Vec<_>>().join(" ");
    Some((key.trim().trim_matches(['"', '\'']).to_owned(), value.as_str().into()))
}
