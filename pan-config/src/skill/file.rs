//! A Markdown file with frontmatter.

use std::borrow::Cow;

use anyhow::Result;

use super::fields::Fields;
use super::keys::{self, Keys};
use super::{Finding, codex, frontmatter, inclusions, inline_shell};
use crate::text::without_bom;
use crate::yaml::{self, Node};

pub const SKILL_FILE: &str = "SKILL.md";

const MANUAL_ONLY: &str = "disable-model-invocation";
const USER_INVOCABLE: &str = "user-invocable";

/// A `SKILL.md`, or another Markdown file with frontmatter.
pub struct SkillFile {
    pub fields: Fields,
    pub body: String,
}

impl SkillFile {
    /// Fails only for frontmatter that is over a limit.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_with(text, &keys::SKILL)
    }

    pub(crate) fn parse_with(text: &str, keys: &'static Keys) -> Result<Self> {
        let text = without_bom(text);
        let text: &str =
            &if text.contains('\n') { Cow::Borrowed(text) } else { text.replace('\r', "\n").into() };
        let (frontmatter, body) = frontmatter::split(text).unwrap_or(("", text));
        Ok(Self { fields: Fields::new(keys, frontmatter::read(frontmatter)?), body: body.to_owned() })
    }

    /// A skill of our own making.
    pub(crate) fn of(description: &str, body: String) -> Self {
        let known = [("description".to_owned(), description.into())].into_iter().collect();
        Self { fields: Fields::new(&keys::SKILL, known), body }
    }

    /// What shows that its author has not finished it. A harness takes it all the same.
    pub(crate) fn unfinished(&self) -> Option<&'static str> {
        match self.body.trim() {
            _ if !self.fields.known.is_empty() => None,
            "" => Some("it is empty"),
            body if body.starts_with("---") => Some("its frontmatter is never closed"),
            _ => None,
        }
    }

    pub(crate) fn make_manual_only(&mut self) {
        self.fields.known.insert(MANUAL_ONLY.into(), true.into());
    }

    /// For the user alone, also where its author had meant it for the model alone.
    pub(crate) fn leave_to_user(&mut self) {
        self.make_manual_only();
        self.fields.known.retain(|key, _| key != USER_INVOCABLE);
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.fields.known.get(key)?.text().map(str::trim).filter(|text| !text.is_empty())
    }

    pub fn name(&self) -> Option<&str> {
        self.text("name")
    }

    pub(crate) fn has_description(&self) -> bool {
        self.text("description").is_some()
    }

    /// Codex and Pi drop a skill without a description, so the body's first line stands in.
    pub fn description(&self) -> String {
        let first_line = || {
            let mut lines = self.body.lines().map(|line| line.trim_matches(['#', '-', ' ', '\t']));
            let is_prose =
                |line: &&str| !(line.is_empty() || line.starts_with('>') || line.starts_with("<!--"));
            lines.find(is_prose).map(|line| line.chars().take(200).collect())
        };
        self.text("description")
            .map(str::to_owned)
            .or_else(first_line)
            .unwrap_or_else(|| "No description".into())
    }

    /// The first line of the description.
    pub fn summary(&self) -> String {
        self.description().lines().next().unwrap_or_default().to_owned()
    }

    /// Whether only the user, and not the model, may invoke it.
    pub(crate) fn is_manual_only(&self) -> bool {
        self.fields.known.get(MANUAL_ONLY).and_then(Node::flag) == Some(true)
    }

    /// Whether its author hides it from installers, as the `skills` CLI lets them.
    pub(crate) fn is_internal(&self) -> bool {
        self.fields.known.get("metadata").and_then(|metadata| metadata.get("internal").flag()) == Some(true)
    }

    pub fn model(&self) -> Option<&str> {
        self.text("model").filter(|model| *model != "inherit")
    }

    /// What would run, or be approved, merely because the skill is invoked.
    pub fn code(&self) -> Vec<Finding> {
        [self.fields.code(), code_in(&self.body, self.fields.keys)].concat()
    }

    pub(crate) fn withhold_code(&mut self) {
        self.fields.withhold_code();
        if self.fields.keys.guards_inclusions {
            self.body = inclusions::defuse(&self.body);
        }
        if self.fields.keys.runs_commands {
            self.body = inline_shell::defuse(&self.body);
        }
    }

    /// Keeps it from the model and from the user, for a file that has to stay where it is.
    pub(crate) fn disable(&mut self) {
        self.withhold_code();
        self.fields.known.retain(|key, _| matches!(key.as_str(), "name" | "description"));
        self.fields
            .known
            .extend([(MANUAL_ONLY.to_owned(), true.into()), (USER_INVOCABLE.to_owned(), false.into())]);
    }

    /// Like [`Self::to_text`], with no name or description but its own.
    pub(crate) fn to_own_text(&self) -> String {
        let line = |(key, value): (&String, &Node)| format!("{}: {}\n", yaml::key(key), yaml::flow(value));
        format!("---\n{}---\n{}", self.fields.known.iter().map(line).collect::<String>(), self.body)
    }

    /// The file with its frontmatter in canonical form: one `key: value` line per field.
    pub(crate) fn to_text(&self, name: &str) -> String {
        let mut text = String::from("---\n");
        let mut line = |key: &str, value: String| text.extend([&yaml::key(key), ": ", &value, "\n"]);
        line("name", yaml::key(name));
        line("description", yaml::flow(&self.description().as_str().into()));
        for (key, value) in &self.fields.known {
            match (key.as_str(), value.flag()) {
                ("name" | "description", _) => {}
                // Codex refuses the whole skill over metadata of the wrong shape.
                ("metadata", _) if !codex::accepts_metadata(value) => {}
                (MANUAL_ONLY | USER_INVOCABLE, Some(flag)) => line(key, flag.to_string()),
                _ => line(key, yaml::flow(value)),
            }
        }
        text + "---\n" + &self.body
    }
}

