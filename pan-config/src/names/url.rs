//! Where a pack is fetched from.

use std::fmt::{self, Debug, Display};

use serde::{Deserialize, Serialize, Serializer};

/// What git fetches from: a URL or an absolute path. However it is printed, its token is hidden.
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct SourceUrl(String);

impl SourceUrl {
    /// For git and for the registry, with any credentials.
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub(crate) fn without_credentials(&self) -> Self {
        match credentials(&self.0) {
            Some(secret) => Self(self.0.replacen(&format!("{secret}@"), "", 1)),
            None => self.clone(),
        }
    }

    pub fn is_local(&self) -> bool {
        self.0.starts_with('/')
    }

    /// Whether the two name one repository, whatever the protocol, user or `.git` suffix.
    pub(crate) fn is_same_repository(&self, other: &Self) -> bool {
        self.essence() == other.essence()
    }

    pub(crate) fn essence(&self) -> String {
        let Self(url) = self.without_credentials();
        let rest = url.split_once("://").map_or(&*url, |(_, rest)| rest).trim_start_matches("git@");
        rest.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
    }

    /// The last part of its path.
    pub(crate) fn repository_name(&self) -> &str {
        self.0.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or_default()
    }

    /// `source` as git reads it in a submodule of this repository.
    pub fn join(&self, source: &str) -> Self {
        if !source.starts_with('.') {
            return source.into();
        }
        let (mut base, mut rest) =
            (format!("{}/", self.0.trim_end_matches('/')), source.trim_start_matches("./"));
        while let Some(after) = rest.strip_prefix("../") {
            base.pop();
            base.truncate(base.rfind(['/', ':']).map_or(0, |at| at + 1));
            rest = after;
        }
        Self(base + rest)
    }
}

impl<T: Into<String>> From<T> for SourceUrl {
    fn from(url: T) -> Self {
        Self(url.into())
    }
}

impl Display for SourceUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&redact(&self.0))
    }
}

impl Debug for SourceUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl Serialize for SourceUrl {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// The secret part of a URL: a password, or over HTTP the user name too, which is often a token.
fn credentials(url: &str) -> Option<&str> {
    let (scheme, rest) = url.split_once("://")?;
    let (user, _) = rest.split('/').next()?.rsplit_once('@')?;
    (!user.is_empty() && (scheme.ends_with("http") || scheme.ends_with("https") || user.contains(':')))
        .then_some(user)
}

/// `text` with `***` for the credentials of the URLs on our own command line, wherever it repeats them.
pub fn without_typed_secrets(text: &str) -> String {
    let mut text = text.to_owned();
    for argument in std::env::args_os().filter(|_| text.contains('@')).collect::<Vec<_>>() {
        for secret in argument.to_string_lossy().split_whitespace().filter_map(credentials) {
            text = text.replace(&format!("/{secret}@"), "/***@");
        }
    }
    text
}

/// `text` with `***` for the credentials of every URL in it.
pub(crate) fn redact(text: &str) -> String {
    let hide = |word: &str| match credentials(word) {
        Some(secret) => word.replacen(&format!("{secret}@"), "***@", 1),
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_hidden_wherever_they_stand() {
        assert_eq!(
            redact("at 'https://me:p@ss@host/r' and https://tok@host"),
            "at 'https://***@host/r' and https://***@host"
        );
        assert_eq!(redact("ssh://git@host/r"), "ssh://git@host/r");
        assert_eq!(
            SourceUrl::from("https://tok@host/r@1").without_credentials().expose(),
            "https://host/r@1"
        );
    }
}
