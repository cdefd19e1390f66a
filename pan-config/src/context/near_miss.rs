//! Text that was meant as a harness tag and is none. Other template languages are left in peace.

use clap::ValueEnum;

use crate::harness::Harness;

const KEYWORD: &str = "harness";
const MAX_TAG_CHARS: usize = 60;
const OPENERS: [char; 3] = ['{', '[', '<'];
const CLOSERS: [char; 3] = ['}', ']', '>'];

/// A warning for each near miss in `text`, which is part of one line and holds no real tag.
pub fn warnings(text: &str) -> Vec<String> {
    let mut warnings = Vec::new();
    if !text.contains('{') && !text.contains("harness:") {
        return warnings;
    }
    for (at, _) in text.match_indices(OPENERS) {
        let before = &text[..at];
        // After `$`, braces belong to a shell or a workflow.
        if before.ends_with(OPENERS) || before.ends_with('$') {
            continue;
        }
        let written = bracketed(&text[at..]);
        let is_heading_id = text.starts_with('#') && !written.starts_with("{{") && !written.contains(':');
        if !is_heading_id && let Some(meant) = meant_by(written) {
            warnings.push(format!(
                "this is not a tag, so its text goes to every harness: {written}; write {meant}"
            ));
        }
    }
    warnings
}

/// From the opening brackets that `text` starts with to the closing ones, if those come soon.
fn bracketed(text: &str) -> &str {
    let limit = text.char_indices().nth(MAX_TAG_CHARS).map_or(text.len(), |(at, _)| at);
    let text = &text[..limit];
    match text.find(CLOSERS) {
        Some(close) => &text[..text.len() - text[close..].trim_start_matches(CLOSERS).len()],
        None => text.trim_end(),
    }
}

/// The right spelling, if `written` is an attempt at a tag.
fn meant_by(written: &str) -> Option<String> {
    let attempt = Attempt::read(written)?;
    if !attempt.is_meant_as_tag() {
        return None;
    }
    let mark = if attempt.closes { '/' } else { '#' };
    let mut names: Vec<_> = attempt.words.iter().filter_map(|word| harness_called(word)).collect();
    if names.is_empty() {
        names.push("NAME");
    }
    Some(names.iter().map(|name| format!("{{{{{mark}{KEYWORD}:{name}}}}}")).collect())
}

struct Attempt<'a> {
    written: &'a str,
    /// In lower case, without the brackets and the mark.
    body: String,
    words: Vec<String>,
    /// Whether something like `#` or `/` says that a block opens or closes.
    is_marked: bool,
    closes: bool,
}

impl<'a> Attempt<'a> {
    fn read(written: &'a str) -> Option<Self> {
        let inner = written.trim_start_matches(OPENERS).trim_end_matches(CLOSERS).to_lowercase();
        let start = inner.find(char::is_alphanumeric)?;
        let (marks, mut body) = inner.split_at(start);
        let is_jinja_comment = inner.ends_with(" #") && !body.starts_with("harness:");
        if is_jinja_comment || !marks.chars().all(|c| " \t#/\\^%~!-".contains(c)) {
            return None;
        }
        let mut closes = marks.contains(['/', '\\']);
        if let Some(rest) = body.strip_prefix("end").filter(|rest| rest.contains(KEYWORD)) {
            (body, closes) = (rest.trim_start_matches([' ', ':', '-', '_']), true);
        }
        // An alias may hold a hyphen, and is one word all the same.
        let mut words = body.to_owned();
        for harness in Harness::all() {
            for alias in harness.facts().aliases {
                words = words.replace(alias, harness.name());
            }
        }
        let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Some(Self {
            written,
            words: words.map(str::to_owned).collect(),
            body: body.trim_end_matches([' ', '%', '~', '-', '#']).to_owned(),
            is_marked: closes || marks.contains(['#', '^', '%']),
            closes,
        })
    }

    fn is_meant_as_tag(&self) -> bool {
        let Some((first, others)) = self.words.split_first() else { return false };
        let after_first = self.body.strip_prefix(first).unwrap_or_default();
        let has_colon = after_first.trim_start().starts_with(':');
        let names_follow = !others.is_empty() && others.iter().all(|word| harness_called(word).is_some());
        let has_keyword = strsim::damerau_levenshtein(first, KEYWORD) <= 2;
        let is_double = self.written.starts_with("{{");

        if !self.written.starts_with('{') {
            return first == KEYWORD && has_colon && names_follow && !self.body.contains(": ");
        }
        if !self.is_marked {
            // `{harness: claude}` is YAML, `{{harness: "pi"}}` is JSX, and `{{ harness.pi }}` a variable.
            let is_data = self.body.contains(['"', '\'', '.']) || (!is_double && self.body.contains(' '));
            let is_separated = has_colon || after_first.starts_with([' ', '=']);
            let has_name = names_follow || (has_colon && others.len() == 1);
            return has_keyword && has_name && is_separated && !is_data;
        }
        if has_keyword {
            return has_colon || names_follow || self.body == KEYWORD;
        }
        let is_only_names = self.words.iter().all(|word| Harness::from_str(word, true).is_ok());
        is_only_names || (has_colon && names_follow)
    }
}

/// The harness that `word` names, perhaps with a slip of the finger.
fn harness_called(word: &str) -> Option<&'static str> {
    if let Ok(harness) = Harness::from_str(word, true) {
        return Some(harness.name());
    }
    let mut names = Harness::all().map(Harness::name);
    names.find(|name| word.len() > 4 && strsim::damerau_levenshtein(word, name) == 1)
}
