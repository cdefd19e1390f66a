//! A pack's own text, for a person to read before trusting it.

use std::fmt::Write;

use anyhow::Result;
use pan_config::store::Contents;

use super::preview;

/// Its code, then each document, then each script.
pub fn everything(contents: &Contents) -> Result<String> {
    let (survey, mut text) = (&contents.survey, String::new());
    for (owner, finding) in survey.code() {
        writeln!(text, "Code of {}", preview::line(owner, finding))?;
    }
    for skill in &survey.skills {
        write!(text, "\n==> {} <==\n{}\n", skill.label(), contents.original(skill)?.trim_end())?;
    }
    for path in &survey.executables {
        let script = contents.script(path)?;
        write!(text, "\n==> {path} <==\n{}\n", script.as_deref().unwrap_or("(not text)").trim_end())?;
    }
    Ok(text)
}
