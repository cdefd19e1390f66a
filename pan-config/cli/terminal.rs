//! All that `pan` prints. Text is escaped here, so a pack's control characters cannot get past.

use std::cell::RefCell;
use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;
use std::sync::Mutex;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, anyhow};
use pan_config::error::hint_of;
use pan_config::names::without_typed_secrets;
use pan_config::state::on_or_off;
use pan_config::sys::process;
use pan_config::text::{printable, printable_json, printable_lines};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

pub const INTERRUPTED: u8 = 130;

/// Text with one style.
#[derive(Default)]
pub struct Cell(Style, String);

impl Cell {
    pub fn new(style: Style, text: impl Display) -> Self {
        Self(style, printable(&text.to_string()).into_owned())
    }

    pub fn plain(text: impl Display) -> Self {
        Self::new(Style::new(), text)
    }

    /// Cuts it after at most `columns`, with an ellipsis. An accent stays with its letter.
    pub fn cut_to(self, columns: usize) -> Self {
        let Self(style, text) = self;
        let mut used = 0;
        for (start, grapheme) in text.grapheme_indices(true) {
            used += grapheme.width();
            if used > columns {
                return Self(style, format!("{}…", text[..start].trim_end()));
            }
        }
        Self(style, text)
    }

    pub fn into_text(self) -> String {
        self.1
    }

    pub fn state(enabled: bool) -> Self {
        Self::new(if enabled { GREEN } else { DIM }, on_or_off(enabled))
    }
}

pub struct Terminal {
    /// Under `--json`, the text so far. It is shown only if the user has to decide on it.
    held: Option<RefCell<String>>,
    /// Whether stdout belongs to a program that we are about to become.
    leaves_stdout: bool,
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { held: json.then(RefCell::default), leaves_stdout: false }
    }

    pub fn on_stderr() -> Self {
        Self { held: None, leaves_stdout: true }
    }

    pub fn is_json(&self) -> bool {
        self.held.is_some()
    }

    fn emit(&self, styled: &str) {
        match &self.held {
            Some(held) => held.borrow_mut().push_str(styled),
            None if self.leaves_stdout => eprint(styled),
            None => print(styled),
        }
    }

    /// The command's result, under `--json`.
    pub fn json(&self, value: &impl Serialize) -> Result<()> {
        if self.held.is_some() {
            print(&format!("{}\n", printable_json(&serde_json::to_string_pretty(value)?)));
        }
        Ok(())
    }

    pub fn say(&self, line: impl Display) {
        self.styled(Style::new(), line);
    }

    pub fn styled(&self, style: Style, line: impl Display) {
        self.emit(&format!("{style}{}{style:#}\n", printable(&line.to_string())));
    }

    /// A file's text, with its line breaks.
    pub fn text(&self, text: &str) {
        self.emit(&format!("{}\n", printable_lines(text).trim_end()));
    }

    pub fn diff(&self, diff: &str) {
        for line in printable_lines(diff).lines() {
            let style = match line.as_bytes() {
                [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
                [b'+', ..] => GREEN,
                [b'-', ..] => RED,
                [b'@', ..] => DIM,
                _ => Style::new(),
            };
            self.emit(&format!("{style}{line}{style:#}\n"));
        }
    }

    /// A labelled value, as in a preview.
    pub fn field(&self, label: &str, value: impl Display) {
        self.fields(label, [value]);
    }

    /// A label with a line for each value, or nothing if there is none.
    pub fn fields(&self, label: &str, values: impl IntoIterator<Item = impl Display>) {
        for (index, value) in values.into_iter().enumerate() {
            let label = if index == 0 { label } else { "" };
            self.emit(&format!("  {DIM}{label:<12}{DIM:#} {}\n", printable(&value.to_string())));
        }
    }

    /// Aligned columns, under `headings` if there are any.
    pub fn table(&self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        let headings =
            (!headings.is_empty()).then(|| headings.iter().map(|text| Cell::new(DIM, text)).collect());
        let rows: Vec<Vec<Cell>> = headings.into_iter().chain(rows).collect();
        let width = |column| rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.1.width())).max();
        let widths: Vec<_> = (0..).map_while(width).collect();
        let mut table = String::new();
        for row in &rows {
            let last = row.iter().rposition(|cell| !cell.1.is_empty()).unwrap_or(0);
            for (column, Cell(style, text)) in row.iter().enumerate().take(last + 1) {
                let padding = if column == last { 0 } else { widths[column] + 2 - text.width() };
                table += &format!("{style}{text}{style:#}{:padding$}", "");
            }
            table.push('\n');
        }
        self.emit(&table);
    }

    /// Under `--json`, shows the text so far, since the user has to decide on it.
    pub fn release_held(&self) {
        eprint(&self.held.as_ref().map(RefCell::take).unwrap_or_default());
    }
}

/// Writes text of our own to stdout. A reader that has left is no reason to stop half-way.
pub fn print(text: &str) {
    if let Err(error) = anstream::stdout().write_all(without_typed_secrets(text).as_bytes())
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        complain(&anyhow!("cannot write the output: {error}"));
        std::process::exit(1);
    }
}

/// After SIGHUP the terminal is gone, and `eprint!` would panic.
fn eprint(text: &str) {
    let _ = anstream::stderr().write_all(without_typed_secrets(text).as_bytes());
}

pub fn print_usage(usage: &clap::Error) {
    let text = usage.render().ansi().to_string();
    if usage.use_stderr() { eprint(&text) } else { print(&text) }
}

pub fn warn(warning: impl Display) {
    eprint(&format!("{YELLOW}warning:{YELLOW:#} {}\n", printable(&warning.to_string())));
}

/// For what several steps of one command may run into.
pub fn warn_once(warning: impl Display) {
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let warning = warning.to_string();
    if let Ok(mut said) = SAID.lock()
        && !said.contains(&warning)
    {
        warn(&warning);
        said.push(warning);
    }
}

pub fn complain(error: &anyhow::Error) {
    let message = format!("{error:#}");
    // Only a script's quoted output may take more lines, so that a name cannot pose as one of ours.
    let message = message.split("\n  | ").map(printable).collect::<Vec<_>>().join("\n  | ");
    let hint = match hint_of(error).map(printable) {
        Some(hint) if message.len() + hint.len() <= 100 && !message.contains('\n') => format!("; {hint}"),
        Some(hint) => format!("\n  {BOLD}hint:{BOLD:#} {hint}"),
        None => String::new(),
    };
    eprint(&format!("{RED}error:{RED:#} {message}{hint}\n"));
}

pub fn fail(error: anyhow::Error) -> ExitCode {
    complain(&error);
    ExitCode::from(if process::was_interrupted() { INTERRUPTED } else { 1 })
}

/// `a, b`, or `none`.
pub fn listed(items: &[impl AsRef<str>]) -> String {
    if items.is_empty() {
        "none".into()
    } else {
        items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ")
    }
}

/// What is left of 100 columns beside a label.
pub const VALUE_WIDTH: usize = 85;

/// Prose, in lines that fit beside a label.
pub fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < VALUE_WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.into()),
        }
    }
    lines
}
