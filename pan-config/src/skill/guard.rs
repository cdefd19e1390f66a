//! The last look at a file before a harness gets it.
//!
//! It reads the final bytes with another YAML parser than the one that they were made from, and
//! passes only what it recognises. So a slip in any earlier step costs a skill, and runs nothing.

use anyhow::{Context, Result, bail, ensure};
use serde_yaml::{Mapping, Value};

use super::Finding;
use super::fields::MERGE_KEY;
use super::file::code_in;
use super::keys::{Keys, Role};

/// Passes Markdown with frontmatter if all the code in it is among `allowed`.
pub(crate) fn check_markdown(text: &str, keys: &Keys, allowed: &[Finding]) -> Result<()> {
    let rest = text.strip_prefix("---\n").context("it does not start with frontmatter")?;
    // Claude Code ends the frontmatter at the first `---` anywhere, and others at such a line.
    let (frontmatter, body) = rest.split_once("---").context("its frontmatter has no end")?;
    let is_empty = frontmatter.is_empty();
    ensure!(
        (is_empty || frontmatter.ends_with('\n')) && body.starts_with('\n'),
        "its frontmatter has no clear end"
    );
    if !is_empty {
        check_yaml(frontmatter, keys, allowed)?;
    }
    for finding in code_in(body, keys) {
        ensure!(allowed.contains(&finding), "it would run `{}`, which was not allowed", finding.detail);
    }
    Ok(())
}

/// Passes a YAML map if each key is inert, or is code that is among `allowed`.
pub(crate) fn check_yaml(text: &str, keys: &Keys, allowed: &[Finding]) -> Result<()> {
    let fields: Mapping = serde_yaml::from_str(text).context("a second YAML parser cannot read it")?;
    // A parser that goes by lines must find the same keys.
    let is_line_break = |c| matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}');
    ensure!(text.matches(is_line_break).count() == fields.len(), "it does not have one key on each line");
    for (key, value) in &fields {
        let key = key.as_str().context("it has a key that is not text")?;
        ensure!(is_plain_data(value), "`{key}` holds a tag or a merge");
        match keys.role(key) {
            Role::Inert => {}
            Role::Code(label) if allowed.iter().any(|shown| is_shown_as(shown, label, value)) => {}
            Role::Code(_) => bail!("it has `{key}`, which was not allowed"),
            Role::Unknown => bail!("it has the unknown key `{key}`"),
        }
    }
    Ok(())
}

fn is_shown_as(shown: &Finding, label: &str, value: &Value) -> bool {
    shown.kind == label && serde_yaml::from_str::<Value>(&shown.detail).is_ok_and(|shown| shown == *value)
}

/// Whether every parser makes the same of it.
fn is_plain_data(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => true,
        Value::Sequence(items) => items.iter().all(is_plain_data),
        Value::Mapping(entries) => entries
            .iter()
            .all(|(key, value)| key.as_str().is_some_and(|key| key != MERGE_KEY) && is_plain_data(value)),
        Value::Tagged(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::inline_shell;
    use super::super::keys::SKILL;
    use super::*;

    #[test]
    fn only_what_is_recognised_passes() {
        let allowed = [Finding::new("hooks", "{Stop: \"a\"}"), Finding::new(inline_shell::LABEL, "date")];
        let check = |rest: &str| check_markdown(&format!("---\nname: x\n{rest}"), &SKILL, &allowed);
        check("paths: [\"*.rs\"]\nhooks: {Stop: a}\n---\n!`date`").unwrap();
        for (rest, why) in [
            ("hooks: {Stop: b}\n---\n", "not allowed"),
            ("allowedTools: {Stop: a}\n---\n", "not allowed"),
            ("---\n!`id`", "would run `id`"),
            ("\"<<\": {hooks: b}\n---\n", "unknown key"),
            ("__proto__: {hooks: b}\n---\n", "unknown key"),
            ("metadata: {a: [{\"<<\": {}}]}\n---\n", "tag or a merge"),
            ("metadata: !js x\n---\n", "tag or a merge"),
            ("description: \"a\nhooks: b\"\n---\n", "one key on each line"),
            ("description: \"a --- b\"\n---\n", "no clear end"),
            ("name: y\n---\n", "second YAML parser"),
            ("1: y\n---\n", "not text"),
        ] {
            let error = check(rest).unwrap_err().to_string();
            assert!(error.contains(why), "{rest:?}: {error}");
        }
    }
}
