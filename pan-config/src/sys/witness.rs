//! A record of all that a computation learned about the world, for [`super::memo`] to check again.
//!
//! It holds each question with a hash of the very answer that the computation got. While all answers
//! stay the same, so does the result.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::{FixedState, RandomState};
use indexmap::IndexSet;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    Status,
    LinkStatus,
    LinkTarget,
    Real,
    Entries,
    Content,
    Variable,
}

impl Question {
    /// In the order above.
    pub const ALL: [Self; 7] = [
        Self::Status,
        Self::LinkStatus,
        Self::LinkTarget,
        Self::Real,
        Self::Entries,
        Self::Content,
        Self::Variable,
    ];
}

pub struct Record {
    /// Random, so that no file can be written to pass for another.
    pub seed: u64,
    /// Each question, its subject, and the hash of its answer.
    pub answers: IndexSet<(Question, String, u64), RandomState>,
}

thread_local! {
    static RECORD: RefCell<Option<Record>> = const { RefCell::new(None) };
}

/// The result of `work`, and its record unless it did something that cannot be checked again.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Option<Record>) {
    RECORD.set(Some(Record { seed: RandomState::default().hash_one(0), answers: IndexSet::default() }));
    let result = work();
    (result, RECORD.take())
}

/// Passes `answer` on. A failure counts as one more answer.
pub fn noted<T: Hash, E>(question: Question, subject: impl AsRef<str>, answer: Result<T, E>) -> Result<T, E> {
    RECORD.with_borrow_mut(|record| {
        if let Some(Record { seed, answers }) = record {
            answers.insert((question, subject.as_ref().to_owned(), hash(*seed, answer.as_ref().ok())));
        }
    });
    answer
}

pub fn hash(seed: u64, answer: Option<impl Hash>) -> u64 {
    FixedState::with_seed(seed).hash_one(answer)
}

/// For whatever changes the world, or learns of it in a way that no question covers.
pub fn lose_track() {
    RECORD.set(None);
}
