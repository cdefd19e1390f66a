//! An edit changes its own key, keeps all else, and is not refused.

use std::collections::BTreeMap;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::documents::{KEYS, document};
use super::for_all;
use crate::yaml::{self, Edit, Literal, Node, Value};

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "main", "1.10", "0012e4", "true", "no", "~", "", " padded ", "a: b", "a #b", "a, [b]", "it's \"so\"", "*x", "- x",
    "git@host:o/r.git", "/home/é 🦀/a\\b", "two\nlines", "\u{1b}",
];

#[derive(Clone, Debug)]
enum New {
    Flag(bool),
    Text(&'static str),
    List(Vec<String>),
}

impl New {
    fn literal(&self) -> Literal<'_> {
        match self {
            Self::Flag(flag) => Literal::Flag(*flag),
            Self::Text(text) => Literal::Text(text),
            Self::List(items) => Literal::List(items),
        }
    }

    fn node(&self) -> Node {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Text(text) => (*text).into(),
            Self::List(items) => Value::List(items.iter().map(|item| item.as_str().into()).collect()).into(),
        }
    }
}

/// A path that starts somewhere along an entry of the document, and may go on from there.
#[derive(Clone, Debug)]
struct Change {
    along: Index,
    keep: usize,
    further: Vec<&'static str>,
    value: Option<New>,
}

fn change() -> impl Strategy<Value = Change> {
    let value = prop_oneof![
        any::<bool>().prop_map(New::Flag),
        select(TEXTS).prop_map(New::Text),
        vec(select(TEXTS).prop_map(String::from), 1..3).prop_map(New::List),
    ];
    (any::<Index>(), 0..6usize, vec(select(KEYS), 0..3), proptest::option::weighted(0.6, value))
        .prop_map(|(along, keep, further, value)| Change { along, keep, further, value })
}

/// Every value that is not a map with entries, by its path.
type Leaves = BTreeMap<Vec<String>, Node>;

fn leaves(node: &Node) -> Leaves {
    let under = |(key, child): (&str, &Node)| -> Leaves {
        let inner =
            if child.entries().next().is_some() { leaves(child) } else { [(vec![], child.clone())].into() };
        inner.into_iter().map(|(path, leaf)| ([vec![key.to_owned()], path].concat(), leaf)).collect()
    };
    node.entries().flat_map(under).collect()
}

fn comments(text: &str) -> Vec<&str> {
    let mut numbers: Vec<_> =
        text.split("# note ").skip(1).map(|rest| rest.lines().next().unwrap()).collect();
    numbers.sort_unstable();
    numbers
}

fn check(before: &str, change: &Change, sorted: bool) -> String {
    let mut expected = leaves(&yaml::parse(before).unwrap());
    let paths: Vec<_> = expected.keys().cloned().chain([vec![KEYS[0].to_owned()]]).collect();
    let mut path = change.along.get(&paths).clone();
    path.truncate(change.keep.max(usize::from(change.further.is_empty())));
    let is_in_the_way = |path: &[String]| expected.get(path).is_some_and(|leaf| !leaf.is_empty());
    // A value that is there is replaced, and nothing is put below it.
    for key in &change.further {
        if !is_in_the_way(&path) {
            path.push(key.to_string());
        }
    }
    expected.retain(|other, _| !other.starts_with(&path));
    if let Some(value) = &change.value {
        expected.retain(|other, _| !path.starts_with(other));
        expected.insert(path.clone(), value.node());
    }

    let mut edit = Edit::of(before).unwrap();
    if sorted {
        edit.keep_sorted();
    }
    let keys: Vec<_> = path.iter().map(String::as_str).collect();
    let story = format!("{keys:?} = {:?} in\n{before}\n", change.value);
    edit.put(&keys, change.value.as_ref().map(New::literal)).unwrap_or_else(|error| panic!("{story}{error}"));
    let after = edit.text();
    let story = format!("{story}gave\n{after}");
    assert!(leaves(&yaml::parse(&after).unwrap()) == expected, "other data: {story}");
    assert!(comments(&after) == comments(before), "other comments: {story}");
    assert!(after.starts_with('\u{feff}') == before.starts_with('\u{feff}'), "another BOM: {story}");
    let crlf = if before.contains('\r') { after.matches('\n').count() } else { 0 };
    assert!(after.matches("\r\n").count() == crlf, "other line ends: {story}");
    after
}

#[test]
fn ordinary_edits_succeed_and_keep_all_other_data_and_comments() {
    for_all(1000, (document(), vec(change(), 1..4), any::<bool>()), |(text, changes, sorted)| {
        changes.iter().fold(text, |text, change| check(&text, change, sorted));
    });
}

#[test]
fn a_new_entry_changes_no_line_of_a_file_in_block_style() {
    let is_block = |text: &String| text.trim_start_matches('\u{feff}').lines().all(|line| line != "{");
    for_all(300, document().prop_filter("a map in flow style", is_block), |before| {
        let mut edit = Edit::of(&before).unwrap();
        edit.put(&["new", "key"], Some(Literal::Flag(true))).unwrap();
        let after = edit.text();
        let mut lines = after.trim_start_matches('\u{feff}').lines();
        let mut old_lines = before.trim_start_matches('\u{feff}').lines();
        assert!(old_lines.all(|old| lines.any(|line| line == old)), "{before}\ngave\n{after}");
    });
}

#[test]
fn text_is_written_so_that_no_parser_takes_it_for_something_else() {
    for text in ["1.10", "0012e4", "1234567", "true", "no", "null", "2026-01-02", "0x1f", ".inf"] {
        let mut edit = Edit::of("").unwrap();
        edit.put(&[text], Some(Literal::Text(text))).unwrap();
        assert_eq!(edit.text().replace('\'', "\""), format!("\"{text}\": \"{text}\"\n"));
    }
}

#[test]
fn many_flags_at_once_give_what_one_after_the_other_gives() {
    let changes = || vec((select(KEYS), any::<Option<bool>>()), 0..12);
    for_all(400, (document(), changes(), changes(), any::<bool>()), |(text, first, second, sorted)| {
        let [mut at_once, mut in_turn] = [(); 2].map(|()| Edit::of(&text).unwrap());
        if sorted {
            at_once.keep_sorted();
        }
        let map = in_turn.root().entries().find(|(_, node)| node.as_map().is_some());
        let map = map.map_or("new", |(key, _)| key).to_owned();
        for changes in [first, second] {
            at_once.put_flags(&[&map], changes.clone()).unwrap();
            for (name, on) in changes {
                in_turn.put(&[&map, name], on.map(Literal::Flag)).unwrap();
            }
        }
        let after = at_once.text();
        let data = |text: &str| {
            Vec::from_iter(
                leaves(&yaml::parse(text).unwrap()).into_iter().filter(|(_, leaf)| !leaf.is_empty()),
            )
        };
        assert!(data(&after) == data(&in_turn.text()), "{text}\ngave\n{after}");
        assert_eq!(comments(&after), comments(&text), "{text}\ngave\n{after}");
    });
}
