//! Changes to single keys that leave the rest of a document as its author wrote it.
//!
//! Each change is made twice, to the text and to the parsed tree, and stands only if the new text
//! parses to the new tree.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use indexmap::IndexMap;
use yaml_edit::{Document, Mapping, MappingEntry, ScalarValue, YamlFile};

use super::emit::{self, flow};
use super::node::{Invalid, Map, Node, Value};
use super::read::parse;
use super::splice;
use crate::text::without_bom;

#[derive(Clone, Copy, Debug)]
pub enum Literal<'a> {
    Flag(bool),
    Number(u8),
    Text(&'a str),
    List(&'a [String]),
}

impl Literal<'_> {
    fn node(self) -> Node {
        match self {
            Self::Flag(flag) => flag.into(),
            Self::Number(number) => Value::Plain(number.to_string()).into(),
            Self::Text(text) => text.into(),
            Self::List(items) => Value::List(items.iter().map(|item| item.as_str().into()).collect()).into(),
        }
    }
}

/// A change that would have had side effects.
#[derive(Debug)]
pub struct Refused(String);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refused {}

pub struct Edit {
    /// Without a byte order mark, and with `\n` line ends.
    text: String,
    root: Node,
    bom: bool,
    crlf: bool,
    sorted: bool,
}

impl Edit {
    pub fn of(text: &str) -> Result<Self> {
        let body = without_bom(text);
        Ok(Self {
            root: parse(body)?,
            text: body.replace("\r\n", "\n"),
            bom: body.len() != text.len(),
            crlf: body.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")),
            sorted: false,
        })
    }

