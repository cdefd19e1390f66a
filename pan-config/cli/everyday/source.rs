//! The arguments that `pan add` and `pan try` share.

use anyhow::Result;
use clap::Args;
use pan_config::acquire;
use pan_config::acquire::Wanted;
use pan_config::settings::Settings;
use pan_config::text::shell_word;

use crate::complete;
use crate::dialogue::Answers;

#[derive(Args)]
pub struct SourceArgs {
    /// OWNER/REPO on GitHub, PLUGIN@MARKETPLACE, a git or browser URL, a local path, or the id of a pack
    #[arg(add = complete::sources())]
    source: String,

    /// Take this plugin of a marketplace; may be repeated [default: asks, or else all of its own]
    #[arg(long, value_name = "NAME")]
    plugin: Vec<String>,

    /// Fetch this tag, branch or commit
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,

    /// Read the pack from this directory of the repository
    #[arg(long, value_name = "DIR")]
    path: Option<String>,

    #[command(flatten)]
    pub answers: Answers,
}

impl SourceArgs {
    /// With the names of the plugins to take.
    pub fn wanted(&self, settings: &Settings) -> Result<(Wanted, Vec<String>)> {
        let (mut wanted, plugin) = match acquire::by_marketplace(settings, &self.source)? {
            Some((marketplace, plugin)) => (marketplace, Some(plugin)),
            None => (Wanted { first: self.source.clone(), ..Wanted::default() }, None),
        };
        wanted.reference = self.reference.clone().or(wanted.reference);
        wanted.read_options.path = self.path.clone().or(wanted.read_options.path);
        Ok((wanted, plugin.into_iter().chain(self.plugin.iter().cloned()).collect()))
    }

    /// As they would be typed again.
    pub fn words(&self) -> String {
        let flag = |name: &str, value: &String| format!(" --{name} {}", shell_word(value));
        let mut words = shell_word(&self.source).into_owned();
        words.extend(self.plugin.iter().map(|plugin| flag("plugin", plugin)));
        words.extend(self.reference.iter().map(|reference| flag("ref", reference)));
        words.extend(self.path.iter().map(|path| flag("path", path)));
        words
    }
}
