//! The questions that `pan` asks. Without a terminal, the answer to each is no.

use std::io::{IsTerminal, Write};
use std::process::{Command, Stdio};

use anyhow::{Result, anyhow, bail};
use inquire::{InquireError, MultiSelect, Select};
use pan_config::sys::process;
use pan_config::text::printable_lines;

use crate::app::Yes;
use crate::terminal::{BOLD, Terminal};

const ROWS_OF_A_LIST: usize = 15;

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
        text: Option<&dyn Fn() -> Result<String>>,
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

    pub fn agrees(&self, question: &str, text: Option<&dyn Fn() -> Result<String>>) -> Result<bool> {
        self.release_held();
        loop {
            anstream::eprint!(
                "{BOLD}{question}{BOLD:#} {}[y/N] ",
                if text.is_some() { "(r to read it) " } else { "" }
            );
            let mut answer = String::new();
            if std::io::stdin().read_line(&mut answer).unwrap_or(0) == 0 {
                anstream::eprintln!();
            }
            match (answer.trim().to_lowercase().as_str(), text) {
                ("r" | "read", Some(text)) => page(&printable_lines(&text()?)),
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

/// The position of the one that is chosen.
pub fn one_of(question: &str, options: Vec<String>) -> Result<usize> {
    Ok(Select::new(question, options).raw_prompt().map_err(explain)?.index)
}

/// The positions of those that are chosen. Typing narrows the list.
pub fn some_of(question: &str, options: Vec<String>) -> Result<Vec<usize>> {
    let prompt = MultiSelect::new(question, options)
        .with_page_size(ROWS_OF_A_LIST)
        .with_help_message("type to search, space to choose, → for all shown, enter to go on")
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
