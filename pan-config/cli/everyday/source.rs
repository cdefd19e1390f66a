//! The arguments that `pan add` and `pan try` share.

use clap::Args;
use pan_config::acquire::Wanted;
use pan_config::settings::ReadOptions;

use crate::complete;
use crate::dialogue::Answers;

#[derive(Args)]
pub struct SourceArgs {
    /// OWNER/REPO on GitHub, a git or browser URL, a local path, or the id of a pack
    #[arg(add = complete::sources())]
    source: String,

    /// Take this plugin of a marketplace; may be repeated [default: asks, or else all of its own]
    #[arg(long, value_name = "NAME")]
    pub plugin: Vec<String>,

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
    pub fn wanted(&self) -> Wanted {
        Wanted {
            first: self.source.clone(),
            source: None,
            listed_in: None,
            reference: self.reference.clone(),
            read_options: ReadOptions { path: self.path.clone(), ..ReadOptions::default() },
        }
    }
}
