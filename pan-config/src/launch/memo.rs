//! Reusing what an earlier launch decided.

use super::{Launch, Options};
use crate::model::{Additions, Journal};
use crate::sys::lock::Hold;
use crate::sys::memo::Memo;
use crate::sys::{disk, log};

impl Launch<'_> {
    /// The additions of [`Self::decide`], which a launch that has nothing to say need not run again.
    pub(super) fn recall_or_decide(&self, journal: &mut Journal) -> Additions {
        let is_explained = journal.dry_run || *log::IS_ON;
        let Some(memo) = (!is_explained).then(|| self.memo()).flatten() else {
            return self.decide(journal).additions;
        };
        if let Some((additions, hold)) = recall(&memo) {
            journal.holds.extend(hold);
            return additions;
        }
        memo.make(|| {
            let additions = self.decide(journal).additions;
            let Journal { dry_run: _, warnings, notices, writes, holds } = journal;
            let is_uneventful = warnings.is_empty()
                && notices.is_empty()
                && writes.is_empty()
                && holds.len() == additions.mount.iter().len()
                && additions.contributions.is_empty();
            // A launch never makes the home.
            let has_home = disk::is_dir(self.home.root()).is_ok_and(|it| it);
            (additions, is_uneventful && has_home)
        })
    }

    /// Named for the inputs that no witness sees. No field is left to `..`, so a new one has to be placed.
    fn memo(&self) -> Option<Memo> {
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

        let place = (home, harness.name(), config_dir, dir, std::env::current_dir().ok()?, builds_mount);
        let flags =
            (project, issue, group, pack, plugin, skill, dev_pack, whole, trial, agent, private_home, strict);
        Memo::named(&home.memos(), &(place, flags))
    }
}

fn recall(memo: &Memo) -> Option<(Additions, Option<Hold>)> {
    let additions: Additions = memo.recall()?;
    let hold = additions.mount.as_ref().map(|mount| Hold::on(&mount.dir)).transpose().ok()?;
    Some((additions, hold))
}
