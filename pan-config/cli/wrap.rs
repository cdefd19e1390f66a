//! Fitting text to the terminal.

use unicode_width::UnicodeWidthStr;

/// What a screen is laid out for where nothing wraps, and at most.
const USUAL_COLUMNS: usize = 100;
const LEAST_COLUMNS: usize = 40;

/// With which a command starts, in a sentence. The first two are ours.
const PROGRAMS: [&str; 7] = ["pan", "pan-launch", "cd", "cp", "rm", "export", "fish_add_path"];
/// The same for programs that prose names too.
const PHRASES: [&str; 4] = ["claude plugin ", "codex plugin ", "npm install ", "npx skills "];

/// `None` for a pipe or a file, whose reader wants each line whole.
pub fn columns(stream: impl std::os::fd::AsFd) -> Option<usize> {
    let asked_for = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(stream).map(|(width, _)| usize::from(width.0));
    asked_for.or_else(measured).map(|columns| columns.max(LEAST_COLUMNS))
}

/// The width that decides how much a screen shows.
pub fn layout_columns() -> usize {
    columns(std::io::stdout()).map_or(USUAL_COLUMNS, |columns| columns.min(USUAL_COLUMNS))
}

/// `text` in lines of at most `width`. A word or a command that is wider has a line to itself.
pub fn lines(text: &str, width: usize) -> Vec<&str> {
    if text.width() <= width {
        return vec![text];
    }
    let mut lines = Vec::new();
    let (mut start, mut end) = (0, 0);
    for next in breaks(text).chain([text.len()]) {
        if text[start..next].width() > width && !text[start..end].trim().is_empty() {
            lines.push(&text[start..end]);
            start = end + 1;
        }
        end = next;
    }
    lines.push(&text[start..]);
    lines
}

pub fn has_command(text: &str) -> bool {
    text.split(' ').any(|word| PROGRAMS[..2].contains(&word))
}

/// The position of each space that is not inside a command. That ends with its clause.
fn breaks(text: &str) -> impl Iterator<Item = usize> {
    let (mut is_in_command, mut start) = (false, 0);
    text.match_indices(' ').filter_map(move |(at, _)| {
        let word = &text[start..at];
        is_in_command |= PHRASES.iter().any(|phrase| text[start..].starts_with(phrase));
        start = at + 1;
        is_in_command |= PROGRAMS.contains(&word.trim_start_matches('('));
        is_in_command &= word == "." || !word.ends_with([',', ';', '.', ')']);
        (!is_in_command).then_some(at)
    })
}

#[cfg(test)]
mod tests {
    use super::lines;

    #[test]
    fn prose_wraps_at_spaces_and_a_command_stays_whole() {
        assert_eq!(lines("one two three four", 9), ["one two", "three", "four"]);
        assert_eq!(
            lines("to see it, run pan allow a@b --yes; or not", 22),
            ["to see it, run", "pan allow a@b --yes;", "or not"]
        );
        assert_eq!(lines("run pan skills set --project . on", 8), ["run", "pan skills set --project . on"]);
        assert_eq!(lines("  indented-and-long x", 8), ["  indented-and-long", "x"]);
        assert_eq!(lines("", 8), [""]);
    }
}
