//! `pan shell-init`: aliases that put the launcher in front of what the user already types.
//!
//! Only the shell knows its aliases. Where it has one, our script calls back with the definition.

use anyhow::Result;
use clap::Args;
use pan_config::harness::Harness;
use pan_config::manage::install::{self, Route};
use pan_config::sys::programs::LAUNCHER;

use crate::app::App;
use crate::shell::Shell;
use crate::terminal;

/// Words after which the shell, or a program, runs the next word.
const PREFIXES: &[&str] =
    &["caffeinate", "command", "env", "exec", "nice", "nocorrect", "noglob", "nohup", "time"];

#[derive(Args)]
pub struct ShellInit {
    shell: Shell,
    /// Print only the alias of this harness, built on its present definition
    #[arg(long, hide = true, requires = "definition")]
    wrap: Option<Harness>,
    /// That alias or function, as the shell prints it
    #[arg(long, hide = true, requires = "wrap", allow_hyphen_values = true)]
    definition: Option<String>,
}

impl ShellInit {
    pub fn run(self, app: &App) -> Result<()> {
        // A home that cannot be written costs the copy, and not the aliases.
        let launcher = install::lasting_launcher(&app.home).or_else(|_| install::launcher())?;
        let script = Script { shell: self.shell, launcher: self.shell.quote(launcher.as_str()) };
        if let Some((harness, definition)) = self.wrap.zip(self.definition) {
            script.print_wrapped(app, harness, &definition);
            return Ok(());
        }
        let pan = self.shell.quote(&install::own_command()?.to_string_lossy());
        for harness in Harness::all().filter(|harness| harness.is_expected(&app.home)) {
            terminal::print(&script.define_or_wrap(harness, &pan));
        }
        Ok(())
    }
}

struct Script {
    shell: Shell,
    /// Quoted for the shell.
    launcher: String,
}

impl Script {
    fn define_or_wrap(&self, harness: Harness, pan: &str) -> String {
        let alias = self.alias(harness, &format!("{} {harness}", self.launcher));
        let wrap = format!("command {pan} shell-init {} --wrap {harness} --definition", self.shell.name());
        match self.shell {
            Shell::Bash | Shell::Zsh => format!(
                "if alias {harness} >/dev/null 2>&1 || typeset -f {harness} >/dev/null 2>&1; then\n  \
                 eval \"$({wrap} \"$(alias {harness} 2>/dev/null || typeset -f {harness})\")\";\n\
                 else\n  {alias};\nfi;\n"
            ),
            Shell::Fish => format!(
                "if functions --query {harness}\n  \
                 {wrap} (functions {harness} | string collect) | source\n\
                 else\n  {alias}\nend\n"
            ),
        }
    }

    fn alias(&self, harness: Harness, command: &str) -> String {
        let separator = if self.shell == Shell::Fish { ' ' } else { '=' };
        format!("alias {harness}{separator}{}", self.shell.quote(command))
    }

    /// A definition that we cannot see through stays as it is, and so keeps working.
    fn print_wrapped(&self, app: &App, harness: Harness, definition: &str) {
        let command = match self.shell {
            Shell::Bash | Shell::Zsh => alias_command(harness, definition),
            Shell::Fish => function_command(definition),
        };
        if let Some(wrapped) = command.and_then(|command| self.through_launcher(harness, &command)) {
            terminal::print(&format!("{}\n", self.alias(harness, &wrapped)));
        } else if !definition.contains(LAUNCHER) && !Route::of(&app.home, harness).through_launcher {
            terminal::warn(format_args!(
                "your own {harness} alias or function is kept, and gets no packs; put {LAUNCHER} before the program in it"
            ));
        }
    }

    /// `command`, with the launcher in front of the program that it ends in.
    fn through_launcher(&self, harness: Harness, command: &str) -> Option<String> {
        let words = words(command);
        let start = words.iter().rposition(|word| ends_command(word.text)).map_or(0, |index| index + 1);
        let index = start + words[start..].iter().position(|word| !is_prefix(word.text))?;
        let program = &words[index];
        let (before, from_program) = command.split_at(program.start);
        let path = unquote(program.text);
        let name = path.rsplit('/').next()?;
        let launcher = &self.launcher;
        if name == LAUNCHER {
            return Some(format!("{before}{launcher}{}", &from_program[program.text.len()..]));
        }
        if name == harness.name() {
            return Some(format!("{before}{launcher} {from_program}"));
        }
        // Our flags come first, which suits `claude-nightly --verbose` but not `npx some-package`.
        let is_variant =
            name.strip_prefix(harness.name()).is_some_and(|rest| rest.starts_with(['-', '.', '_']));
        let is_alone = words.len() == 1 && path.contains('/');
        (is_variant || is_alone).then(|| format!("{before}{launcher} --harness {harness} {from_program}"))
    }
}

/// From `alias name='command'`, as bash prints it, or zsh without the first word.
fn alias_command(harness: Harness, definition: &str) -> Option<String> {
    let quoted = definition.trim_start_matches("alias ").strip_prefix(harness.name())?.strip_prefix('=')?;
    (!quoted.starts_with("$'") && !quoted.contains('\n')).then(|| unquote(quoted))
}

/// From a fish function of one line, which is what its `alias` makes.
fn function_command(definition: &str) -> Option<String> {
    let lines = definition.lines().map(str::trim);
    let lines: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let [_header, body, "end"] = lines[..] else { return None };
    body.strip_suffix(" $argv").map(str::to_owned)
}

struct Word<'a> {
    start: usize,
    /// Still quoted.
    text: &'a str,
}

/// Splits at white space outside quotes and parentheses.
fn words(command: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut depth = 0;
    let mut characters = command.char_indices().chain([(command.len(), ' ')]);
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' if quote != Some('\'') => drop(characters.next()),
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => {}
            '\'' | '"' | '`' => quote = Some(character),
            '(' => depth += 1,
            ')' => depth -= 1,
            ' ' | '\t' if depth == 0 => {
                if index > start {
                    words.push(Word { start, text: &command[start..index] });
                }
                start = index + 1;
            }
            _ => {}
        }
    }
    words
}

fn unquote(word: &str) -> String {
    let mut text = String::new();
    let mut quote = None;
    let mut characters = word.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' if quote.is_none() => text.extend(characters.next()),
            '\'' | '"' if quote.is_none() => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            _ => text.push(character),
        }
    }
    text
}

fn ends_command(word: &str) -> bool {
    word.ends_with([';', '&', '|'])
}

/// An assignment, or one of [`PREFIXES`].
fn is_prefix(word: &str) -> bool {
    let is_variable = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    PREFIXES.contains(&word) || word.split_once('=').is_some_and(|(name, _)| is_variable(name))
}
