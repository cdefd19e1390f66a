//! Looking without changing: `list`, `show` and `check`.

use anyhow::{Result, bail};
use camino::Utf8Path;
use pan_config::error::problem;
use pan_config::git::Upstream;
use pan_config::manage::listing::{self, CodeState, Listing, PackRow};
use pan_config::names::{Commit, SkillId};
use pan_config::settings::{PackEntry, ReadOptions};
use pan_config::state::Chooser;
use pan_config::store::{Cached, Contents, license, lint};
use pan_config::text::{counted, shell_word};
use serde_json::{Value, json};

use super::preview::Preview;
use crate::app::App;
use crate::terminal::{self, Cell, DIM, RED, YELLOW};

pub fn list(app: &App, offline: bool) -> Result<()> {
    let registry = app.registry_here()?;
    let Listing { packs, warnings, .. } = Listing::of(&app.home, &app.here().unwrap_or_default())?;
    warnings.iter().for_each(terminal::warn);
    let updates: Vec<_> = std::thread::scope(|scope| {
        let entries = packs.iter().map(|pack| registry.get(&pack.id).filter(|_| !offline));
        let checks: Vec<_> = entries.map(|entry| scope.spawn(move || entry.map(upstream))).collect();
        checks.into_iter().map(|check| check.join().unwrap_or(Some(Upstream::NoAnswer))).collect()
    });
    let with_updates = || packs.iter().zip(&updates);
    if packs.is_empty() {
        app.out.say(super::NONE_YET);
    } else {
        app.out.table(
            &["ID", "REF", "COMMIT", "SKILLS", "TOKENS", "LICENSE", "SOURCE", "NOTES"],
            with_updates().map(row),
        );
    }
    let entry = |(pack, upstream): (&PackRow, &Option<Upstream>)| {
        let mut entry = json!({
            "id": pack.id, "url": pack.url, "ref": pack.reference, "commit": pack.commit, "adapter": pack.adapter,
            "cached": pack.cached, "license": pack.license, "skills": pack.skills.len(), "tokens": tokens_when_on(pack),
            "pinnedBy": pack.pinned_by, "whole": pack.is_whole, "notApplied": pack.not_applied, "code": pack.code, "warnings": pack.warnings,
        });
        if !offline {
            let (update, is_gone, default_branch) = match upstream {
                Some(Upstream::Unchanged) => (None, Some(false), None),
                Some(Upstream::MovedTo(commit)) => (Some(commit), Some(false), None),
                Some(Upstream::Gone { default_branch }) => (None, Some(true), default_branch.as_ref()),
                Some(Upstream::NoAnswer) | None => (None, None, None),
            };
            entry["updateAvailable"] = json!(update);
            entry["refGone"] = json!(is_gone);
            entry["defaultBranch"] = json!(default_branch);
        }
        entry
    };
    app.out.json(&with_updates().map(entry).collect::<Value>())
}

fn upstream(entry: &PackEntry) -> Upstream {
    Upstream::of(&entry.url, &entry.reference, &entry.commit)
}

fn tokens_when_on(pack: &PackRow) -> usize {
    pack.skills.iter().filter(|skill| !skill.opt_in).map(|skill| skill.tokens).sum()
}

fn row((pack, upstream): (&PackRow, &Option<Upstream>)) -> Vec<Cell> {
    let update = match upstream {
        Some(Upstream::MovedTo(commit)) => Some(format!("update available ({})", commit.short())),
        Some(Upstream::Gone { default_branch: Some(branch) }) => Some(format!(
            "the ref is gone, and the default branch is {branch}: pan skills pack update {} --ref {}",
            pack.id,
            shell_word(branch)
        )),
        Some(Upstream::Gone { default_branch: None }) => Some("the ref is gone".into()),
        Some(Upstream::NoAnswer) => Some("not checked: the remote did not answer".into()),
        Some(Upstream::Unchanged) | None => None,
    };
    let pinned = (pack.pinned_by != Chooser::Global).then(|| format!("pinned by {}", pack.pinned_by));
    let withheld = (pack.code == CodeState::Withheld).then(|| "code withheld".to_owned());
    let notes: Vec<_> = pack
        .is_whole
        .then(|| "whole".to_owned())
        .into_iter()
        .chain(pinned)
        .chain(update)
        .chain(withheld)
        .chain(pack.warnings.clone())
        .collect();
    vec![
        Cell::plain(&pack.id),
        Cell::plain(Commit::parse(&pack.reference).as_ref().map_or(&*pack.reference, Commit::short)),
        Cell::plain(pack.commit.short()),
        Cell::plain(pack.skills.len()),
        Cell::plain(format_args!("~{}", tokens_when_on(pack))),
        Cell::plain(pack.license.as_deref().unwrap_or("unknown")),
        Cell::new(DIM, &pack.url),
        Cell::new(YELLOW, notes.join("; ")),
    ]
}

pub fn show(app: &App, name: &str) -> Result<()> {
    let name = SkillId::as_stored(name);
    if !SkillId::is_native(&name) {
        let text = listing::skill_text(&app.home, &app.here().unwrap_or_default(), &name)?;
        app.out.text(&text);
        return app.out.json(&json!({"name": name, "text": text}));
    }
    let registry = app.registry_here()?;
    let cached = Cached::open(&app.home, registry.pack(&name)?)?;
    let survey = cached.survey()?;
    let preview = Preview::of(&cached, &survey);
    preview.print(app);
    app.out.json(&preview.json())
}

pub fn check(app: &App, dir: &Utf8Path, read_options: &ReadOptions, strict: bool) -> Result<()> {
    let contents = Contents::of_directory(dir, read_options)?;
    let license = license::of(&contents.tree, &contents.survey.root);
    let preview = Preview { id: &contents.id, survey: &contents.survey, cached: None, license };
    preview.print(app);
    let remarks = lint::remarks(&contents, preview.license.as_deref())?;
    for remark in &remarks {
        let (style, severity) = if remark.error { (RED, "error") } else { (YELLOW, "warning") };
        app.out.styled(style, format_args!("{severity}: {}: {}", remark.path, remark.message));
    }
    let mut report = preview.json();
    report["problems"] = json!(remarks);
    app.out.json(&report)?;
    match remarks.iter().filter(|remark| remark.error || strict).count() {
        0 => {
            let verdict = match remarks.len() {
                0 => "Ready to publish".into(),
                count => format!("It mounts, with {}", counted(count, "warning")),
            };
            let depth = if read_options.whole { " --whole" } else { "" };
            app.out.say(format_args!("{verdict}. Try it with: pan-launch --dev-pack {dir}{depth} claude"));
        }
        count => {
            bail!(problem(format_args!("{} in {dir}", counted(count, "problem")), "fix what is listed above"))
        }
    }
    Ok(())
}
