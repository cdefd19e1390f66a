//! Copies of the text that a file is about to lose.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::home::Home;
use crate::sys::{env, files};
use crate::text::sha256;

/// The backup directory of one run.
pub struct Backups(Utf8PathBuf);

impl Backups {
    pub fn now(home: &Home) -> Self {
        let stamp = format!("{:.3}", jiff::Timestamp::try_from(env::now()).unwrap_or_default())
            .replace([':', '.'], "-");
        Self(home.backups().join(stamp).join("context"))
    }

    pub fn save(&self, original: &Utf8Path, text: &str) -> Result<Utf8PathBuf> {
        let mut name = original.as_str().trim_start_matches('/').replace('/', "__");
        if name.len() > 255 {
            name = format!("{}__{}", sha256(&name), files::name(original));
        }
        let path = self.0.join(name);
        files::write(&path, text, files::PRIVATE).map(|()| path)
    }
}
