//! A record of all that a computation learned about the world, which can be checked again later.
//!
//! It holds each question with a hash of the very answer that the computation got. While all answers
//! stay the same, so does the result. [`super::observe`] has the questions.

use std::cell::RefCell;
use std::fmt::Write;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::{FixedState, RandomState};
use indexmap::IndexSet;

use super::observe::Question;

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

struct Recording {
    /// Random, so that no file can be written to pass for another.
    seed: u64,
    answers: IndexSet<(Question, String, u64), RandomState>,
}

/// The result of `work`, and its record unless it did something that cannot be checked again.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Option<String>) {
    RECORDING.set(Some(Recording { seed: RandomState::default().hash_one(0), answers: IndexSet::default() }));
    let result = work();
    let record = RECORDING.take().map(|Recording { seed, answers }| {
        answers.into_iter().fold(format!("{seed:x}"), |mut record, (question, subject, answer)| {
            let _ = write!(record, "\0{:x}{answer:016x}{subject}", question as u8);
            record
        })
    });
    (result, record)
}

/// Whether each question of `record` has the same answer now.
pub fn still_holds(record: &str) -> bool {
    let number = |digits| u64::from_str_radix(digits, 16).ok();
    let mut fields = record.split('\0');
    let Some(hasher) = fields.next().and_then(number).map(FixedState::with_seed) else { return false };
    let is_unchanged = |field| {
        let (question, rest) = str::split_at_checked(field, 1)?;
        let (answer, subject) = rest.split_at_checked(16)?;
        Some(Question::ALL.get(number(question)? as usize)?.ask(subject, &hasher) == number(answer)?)
    };
    fields.all(|field| is_unchanged(field) == Some(true))
}

pub(super) fn note(question: Question, subject: &str, answer: &impl Hash) {
    RECORDING.with_borrow_mut(|recording| {
        if let Some(Recording { seed, answers }) = recording {
            answers.insert((question, subject.to_owned(), FixedState::with_seed(*seed).hash_one(answer)));
        }
    });
}

/// For whatever changes the world, or learns of it in a way that no question covers.
pub fn lose_track() {
    RECORDING.set(None);
}
