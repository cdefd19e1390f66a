//! The names under which toggles are stored.

use std::fmt::{self, Display};

const SEPARATOR: char = '%';
const MANUAL: &str = "%manual";

/// `NAME`, or `NAME%HARNESS` for one harness alone. With `%manual` after either, it marks that toggle as manual.
///
/// To a program that knows no qualifiers, such a key is about a pack or skill that does not exist.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToggleKey<'a> {
    pub name: &'a str,
    pub harness: Option<&'a str>,
    pub is_mark: bool,
}

impl<'a> ToggleKey<'a> {
    pub fn parse(text: &'a str) -> Self {
        let (text, is_mark) = text.strip_suffix(MANUAL).map_or((text, false), |rest| (rest, true));
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase());
        match text.rsplit_once(SEPARATOR) {
            Some((name, harness)) if is_word(harness) => Self { name, harness: Some(harness), is_mark },
            _ => Self { name: text, harness: None, is_mark },
        }
    }

    /// The key that makes the toggle `key` manual.
    pub fn mark_of(key: &str) -> String {
        format!("{key}{MANUAL}")
    }

    /// `label` with the qualifiers in words, as in `tools/deploy in pi, manual`.
    pub fn in_words(self, label: impl Display) -> String {
        let harness = self.harness.map(|harness| format!(" in {harness}")).unwrap_or_default();
        format!("{label}{harness}{}", if self.is_mark { ", manual" } else { "" })
    }

    pub fn is_plain(self) -> bool {
        self.harness.is_none() && !self.is_mark
    }
}

impl Display for ToggleKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        if let Some(harness) = self.harness {
            write!(f, "{SEPARATOR}{harness}")?;
        }
        f.write_str(if self.is_mark { MANUAL } else { "" })
    }
}
