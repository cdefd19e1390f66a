//! A program that a plugin runs without a shell, and the text with variables that describes it.

use serde_json::Value;

/// Text in which `${name}` and `${name:-default}` stand for values.
#[derive(Clone, Debug, PartialEq)]
pub struct Template(String);

pub enum Piece<'a> {
    Text(&'a str),
    /// Of the environment.
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
    /// `${user_config.key}`: one of the plugin's options.
    Option {
        key: &'a str,
        default: Option<&'a str>,
    },
    /// Any other name, which nothing has a value for.
    Unknown {
        default: Option<&'a str>,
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
        let mut pieces = Vec::new();
        let mut rest = self.as_str();
        while let Some((before, opened)) = rest.split_once("${")
            && let Some((inside, after)) = opened.split_once('}')
        {
            pieces.extend([Piece::Text(before), Piece::between_braces(inside)]);
            rest = after;
        }
        pieces.push(Piece::Text(rest));
        pieces.retain(|piece| !matches!(piece, Piece::Text("")));
        pieces
    }

    /// With each name's own default in its place. `None` if one has none.
    pub fn with_defaults(&self) -> Option<String> {
        let text = |piece| match piece {
            Piece::Text(text) => Some(text),
            Piece::Variable { default, .. } | Piece::Option { default, .. } | Piece::Unknown { default } => {
                default
            }
        };
        self.pieces().into_iter().map(text).collect()
    }
}

impl<'a> Piece<'a> {
    fn between_braces(inside: &'a str) -> Self {
        let (name, default) = match inside.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (inside, None),
        };
        match name.strip_prefix("user_config.") {
            Some(key) => Self::Option { key, default },
            None if is_variable(name) => Self::Variable { name, default },
            None => Self::Unknown { default },
        }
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
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