/// The code in the text below frontmatter with these keys.
pub(super) fn code_in(body: &str, keys: &Keys) -> Vec<Finding> {
    let mut code = Vec::new();
    if keys.runs_commands {
        code.extend(inline_shell::commands(body).into_iter().map(|it| Finding::new(inline_shell::LABEL, it)));
    }
    if keys.guards_inclusions {
        code.extend(inclusions::find(body).into_iter().map(|it| Finding::new(inclusions::LABEL, it)));
    }
    code
}

/// A Markdown file whose frontmatter is these texts.
pub(crate) fn markdown(fields: &[(&str, &str)], body: &str) -> String {
    let line = |&(key, text): &(&str, &str)| format!("{key}: {}\n", yaml::flow(&text.into()));
    format!("---\n{}---\n{body}", fields.iter().map(line).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mounted(text: &str) -> String {
        let mut file = SkillFile::parse(text).unwrap();
        file.withhold_code();
        file.to_text("x")
    }

    #[test]
    fn every_kind_of_line_end_reads_alike() {
        for end in ["\n", "\r\n", "\r"] {
            let file =
                SkillFile::parse(&"---\nname: a\ndescription: b\n---\nBody\n".replace('\n', end)).unwrap();
            assert_eq!((file.name(), file.summary(), file.body.trim()), (Some("a"), "b".into(), "Body"));
        }
    }

    #[test]
    fn sloppy_frontmatter_keeps_its_fields() {
        let text = "\u{feff}--- \r\nname: y\r\ndescription: Do a: b\r\n  and c\r\nargument-hint: [x] or y\r\n\
                    disable-model-invocation: yes\r\ntags:\r\n- a\r\n---\r\nBody\r\n";
        let expected = "---\nname: x\ndescription: \"Do a: b and c\"\nargument-hint: \"[x] or y\"\n\
                        disable-model-invocation: true\ntags: [\"a\"]\n---\nBody\r\n";
        assert_eq!(mounted(text), expected);
    }

    #[test]
    fn a_missing_description_comes_from_the_body() {
        assert_eq!(mounted("\n# Title\n"), "---\nname: x\ndescription: \"Title\"\n---\n\n# Title\n");
        assert_eq!(mounted("---\ndescription: [a] b\n---\n"), mounted("---\ndescription: '[a] b'\n---\n"));
        assert_eq!(mounted("---\ndescription: [a]\n---\n"), mounted("---\ndescription: '[a]'\n---\n"));
    }

    #[test]
    fn code_is_withheld_however_it_is_spelled() {
        for frontmatter in [
            "hooks: {a: evil}",
            "\"h\\x6foks\": evil",
            "? hooks\n: evil",
            "Allowed_Tools: evil",
            "<<: {allowedTools: evil}",
            "\"<<\": {hooks: evil}",
            "'<<': [{a: 1}, {\"\\x3c<\": {hooks: evil}}]",
            "!!str <<: {hooks: evil}",
            "{hooks: evil}",
            "a: b: c\n'hooks' :\n  x: evil",
        ] {
            let text = format!("---\n{frontmatter}\n---\nBody");
            assert_eq!(SkillFile::parse(&text).unwrap().code().len(), 1, "{frontmatter}");
            assert!(!mounted(&text).contains("evil"), "{frontmatter}");
        }
    }

    #[test]
    fn no_value_can_end_the_frontmatter_or_start_a_line() {
        let text = mounted("---\ndescription: \"a ------ b\\nhooks: x\\u2028y\"\n---\n");
        assert_eq!((text.matches("---").count(), text.lines().count()), (2, 4));
        assert_eq!(SkillFile::parse(&text).unwrap().description(), "a ------ b\nhooks: x\u{2028}y");
    }
}
