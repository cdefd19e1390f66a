//! Which of a project's `CLAUDE.md` and `AGENTS.md` get a region, and with whose text.
//!
//! Each of those files can hide the other from some harness, so we never add the second file to
//! a project whose author wrote only one.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::plan::{Plan, own_path};
use crate::context::blocks::Template;
use crate::context::layers::{Kind, Layer};
use crate::context::region;
use crate::git::{self, links};
use crate::harness::Harness;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Roots, all_of, has_content};
use crate::home::Home;
use crate::scope::Checkout;
use crate::settings::Delivery;
use crate::sys::{disk, files};

struct Target {
    /// The real path.
    path: Utf8PathBuf,
    /// The user's own text: what a sync leaves, less the region.
    notes: String,
    /// Whether it holds a region, or a block that a sync takes out.
    is_managed: bool,
}

impl Plan<'_> {
    pub(super) fn project(&mut self, dir: &Utf8Path) -> Result<()> {
        let Some(source) = self.source_of(&Layer::in_dir(Kind::Project, dir))? else {
            if !borrows_layer(dir)? {
                self.note_orphans(dir, "is gone")?;
            }
            return Ok(());
        };
        self.inputs.add(dir.as_str()).add(&source);
        if self.settings.delivery == Delivery::Launch {
            return own_paths(dir)?.iter().try_for_each(|path| self.note_leftover(path));
        }

        let (claude_md, agents_md) = (self.target(dir, CLAUDE_MD)?, self.target(dir, AGENTS_MD)?);
        let layer = Template::parse(&source);
        if Harness::synced().all(|harness| layer.render(&[harness]).is_empty()) {
            self.note_orphans(dir, "is empty")?;
        } else if claude_md.path == agents_md.path {
            self.put_region(&agents_md.path, &layer.render(&Vec::from_iter(Harness::synced())))?;
        } else {
            self.two_files(dir, &layer, &claude_md, &agents_md)?;
        }
        Ok(())
    }

    /// Says how to remove the regions that `dir` still has from a layer in this `state`.
    pub(super) fn note_orphans(&mut self, dir: &Utf8Path, state: &str) -> Result<()> {
        for path in own_paths(dir)? {
            if region::is_in(&path)? && !self.holds_global_layer(&path)? {
                self.note(format!(
                    "The project layer of {dir} {state}, so its old regions stay; \
                     to remove them, run there: pan context detach --layer project"
                ));
                break;
            }
        }
        Ok(())
    }

    fn target(&self, dir: &Utf8Path, name: &str) -> Result<Target> {
        let path = links::confine(&dir.join(name), dir)?;
        let text = region::text_at(&path)?;
        let tidied = self.tidy(&text).text;
        let notes = region::without(&tidied).unwrap_or(tidied);
        Ok(Target { path, is_managed: notes != text, notes })
    }

    fn two_files(
        &mut self,
        dir: &Utf8Path,
        layer: &Template,
        claude_md: &Target,
        agents_md: &Target,
    ) -> Result<()> {
        let (prefer_claude, prefer_agents) = (Harness::preferring(CLAUDE_MD), Harness::preferring(AGENTS_MD));
        let (for_claude, has_claude_notes) = (layer.render(&prefer_claude), has_content(&claude_md.notes));
        let reaches_agents = |text: &str| reaches(self.home, &prefer_claude, dir, text, &agents_md.path);
        let user_imports = reaches_agents(&claude_md.notes)?;
        let mut has_own_file = has_claude_notes;
        for name in prefer_claude.iter().flat_map(|harness| harness.facts().context.companions) {
            if let Some(file) = own_path(dir, name)?.filter(|file| *file != agents_md.path) {
                has_own_file |= has_content(&region::text_at(&file)?);
            }
        }
        let writes_claude = has_own_file
            || claude_md.is_managed
            || !(user_imports || has_content(&agents_md.notes) || may_have_other_agents_files(dir));
        // A CLAUDE.md that holds nothing but our region must not hide notes in AGENTS.md.
        let we_import = writes_claude
            && !user_imports
            && ((!has_own_file && has_content(&agents_md.notes)) || reaches_agents(&for_claude)?);
        let imported = user_imports || we_import;

        let claude_stays_out = !imported && (has_own_file || (writes_claude && has_content(&for_claude)));
        let shared =
            layer.render(&if claude_stays_out { prefer_agents.clone() } else { Harness::reading(AGENTS_MD) });
        let writes_agents = disk::exists(&agents_md.path)? || !(has_claude_notes || shared.is_empty());
        if writes_agents {
            self.attempt(|plan| plan.put_region(&agents_md.path, &shared));
        }
        if writes_claude {
            let own = match (writes_agents, imported) {
                (false, _) => layer.render(&Harness::reading(CLAUDE_MD)),
                (true, false) => for_claude,
                (true, true) => {
                    let import = if we_import { "@AGENTS.md\n\n" } else { "" };
                    let missing = prefer_claude.iter().map(|harness| layer.missing_from(&shared, *harness));
                    format!("{import}{}", missing.collect::<Vec<_>>().join("\n\n"))
                }
            };
            self.attempt(|plan| plan.put_region(&claude_md.path, own.trim_end()));
        }
        if has_claude_notes && !imported && agents_md.is_managed && !has_content(&agents_md.notes) {
            for harness in Harness::reading(CLAUDE_MD).into_iter().filter(|it| prefer_agents.contains(it)) {
                let title = harness.facts().title;
                self.note(format!(
                    "{} holds only our region, so {title} gets the notes in CLAUDE.md only through pan-launch; \
                     delete it if {title} should read them itself.",
                    agents_md.path
                ));
            }
        }
        Ok(())
    }
}

