//! Text that may come from strangers, made safe to show.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use sha2::{Digest as _, Sha256};

/// Characters that a model reads and a person reviewing the text does not see.
pub(crate) fn hidden_kind(c: char) -> Option<&'static str> {
    match c {
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            Some("bidirectional")
        }
        '\u{180e}' | '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => Some("zero-width"),
        '\u{e0000}'..='\u{e007f}' => Some("tag"),
        '\u{e0100}'..='\u{e01ef}' => Some("variation selector"),
        _ => None,
    }
}

fn is_unprintable(c: char) -> bool {
    match c {
        ' '..='~' => false,
        '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control() || hidden_kind(c).is_some(),
    }
}

fn escape(text: &str, keep: impl Fn(char) -> bool, spell: impl Fn(char, &mut String)) -> Cow<'_, str> {
    let needs_escape = |c| is_unprintable(c) && !keep(c);
    if !text.contains(needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) { spell(c, &mut escaped) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// One line for a terminal: every control or hidden character is spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, |_| false, |c, out| out.extend(c.escape_default()))
}

/// Like [`printable`], but line breaks and tabs stay.
pub fn printable_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    escape(&text, |c| matches!(c, '\n' | '\t'), |c, out| out.extend(c.escape_default())).into_owned()
}

/// The same JSON value, with `\u` escapes for what JSON itself lets through to a terminal.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    let spell = |c: char, out: &mut String| {
        for unit in c.encode_utf16(&mut [0; 2]) {
            let _ = write!(out, "\\u{unit:04x}");
        }
    };
    escape(json, |c| c == '\n', spell)
}

/// A double-quoted string that means `text` in both YAML and TOML.
pub fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    let spell = |c: char, out: &mut String| {
        let _ = write!(out, "\\U{:08x}", u32::from(c));
    };
    format!("\"{}\"", escape(&escaped, |_| false, spell))
}

/// `text` as one word of a POSIX shell command.
pub fn shell_word(text: &str) -> Cow<'_, str> {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "%+,-./:=@_".contains(c)) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(format!("'{}'", text.replace('\'', r"'\''")))
    }
}

/// A part of a text, and what takes its place.
pub type Replacement = (Range<usize>, String);

/// `replacements` are parts of `text`, in order.
pub(crate) fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in replacements {
        result.extend([&text[copied..range.start], new]);
        copied = range.end;
    }
    result + &text[copied..]
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The usual rule of thumb for English: four characters a token.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().count().div_ceil(4)
}

/// `1 skill`, `2 skills`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether each of `words` is in one of `texts`, in any case.
pub fn has_words(texts: &[&str], words: &[String]) -> bool {
    let text = texts.join("\n").to_lowercase();
    words.iter().all(|word| text.contains(&word.to_lowercase()))
}

/// `a, b, c, d, e and 9 more`.
pub fn first_few(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(5).map(|item| item.as_ref().to_owned()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `a, b and c`.
pub fn enumerated<'a>(items: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    match Vec::from_iter(items).as_slice() {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        one_or_none => one_or_none.concat(),
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|half| char::from_digit(half.into(), 16))
        .collect()
}

/// A SHA-256 over a list of fields, in which field boundaries count.
#[derive(Default)]
pub struct Digest(Sha256);

impl Digest {
    pub fn add(&mut self, field: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((field.as_ref().len() as u64).to_le_bytes());
        self.0.update(field);
        self
    }

    pub(crate) fn full(&self) -> String {
        hex(&self.0.clone().finalize())
    }

    /// 80 bits, for names in paths: harnesses put those paths into every prompt.
    pub fn short(&self) -> String {
        hex(&self.0.clone().finalize()[..10])
    }
}
