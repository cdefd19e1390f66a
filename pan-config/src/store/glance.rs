//! A quick look into a plugin that a harness has installed.

use anyhow::Result;
use serde_json::json;

use super::known::Defaults;
use super::plugin;
use super::read::{read_codex_file, read_document};
use crate::harness::Installed;
use crate::model::{Skill, Tree};
use crate::settings::ReadOptions;
use crate::skill::Blurb;

#[derive(Default)]
pub struct Glance {
    pub description: String,
    /// With no more than lists and token counts need.
    pub documents: Vec<Skill>,
}

impl Glance {
    pub fn at(installed: &Installed) -> Result<Self> {
        let Some(dir) = &installed.dir else { return Ok(Self::default()) };
        let mut entry = Some(installed.declared.clone()).filter(|it| it.is_object()).unwrap_or(json!({}));
        (entry["name"], entry["source"]) = (json!(installed.name), json!("./"));
        let options =
            ReadOptions { whole: true, listed_as: Some(entry.to_string()), ..ReadOptions::default() };
        let tree = Tree::working(dir).with_links_resolved();
        let (plugins, found) = plugin::discover(&tree, &installed.name, &Defaults::default(), &options)?;
        let describe = |found: Skill| {
            let file = read_document(&tree, &found)?;
            let blurb = Blurb::of(&file, &read_codex_file(&tree, &found.dir)?);
            Ok(Skill { blurb, ..found })
        };
        Ok(Self {
            description: plugins.into_iter().map(|plugin| plugin.description).collect(),
            documents: found.skills.into_iter().map(describe).collect::<Result<_>>()?,
        })
    }
}
