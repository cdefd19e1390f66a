//! Many flags of one map, changed line by line in one pass. [`super::Edit`] checks the result.

use super::emit::key;
use super::node::Node;

/// `text`, with `changes` made to `map`, which is in block style there and has an entry.
pub fn flags(text: &str, map: &Node, changes: &[(&str, Option<bool>)], sorted: bool) -> Option<String> {
    let lines: Vec<_> = text.lines().collect();
    let (_, last) = map.entries().last()?;
    let anchor = lines.get(last.line.checked_sub(1)?)?;
    let indent = &anchor[..anchor.len() - anchor.trim_start().len()];
    let entry = |name: &str, on: bool| format!("{indent}{}: {on}\n", key(name));

    let mut changes = changes.to_vec();
    if sorted {
        changes.sort_unstable();
    }
    // One more than there are lines, for what comes after the last.
    let mut above = vec![String::new(); lines.len() + 1];
    let mut own: Vec<_> = lines.iter().map(|line| format!("{line}\n")).chain([String::new()]).collect();
    let mut later = map.entries().filter(|_| sorted).peekable();
    for (name, on) in changes {
        if let Some(existing) = map.as_map()?.get(name) {
            let line = own.get_mut(existing.line.checked_sub(1)?).filter(|line| !line.contains('#'))?;
            *line = on.map(|on| entry(name, on)).unwrap_or_default();
        } else {
            while later.next_if(|(other, _)| *other < name).is_some() {}
            let at = later.peek().map_or(last.line, |(_, node)| node.line.saturating_sub(1));
            above.get_mut(at)?.push_str(&entry(name, on?));
        }
    }
    Some(above.into_iter().zip(own).map(|(above, own)| above + &own).collect())
}
