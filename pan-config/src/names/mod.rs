//! The names that users type and files hold, checked once.

mod ids;
mod issue;
mod key;
pub mod path;
mod url;

pub(crate) use ids::SHA256_DIGITS;
pub use ids::{Commit, InstalledId, PackId, PluginId, SkillId, is_commit};
pub use issue::IssueId;
pub use key::ToggleKey;
pub(crate) use url::redact;
pub use url::{SourceUrl, without_typed_secrets};

/// Overdeck's own skills: always on, and not available as pack ids.
pub(crate) const CORE_SKILLS: &[&str] = &[
    "pan",
    "pan-done",
    "pan-flywheel",
    "pan-foreman",
    "pan-plan",
    "pan-start",
    "pan-task",
    "pan-tell",
    "pan-worker",
    "work-complete",
    "write-xbrief",
];

/// Matches `[a-z0-9][a-z0-9-]*`, the rule for pack ids and pack skill names.
pub fn is_slug(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('-')
        && name.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'-')
}

/// `text` as Claude Code makes it part of a skill's name, which is safe in a path and in a TOML key.
pub(crate) fn plain_name(text: &str) -> String {
    let plain = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || byte == b'_' => char::from(byte),
        _ => '-',
    };
    text.encode_utf16().map(plain).collect()
}

/// The slug nearest to `text`. Empty if `text` has no ASCII letter or digit.
pub(crate) fn slugify(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_ascii_lowercase()
}
