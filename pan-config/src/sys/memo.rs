//! Keeping a result for as long as all that it was made from is as it was.
//!
//! Every read goes through [`disk`] and [`env`], which tell the [`witness`], so the code that makes the
//! result knows nothing of this.
//!
//! ```text
//! <checksum of the rest>\n<the result, as one line of JSON>\n<the witness's record>
//! ```

use std::fmt::{Debug, Write};
use std::hash::BuildHasher;

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::quality::FixedState;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::witness::{self, Question, Record, hash};
use super::{disk, env, files, programs};
use crate::text::Digest;

pub struct Memo {
    file: Utf8PathBuf,
}

impl Memo {
    /// `inputs` are all that the result depends on besides files, variables and this very program.
    pub fn named(dir: &Utf8Path, inputs: &impl Debug) -> Option<Self> {
        let (program, status) = programs::own()?;
        let build = FixedState::default().hash_one(status);
        Some(Self { file: dir.join(Digest::default().add(format!("{program}{build}{inputs:?}")).short()) })
    }

    /// `None` for one that is missing, damaged or out of date alike: the result is then made again.
    pub fn recall<T: DeserializeOwned>(&self) -> Option<T> {
        let text = disk::read_text(&self.file).ok()??;
        let (_, body) = text.split_once('\n').filter(|(stored, body)| *stored == checksum(body))?;
        let (json, _) = body.split_once('\n').filter(|(_, record)| still_holds(record))?;
        serde_json::from_str(json).ok()
    }

    /// Runs `work`, and keeps its result if that says that it is worth keeping.
    pub fn make<T: Serialize>(&self, home: &Utf8Path, work: impl FnOnce() -> (T, bool)) -> T {
        let ((result, is_worth_keeping), record) = witness::record(work);
        // A launch never makes the home.
        if is_worth_keeping
            && disk::is_dir(home).is_ok_and(|is_there| is_there)
            && let Some(record) = record
            && let Ok(json) = serde_json::to_string(&result)
        {
            let body = format!("{json}\n{}", written(record));
            let _ = files::write_cache(&self.file, format!("{}\n{body}", checksum(&body)));
        }
        result
    }
}

fn written(Record { seed, answers }: Record) -> String {
    let mut text = format!("{seed:x}");
    for (question, subject, answer) in answers {
        let _ = write!(text, "\0{:x}{answer:016x}{subject}", question as u8);
    }
    text
}

/// Whether each question of `record` has the same answer now.
fn still_holds(record: &str) -> bool {
    let number = |digits| u64::from_str_radix(digits, 16).ok();
    let mut fields = record.split('\0');
    let Some(seed) = fields.next().and_then(number) else { return false };

    let is_unchanged = |field| {
        let (question, rest) = str::split_at_checked(field, 1)?;
        let (answer, subject) = rest.split_at_checked(16)?;
        let question = *Question::ALL.get(number(question)? as usize)?;
        Some(ask(question, subject, seed) == number(answer)?)
    };
    fields.all(|field| is_unchanged(field) == Some(true))
}

fn ask(question: Question, subject: &str, seed: u64) -> u64 {
    let path = Utf8Path::new(subject);
    match question {
        Question::Status => hash(seed, disk::status(path).ok()),
        Question::LinkStatus => hash(seed, disk::link_status(path).ok()),
        Question::LinkTarget => hash(seed, disk::link_target(path).ok()),
        Question::Real => hash(seed, disk::real(path).ok()),
        Question::Entries => hash(seed, disk::entries(path).ok()),
        Question::Content => hash(seed, disk::read(path).ok()),
        Question::Variable => hash(seed, Some(env::variable_os(subject))),
    }
}

fn checksum(body: &str) -> String {
    FixedState::default().hash_one(body).to_string()
}
