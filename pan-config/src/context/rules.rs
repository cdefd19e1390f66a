//! The rules that ship inside the binary.

use serde::{Deserialize, Serialize};

use crate::settings::ContextSettings;
use crate::skill::frontmatter;

const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

#[derive(Serialize)]
pub struct Rule {
    pub name: &'static str,
    pub scope: &'static str,
    pub enabled: bool,
    #[serde(skip)]
    pub body: String,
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

/// Cargo keeps this file beside what it builds, and an installed copy has none.
fn runs_from_checkout() -> bool {
    std::env::current_exe().is_ok_and(|program| program.with_file_name(".cargo-lock").exists())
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
}