    /// From now on, new keys of nested maps go to their place in sort order, and not last.
    pub fn keep_sorted(&mut self) {
        self.sorted = true;
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    pub fn text(&self) -> String {
        let body = if self.crlf { self.text.replace('\n', "\r\n") } else { self.text.clone() };
        if self.bom { format!("\u{feff}{body}") } else { body }
    }

    /// Sets the value at `path`. `None` deletes it, along with the maps that this empties.
    pub fn put(&mut self, path: &[&str], value: Option<Literal<'_>>) -> Result<()> {
        let mut wanted = self.root.clone();
        let edited = match value {
            Some(value) => {
                *slot(&mut wanted, path)? = value.node();
                (wanted != self.root).then(|| self.text_with(path, value))
            }
            None => prune(&mut wanted, path).map(|depth| self.text_without(&path[..depth])),
        };
        let Some(edited) = edited else { return Ok(()) };
        let checked = edited.ok().map(|text| restore_comments(&self.text, text));
        let Some(text) = checked.filter(|text| parse(text).is_ok_and(|root| root == wanted)) else {
            let why = if self.text.contains(": *") || self.text.contains("<<") {
                "it is shared through a YAML anchor or `<<` merge, so other entries would change or be hidden"
            } else {
                "the YAML around it cannot be edited without changing something else"
            };
            bail!(Refused(format!("cannot change `{}`: {why}", path.join("."))));
        };
        (self.text, self.root) = (text, wanted);
        Ok(())
    }

    /// Like [`Self::put`] for each of `changes` in the map `at`, without a parse for each.
    pub fn put_flags<'a>(
        &mut self,
        at: &[&'a str],
        changes: impl IntoIterator<Item = (&'a str, Option<bool>)>,
    ) -> Result<()> {
        let map = self.root.at(at);
        let mut changes = Vec::from_iter(IndexMap::<_, _>::from_iter(changes));
        changes
            .retain(|(name, on)| map.as_map().and_then(|map| map.get(*name)) != on.map(Node::from).as_ref());
        let put = |edit: &mut Self, (name, on): (&str, Option<bool>)| {
            edit.put(&[at, &[name]].concat(), on.map(Literal::Flag))
        };
        // The first value may have to make the map, and the last deletion may take it away.
        if let Some(first) = changes.iter().position(|(_, on)| on.is_some()) {
            put(self, changes.remove(first))?;
        }
        let last = changes.pop();
        if !changes.is_empty() && self.splice(at, &changes).is_some() {
            changes.clear();
        }
        changes.into_iter().chain(last).try_for_each(|change| put(self, change))
    }

    /// Changes nothing unless all entries are plain lines.
    fn splice(&mut self, at: &[&str], changes: &[(&str, Option<bool>)]) -> Option<()> {
        // Ours has no line numbers for what was put since it was read.
        let mut wanted = parse(&self.text).ok()?;
        let text = splice::flags(&self.text, wanted.at(at), changes, self.sorted)?;
        let Value::Map(map) = &mut slot(&mut wanted, at).ok()?.value else { return None };
        for (name, on) in changes {
            match on {
                Some(on) => map.insert((*name).to_owned(), Node::from(*on)),
                None => map.swap_remove(*name),
            };
        }
        let root = parse(&text).ok().filter(|root| *root == wanted)?;
        (self.text, self.root) = (text, root);
        Some(())
    }

    fn text_with(&self, path: &[&str], value: Literal<'_>) -> Result<String> {
        let (leaf, parents) = path.split_last().context("an empty path")?;
        let mut file = YamlFile::from_str(&self.text)?;
        if file.ensure_document().as_mapping().is_none() {
            // A lone `---` has no map to add to.
            let above = self.text.strip_suffix('\n').unwrap_or(&self.text);
            file = YamlFile::from_str(&format!("{above}\n{}:\n", emit::key(path[0])))?;
        }
        let mut map = file.ensure_document().as_mapping().context("not a map")?;
        let mut new_levels = 0;
        for key in parents {
            if child(&map, key).is_none() {
                set(&map, key, Mapping::new_pending_block(), false);
                new_levels += 1;
            }
            map = child(&map, key).context("not a map")?;
        }
        let sorted = self.sorted && !parents.is_empty();
        match value {
            Literal::Flag(flag) => set(&map, leaf, flag, sorted),
            Literal::Number(number) => set(&map, leaf, i64::from(number), sorted),
            Literal::Text(text) => set(&map, leaf, scalar(text), sorted),
            Literal::List(_) => {
                let list = Document::from_str(&flow(&value.node()))?.as_sequence().context("not a list")?;
                set(&map, leaf, list, sorted);
            }
        }
        let text = file.to_string();
        if map.is_flow_style() {
            return Ok(text);
        }
        let leaf_line = parse(&text)?.at(path).line;
        Ok(widen_indent(&text, leaf_line, new_levels, indent_unit(&self.text)))
    }

    fn text_without(&self, path: &[&str]) -> Result<String> {
        let (leaf, parents) = path.split_last().context("an empty path")?;
        let file = YamlFile::from_str(&self.text)?;
        let root = file.ensure_document().as_mapping().context("not a map")?;
        let map = parents.iter().try_fold(root.clone(), |map, key| child(&map, key)).context("not a map")?;
        let key = entry(&map, leaf).and_then(|entry| entry.key_node()).context("no such key")?;
        map.remove(key);
        let text = file.to_string();
        if !root.is_empty() {
            return Ok(text);
        }
        // An emptied file would show `{}`, and take its next entries in flow style.
        Ok(text.split_inclusive('\n').filter(|line| line.trim() != "{}").collect())
    }
}

/// The entry whose key reads `key`, whether it is quoted or looks like a number.
fn entry(map: &Mapping, key: &str) -> Option<MappingEntry> {
    map.entries().find(|entry| key_text(entry).is_some_and(|text| text == key))
}

fn key_text(entry: &MappingEntry) -> Option<String> {
    Some(entry.key_node()?.as_scalar()?.as_string())
}

fn child(map: &Mapping, key: &str) -> Option<Mapping> {
    entry(map, key)?.value_node()?.as_mapping().cloned()
}

fn set(map: &Mapping, key: &str, value: impl yaml_edit::AsYaml, sorted: bool) {
    let later = map.entries().find(|entry| sorted && key_text(entry).is_some_and(|text| text.as_str() > key));
    // In flow style, `yaml-edit` may put the comma after a last entry inside that entry's comment.
    let later = later.or_else(|| {
        map.entries().last().filter(|last| map.is_flow_style() && last.to_string().contains('#'))
    });
    match (entry(map, key).and_then(|entry| entry.key_node()), later.and_then(|entry| entry.key_node())) {
        (Some(existing), _) => map.set(existing, value),
        (None, Some(later)) => drop(map.insert_before(later, scalar(key), value)),
        (None, None) => map.set(scalar(key), value),
    }
}

/// `yaml-edit` quotes most text that needs it, but not what YAML 1.1 reads as a date or a time.
fn scalar(text: &str) -> ScalarValue {
    let is_numeric = text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || "-+:._ TZ".contains(c));
    if is_numeric || text.contains('\n') {
        ScalarValue::double_quoted(text)
    } else {
        ScalarValue::string(text)
    }
}

fn slot<'a>(node: &'a mut Node, path: &[&str]) -> Result<&'a mut Node> {
    let Some((key, rest)) = path.split_first() else { return Ok(node) };
    if node.value == Value::Null {
        *node = Map::default().into();
    }
    let Value::Map(map) = &mut node.value else {
        bail!(Invalid { line: node.line, reason: format!("expected a map that can hold `{key}`") });
    };
    slot(map.entry((*key).to_owned()).or_default(), rest)
}

