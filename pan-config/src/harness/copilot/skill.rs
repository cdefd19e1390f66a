//! A skill as Copilot accepts it. It drops one without a word if a value is too long or of another type.

use crate::skill::SkillFile;
use crate::text::Digest;

const MAX_NAME: usize = 64;
/// In UTF-16 code units, which is the strictest way to count.
pub const MAX_DESCRIPTION: usize = 1024;

pub fn text(name: &str, mut file: SkillFile) -> String {
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units <= MAX_DESCRIPTION
    };
    let description: String = file.description().chars().take_while(fits).collect();
    let known = &mut file.fields.known;
    known.retain(|key, value| match key.as_str() {
        "disable-model-invocation" | "user-invocable" => value.flag().is_some(),
        // Still here only with consent.
        "allowed-tools" => true,
        _ => false,
    });
    known.insert("description".into(), description.as_str().into());
    file.to_text(&accepted(name))
}

fn accepted(name: &str) -> String {
    let is_accepted = |c: char| c.is_ascii_alphanumeric() || "._-:".contains(c);
    if name.len() <= MAX_NAME && name.chars().all(is_accepted) && name.starts_with(char::is_alphanumeric) {
        return name.to_owned();
    }
    // The digest keeps apart the names that differ only in what is lost.
    let digest = Digest::default().add(name).short();
    let kept = name.chars().filter(|c| is_accepted(*c)).skip_while(|c| !c.is_alphanumeric());
    format!("{}-{digest:.4}", kept.take(MAX_NAME - 5).collect::<String>())
}
