//! Which of a project's `CLAUDE.md` and `AGENTS.md` get a region, and with whose text.
//!
//! Each of those files can hide the other from some harness, so we never add the second file to
//! a project whose author wrote only one.

use anyhow::Result;
use camino::Utf8Path;

use super::Plan;
use crate::context::blocks::Template;
use crate::context::layers::{Kind, Layer};
use crate::context::readers::{
    AGENTS_MD, CLAUDE_MD, OTHER_CLAUDE_FILES, file_has_content, has_content, imports_agents,
};
use crate::context::region;
use crate::git;
use crate::harness::Harness::{self, Claude, Codex, Pi};
use crate::sys::files;

impl Plan<'_> {
    pub(super) fn project(&mut self, dir: &Utf8Path) -> Result<()> {
        let Some(source) = Layer::in_dir(Kind::Project, dir).source()? else { return Ok(()) };
        self.inputs.add(dir.as_str()).add(&source);
        let layer = Template::parse(&source);
        let (claude_md, agents_md) =
            (files::confine(&dir.join(CLAUDE_MD), dir)?, files::confine(&dir.join(AGENTS_MD), dir)?);
        let [claude_text, agents_text] =
            [&claude_md, &agents_md].map(|file| files::peek(file).unwrap_or_default());
        let has_region = |text: &str| matches!(region::content(text), Ok(Some(_)));
        if Harness::ALL.iter().all(|harness| layer.render(&[*harness]).is_empty()) {
            if has_region(&claude_text) || has_region(&agents_text) {
                self.note(format!("the project layer of {dir} is empty, so its old regions stay; pan context detach removes them"));
            }
            return Ok(());
        }
        if claude_md == agents_md {
            return self.put_region(&agents_md, &layer.render(&Harness::ALL));
        }

        let has_notes = |text: &str| has_content(&region::without(text).unwrap_or_else(|_| text.to_owned()));
        let has_claude_notes = has_notes(&claude_text)
            || OTHER_CLAUDE_FILES.iter().any(|name| file_has_content(&dir.join(name)));
        let writes_claude = has_claude_notes
            || has_region(&claude_text)
            || !(has_notes(&agents_text) || has_other_agents_files(dir));
        let has_claude_file = has_claude_notes || (writes_claude && !layer.render(&[Claude]).is_empty());
        let imported = imports_agents(dir);

        let shared = layer.render(if imported || !has_claude_file { &Harness::ALL } else { &[Codex, Pi] });
        let has_agents_file = agents_md.exists() || (!has_notes(&claude_text) && !shared.is_empty());
        if has_agents_file {
            self.attempt(|plan| plan.put_region(&agents_md, &shared));
        }
        let own = match (has_agents_file, imported) {
            (false, _) => layer.render(&[Claude, Pi]),
            (true, true) => layer.missing_from(&shared, Claude),
            (true, false) => layer.render(&[Claude]),
        };
        if writes_claude { self.put_region(&claude_md, &own) } else { Ok(()) }
    }
}

/// Whether a new `CLAUDE.md` in `dir` would hide an `AGENTS.md` above or below it from Claude Code.
fn has_other_agents_files(dir: &Utf8Path) -> bool {
    let main = crate::scope::Checkout::around(dir).and_then(|checkout| checkout.main());
    let mut above = dir.ancestors().skip(1).filter(|above| Some(*above) != main.as_deref());
    let below =
        || git::ask(dir, &["ls-files", "--cached", "--others", "--exclude-standard", "--", "*/AGENTS.md"]);
    above.any(|above| file_has_content(&above.join(AGENTS_MD)))
        || below().is_ok_and(|listed| !listed.stdout.is_empty())
}
