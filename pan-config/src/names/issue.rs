//! Issue ids, and where they are found.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// An issue id in upper case: `PAN-12`, or one of the Rally forms such as `US12`.
/// A bare number means something only inside a project.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct IssueId(String);

impl IssueId {
    fn parse(text: &str) -> Option<Self> {
        let id = text.to_ascii_uppercase();
        let (prefix, rest) = id.split_at(id.find(|c: char| !c.is_ascii_uppercase())?);
        let number = match rest.strip_prefix('-') {
            Some(number) if !prefix.is_empty() => number,
            None if ["F", "US", "DE", "TA", "TC"].contains(&prefix) => rest,
            _ => return None,
        };
        (!number.is_empty() && number.bytes().all(|b| b.is_ascii_digit())).then_some(Self(id))
    }

    pub fn prefix(&self) -> &str {
        self.0.trim_end_matches(|c: char| !c.is_ascii_uppercase())
    }

    pub(crate) fn is_number(&self) -> bool {
        self.prefix().is_empty()
    }

    fn number(text: &str) -> Option<Self> {
        (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())).then(|| Self(text.to_owned()))
    }

    /// The numbers that start a part of a branch name, as in `123-fix-login` and `fix/123-login`.
    pub(crate) fn numbers_in_branch(branch: &str) -> impl Iterator<Item = Self> {
        branch
            .split('/')
            .filter_map(|part| Self::number(part.trim_start_matches('#').split(['-', '_']).next()?))
    }

    /// The issue of a directory named `feature-<issue>`.
    pub fn of_directory(name: &str) -> Option<Self> {
        let (head, id) = name.split_once('-')?;
        head.eq_ignore_ascii_case("feature").then(|| Self::parse(id))?
    }

    /// Everything in a branch name that looks like an issue id, from left to right.
    pub(crate) fn in_branch(branch: &str) -> Vec<Self> {
        let words: Vec<_> = branch.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        let at = |i: usize| {
            Self::parse(words[i]).or_else(|| Self::parse(&format!("{}-{}", words[i], words.get(i + 1)?)))
        };
        (0..words.len()).filter_map(at).collect()
    }
}

impl FromStr for IssueId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text.trim()).or_else(|| Self::number(text.trim().trim_start_matches('#'))).ok_or_else(
            || {
                "an issue id is letters, a hyphen and digits, such as PAN-12, or inside a project a number"
                    .into()
            },
        )
    }
}

impl Display for IssueId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn issue_ids_are_upper_cased_and_know_their_prefix() {
        for (typed, id, prefix) in [("pan-12", "PAN-12", "PAN"), ("us7", "US7", "US")] {
            let issue: IssueId = typed.parse().unwrap();
            assert_eq!((issue.to_string().as_str(), issue.prefix()), (id, prefix));
        }
        for bad in ["", "-1", "PAN-", "PAN12", "PAN-1x", "../X-1", "É-1"] {
            assert!(bad.parse::<IssueId>().is_err(), "{bad}");
        }
    }

    #[test]
    fn branches_and_directories_name_issues() {
        let found: Vec<_> =
            IssueId::in_branch("me/sh-12-fix-utf-8").iter().map(ToString::to_string).collect();
        assert_eq!(found, ["SH-12", "UTF-8"]);
        assert_eq!(IssueId::of_directory("Feature-sh-1"), "SH-1".parse().ok());
        assert_eq!(IssueId::of_directory("feature-sh-1-strike"), None);
    }
}
