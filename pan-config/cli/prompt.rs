//! The questions that `pan` asks. Without a terminal, the answer to each is no.

use std::io::{BufRead, IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};
use camino::Utf8Path;
use inquire::{InquireError, MultiSelect, Select};
use nix::sys::termios::{LocalFlags, SetArg, SpecialCharacterIndices, tcgetattr, tcsetattr};
use pan_config::error::{Hint, problem};
use pan_config::sys::process;
use pan_config::text::{printable, printable_lines};

use crate::app::Yes;
use crate::terminal::{BOLD, Terminal};

const ROWS_OF_A_LIST: usize = 15;
const CTRL_C: u8 = 3;

/// A text that the user can page through before they answer.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// The answer that shows it. Its first letter will do.
    word: &'static str,
    purpose: &'static str,
    text: &'a dyn Fn() -> Result<String>,
}

impl<'a> Reading<'a> {
    pub fn of_files(text: &'a dyn Fn() -> Result<String>) -> Option<Self> {
        Some(Self { word: "read", purpose: "to read it", text })
    }

    pub fn of_diff(text: &'a dyn Fn() -> Result<String>) -> Option<Self> {
        Some(Self { word: "diff", purpose: "for the whole diff", text })
    }
}

pub fn is_possible() -> bool {
    std::io::stdin().is_terminal()
}

impl Terminal {
    /// Succeeds only with consent. `action` completes "re-run with --yes to …".
    pub fn confirm(&self, yes: Yes, question: &str, action: impl std::fmt::Display) -> Result<()> {
        self.confirm_after_reading(yes, question, action, None)
    }

    /// Like [`Self::confirm`], where the user may first page through `text`.
    pub fn confirm_after_reading(
        &self,
        Yes { yes }: Yes,
        question: &str,
        action: impl std::fmt::Display,
        text: Option<Reading<'_>>,
    ) -> Result<()> {
        if yes {
            return Ok(());
        }
        self.release_held();
        if !is_possible() {
            bail!("Not written: re-run with --yes to {action}.");
        }
        self.agrees(question, text)?
            .then_some(())
            .ok_or_else(|| anyhow!("Not written: answer y to {action}."))
    }

    pub fn agrees(&self, question: &str, text: Option<Reading<'_>>) -> Result<bool> {
        self.release_held();
        loop {
            let offer = text.map(|it| format!("({} {}) ", &it.word[..1], it.purpose)).unwrap_or_default();
            anstream::eprint!("{BOLD}{}{BOLD:#} {offer}[y/N] ", printable(question));
            let mut answer = String::new();
            if std::io::stdin().read_line(&mut answer).unwrap_or(0) == 0 {
                anstream::eprintln!();
            }
            match (answer.trim().to_lowercase().as_str(), text) {
                (answer, Some(Reading { word, text, .. })) if answer == word || answer == &word[..1] => {
                    page(&printable_lines(&text()?));
                }
                (answer, _) => return Ok(matches!(answer, "y" | "yes")),
            }
        }
    }
}

fn page(text: &str) {
    let script = r#"eval "${PAGER:-$(command -v less || command -v more || echo cat)}" >&2"#;
    let paged =
        Command::new("sh").args(["-c", script]).stdin(Stdio::piped()).spawn().and_then(|mut pager| {
            // A reader who quits early closes the pipe.
            let _ = pager.stdin.take().map(|mut pipe| pipe.write_all(text.as_bytes()));
            pager.wait()
        });
    if !paged.is_ok_and(|status| status.success()) {
        anstream::eprintln!("{text}");
    }
}

pub fn open_in_editor(file: &Utf8Path) -> Result<()> {
    let named = |variable| std::env::var(variable).ok().filter(|editor| !editor.trim().is_empty());
    let editor = named("VISUAL").or_else(|| named("EDITOR")).unwrap_or("nano".into());

    // As git does, so that `code --wait` works.
    let status = Command::new("sh").args(["-c", &format!("{editor} \"$1\""), "sh", file.as_str()]).status();
    if !status.hint("check that sh is on PATH")?.success() {
        bail!(problem(format_args!("the editor {editor} failed on {file}"), "set EDITOR to one that works"));
    }
    Ok(())
}

/// Empty at the end of the input too.
pub fn line(question: &str) -> Result<String> {
    anstream::eprint!("{BOLD}{}{BOLD:#} ", printable(question));
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer)? == 0 {
        anstream::eprintln!();
    }
    Ok(answer.trim().to_owned())
}

/// Like [`line`], without showing what is typed.
pub fn secret(question: &str) -> Result<String> {
    let mut stdin = std::io::stdin().lock();
    let usual = tcgetattr(&stdin)?;

    // As a signal, Ctrl-C would end us with the echo still off. So it ends the line instead.
    let mut hidden = usual.clone();
    hidden.local_flags.remove(LocalFlags::ECHO | LocalFlags::ISIG);
    hidden.control_chars[SpecialCharacterIndices::VEOL as usize] = CTRL_C;
    tcsetattr(&stdin, SetArg::TCSAFLUSH, &hidden)?;

    anstream::eprint!("{BOLD}{}{BOLD:#} ", printable(question));
    let typed = stdin.fill_buf().map(<[u8]>::to_vec);
    // This also drops any further lines of a paste, which the shell would run.
    tcsetattr(&stdin, SetArg::TCSAFLUSH, &usual)?;
    anstream::eprintln!();

    let typed = typed?;
    stdin.consume(typed.len());
    if typed.ends_with(&[CTRL_C]) {
        return Err(explain(InquireError::OperationInterrupted));
    }
    Ok(String::from_utf8(typed)?.trim().to_owned())
}

/// The position of the one that is chosen.
pub fn one_of(question: &str, options: Vec<String>) -> Result<usize> {
    Ok(Select::new(question, options).raw_prompt().map_err(explain)?.index)
}

/// The positions of those that are chosen. Typing narrows the list to what `is_found` by those words.
pub fn some_of(
    question: &str,
    options: Vec<String>,
    is_found: impl Fn(usize, &[String]) -> bool,
) -> Result<Vec<usize>> {
    let in_order = |typed: &str, _: &String, _: &str, at: usize| {
        let words: Vec<_> = typed.split([' ', ',']).map(str::to_owned).collect();
        is_found(at, &words).then(|| -(at as i64))
    };
    let prompt = MultiSelect::new(question, options)
        .with_scorer(&in_order)
        .with_page_size(ROWS_OF_A_LIST)
        .with_help_message("type to search (a,b for both); space to choose, → for all, enter to go on")
        .with_formatter(&|chosen| format!("{} chosen", chosen.len()));
    Ok(prompt.raw_prompt().map_err(explain)?.iter().map(|option| option.index).collect())
}

fn explain(error: InquireError) -> anyhow::Error {
    match error {
        InquireError::OperationCanceled => anyhow!("Not written: nothing was chosen."),
        InquireError::OperationInterrupted => {
            process::interrupt();
            anyhow!("interrupted")
        }
        other => other.into(),
    }
}
