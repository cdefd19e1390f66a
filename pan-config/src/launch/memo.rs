//! Reusing what an earlier launch decided, while all that it looked at is as it was.
//!
//! ```text
//! <checksum of the rest>\n<the additions, as one line of JSON>\n<the witness's record>
//! ```

use std::hash::BuildHasher;

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::quality::FixedState;

use super::{Launch, Options};
use crate::model::{Additions, Journal};
use crate::sys::lock::Hold;
use crate::sys::observe::Observe;
use crate::sys::{files, log, witness};
use crate::text::Digest;

impl Launch<'_> {
    /// The additions of [`Self::decide`], which a launch that has nothing to say need not run again.
    pub(super) fn recall_or_decide(&self, journal: &mut Journal) -> Additions {
        let is_explained = journal.dry_run || *log::IS_ON;
        let Some(file) = (!is_explained).then(|| self.memo_file()).flatten() else {
            return self.decide(journal).additions;
        };
        if let Some((additions, hold)) = recall(&file) {
            journal.holds.extend(hold);
            return additions;
        }
        let (additions, record) = witness::record(|| self.decide(journal).additions);
        let Journal { dry_run: _, warnings, notices, writes, holds } = journal;
        let is_uneventful = warnings.is_empty()
            && notices.is_empty()
            && writes.is_empty()
            && holds.len() == additions.mount.iter().len()
            && additions.contributions.is_empty();
        // A launch never makes the home.
        if is_uneventful
            && self.home.root().status().is_dir()
            && let Some(record) = record
            && let Ok(json) = serde_json::to_string(&additions)
        {
            let body = format!("{json}\n{record}");
            let _ = files::write_cache(&file, format!("{}\n{body}", checksum(&body)));
        }
        additions
    }

    /// Named for the inputs that no witness sees. No field is left to `..`, so a new one has to be placed.
    fn memo_file(&self) -> Option<Utf8PathBuf> {
        let Self { home, options, harness, config_dir, dir, builds_mount } = self;
        let Options {
            project,
            issue,
            group,
            pack,
            plugin,
            skill,
            dev_pack,
            whole,
            trial,
            agent,
            private_home,
            strict,
            harness: _,
            dry_run: _,
            json: _,
            command: _,
        } = options;
        let program = Utf8PathBuf::try_from(std::env::current_exe().ok()?).ok()?;
        let build = FixedState::default().hash_one(program.status());
        let place = (home, harness.name(), config_dir, dir, std::env::current_dir().ok()?, builds_mount);
        let flags =
            (project, issue, group, pack, plugin, skill, dev_pack, whole, trial, agent, private_home, strict);
        Some(home.memos().join(Digest::default().add(format!("{program}{build}{place:?}{flags:?}")).short()))
    }
}

fn recall(file: &Utf8Path) -> Option<(Additions, Option<Hold>)> {
    let text = files::read_text(file).ok()??;
    let (_, body) = text.split_once('\n').filter(|(stored, body)| *stored == checksum(body))?;
    let (json, _) = body.split_once('\n').filter(|(_, record)| witness::still_holds(record))?;
    let additions: Additions = serde_json::from_str(json).ok()?;
    let hold = additions.mount.as_ref().map(|mount| Hold::on(&mount.dir)).transpose().ok()?;
    Some((additions, hold))
}

fn checksum(body: &str) -> String {
    FixedState::default().hash_one(body).to_string()
}