fn own_paths(dir: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    Ok(own_path(dir, CLAUDE_MD)?.into_iter().chain(own_path(dir, AGENTS_MD)?).collect())
}

/// Whether any of `harnesses`, started in `dir` with `claude_md` as the text of its `CLAUDE.md`, would
/// reach the file at the real path `target` through an import or a link.
fn reaches(
    home: &Home,
    harnesses: &[Harness],
    dir: &Utf8Path,
    claude_md: &str,
    target: &Utf8Path,
) -> Result<bool> {
    let roots = Roots::only(dir);
    for harness in harnesses {
        let context = &harness.facts().context;
        let others = context.companions.iter().chain(context.personal_companions);
        let mut own = all_of(others, |name| roots.load(dir.join(name)))?;
        own.push(Loaded::new(dir.join(CLAUDE_MD), claude_md.to_owned()));
        if harness.with_imports(home, &roots, own)?.iter().any(|file| files::real_path(&file.path) == target)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether `dir` is in a worktree whose main checkout has the layer, which then applies here too.
fn borrows_layer(dir: &Utf8Path) -> Result<bool> {
    let Some(checkout) = Checkout::around(dir)? else { return Ok(false) };
    let (Some(main), Ok(inside)) = (checkout.main(), dir.strip_prefix(&checkout.root)) else {
        return Ok(false);
    };
    Ok(Layer::in_dir(Kind::Project, &main.join(inside)).exists())
}

/// Whether a new `CLAUDE.md` in `dir` would hide an `AGENTS.md` above or below it from its readers.
/// Also where that cannot be told: the layer then goes into `AGENTS.md`, which hides nothing.
fn may_have_other_agents_files(dir: &Utf8Path) -> bool {
    let Ok(checkout) = Checkout::around(dir) else { return true };
    let main = checkout.as_ref().and_then(Checkout::main);
    for above in dir.ancestors().skip(1).filter(|above| Some(*above) != main.as_deref()) {
        if region::text_at(&above.join(AGENTS_MD)).map_or(true, |text| has_content(&text)) {
            return true;
        }
    }
    let below = ["ls-files", "--cached", "--others", "--exclude-standard", "--", "*/AGENTS.md"];
    checkout.is_some() && git::ask(dir, &below).map_or(true, |listed| !listed.stdout.is_empty())
}
