//! The flags that say what of a repository makes up a pack.

use clap::Args;
use pan_config::settings::{Adapter, ReadOptions};

/// What of a repository makes up the pack.
#[derive(Args, Default)]
pub struct Selection {
    /// Read the pack from this directory of the repository
    #[arg(long, value_name = "DIR")]
    path: Option<String>,
    /// Take only this plugin of a marketplace; may be repeated. One from another repository is added from there
    #[arg(long, value_name = "NAME")]
    plugin: Vec<String>,
    /// Mount a skill with an invalid name under the name of its directory
    #[arg(long)]
    fix_names: bool,
    /// Take whole plugins: their commands, agents and scripts, and on allow-code their hooks and servers
    #[arg(long)]
    whole: bool,
    /// Take the skills alone, which is the default for a new pack
    #[arg(long, conflicts_with = "whole")]
    skills_only: bool,
    /// How to find the skills [default: detected]
    #[arg(long)]
    adapter: Option<Adapter>,
}

impl Selection {
    /// What is not given stays as it is.
    pub fn apply_to(&self, read_options: &mut ReadOptions) {
        read_options.path = self.path.clone().or(read_options.path.take());
        read_options.adapter = self.adapter.or(read_options.adapter);
        read_options.fix_names |= self.fix_names;
        read_options.whole = self.whole || (read_options.whole && !self.skills_only);
        if !self.plugin.is_empty() {
            read_options.listed_as = None;
            read_options.plugins =
                self.plugin.iter().cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        }
    }
}

impl From<Selection> for ReadOptions {
    fn from(selection: Selection) -> Self {
        let mut read_options = Self::default();
        selection.apply_to(&mut read_options);
        read_options
    }
}
