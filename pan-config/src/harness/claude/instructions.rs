//! Claude Code reads its own three files in each directory from the working one up to `/`, and
//! what they import. It reads `AGENTS.md` only if none of those has content.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

use super::home::DEFAULT_DIR;
use crate::harness::installed::read_json;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Reader, Roots, all_of, has_content};
use crate::home::Home;
use crate::scope::{Checkout, Scope};
use crate::sys::{disk, files};

pub const NESTED_MD: &str = ".claude/CLAUDE.md";
pub const LOCAL_MD: &str = "CLAUDE.local.md";
const MAX_IMPORT_DEPTH: usize = 4;

pub fn project_files(&Reader { home, scope, roots, config_dir }: &Reader<'_>) -> Result<Vec<Loaded>> {
    // From a worktree inside its main checkout, only the personal file of that checkout is read.
    let main = scope.checkout.as_ref().and_then(Checkout::main);
    let is_passed_over = |dir: &Utf8Path| {
        !dir.starts_with(scope.root()) && main.as_ref().is_some_and(|main| dir.starts_with(main))
    };
    let global = home.user().join(DEFAULT_DIR).join(CLAUDE_MD);
    let own_in = |dirs: &[&Utf8Path]| {
        let mut paths = Vec::new();
        for dir in dirs {
            let names: &[_] =
                if is_passed_over(dir) { &[LOCAL_MD] } else { &[CLAUDE_MD, NESTED_MD, LOCAL_MD] };
            paths.extend(names.iter().map(|name| dir.join(name)).filter(|path| *path != global));
        }
        all_of(paths, |path| Ok(roots.load(path)?.filter(|file| has_content(&file.text))))
    };

    let (inside, outside): (Vec<_>, Vec<_>) =
        scope.dir.ancestors().partition(|dir| roots.holding(dir).is_some());
    let own = own_in(&inside)?;
    if own.is_empty() {
        let dirs = inside.into_iter().filter(|dir| !is_passed_over(dir));
        let fallbacks = all_of(dirs, |dir| roots.load(dir.join(AGENTS_MD)))?;
        let is_hidden = !fallbacks.is_empty() && !own_in(&outside)?.is_empty();
        return Ok(if is_hidden { Vec::new() } else { fallbacks });
    }
    with_imports(home, roots, own, |path| {
        Ok(path.starts_with(&scope.dir) || allows_outside_imports(home, scope, config_dir)?)
    })
}

/// `loaded`, and the project's files that they import in turn.
pub fn with_imports(
    home: &Home,
    roots: &Roots,
    mut loaded: Vec<Loaded>,
    is_allowed: impl Fn(&Utf8Path) -> Result<bool>,
) -> Result<Vec<Loaded>> {
    let mut searched = 0;
    for _ in 0..MAX_IMPORT_DEPTH {
        let named: Vec<_> = loaded[searched..].iter().flat_map(|file| imports(home, file)).collect();
        searched = loaded.len();
        for path in named.iter().map(|path| files::real_path(path)) {
            let is_new = loaded.iter().all(|file| file.path != path);
            if is_new && roots.holding(&path).is_some() && is_allowed(&path)? {
                let text = disk::or_passed_over(disk::read_lossy(&path))?.unwrap_or_default();
                loaded.push(Loaded::new(path, text));
            }
        }
    }
    Ok(loaded)
}

/// Each `@path` in the prose of `file` that names a Markdown file. Code and comments hold none.
fn imports(home: &Home, file: &Loaded) -> Vec<Utf8PathBuf> {
    fn named(word: &str) -> Option<&str> {
        let path = word.strip_prefix('@')?.split('#').next()?;
        Some(path.trim_end_matches(|c: char| c.is_ascii_punctuation())).filter(|path| path.ends_with(".md"))
    }
    let (mut paths, mut in_code) = (Vec::new(), false);
    if !file.text.contains('@') {
        return paths;
    }
    for event in TextMergeStream::new(Parser::new(&file.text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if !in_code => {
                let named = text.split_whitespace().filter_map(named);
                paths.extend(named.map(|path| file.path.with_file_name("").join(home.expand(path))));
            }
            _ => {}
        }
    }
    paths
}

/// An import from outside the working directory counts only once the user has approved of those.
fn allows_outside_imports(home: &Home, scope: &Scope, config_dir: &Utf8Path) -> Result<bool> {
    let is_moved = config_dir != home.user().join(DEFAULT_DIR);
    let file = if is_moved { config_dir } else { home.user() }.join(".claude.json");
    let state = disk::or_passed_over(read_json(&file))?;
    let project = scope.checkout.as_ref().map_or_else(|| scope.dir.clone(), Checkout::project_root);
    Ok(state["projects"][project.as_str()]["hasClaudeMdExternalIncludesApproved"] == true)
}
