//! The user's own settings, as far as ours have to fit in with them.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value};

use crate::harness::Draft;
use crate::sys::{disk, env};

pub const INLINE: &str = "OPENCODE_CONFIG_CONTENT";
pub const FILE: &str = "OPENCODE_CONFIG";

const NAMES: [&str; 2] = ["opencode.json", "opencode.jsonc"];
/// An administrator's settings, which come after ours.
const MANAGED: [&str; 2] = ["/etc/opencode", "/Library/Application Support/opencode"];

pub fn parse(text: &str) -> Result<Map<String, Value>> {
    Ok(jsonc_parser::parse_to_serde_value::<Option<_>>(text, &Default::default())?.unwrap_or_default())
}

#[derive(Default)]
pub struct Own {
    /// The last `skills.paths` among them, which ours would replace.
    pub skill_paths: Vec<String>,
    /// Whether they have a rule that covers files outside the project.
    pub rules_on_outside: bool,
    /// Whether some are out of our sight, or beyond our parser.
    pub are_partly_unknown: bool,
    /// Whether they bring plugins or tools, for which OpenCode installs packages as it starts.
    pub may_need_packages: bool,
}

impl Own {
    pub fn read(draft: &Draft<'_>, inline: &Map<String, Value>) -> Result<Self> {
        let mut own = Self { are_partly_unknown: has_remote_settings(draft)?, ..Self::default() };
        own.may_need_packages = own.are_partly_unknown || has_own_code(draft)?;
        for file in places(draft) {
            let Some(text) = disk::read_lossy(&file)? else { continue };
            match parse(&text) {
                Ok(settings) => own.take_in(&settings),
                // As with an `{env:NAME}` that stands for a number.
                Err(_) => {
                    own.may_need_packages |= text.contains("\"plugin\"");
                    own.are_partly_unknown |= text.contains("\"skills\"") || text.contains("\"permission\"")
                }
            }
        }
        own.take_in(inline);

        for file in MANAGED.iter().flat_map(|dir| NAMES.map(|name| Utf8Path::new(dir).join(name))) {
            own.are_partly_unknown |= mentions(&file, "skills")?;
            own.may_need_packages |= mentions(&file, "plugin")?;
        }
        Ok(own)
    }

    fn take_in(&mut self, settings: &Map<String, Value>) {
        if let Some(paths) = settings.get("skills").and_then(|skills| skills["paths"].as_array()) {
            self.skill_paths = paths.iter().filter_map(Value::as_str).map(str::to_owned).collect();
            // In our settings it would be read from another directory.
            self.are_partly_unknown |= self.skill_paths.iter().any(|path| path.contains("{file:"));
        }
        self.may_need_packages |= settings.get("plugin").is_some_and(|plugins| !plugins[0].is_null());
        let covers_outside = |key: &String| wildmatch::WildMatch::new(key).matches("external_directory");
        self.rules_on_outside |= settings
            .get("permission")
            .is_some_and(|rules| rules.as_object().is_none_or(|rules| rules.keys().any(covers_outside)));
    }
}

fn default_dir(draft: &Draft<'_>) -> Utf8PathBuf {
    moved_default_dir().unwrap_or_else(|| draft.home.user().join(draft.facts.default_dir))
}

/// Its settings files, of which a later one wins.
fn places(draft: &Draft<'_>) -> Vec<Utf8PathBuf> {
    let (scope, global) = (&draft.additions.scope, default_dir(draft));
    let mut upwards: Vec<_> = scope
        .dir
        .ancestors()
        .take_while(|dir| scope.checkout.is_none() || dir.starts_with(scope.root()))
        .collect();
    upwards.retain(|_| !is_set("OPENCODE_DISABLE_PROJECT_CONFIG"));
    let both_in = |dir: &Utf8Path| NAMES.map(|name| dir.join(name));

    let mut places = vec![global.join("config.json")];
    places.extend(both_in(&global));
    places.extend(env::variable(FILE).map(Into::into));
    places.extend(upwards.iter().rev().flat_map(|dir| both_in(dir)));
    places.extend(upwards.iter().chain([&draft.home.user()]).flat_map(|dir| both_in(&dir.join(".opencode"))));
    places.extend(both_in(draft.config_dir).into_iter().filter(|_| draft.config_dir != global));
    places
}

/// Whether one of its own directories has plugins or tools.
fn has_own_code(draft: &Draft<'_>) -> Result<bool> {
    let starts = draft.additions.scope.dir.ancestors().chain([draft.home.user()]);
    let global = [default_dir(draft), draft.config_dir.to_owned()];
    for dir in starts.map(|dir| dir.join(".opencode")).chain(global) {
        for name in ["plugin", "plugins", "tool", "tools"] {
            if disk::is_dir(&dir.join(name))? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// A login to an organisation's server makes OpenCode fetch settings from there.
fn has_remote_settings(draft: &Draft<'_>) -> Result<bool> {
    let data =
        env::variable("XDG_DATA_HOME").map_or_else(|| draft.home.user().join(".local/share"), Into::into);
    mentions(&data.join("opencode/auth.json"), "wellknown")
}

fn mentions(file: &Utf8Path, word: &str) -> Result<bool> {
    Ok(disk::read_lossy(file)?.is_some_and(|text| text.contains(&format!("\"{word}\""))))
}

pub fn is_set(switch: &str) -> bool {
    env::variable(switch).is_some_and(|value| value == "1" || value.eq_ignore_ascii_case("true"))
}

pub fn moved_default_dir() -> Option<Utf8PathBuf> {
    let base = env::variable("XDG_CONFIG_HOME").filter(|base| !base.is_empty())?;
    Some(Utf8Path::new(&base).join("opencode"))
}
