//! Errors that say what to do next.

use std::fmt::{self, Display};
use std::io;

/// A failure and the step that gets the user past it.
#[derive(Debug)]
struct Problem {
    message: String,
    hint: String,
    /// The error of the system that `message` was made from.
    cause: Option<io::ErrorKind>,
}

impl Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

pub fn problem(message: impl Display, hint: impl Display) -> anyhow::Error {
    anyhow::Error::new(Problem { message: message.to_string(), hint: hint.to_string(), cause: None })
}

pub fn hint_of(error: &anyhow::Error) -> Option<&str> {
    error.downcast_ref::<Problem>().map(|problem| problem.hint.as_str())
}

/// Whether the system failed us, as with a full disk, and not the input.
pub fn is_io(error: &anyhow::Error) -> bool {
    cause_of(error).is_some()
}

/// Whether the system failed in a way that need not last, or be the same for another program.
pub(crate) fn is_fault(error: &anyhow::Error) -> bool {
    cause_of(error).is_some_and(|cause| cause != io::ErrorKind::PermissionDenied)
}

fn cause_of(error: &anyhow::Error) -> Option<io::ErrorKind> {
    let own = error.root_cause().downcast_ref::<io::Error>().map(io::Error::kind);
    own.or_else(|| error.downcast_ref::<Problem>()?.cause)
}

/// The error, its causes and its hint, for places that have a single line.
pub fn one_line(error: &anyhow::Error) -> String {
    let line = match hint_of(error) {
        Some(hint) => format!("{error:#}; {hint}"),
        None => format!("{error:#}"),
    };
    line.replace('\n', " ")
}

pub trait Hint<T> {
    /// Adds the next step, unless the error already carries a more specific one.
    fn hint(self, hint: impl Display) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, hint: impl Display) -> anyhow::Result<T> {
        self.map_err(Into::into).map_err(|error| match hint_of(&error) {
            Some(_) => error,
            None => {
                Problem { message: format!("{error:#}"), hint: hint.to_string(), cause: cause_of(&error) }
                    .into()
            }
        })
    }
}

/// `unknown <kind>: <name>`, with the nearest known name or else `otherwise` as the hint.
pub fn unknown(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
    otherwise: impl Display,
) -> anyhow::Error {
    problem(format_args!("unknown {kind}: {name}"), suggest(name, known, otherwise))
}

pub fn suggest(
    typed: &str,
    known: impl IntoIterator<Item = impl AsRef<str>>,
    otherwise: impl Display,
) -> String {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        // People often leave out the `pack/` of a skill.
        let leaf = name.rsplit('/').next().unwrap_or_default();
        let leaf = leaf.split('@').next().unwrap_or_default();
        let score = |name| strsim::normalized_damerau_levenshtein(&typed, name);
        score(&name).max(score(leaf))
    };
    known
        .into_iter()
        .map(|name| (likeness(name.as_ref()), name))
        .filter(|(score, _)| *score >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(|| otherwise.to_string(), |(_, name)| format!("did you mean {}?", name.as_ref()))
}
