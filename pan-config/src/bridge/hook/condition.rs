//! A hook's `if`: one permission rule, such as `Bash(git push *)` or `Edit(*.ts)`.
//!
//! Where it cannot be told whether a rule holds, it does, and the hook decides.

use camino::Utf8Path;
use serde_json::Value;
use wildmatch::WildMatchPattern;

use crate::sys::env;

type Pattern = WildMatchPattern<'*', '\0'>;

/// Words of the shell that come before a command's name.
const KEYWORDS: &[&str] = &["!", "{", "if", "then", "elif", "else", "while", "until", "do", "time"];
/// Programs that run one of their arguments.
const WRAPPERS: &[&str] = &["command", "env", "eval", "exec", "nice", "nohup", "stdbuf", "timeout", "xargs"];

/// `input` is the hook's own, and `dir` where it runs.
pub fn holds(rule: &str, input: &Value, dir: &Utf8Path) -> bool {
    let Some(name) = input["tool_name"].as_str() else { return false };
    let (tool, pattern) = match rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, pattern)) => (tool, pattern),
        None => (rule, ""),
    };
    if !Pattern::new(tool).matches(name) {
        return false;
    }

    let argument = |key: &str| input["tool_input"][key].as_str();
    match (name, pattern) {
        (_, "" | "*") => true,
        ("Bash", _) => argument("command").is_none_or(|line| may_run(line, pattern)),
        ("Read" | "Write" | "Edit", _) => argument("file_path").is_none_or(|path| covers(pattern, path, dir)),
        ("Skill", _) => argument("skill").is_none_or(|skill| starts_as(pattern, skill)),
        ("Agent", _) => argument("subagent_type").is_none_or(|agent| starts_as(pattern, agent)),
        _ => true,
    }
}

fn may_run(line: &str, pattern: &str) -> bool {
    let names_more_than_program = pattern.trim_end_matches([':', ' ', '*']).contains(' ');
    if names_more_than_program && line.contains(['$', '`']) {
        return true;
    }
    let Some(commands) = commands(line) else { return true };

    for command in commands {
        let is_prelude = |word: &&str| KEYWORDS.contains(word) || word.contains('=');
        let words: Vec<_> = command.iter().map(String::as_str).skip_while(is_prelude).collect();
        let Some(program) = words.first() else { continue };
        if program.contains('$') {
            return true;
        }

        let starts = if WRAPPERS.contains(program) { words.len() } else { 1 };
        if (0..starts).any(|start| starts_as(pattern, &words[start..].join(" "))) {
            return true;
        }
    }
    false
}

/// `git *` and `git:*` also match a bare `git`.
fn starts_as(pattern: &str, command: &str) -> bool {
    match pattern.strip_suffix(":*").or(pattern.strip_suffix(" *")) {
        Some(start) => Pattern::new(&format!("{start} *")).matches(&format!("{command} ")),
        None => Pattern::new(pattern).matches(command),
    }
}

/// The words of each simple command, without quotes and redirections. `None` if `line` is beyond this reader.
fn commands(line: &str) -> Option<Vec<Vec<String>>> {
    let mut commands = Vec::new();
    let mut words = Vec::new();
    let mut word = String::new();
    let mut is_redirected = false;

    let mut chars = line.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => word.extend(chars.next().filter(|escaped| *escaped != '\n')),
            '\'' | '"' => word += &quoted(&mut chars, c)?,
            // A comment or a here-document may hold a lone quote.
            '#' if word.is_empty() => return None,
            '<' if chars.peek() == Some(&'<') => return None,
            '<' | '>' => {
                if !is_redirected && !word.bytes().all(|byte| byte.is_ascii_digit()) {
                    words.push(word.clone());
                }
                word.clear();
                chars.next_if_eq(&'&');
                is_redirected = true;
            }
            ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '`' => {
                if !word.is_empty() && !std::mem::take(&mut is_redirected) {
                    words.push(word.clone());
                }
                word.clear();
                if !matches!(c, ' ' | '\t') {
                    commands.push(std::mem::take(&mut words));
                    is_redirected = false;
                }
            }
            _ => word.push(c),
        }
    }
    (words.is_empty() && word.is_empty()).then_some(commands)
}

