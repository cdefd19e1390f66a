//! Which of a project's `CLAUDE.md` and `AGENTS.md` get a region, and with whose text.
//!
//! Each of those files can hide the other from some harness, so we never add the second file to
//! a project whose author wrote only one.

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use super::Plan;
use crate::context::blocks::Template;
use crate::context::layers::{Kind, Layer};
use crate::context::region;
use crate::git::{self, links};
use crate::harness::Harness;
use crate::harness::instructions::{AGENTS_MD, CLAUDE_MD, Loaded, Roots, has_content};
use crate::home::Home;
use crate::scope::Checkout;
use crate::settings::Delivery;
use crate::sys::files;
use crate::sys::observe::Observe;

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
            if !borrows_layer(dir) {
                self.note_orphans(dir, "is gone");
            }
            return Ok(());
        };
        self.inputs.add(dir.as_str()).add(&source);
        let paths = [CLAUDE_MD, AGENTS_MD].map(|name| links::confine(&dir.join(name), dir));
        if self.settings.delivery == Delivery::Launch {
            paths.iter().flatten().for_each(|path| self.note_leftover(path));
            return Ok(());
        }
        let [claude_md, agents_md] = paths.map(|path| path.map(|path| self.target(path)));
        let (claude_md, agents_md, layer) = (claude_md?, agents_md?, Template::parse(&source));
        if Harness::synced().all(|harness| layer.render(&[harness]).is_empty()) {
            self.note_orphans(dir, "is empty");
        } else if claude_md.path == agents_md.path {
            self.put_region(&agents_md.path, &layer.render(&Vec::from_iter(Harness::synced())))?;
        } else {
            self.two_files(dir, &layer, &claude_md, &agents_md);
        }
        Ok(())
    }

    /// Says how to remove the regions that `dir` still has from a layer in this `state`.
    pub(super) fn note_orphans(&mut self, dir: &Utf8Path, state: &str) {
        let paths = [CLAUDE_MD, AGENTS_MD].map(|name| links::confine(&dir.join(name), dir));
        if paths.iter().flatten().any(|path| region::is_in(path) && !self.holds_global_layer(path)) {
            self.note(format!(
                "The project layer of {dir} {state}, so its old regions stay; \
                 to remove them, run there: pan context detach --layer project"
            ));
        }
    }

    /// A project can be a harness's own directory, or hold the file that it links to.
    pub(super) fn holds_global_layer(&self, real: &Utf8Path) -> bool {
        self.global_targets().iter().any(|target| files::real_path(target) == real)
    }

    fn target(&self, path: Utf8PathBuf) -> Target {
        let text = files::peek(&path).unwrap_or_default();
        let tidied = self.tidy(&text).text;
        let notes = region::without(&tidied).unwrap_or(tidied);
        Target { path, is_managed: notes != text, notes }
    }

    fn two_files(&mut self, dir: &Utf8Path, layer: &Template, claude_md: &Target, agents_md: &Target) {
        let (prefer_claude, prefer_agents) = (Harness::preferring(CLAUDE_MD), Harness::preferring(AGENTS_MD));
        let (for_claude, has_claude_notes) = (layer.render(&prefer_claude), has_content(&claude_md.notes));
        let reaches_agents = |text: &str| {
            prefer_claude.iter().any(|harness| reaches(self.home, *harness, dir, text, &agents_md.path))
        };
        let user_imports = reaches_agents(&claude_md.notes);
        let companions = prefer_claude.iter().flat_map(|harness| harness.facts().context.companions);
        let mut companions = companions.filter_map(|name| links::confine(&dir.join(name), dir).ok());
        let has_own_file =
            has_claude_notes || companions.any(|file| file != agents_md.path && file_has_content(&file));
        let writes_claude = has_own_file
            || claude_md.is_managed
            || !(user_imports || has_content(&agents_md.notes) || has_other_agents_files(dir));
        // A CLAUDE.md that holds nothing but our region must not hide notes in AGENTS.md.
        let we_import = writes_claude
            && !user_imports
            && ((!has_own_file && has_content(&agents_md.notes)) || reaches_agents(&for_claude));
        let imported = user_imports || we_import;

        let claude_stays_out = !imported && (has_own_file || (writes_claude && has_content(&for_claude)));
        let shared =
            layer.render(&if claude_stays_out { prefer_agents.clone() } else { Harness::reading(AGENTS_MD) });
        let writes_agents = agents_md.path.status().exists() || !(has_claude_notes || shared.is_empty());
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
    }
}

/// Whether `harness`, started in `dir` with `claude_md` as the text of its `CLAUDE.md`, would
/// reach the file at the real path `target` through an import or a link.
fn reaches(home: &Home, harness: Harness, dir: &Utf8Path, claude_md: &str, target: &Utf8Path) -> bool {
    let (roots, context) = (Roots::only(dir), &harness.facts().context);
    let others = context.companions.iter().chain(context.personal_companions);
    let others = others.filter_map(|name| roots.load(dir.join(name)));
    let own = others.chain([Loaded::new(dir.join(CLAUDE_MD), claude_md.to_owned())]).collect();
    harness.with_imports(home, &roots, own).iter().any(|file| files::real_path(&file.path) == target)
}

/// Whether `dir` is in a worktree whose main checkout has the layer, which then applies here too.
fn borrows_layer(dir: &Utf8Path) -> bool {
    let Ok(Some(checkout)) = Checkout::around(dir) else { return false };
    let (Some(main), Ok(inside)) = (checkout.main(), dir.strip_prefix(&checkout.root)) else { return false };
    Layer::in_dir(Kind::Project, &main.join(inside)).exists()
}

fn file_has_content(path: &Utf8Path) -> bool {
    files::peek(path).is_some_and(|text| has_content(&text))
}

/// Whether a new `CLAUDE.md` in `dir` would hide an `AGENTS.md` above or below it from its readers.
fn has_other_agents_files(dir: &Utf8Path) -> bool {
    let main = Checkout::around(dir).ok().flatten().and_then(|checkout| checkout.main());
    let mut above = dir.ancestors().skip(1).filter(|above| Some(*above) != main.as_deref());
    let below =
        || git::ask(dir, &["ls-files", "--cached", "--others", "--exclude-standard", "--", "*/AGENTS.md"]);
    above.any(|above| file_has_content(&above.join(AGENTS_MD)))
        || below().is_ok_and(|listed| !listed.stdout.is_empty())
}
