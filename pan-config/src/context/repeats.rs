//! Text that is both in a layer and in the user's own files, and so reaches an agent twice.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};
use indexmap::IndexMap;

use super::blocks::{Fault, Template};
use super::layers::{Kind, Layer};
use super::markdown::with_newlines;
use super::prose::{Line, Prose};
use super::region;
use crate::harness::Harness;
use crate::harness::instructions::{Loaded, Reader, Roots};
use crate::home::Home;
use crate::scope::{Checkout, Scope};
use crate::sys::{disk, files};
use crate::text::{counted, without_bom};

/// Two texts may share fewer letters in a row by chance. In bytes, since a CJK letter says more.
const TELLING_LENGTH: usize = 24;
const QUOTED_CHARS: usize = 60;

/// A warning about one of the user's own files.
pub struct Repeat {
    pub file: Utf8PathBuf,
    pub fault: Fault,
}

/// Like [`of`], for the checkout that we are in, which may have its layer from the main one.
pub fn here(home: &Home, layer: &Layer, scope: &Scope) -> Result<Vec<Repeat>> {
    of(home, layer, scope.project_dir().as_deref().or(layer.root.as_deref()))
}

/// The files that repeat what their readers also get from `layer`, where it applies to the project
/// in `project_dir`. A layer or file that cannot be read or rendered has an error of its own, and none here.
pub(super) fn of(home: &Home, layer: &Layer, project_dir: Option<&Utf8Path>) -> Result<Vec<Repeat>> {
    let Ok(Some(source)) = layer.source() else { return Ok(Vec::new()) };
    let template = Template::parse(&source);
    let harnesses: Vec<_> = Harness::in_use(home).collect();
    let renders: Vec<_> = harnesses.iter().map(|harness| template.render(&[*harness])).collect();
    let texts: Vec<_> = renders.iter().map(|render| Prose::of(render)).collect();
    let passages: Vec<HashSet<_>> =
        texts.iter().map(|text| text.passages().map(|(_, letters)| letters).collect()).collect();

    // For each real path, the passages of each harness that reads it.
    let mut received: IndexMap<_, Vec<_>> = IndexMap::new();
    for (harness, passages) in
        harnesses.into_iter().zip(&passages).filter(|(_, passages)| !passages.is_empty())
    {
        let loaded = match (layer.kind, project_dir) {
            (Kind::Global, _) => global_files(harness, home)?,
            (Kind::Project, Some(dir)) => project_files(harness, home, dir)?,
            _ => Vec::new(),
        };
        for file in loaded.iter().filter(|file| !file.is_refused) {
            received.entry(files::real_path(&file.path)).or_default().push(passages);
        }
    }
    let repeat_in = |(file, passages): (Utf8PathBuf, Vec<_>)| {
        let own = region::blanked(&with_newlines(without_bom(&region::text_at(&file).ok()?))).ok()?;
        let own = Prose::of(&own);
        let lines = repeated_lines(&own, &passages);
        let first = lines.first()?;
        let message = format!(
            "the {} layer repeats {} of this file, so agents get that text twice, starting with \"{}\"; {}",
            layer.kind.name(),
            counted(lines.len(), "line"),
            shortened(first.text),
            next_step(home, layer, &file),
        );
        Some(Repeat { fault: Fault { line: first.number, error: false, message }, file })
    };
    Ok(received.into_iter().filter_map(repeat_in).collect())
}

/// The files from which `harness` gets some lines of the project's layer twice, if any.
pub fn in_two_regions(harness: Harness, home: &Home, scope: &Scope) -> Result<Option<[Utf8PathBuf; 2]>> {
    let Some(dir) = scope.project_dir() else { return Ok(None) };
    let loaded = project_files(harness, home, &dir)?;
    let mut first_seen = HashMap::new();
    for (position, file) in loaded.iter().enumerate() {
        let lines = region::content(&file.text).ok().flatten().unwrap_or_default().lines();
        for line in lines.filter(|line| line.contains(char::is_alphanumeric) && !line.starts_with(['`', '#']))
        {
            let first = *first_seen.entry(line).or_insert(position);
            if first != position {
                return Ok(Some([loaded[first].path.clone(), file.path.clone()]));
            }
        }
    }
    Ok(None)
}

fn global_files(harness: Harness, home: &Home) -> Result<Vec<Loaded>> {
    let file = harness.global_file(home, &harness.config_dir(home))?;
    harness.with_imports(home, &Roots::only("/".into()), Vec::from_iter(file))
}

fn project_files(harness: Harness, home: &Home, dir: &Utf8Path) -> Result<Vec<Loaded>> {
    let dir = files::real_path(dir);
    let roots = Roots::only(&dir);
    let scope = Scope { checkout: disk::or_passed_over(Checkout::around(&dir))?, dir, ..Scope::default() };
    let config_dir = harness.config_dir(home);
    let mut loaded =
        harness.project_files(&Reader { home, scope: &scope, roots: &roots, config_dir: &config_dir })?;
    loaded.retain(|file| roots.holding(&file.path).is_some());
    Ok(loaded)
}

/// None, if chance explains them.
fn repeated_lines<'a>(own: &'a Prose<'a>, passages: &[&HashSet<&str>]) -> Vec<&'a Line<'a>> {
    let mut is_repeated = vec![false; own.letters.len()];
    for (span, letters) in own.passages() {
        if passages.iter().any(|known| known.contains(letters)) {
            is_repeated[span].fill(true);
        }
    }
    let runs = is_repeated.chunk_by(|one, next| one == next);
    let is_telling: Vec<_> =
        runs.flat_map(|run| std::iter::repeat_n(run[0] && run.len() >= TELLING_LENGTH, run.len())).collect();
    let counts = |line: &&Line| {
        is_telling[line.span.clone()].contains(&true) || !is_repeated[line.span.clone()].contains(&false)
    };
    let lines: Vec<_> = own.lines.iter().filter(counts).collect();

    let rules = lines.iter().filter(|line| reads_as_rule(line));
    let different_rules: HashSet<_> = rules.map(|line| &own.letters[line.span.clone()]).collect();
    if is_telling.contains(&true) || different_rules.len() > 1 { lines } else { Vec::new() }
}

/// Unlike a command, a lone word or a label such as "For example:", which any text may have.
fn reads_as_rule(line: &Line) -> bool {
    !line.is_code && line.text.contains(' ') && !line.text.trim_end_matches(['*', '_']).ends_with(':')
}

fn next_step(home: &Home, layer: &Layer, file: &Utf8Path) -> String {
    let renders = Harness::synced().map(|harness| home.rendered_global(harness.name()));
    // Deleting the lines there would delete the only copy, or last until the next sync.
    if renders.chain([layer.file.clone()]).any(|ours| files::real_path(&ours) == file) {
        return "remove the import or link that leads a harness to this file".into();
    }
    format!("delete that text here, or in {}", layer.file)
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
