//! A change to one text file, as a unified diff that `git apply` takes.
//!
//! ```text
//! Commit: <the one that it was made on>
//! --- a/<file>
//! +++ b/<file>
//! @@ …
//! ```

use std::fmt::{self, Display};

use anyhow::{Context, Result, bail};
use similar::{Algorithm, DiffTag};

use crate::names::Commit;
use crate::names::path::normalize;

const COMMIT: &str = "Commit: ";
const NO_NEWLINE: &str = "\\ No newline at end of file\n";

#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    /// From the root of the repository.
    pub file: String,
    pub commit: Commit,
    hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq)]
struct Hunk {
    /// How many lines of the old text come before it.
    start: usize,
    /// Each with its sign, and its line break.
    lines: Vec<(char, String)>,
}

impl Patch {
    /// With all of the text for context, so that it can be merged without its commit.
    pub fn between(file: &str, commit: &Commit, before: &str, after: &str) -> Self {
        let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let mut lines = Vec::new();
        for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            let (tag, in_old, in_new) = step.as_tag_tuple();
            let sign = if tag == DiffTag::Equal { ' ' } else { '-' };
            lines.extend(old[in_old].iter().map(|line| (sign, line.to_string())));
            if tag != DiffTag::Equal {
                lines.extend(new[in_new].iter().map(|line| ('+', line.to_string())));
            }
        }
        Self { file: file.to_owned(), commit: commit.clone(), hunks: vec![Hunk { start: 0, lines }] }
    }

    /// This and the next are for one from [`Self::between`].
    pub fn before(&self) -> String {
        self.hunks.iter().flat_map(|hunk| hunk.without('+')).collect()
    }

    pub fn after(&self) -> String {
        self.hunks.iter().flat_map(|hunk| hunk.without('-')).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.hunks.iter().flat_map(|hunk| &hunk.lines).all(|(sign, _)| *sign == ' ')
    }

    /// The same change with three lines of context, for people to read.
    pub fn in_short(&self) -> Self {
        let lines: Vec<_> = self.hunks.iter().flat_map(|hunk| &hunk.lines).collect();
        let is_shown =
            |at: usize| lines[at.saturating_sub(3)..lines.len().min(at + 4)].iter().any(|it| it.0 != ' ');

        let (mut hunks, mut passed) = (Vec::<Hunk>::new(), 0);
        for (at, line) in lines.iter().enumerate() {
            if is_shown(at) && (at == 0 || !is_shown(at - 1)) {
                hunks.push(Hunk { start: passed, lines: Vec::new() });
            }
            if let Some(hunk) = hunks.last_mut().filter(|_| is_shown(at)) {
                hunk.lines.push((*line).clone());
            }
            passed += usize::from(line.0 != '+');
        }
        Self { hunks, ..self.clone() }
    }

    /// `None` unless `before` is the text that it was made on. Its new lines end as those of that text do.
    pub fn apply(&self, before: &str) -> Option<String> {
        let bare = |line: &str| line.trim_end_matches(['\r', '\n']).to_owned();
        let line_break = if before.contains("\r\n") { "\r\n" } else { "\n" };

        let (mut old, mut passed, mut after) = (before.split_inclusive('\n'), 0, String::new());
        for Hunk { start, lines } in &self.hunks {
            after.extend(old.by_ref().take(start.checked_sub(passed)?));
            passed = *start;
            for (sign, line) in lines {
                if *sign == '+' {
                    after += &line.strip_suffix('\n').map_or(line.clone(), |line| bare(line) + line_break);
                    continue;
                }
                let original = old.next().filter(|original| bare(original) == bare(line))?;
                after.extend((*sign == ' ').then_some(original));
                passed += 1;
            }
        }
        after.extend(old);
        Some(after)
    }

    /// Each of those in `text`. Whatever stands before the first is passed over.
    pub fn parse_all(text: &str) -> Result<Vec<Self>> {
        let mut lines = text.split_inclusive('\n').skip_while(|line| !line.starts_with(COMMIT)).peekable();
        let mut patches = Vec::new();
        while let Some(first) = lines.next() {
            let commit = first.strip_prefix(COMMIT).and_then(|commit| Commit::parse(commit.trim()));
            let commit = commit.with_context(|| format!("`{}` is no line of a patch", first.trim_end()))?;
            let name = lines.nth(1).and_then(|line| line.trim_end().strip_prefix("+++ b/"));
            let file =
                name.and_then(|name| normalize("", name)).context("it names no file of the repository")?;

            let mut hunks = Vec::new();
            while let Some(header) = lines.next_if(|line| line.starts_with("@@ -")) {
                let body = std::iter::from_fn(|| {
                    lines.next_if(|it| !it.starts_with("@@") && !it.starts_with(COMMIT))
                });
                hunks.push(Hunk::parse(header, body)?);
            }
            patches.push(Self { file, commit, hunks });
        }
        anyhow::ensure!(!patches.is_empty(), "it has no line that starts with `{COMMIT}`");
        Ok(patches)
    }
}

impl Hunk {
    fn without(&self, sign: char) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |line| line.0 != sign).map(|(_, line)| line.as_str())
    }

    fn parse<'a>(header: &str, body: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut lines: Vec<(char, String)> = Vec::new();
        for line in body {
            anyhow::ensure!(line.ends_with('\n'), "it ends in the middle of a line");
            match (line.chars().next(), lines.last_mut()) {
                (Some(sign @ (' ' | '+' | '-')), _) => lines.push((sign, line[1..].to_owned())),
                // An editor has trimmed the space of an empty line.
                (Some('\n' | '\r'), _) => lines.push((' ', line.to_owned())),
                (Some('\\'), Some((_, last))) => drop(last.pop()),
                _ => bail!("`{}` is no line of a patch", line.trim_end()),
            }
        }

        // A file that was cut short must not pass for a smaller change.
        let range = |at: usize| {
            let range = header.split(' ').nth(at)?.get(1..)?;
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            Some((first.parse::<usize>().ok()?, count.parse::<usize>().ok()?))
        };
        let ((first, old), (_, new)) = range(1).zip(range(2)).context("a hunk has no line numbers")?;
        let hunk = Self { start: first.saturating_sub(usize::from(old > 0)), lines };
        anyhow::ensure!(
            (hunk.without('+').count(), hunk.without('-').count()) == (old, new),
            "a hunk has the wrong length"
        );
        Ok(hunk)
    }
}

impl Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{COMMIT}{}\n--- a/{1}\n+++ b/{1}\n", self.commit, self.file)?;
        let mut growth = 0;
        for hunk in &self.hunks {
            let (old, new) = (hunk.without('+').count(), hunk.without('-').count());
            let first = |start: usize, count: usize| start + usize::from(count > 0);
            let in_new = hunk.start.saturating_add_signed(growth);
            writeln!(f, "@@ -{},{old} +{},{new} @@", first(hunk.start, old), first(in_new, new))?;
            growth += new as isize - old as isize;

            for (sign, line) in &hunk.lines {
                write!(f, "{sign}{line}")?;
                if !line.ends_with('\n') {
                    write!(f, "\n{NO_NEWLINE}")?;
                }
            }
        }
        Ok(())
    }
}
