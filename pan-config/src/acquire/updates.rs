//! Asking the remotes what each pack could move to. Nothing of a pack is fetched.

use anyhow::{Context, Result};

use super::marketplaces::{self, Marketplaces};
use super::{Wanted, external};
use crate::error::problem;
use crate::git::Remote;
use crate::git::remote::is_fixed;
use crate::home::Home;
use crate::names::path::normalize;
use crate::names::{Commit, SourceUrl, is_commit};
use crate::settings::{PackEntry, Settings, Update};
use crate::text::shell_word;

/// So many git processes at a time.
const SIDE_BY_SIDE: usize = 64;

/// What there is for one pack.
#[derive(Default)]
pub struct Available {
    pub update: Option<Update>,
    /// Of something newer, which the pack does not follow.
    pub remark: Option<String>,
    /// What its marketplace's entry asks for, if it follows one.
    pub listed: Option<Wanted>,
}

/// What to ask a remote about one pack.
struct Question<'a> {
    pack: &'a PackEntry,
    listed: Option<Wanted>,
    url: SourceUrl,
    /// `None` for the default branch.
    reference: Option<String>,
    /// The branch behind an entry that names a commit. `None` for the default one.
    branch: Option<String>,
}

/// An answer for each of `packs`. They are remembered for [`Settings::known_update`].
pub fn check(settings: &Settings, packs: &[PackEntry]) -> Vec<Result<Available>> {
    let mut marketplaces = Marketplaces::new(settings);
    let questions: Vec<_> =
        packs.iter().map(|pack| Question::about(&settings.home, pack, &mut marketplaces)).collect();
    let quick_answers: Vec<_> = questions.chunks(SIDE_BY_SIDE).flat_map(ask_side_by_side).collect();

    // One at a time, a remote may take long, and ask for a password.
    let answer = |(question, quick): (Result<Question<'_>>, Option<Remote>)| {
        let question = question?;
        let remote = quick.map_or_else(|| question.ask(false), Ok);
        question.answer(&remote?)
    };
    let answers: Vec<_> = questions.into_iter().zip(quick_answers).map(answer).collect();

    let known =
        packs.iter().zip(&answers).filter_map(|(pack, it)| Some((pack, it.as_ref().ok()?.update.as_ref())));
    // In a read-only home, the answers still count.
    let _ = settings.note_updates(&known.collect::<Vec<_>>());
    answers
}

fn ask_side_by_side(questions: &[Result<Question<'_>>]) -> Vec<Option<Remote>> {
    std::thread::scope(|scope| {
        let ask = |question: &Question<'_>| question.ask(true).ok();
        let threads: Vec<_> =
            questions.iter().map(|it| scope.spawn(move || it.as_ref().ok().and_then(ask))).collect();
        threads.into_iter().map(|thread| thread.join().ok().flatten()).collect()
    })
}

impl<'a> Question<'a> {
    fn about(home: &Home, pack: &'a PackEntry, marketplaces: &mut Marketplaces<'_>) -> Result<Self> {
        let reference = Some(pack.reference.clone()).filter(|reference| reference != "HEAD");
        let own = Self { pack, listed: None, url: pack.url.clone(), reference, branch: None };
        let Some(marketplace) = marketplaces.followed_by(pack)? else { return Ok(own) };

        let name = pack.listed_name().unwrap_or_default();
        let Some(entry) = marketplaces.latest(&marketplace)?.follow(&name) else {
            let id = &pack.id;
            return Err(problem(
                format_args!("the marketplace {} no longer lists {name}", marketplace.name),
                format_args!(
                    "follow its repository with pan update {id} --ref BRANCH, or run pan remove {id}"
                ),
            ));
        };
        let listed = external::request_for(entry, &marketplace, &marketplaces::named(pack))?;

        // This person's way to reach the repository stays.
        let url = Some(listed.source(home)?.url).filter(|url| !url.is_same_repository(&pack.url));
        Ok(Self {
            url: url.unwrap_or(own.url),
            reference: listed.reference.clone(),
            branch: entry.value["source"]["ref"].as_str().map(str::to_owned),
            listed: Some(listed),
            pack,
        })
    }

    fn ask(&self, is_brief: bool) -> Result<Remote> {
        let is_fixed = self.reference.as_ref().is_some_and(|it| is_fixed(it, &self.pack.commit));
        if is_fixed && self.pack.read_options.listed_as.is_none() {
            return Ok(Remote::default());
        }
        let needs_default = self.reference.is_none() || (is_fixed && self.branch.is_none());
        Remote::overview(&self.url, self.reference.as_deref().filter(|_| !is_fixed), needs_default, is_brief)
    }

    fn answer(self, remote: &Remote) -> Result<Available> {
        let (pack, id) = (self.pack, &self.pack.id);
        let commit = match self.reference.as_deref() {
            Some(reference) if is_fixed(reference, &pack.commit) => {
                Commit::parse(&reference.to_ascii_lowercase()).unwrap_or_else(|| pack.commit.clone())
            }
            Some(reference) => remote.commit_of(reference).cloned().ok_or_else(|| {
                let message = format!("{id} follows {reference}, which {} no longer has", self.url);
                problem(message, format_args!("choose another with pan update {id} --ref REF"))
            })?,
            None => remote.head().with_context(|| format!("{} has no default branch", self.url))?.1.clone(),
        };

        let is_new = commit != pack.commit || self.listed.as_ref().is_some_and(|it| !self.is_read_as(it));
        let remark = if is_new { None } else { self.remark(remote) };
        let update = is_new.then(|| Update { release: remote.tag_of(&commit).map(str::to_owned), commit });
        Ok(Available { update, remark, listed: self.listed })
    }

    fn is_read_as(&self, listed: &Wanted) -> bool {
        let (ours, theirs) = (&self.pack.read_options, &listed.read_options);
        let dir = |path: &Option<String>| normalize("", path.as_deref().unwrap_or_default());
        self.url.is_same_repository(&self.pack.url)
            && ours.listed_as == theirs.listed_as
            && dir(&ours.path) == dir(&theirs.path)
    }

    /// For a pack whose ref will never move.
    fn remark(&self, remote: &Remote) -> Option<String> {
        let (id, reference) = (&self.pack.id, self.reference.as_deref()?);
        let (why, newer) = if is_commit(reference) {
            let of_entry =
                self.branch.as_deref().and_then(|branch| Some((branch, remote.commit_of(branch)?)));
            let (branch, _) =
                of_entry.or(remote.head()).filter(|(_, commit)| **commit != self.pack.commit)?;
            let why = match self.listed {
                Some(_) => "Its marketplace's entry has not moved, but its own repository has",
                None => "No marketplace that is known here lists it, and its own repository has moved",
            };
            (why.to_owned(), branch)
        } else {
            let newer = remote.release_after(reference)?;
            (format!("It follows the tag {reference}, and {newer} is newer"), newer)
        };
        Some(format!("{why}. To follow that: pan update {id} --ref {}", shell_word(newer)))
    }
}