/// The text up to the closing `quote`. `None` if there is none, or if the text runs a command.
fn quoted(chars: &mut impl Iterator<Item = char>, quote: char) -> Option<String> {
    let mut text = String::new();
    loop {
        match (chars.next()?, quote) {
            (c, _) if c == quote => return Some(text),
            ('\\', '"') => text.push(chars.next()?),
            ('`', '"') => return None,
            ('(', '"') if text.ends_with('$') => return None,
            (c, _) => text.push(c),
        }
    }
}

/// As in `.gitignore`, where `//` starts at the root of the disk and `~/` at home.
fn covers(pattern: &str, path: &str, dir: &Utf8Path) -> bool {
    let whole = if let Some(rest) = pattern.strip_prefix("//") {
        format!("/{rest}")
    } else if let Some(rest) = pattern.strip_prefix("~/") {
        format!("{}/{rest}", env::variable("HOME").unwrap_or_default())
    } else if pattern.trim_end_matches('/').contains('/') {
        format!("{dir}/{}", pattern.trim_start_matches("./"))
    } else {
        format!("**/{pattern}")
    };

    let segments =
        |text: &'_ str| text.split('/').filter(|it| !it.is_empty()).map(str::to_owned).collect::<Vec<_>>();
    pattern.contains(['[', '{']) || leads_to(&segments(&whole), &segments(path))
}

/// Whether `pattern` matches `path` or a directory above it.
fn leads_to(pattern: &[String], path: &[String]) -> bool {
    match (pattern, path) {
        ([], _) => true,
        ([any, rest @ ..], _) if any == "**" => {
            (0..=path.len()).any(|skipped| leads_to(rest, &path[skipped..]))
        }
        ([first, rest @ ..], [name, below @ ..]) => {
            wildmatch::WildMatch::new(first).matches(name) && leads_to(rest, below)
        }
        (_, []) => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_rule_holds_for_any_command_of_a_line_and_in_doubt() {
        for (pattern, line, expected) in [
            ("git *", "git", true),
            ("git *", "gitk", false),
            ("git push:*", "A=b git 'push' -f", true),
            ("git push", "npm test && git push 2>&1 >log", true),
            ("git push *", "git pull; echo git push", false),
            ("git push *", "echo $(date)", true),
            ("rm *", "echo $(date) 'x; rm y'", false),
            ("rm *", "echo $(rm x)", true),
            ("rm *", "echo \"$(rm x)\"", true),
            ("rm *", "cat <(rm x)", true),
            ("rm *", "if true; then >log rm x; fi", true),
            ("rm *", "timeout 5 rm x", true),
            ("rm *", "$TOOL x", true),
            ("rm *", "true # it's\nrm x # that's it", true),
            ("rm *", "echo 'open", true),
            ("rm *", "rm x \\", true),
        ] {
            let input = json!({"tool_name": "Bash", "tool_input": {"command": line}});
            assert_eq!(
                holds(&format!("Bash({pattern})"), &input, "/p".into()),
                expected,
                "{pattern} on {line}"
            );
        }
    }

    #[test]
    fn a_rule_holds_for_its_own_tool_and_paths() {
        for (rule, path, expected) in [
            ("Edit", "/p/a", true),
            ("Write", "/p/a", false),
            ("Edit(*.ts)", "/p/src/a.ts", true),
            ("Edit(*.ts)", "/p/a.tsx", false),
            ("Edit(src/**)", "/p/src/a/b", true),
            ("Edit(src/**)", "/p/lib/src/a", false),
            ("Edit(**/src/**)", "/p/lib/src/a", true),
            ("Edit(/docs/*.md)", "/p/docs/a.md", true),
            ("Edit(//etc/**)", "/etc/hosts", true),
        ] {
            let input = json!({"tool_name": "Edit", "tool_input": {"file_path": path}});
            assert_eq!(holds(rule, &input, "/p".into()), expected, "{rule} on {path}");
        }
    }
}
