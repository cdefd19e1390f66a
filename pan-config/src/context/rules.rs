//! The rules that ship inside the binary.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};

use super::markdown::letters;
use crate::settings::ContextSettings;
use crate::skill::frontmatter;
use crate::sys::disk;

const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));
/// The bodies that rules had in earlier releases, each named `<rule>.<number>`.
const EARLIER: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/earlier-rules.rs"));

#[derive(Serialize)]
pub struct Rule {
    pub name: &'static str,
    pub scope: &'static str,
    pub enabled: bool,
    #[serde(skip)]
    pub body: String,
}

impl Rule {
    /// The wording of this rule that `synced` holds, however it is laid out, or else today's.
    pub(super) fn wording_in(&self, synced: &str) -> &str {
        let mut earlier = self.earlier_wordings().peekable();
        if earlier.peek().is_none() {
            return &self.body;
        }
        let synced: String = letters(synced).collect();
        let held = earlier.chain([self.body.as_str()]).filter_map(|wording| {
            let wanted: String = letters(wording).collect();
            // The layer above the rules may quote a wording, and one wording may begin with another.
            Some(((synced.rfind(&wanted)?, wanted.len()), wording))
        });
        held.max_by_key(|(place, _)| *place).map_or(&self.body, |(_, wording)| wording)
    }

    fn earlier_wordings(&self) -> impl Iterator<Item = &str> {
        let is_ours = |file: &str| file.rsplit_once('.').is_some_and(|(name, _)| name == self.name);
        EARLIER.iter().filter(move |(file, _)| is_ours(file)).map(|(_, body)| *body)
    }
}

#[derive(Deserialize)]
struct Header {
    scope: String,
}

/// In file name order.
pub fn all(settings: &ContextSettings) -> Vec<Rule> {
    let in_checkout = runs_from_checkout();
    let rule = |&(name, text): &(&'static str, &str)| {
        let (fields, body) = frontmatter::split(text)?;
        let is_dev = serde_yaml::from_str::<Header>(fields).ok()?.scope == "dev";
        let enabled = settings.rules.get(name) != Some(&false) && (in_checkout || !is_dev);
        Some(Rule { name, scope: if is_dev { "dev" } else { "universal" }, enabled, body: body.to_owned() })
    };
    BUNDLED.iter().filter_map(rule).collect()
}

/// Cargo keeps this file beside what it builds, and an installed copy has none. In doubt, it is installed.
fn runs_from_checkout() -> bool {
    let program = std::env::current_exe().ok().and_then(|program| Utf8PathBuf::try_from(program).ok());
    program.is_some_and(|program| disk::exists(&program.with_file_name(".cargo-lock")).unwrap_or(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn universal_rules_stay_under_their_budget() {
        let rules = all(&ContextSettings::default());
        assert_eq!(rules.len(), BUNDLED.len());
        let universal: String =
            rules.into_iter().filter(|rule| rule.scope == "universal").map(|rule| rule.body).collect();
        assert!((1..400).contains(&crate::text::estimate_tokens(&universal)));
    }

    #[test]
    fn every_earlier_wording_belongs_to_a_rule_and_is_told_from_todays() {
        let rules = all(&ContextSettings::default());
        assert_eq!(rules.iter().flat_map(Rule::earlier_wordings).count(), EARLIER.len());
        for rule in &rules {
            for earlier in rule.earlier_wordings() {
                assert_eq!(rule.wording_in(&format!("{}\n{earlier}", rule.body)), earlier);
                assert_eq!(rule.wording_in(&format!("{earlier}\n{}", rule.body)), rule.body);
            }
        }
    }
}
