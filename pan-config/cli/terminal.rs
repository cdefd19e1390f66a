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
use pan_config::state::{Decision, on_or_off};
use pan_config::sys::process;
use pan_config::text::{printable, printable_json, printable_lines};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::wrap;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const RED: Style = AnsiColor::Red.on_default();

pub const INTERRUPTED: u8 = 130;

/// The columns before a labelled value.
const LABEL_WIDTH: usize = 15;
/// The fewest in which the last column of a table is worth reading.
const LEAST_ROOM: usize = 16;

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

    /// The lines that it takes beside a label.
    pub fn height(&self) -> usize {
        let lines = wrap::lines(&self.1, value_width());
        lines.iter().map(|line| line.width().div_ceil(value_width()).max(1)).sum()
    }

    pub fn into_text(self) -> String {
        self.1
    }

    pub fn decision(decision: Decision) -> Self {
        Self::new(if decision.enabled { GREEN } else { DIM }, decision.setting().word())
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
        for line in self.wrapped(&printable(&line.to_string()), 0) {
            self.emit(&format!("{style}{line}{style:#}\n"));
        }
    }

    fn columns(&self) -> Option<usize> {
        let is_on_stdout = self.held.is_none() && !self.leaves_stdout;
        if is_on_stdout { wrap::columns(std::io::stdout()) } else { wrap::columns(std::io::stderr()) }
    }

    fn wrapped<'a>(&self, text: &'a str, indent: usize) -> Vec<&'a str> {
        wrap::lines(text, self.columns().map_or(usize::MAX, |columns| columns - indent))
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
        self.cells(label, values.into_iter().map(Cell::plain));
    }

    /// The same, with styles.
    pub fn cells(&self, mut label: &str, values: impl IntoIterator<Item = Cell>) {
        for Cell(style, text) in values {
            for line in self.wrapped(&text, LABEL_WIDTH) {
                self.emit(&format!("  {DIM}{label:<12}{DIM:#} {style}{line}{style:#}\n"));
                label = "";
            }
        }
    }

    /// Aligned columns, under `headings` if there are any. The last one wraps.
    pub fn table(&self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        self.columns_of(headings, rows, |cell, _| cell);
    }

    /// The same, where the last column is cut to fit, unless it has a command.
    pub fn table_in_short(&self, headings: &[&str], rows: impl IntoIterator<Item = Vec<Cell>>) {
        self.columns_of(headings, rows, |cell, indent| {
            let room = wrap::layout_columns().saturating_sub(indent + 1);
            match cell {
                _ if wrap::has_command(&cell.1) => cell,
                _ if room < LEAST_ROOM && cell.0 == DIM => Cell::default(),
                _ => cell.cut_to(room.max(LEAST_ROOM)),
            }
        });
    }

    /// `fit` gets each cell of the last column, and the width of those before it.
    fn columns_of(
        &self,
        headings: &[&str],
        rows: impl IntoIterator<Item = Vec<Cell>>,
        fit: impl Fn(Cell, usize) -> Cell,
    ) {
        let headings =
            (!headings.is_empty()).then(|| headings.iter().map(|text| Cell::new(DIM, text)).collect());
        let rows: Vec<Vec<Cell>> = headings.into_iter().chain(rows).collect();
        let width =
            |column| rows.iter().filter_map(|row| Some(row.get::<usize>(column)?.1.width() + 2)).max();
        let widths: Vec<_> = (0..).map_while(width).collect();
        let indent: usize = widths.iter().rev().skip(1).sum();
        let room =
            self.columns().map_or(usize::MAX, |columns| columns.saturating_sub(indent).max(LEAST_ROOM));

        let mut table = String::new();
        for mut row in rows {
            let has_last = row.len() == widths.len();
            let Cell(last_style, last) =
                row.pop_if(|_| has_last).map(|cell| fit(cell, indent)).unwrap_or_default();
            let count =
                row.iter().rposition(|cell| !cell.1.is_empty() || !last.is_empty()).map_or(0, |at| at + 1);
            for (column, Cell(style, text)) in row.iter().enumerate().take(count) {
                let padding =
                    if column + 1 == count && last.is_empty() { 0 } else { widths[column] - text.width() };
                table += &format!("{style}{text}{style:#}{:padding$}", "");
            }
            let lines = wrap::lines(&last, room).join(&format!("\n{:indent$}", ""));
            table +=
                &if last.is_empty() { "\n".into() } else { format!("{last_style}{lines}{last_style:#}\n") };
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
    eprint(&labelled(YELLOW, "warning:", &printable(&warning.to_string())));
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
    let room = wrap::columns(std::io::stderr()).map_or(100, |columns| (columns - "error: ; ".len()).min(100));
    match hint_of(error).map(printable) {
        Some(hint) if message.len() + hint.len() <= room && !message.contains('\n') => {
            eprint(&labelled(RED, "error:", &format!("{message}; {hint}")));
        }
        Some(hint) => eprint(&(labelled(RED, "error:", &message) + &labelled(BOLD, "  hint:", &hint))),
        None => eprint(&labelled(RED, "error:", &message)),
    }
}

/// For stderr.
fn labelled(style: Style, label: &str, text: &str) -> String {
    let indent = label.len() + 1;
    let width = wrap::columns(std::io::stderr())
        .filter(|_| !text.contains('\n'))
        .map_or(usize::MAX, |it| it - indent);
    format!("{style}{label}{style:#} {}\n", wrap::lines(text, width).join(&format!("\n{:indent$}", "")))
}

/// An answer that exits 1, and is no failure.
#[derive(Debug)]
pub struct AlreadySaid;

impl Display for AlreadySaid {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("see above")
    }
}

pub fn fail(error: anyhow::Error) -> ExitCode {
    if !error.is::<AlreadySaid>() {
        complain(&error);
    }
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

/// What a screen has left beside a label.
pub fn value_width() -> usize {
    wrap::layout_columns() - LABEL_WIDTH
}

/// Prose, in lines that fit beside a label.
pub fn wrapped(text: &str) -> Vec<String> {
    wrap::lines(text, value_width()).into_iter().map(str::to_owned).collect()
}