/// Deletes `path` and the maps that this empties. Returns the length of the outermost path deleted.
fn prune(node: &mut Node, path: &[&str]) -> Option<usize> {
    let (key, rest) = path.split_first()?;
    let Value::Map(map) = &mut node.value else { return None };
    let child = map.get_mut(*key)?;
    if !rest.is_empty() {
        let depth = prune(child, rest)?;
        if !child.is_empty() {
            return Some(depth + 1);
        }
    }
    map.shift_remove(*key).map(|_| 1)
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn indent_unit(text: &str) -> usize {
    let keys = text.lines().filter(|line| line.contains(':') && !line.trim_start().starts_with(['#', '-']));
    keys.map(indent_of).find(|indent| *indent > 0).unwrap_or(2)
}

/// `yaml-edit` indents each new level by two. Those are the `levels` lines up to `last_line`.
fn widen_indent(text: &str, last_line: usize, levels: usize, unit: usize) -> String {
    let widen = |(index, line): (usize, &str)| {
        let level = if index < last_line { (index + 1 + levels).saturating_sub(last_line) } else { 0 };
        " ".repeat(level * unit.saturating_sub(2)) + line
    };
    text.split_inclusive('\n').enumerate().map(widen).collect()
}

/// Comments that went with a deleted entry come back, on lines of their own in its place.
fn restore_comments(before: &str, mut after: String) -> String {
    let comments = |text: &str| -> Vec<String> {
        let tokens = yaml_edit::lex(text).into_iter();
        tokens
            .filter(|(kind, _)| *kind == yaml_edit::SyntaxKind::COMMENT)
            .map(|(_, text)| text.to_owned())
            .collect()
    };
    let mut lost = comments(before);
    for kept in comments(&after) {
        if let Some(index) = lost.iter().position(|comment| *comment == kept) {
            lost.remove(index);
        }
    }
    if !lost.is_empty() && !after.is_empty() && !after.ends_with('\n') {
        after.push('\n');
    }
    let unchanged = before.split_inclusive('\n').zip(after.split_inclusive('\n'));
    let at = unchanged.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum();
    let indent = " ".repeat(indent_of(&before[at..]));
    after.insert_str(at, &lost.iter().map(|comment| format!("{indent}{comment}\n")).collect::<String>());
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, path: &[&str], value: Option<Literal<'_>>) -> Result<String> {
        let mut edit = Edit::of(text)?;
        edit.put(path, value)?;
        Ok(edit.text())
    }

    #[test]
    fn a_new_value_follows_the_style_of_the_file() {
        for (before, after) in [
            ("", "a:\n  b:\n    c: true\n"),
            ("# only\n", "# only\na:\n  b:\n    c: true\n"),
            ("---\n# only\n", "---\n# only\na:\n  b:\n    c: true\n"),
            ("x: 1", "x: 1\na:\n  b:\n    c: true\n"),
            ("a: ~ # why\n", "a: # why\n  b:\n    c: true\n"),
            ("a: {x: 1}\n", "a: {x: 1, b: {c: true}}\n"),
            ("a:\n    x: 1\n", "a:\n    x: 1\n    b:\n        c: true\n"),
            (
                "\u{feff}'a':\r\n  \"b\":\r\n    c: off # why\r\n",
                "\u{feff}'a':\r\n  \"b\":\r\n    c: true # why\r\n",
            ),
        ] {
            assert_eq!(edited(before, &["a", "b", "c"], Some(Literal::Flag(true))).unwrap(), after);
        }
    }

    #[test]
    fn a_flow_map_that_ends_in_a_comment_takes_new_entries() {
        let text = edited("a: {\n  x: 1 # why\n\n }\n", &["a", "b"], Some(Literal::Flag(true))).unwrap();
        assert!(text.contains("b: true") && text.contains("x: 1 # why"), "{text}");
    }

    #[test]
    fn deleting_takes_emptied_maps_and_leaves_comments() {
        for (before, after) in [
            ("a:\n  123: true\n", ""),
            ("a:\n  123: true # why\n  x: 1\n", "a:\n  # why\n  x: 1\n"),
            ("# top\na: # here\n  # lead\n  123: true\nz: 1\n", "# top\n# here\n# lead\nz: 1\n"),
            ("a: {123: true, x: 1}\n", "a: {x: 1}\n"),
            ("z: 1\n", "z: 1\n"),
            ("z: 'two\n  lines'\na:\n  123: true # why", "z: 'two\n  lines'\n# why\n"),
        ] {
            assert_eq!(edited(before, &["a", "123"], None).unwrap(), after);
        }
    }

    #[test]
    fn an_edit_that_reaches_through_an_anchor_is_refused() {
        let text = "a: &a\n  m: &m {x: true}\nb:\n  <<: *a\nc:\n  m: *m\n";
        for owner in ["a", "b", "c"] {
            let error = edited(text, &[owner, "m", "y"], Some(Literal::Flag(true))).unwrap_err();
            assert!(error.to_string().contains("YAML anchor"), "{error}");
        }
        assert!(edited(text, &["b", "n", "y"], Some(Literal::Flag(true))).is_ok());
    }
}
