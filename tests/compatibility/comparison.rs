//! How an answer of today may differ from a recorded one.

use regex::RegexSet;
use serde_json::Value;

/// The keys whose values say which skills are on, why, and with what consent.
#[rustfmt::skip]
const DECISIONS: &[&str] = &[
    "name", "id", "key", "url", "ref", "commit", "enabled", "source", "global", "project", "issue", "pack",
    "optIn", "skills", "hiddenSkills", "code", "upload", "standing", "issuePrefixes", "contextStale",
    "teamFileAhead", "layer", "exists",
];

fn type_of(value: &Value) -> std::mem::Discriminant<Value> {
    std::mem::discriminant(value)
}

/// Each element of `old` with its counterpart in `new`: the one of the same name, or else at the same place.
fn paired<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<(&'a Value, Option<&'a Value>)> {
    let counterpart = |index: usize, element: &Value| match element.get("name") {
        Some(name) => new.iter().find(|candidate| candidate.get("name") == Some(name)),
        None => new.get(index),
    };
    old.iter().enumerate().map(|(index, element)| (element, counterpart(index, element))).collect()
}

/// Keys may be added, and a null may gain a value. Nothing may go, or change its type.
pub fn assert_same_shape(old: &Value, new: &Value, at: &str) {
    match (old, new) {
        (Value::Null, _) => {}
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let at = format!("{at}.{key}");
                assert_same_shape(value, new.get(key).unwrap_or_else(|| panic!("{at} is gone")), &at);
            }
        }
        (Value::Array(old), Value::Array(new)) => {
            for (element, counterpart) in paired(old, new) {
                match counterpart {
                    Some(counterpart) => assert_same_shape(element, counterpart, &format!("{at}[]")),
                    None => assert!(!element.is_object(), "{at} has lost {element}"),
                }
            }
        }
        _ => assert_eq!(type_of(old), type_of(new), "{at} was {old}, and is {new}"),
    }
}

pub fn assert_same_decisions(old: &Value, new: &Value, at: &str) {
    match old {
        Value::Object(fields) => {
            for (key, value) in fields {
                let holds_objects = value.get(0).is_some_and(Value::is_object);
                if holds_objects || DECISIONS.contains(&key.as_str()) {
                    assert_same_decisions(value, &new[key], &format!("{at}.{key}"));
                }
            }
        }
        Value::Array(elements) => {
            let now = new.as_array().unwrap_or_else(|| panic!("{at} is no list"));
            assert_eq!(elements.len(), now.len(), "{at} was {old}, and is {new}");
            for (element, counterpart) in paired(elements, now) {
                assert_same_decisions(element, counterpart.unwrap_or(&Value::Null), &format!("{at}[]"));
            }
        }
        _ => assert_eq!(old, new, "{at}"),
    }
}

/// Each value of `old` that `new` has lost or changed. Only keys may be added.
pub fn changed_values(old: &Value, new: &Value, at: &str) -> Vec<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let of_field = |(key, value)| match new.get(key) {
                Some(now) => changed_values(value, now, &format!("{at}.{key}")),
                None => vec![format!("{at}.{key} is gone")],
            };
            old.iter().flat_map(of_field).collect()
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let of_element = |(old, new): (&Value, &Value)| {
                let name = old["name"].as_str().or(old["id"].as_str()).unwrap_or_default();
                changed_values(old, new, &format!("{at}[{name}]"))
            };
            old.iter().zip(new).flat_map(of_element).collect()
        }
        _ if old == new => Vec::new(),
        _ => vec![format!("{at} was {old}, and is {new}")],
    }
}

/// Each change has to match a pattern, and each pattern a change, so that none outlives its reason.
pub fn assert_only_intended(changes: &[String], patterns: &[&str]) {
    let intended = RegexSet::new(patterns).unwrap();
    let others: Vec<_> = changes.iter().map(String::as_str).filter(|it| !intended.is_match(it)).collect();
    assert!(others.is_empty(), "{}", others.join("\n"));
    for (index, pattern) in patterns.iter().enumerate() {
        assert!(changes.iter().any(|it| intended.matches(it).matched(index)), "nothing matches {pattern}");
    }
}
