//! Copilot reads all of its files, in each directory from the working one up to the top of the checkout.

use anyhow::Result;

use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Reader, all_of};

pub const GLOBAL: &str = "copilot-instructions.md";
const PROJECT_FILES: [&str; 4] = [AGENTS_MD, CLAUDE_MD, "GEMINI.md", ".github/copilot-instructions.md"];

pub fn project_files(&Reader { scope, roots, .. }: &Reader<'_>) -> Result<Vec<Loaded>> {
    let dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.root()));
    let paths = dirs.flat_map(|dir| PROJECT_FILES.map(|name| dir.join(name)));
    let mut loaded: Vec<Loaded> = Vec::new();
    for file in all_of(paths, |path| roots.load(path))? {
        // Identical files arrive once.
        if file.is_refused || loaded.iter().all(|other| other.text != file.text) {
            loaded.push(file);
        }
    }
    // It follows this import although it has read that file already.
    let imports = |file: &&Loaded| file.text.lines().any(|line| line.trim() == "@AGENTS.md");
    let again =
        all_of(loaded.iter().filter(imports), |file| roots.load(file.path.with_file_name(AGENTS_MD)))?;
    loaded.extend(again);
    Ok(loaded)
}
