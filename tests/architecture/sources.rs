//! The source files of one program, and which of them each one uses.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

/// From the root of the crate, such as `["store", "cache"]`.
type Path = Vec<String>;

static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(pub(?:\([a-z]+\))? )?\buse ([^;]*);").unwrap());
static INLINE_PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\b[a-z_]\w*(?:::\w+)+").unwrap());
static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\bas \w+|\w+|[{},]").unwrap());

pub struct Source {
    /// From the directory that was searched.
    pub file: Utf8PathBuf,
    /// Without comments, strings and the tests at its end.
    code: String,
    /// The paths of its `use` items, and of those that re-export.
    uses: Vec<Path>,
    exports: Vec<Path>,
}

pub struct Sources(BTreeMap<Path, Source>);

impl Source {
    /// The first group of each match.
    pub fn find(&self, pattern: &Regex) -> Vec<String> {
        pattern.captures_iter(&self.code).map(|found| found[1].to_owned()).collect()
    }
}

/// `a::{b, c::{self, D}}` as `a::b`, `a::c` and `a::c::D`.
fn expand(tree: &str) -> Vec<Path> {
    let (mut paths, mut prefixes, mut current) = (Vec::new(), vec![Path::new()], Path::new());
    for token in TOKEN.find_iter(&format!("{tree},")) {
        let prefix = prefixes.last().unwrap().clone();
        match token.as_str() {
            "{" => prefixes.push([prefix, std::mem::take(&mut current)].concat()),
            end @ ("," | "}") => {
                if !current.is_empty() {
                    current.retain(|word| word != "self");
                    paths.push([prefix, std::mem::take(&mut current)].concat());
                }
                prefixes.truncate(prefixes.len() - usize::from(end == "}"));
            }
            word if !word.starts_with("as ") => current.push(word.to_owned()),
            _ => {}
        }
    }
    paths
}

impl Sources {
    pub fn read(dir: &str) -> Self {
        let root = Utf8Path::new(env!("CARGO_MANIFEST_DIR")).join(dir);
        let (mut files, mut pending) = (Vec::new(), vec![root.clone()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir_utf8().unwrap().map(|entry| entry.unwrap().into_path()));
            } else if path.extension() == Some("rs") {
                files.push((
                    path.strip_prefix(&root).unwrap().to_string(),
                    fs::read_to_string(&path).unwrap(),
                ));
            }
        }
        assert!(files.len() > 5, "no sources in {root}");
        Self::of(files)
    }

    pub fn of(files: impl IntoIterator<Item = (String, String)>) -> Self {
        let not_code = Regex::new(r##"(?s)//[^\n]*|'\\?"'|r#".*?"#|"(?:[^"\\]|\\.)*""##).unwrap();
        let source = |(file, text): (String, String)| {
            let code = not_code.replace_all(text.split("#[cfg(test)]\nmod tests").next().unwrap(), "");
            let mut module: Path = file.trim_end_matches(".rs").split('/').map(Into::into).collect();
            module.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            let mut source =
                Source { file: file.into(), code: code.to_string(), uses: Vec::new(), exports: Vec::new() };
            for item in USE.captures_iter(&code) {
                let paths = if item.get(1).is_some() { &mut source.exports } else { &mut source.uses };
                paths.extend(expand(&item[2]));
            }
            (module, source)
        };
        Self(files.into_iter().map(source).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Source> {
        self.0.values()
    }

    /// For each file, the others that define something which it uses. A re-export is no use.
    pub fn imports(&self) -> BTreeMap<&Utf8Path, BTreeSet<&Utf8Path>> {
        let mut imports = BTreeMap::new();
        for (module, source) in &self.0 {
            let mut paths = source.uses.clone();
            for written in INLINE_PATH
                .find_iter(&USE.replace_all(&source.code, ""))
                .flat_map(|path| expand(path.as_str()))
            {
                // Its first word may be a module that a `use` has brought in.
                let brought = source.uses.iter().find(|path| path.last() == written.first()).cloned();
                paths.push(brought.map_or(written.clone(), |path| [&path, &written[1..]].concat()));
            }

            let defining = paths.iter().filter_map(|path| self.defining(module, path));
            imports.insert(&*source.file, defining.filter(|file| **file != *source.file).collect());
        }
        imports
    }

    /// The file that defines what `path` means in `module`. `None` for another crate's, and for a module itself.
    fn defining(&self, module: &[String], path: &[String]) -> Option<&Utf8Path> {
        let (first, rest) = path.split_first()?;
        let child = [module, std::slice::from_ref(first)].concat();
        let (module, rest) = match first.as_str() {
            "crate" => (&[][..], rest),
            "super" => (&module[..module.len() - 1], rest),
            _ if self.0.contains_key(&child) => (&child[..], rest),
            _ => return None,
        };

        let (source, name) = (&self.0[module], rest.first()?);
        if name == "super" || self.0.contains_key(&[module, std::slice::from_ref(name)].concat()) {
            return self.defining(module, rest);
        }
        match source.exports.iter().chain(&source.uses).find(|path| path.last() == Some(name)) {
            Some(origin) => self.defining(module, &[origin, &rest[1..]].concat()),
            None => Some(&source.file),
        }
    }

    /// Each set of files that import each other, directly or not.
    pub fn cycles(&self) -> BTreeSet<BTreeSet<&Utf8Path>> {
        let imports = self.imports();
        let reach = |start| {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
            while let Some(file) = pending.pop() {
                pending.extend(imports[file].iter().filter(|next| reached.insert(**next)));
            }
            (start, reached)
        };
        let reached: BTreeMap<_, _> = imports.keys().copied().map(reach).collect();
        let cycle_of =
            |file| reached[file].iter().copied().filter(|other| reached[other].contains(file)).collect();
        reached.keys().copied().map(cycle_of).filter(|cycle: &BTreeSet<_>| !cycle.is_empty()).collect()
    }
}
