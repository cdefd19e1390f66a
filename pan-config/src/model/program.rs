//! A program that a plugin runs without a shell, and the text with variables that describes it.

use serde_json::Value;

/// Text in which `${name}` and `${name:-default}` stand for values.
#[derive(Clone, Debug, PartialEq)]
pub struct Template(String);

pub enum Piece<'a> {
    Text(&'a str),
    /// Of the environment. Its default may name further variables.
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
    /// `${user_config.key}`: one of the plugin's options.
    Option {
        key: &'a str,
    },
}

impl From<&str> for Template {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl Template {
    /// `None` if `value` is not text.
    pub(super) fn read(value: &Value) -> Option<Self> {
        value.as_str().map(Self::from)
    }

    /// The entries of a map. `None` if one is not text.
    pub(super) fn read_map(map: &Value) -> Option<Vec<(String, Self)>> {
        let entries = map.as_object().into_iter().flatten();
        entries.map(|(name, value)| Some((name.clone(), Self::read(value)?))).collect()
    }

    /// As the plugin wrote it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn pieces(&self) -> Vec<Piece<'_>> {
        pieces_of(self.as_str())
    }

    /// The variables and options that it names, with those in its defaults.
    pub fn references(&self) -> Vec<Piece<'_>> {
        let mut references = Vec::new();
        let mut pending = self.pieces();
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(_) => continue,
                Piece::Variable { default: Some(default), .. } => pending.extend(pieces_of(default)),
                Piece::Variable { .. } | Piece::Option { .. } => {}
            }
            references.push(piece);
        }
        references
    }
}

fn pieces_of(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find("${")
        && let Some(length) = reference_length(&rest[start..])
    {
        pieces.extend([Piece::Text(&rest[..start]), Piece::of_reference(&rest[start..start + length])]);
        rest = &rest[start + length..];
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| !matches!(piece, Piece::Text("")));
    pieces
}

/// Of the `${…}` that `text` starts with. It may hold others, one level deep. `None` if it never ends.
fn reference_length(text: &str) -> Option<usize> {
    let mut from = "${".len();
    loop {
        let end = from + text[from..].find('}')? + 1;
        if !text[from..end].contains("${") {
            return Some(end);
        }
        from = end;
    }
}

impl<'a> Piece<'a> {
    fn of_reference(reference: &'a str) -> Self {
        let inside = &reference["${".len()..reference.len() - "}".len()];
        if let Some(key) = inside.strip_prefix("user_config.") {
            return Self::Option { key };
        }

        let (name, default) = match inside.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (inside, None),
        };
        if is_variable(name) { Self::Variable { name, default } } else { Self::Text(reference) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub command: Template,
    pub args: Vec<Template>,
    /// In addition to those that it inherits.
    pub env: Vec<(String, Template)>,
}

impl Program {
    /// `None` if a value is not text, or a variable has a name that none can have.
    pub(super) fn read(config: &Value) -> Option<Self> {
        let command = Template::read(&config["command"])?;
        let args =
            config["args"].as_array().into_iter().flatten().map(Template::read).collect::<Option<_>>()?;
        let env = Template::read_map(&config["env"])?;
        env.iter().all(|(name, _)| is_variable(name)).then_some(Self { command, args, env })
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        let values = self.env.iter().map(|(_, value)| value);
        [&self.command].into_iter().chain(&self.args).chain(values)
    }
}

pub(super) fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
