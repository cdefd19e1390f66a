//! Whether the scripts that a plugin's hooks and servers start are there, and can be run.

use anyhow::Result;
use serde_json::Value;

use crate::model::{PartKind, Plugin, Tree};
use crate::names::path::{inside, join, leaf};
use crate::skill::links::PLUGIN_ROOT;

const ROOTS: [&str; 4] = [PLUGIN_ROOT, "$CLAUDE_PLUGIN_ROOT", "${PLUGIN_ROOT}", "$PLUGIN_ROOT"];
/// Words that may stand before the program.
const PREFIXES: [&str; 10] = ["exec", "env", "command", "nohup", "time", "if", "then", "else", "do", "!"];
#[rustfmt::skip]
const INTERPRETERS: [&str; 12] =
    ["sh", "bash", "dash", "zsh", "source", ".", "node", "python", "python3", "ruby", "perl", "pwsh"];
const EXTENSIONS: [&str; 10] = ["sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "ps1"];

/// Each script that would not start: its path in the repository, and why.
pub fn faults(tree: &Tree, plugin: &Plugin) -> Result<Vec<(String, String)>> {
    let mut faults = Vec::new();
    for (kind, part) in &plugin.parts {
        for script in scripts_of(*kind, part) {
            if let Some((path, why)) = script.fault(tree, &plugin.root)? {
                let fault = (path, format!("the {} of {} start it, but {why}", kind.plural(), plugin.name));
                if !faults.contains(&fault) {
                    faults.push(fault);
                }
            }
        }
    }
    Ok(faults)
}

struct Script {
    written: String,
    /// It is started by itself, and not by an interpreter.
    is_program: bool,
}

impl Script {
    fn fault(&self, tree: &Tree, root: &str) -> Result<Option<(String, String)>> {
        let in_plugin = ROOTS.iter().find_map(|root| self.written.strip_prefix(root)?.strip_prefix('/'));
        let path = in_plugin.unwrap_or(&self.written);
        // Only a launch knows what these stand for.
        if path.contains(['$', '*', '?', '{', ':']) || path.starts_with(['/', '~', '@']) {
            return Ok(None);
        }

        let file = inside(root, path);
        let why = match &file {
            _ if in_plugin.is_none() && !path.contains('/') && self.is_program => return Ok(None),
            _ if in_plugin.is_none() => {
                format!("it is looked for in the user's project; begin its path with {PLUGIN_ROOT}/")
            }
            Some(dir) if tree.is_dir(dir) && !self.is_program => return Ok(None),
            Some(file) if tree.is_file(file) => {
                if !self.is_program || tree.open(file)?.1 {
                    return Ok(None);
                }
                "it is not executable; run chmod +x on it".into()
            }
            _ => "the plugin has no such file".into(),
        };
        Ok(Some((file.unwrap_or_else(|| join(root, path)), why)))
    }
}

/// Every part spells a command in the same way, at whatever depth.
fn scripts_of(kind: PartKind, value: &Value) -> Vec<Script> {
    let Some(command) = value["command"].as_str() else {
        let inner: Vec<_> = match value {
            Value::Array(items) => items.iter().collect(),
            Value::Object(fields) => fields.values().collect(),
            _ => Vec::new(),
        };
        let mut scripts: Vec<_> = inner.into_iter().flat_map(|inner| scripts_of(kind, inner)).collect();
        for module in value["modules"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            scripts.push(Script { written: format!("{PLUGIN_ROOT}/hooks/{module}"), is_program: false });
        }
        return scripts;
    };

    let has_shell = value["args"].is_null() && !matches!(kind, PartKind::McpServers | PartKind::LspServers);
    if has_shell {
        return scripts_in_line(command);
    }
    let args = value["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut scripts = scripts_in(&[command].into_iter().chain(args).map(str::to_owned).collect::<Vec<_>>());
    if value["cwd"].is_string() {
        scripts.retain(|script| script.written.starts_with('$'));
    }
    scripts
}

fn scripts_in_line(line: &str) -> Vec<Script> {
    let mut scripts = Vec::new();
    let mut has_moved = false;
    for words in commands_in(line) {
        has_moved |= words.first().is_some_and(|program| program == "cd");
        scripts.extend(scripts_in(&words).into_iter().filter(|it| !has_moved || it.written.starts_with('$')));
    }
    scripts
}

/// The program of one command, and those of its arguments that are scripts.
fn scripts_in(words: &[String]) -> Vec<Script> {
    let start = words.iter().position(|word| !word.contains('=') && !PREFIXES.contains(&word.as_str()));
    let Some((program, args)) = start.and_then(|start| words[start..].split_first()) else {
        return Vec::new();
    };
    let is_interpreter = INTERPRETERS.contains(&leaf(program));
    let mut scripts = vec![Script { written: program.clone(), is_program: true }];

    if let [flag, line, ..] = args
        && is_interpreter
        && program.ends_with("sh")
        && flag == "-c"
    {
        scripts.extend(scripts_in_line(line));
        return scripts;
    }
    for (index, arg) in args.iter().enumerate() {
        let is_run = is_interpreter && index == 0 && !arg.starts_with('-');
        let has_extension = arg.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.contains(&end));
        if is_run || (has_extension && ROOTS.iter().any(|root| arg.starts_with(root))) {
            scripts.push(Script { written: arg.clone(), is_program: false });
        }
    }
    scripts
}

/// The words of each command in a shell's line, without their quotes, and up to any redirection.
fn commands_in(line: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut quote, mut is_redirected) = (None, false);
    let mut characters = line.chars().chain(['\n']);
    while let Some(c) = characters.next() {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '\\') => word.extend(characters.next()),
            (None, ' ' | '\t' | '<' | '>' | ';' | '&' | '|' | '\n') => {
                if !word.is_empty() && !is_redirected {
                    words.push(word.clone());
                }
                word.clear();
                is_redirected |= matches!(c, '<' | '>');
                if matches!(c, ';' | '&' | '|' | '\n') {
                    commands.push(std::mem::take(&mut words));
                    is_redirected = false;
                }
            }
            _ => word.push(c),
        }
    }
    commands
}
