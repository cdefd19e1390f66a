//! Building and mending mounts.

use anyhow::Result;
use camino::Utf8Path;
use serde_json::json;

use super::Contents;
use super::assemble::{Assembled, Options};
use crate::home::Home;
use crate::model::{File, Files, Journal, MARKETPLACE, Mount, PREPARED_ROOT, Part, RECIPE, Skipped};
use crate::skill::SKILL_FILE;
use crate::sys::files::{self, Staging};
use crate::sys::lock::Hold;

const MARKETPLACE_FILE: &str = ".agents/plugins/marketplace.json";
const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
/// About how many skills of a mount a launch looks at for damage.
const SAMPLE_SIZE: usize = 12;

/// Builds or mends `mount` if need be, and holds it. The caller shares the lock on `packs/`.
pub fn hold(
    home: &Home,
    mount: &Mount,
    load: impl Fn(&Part) -> Result<Contents>,
    journal: &mut Journal,
) -> Result<()> {
    let description = serde_json::to_vec(&mount.recipe)?;
    let mut plugin = |part: &Part| -> Result<_> {
        let contents = load(part)?;
        let Assembled { files, refused } = assemble(mount, part, &contents)?;
        for Skipped { path, reason, .. } in refused {
            journal.warn(format!("{path} of {} is {reason}", part.id));
        }
        Ok((contents, files))
    };
    let is_described = files::read(&mount.dir.join(RECIPE)).ok().flatten().as_ref() == Some(&description);
    if is_described || mount.dir.exists() {
        let stride =
            mount.recipe.parts.iter().map(|part| part.skills.len()).sum::<usize>().div_ceil(SAMPLE_SIZE);
        for part in
            mount.recipe.parts.iter().filter(|part| !is_described || !looks_whole(mount, part, stride))
        {
            let (contents, files) = plugin(part)?;
            let staging = stage_plugin(mount, &contents, &files)?;
            // A launch beside this one may have been quicker, and its agent is reading the files now.
            if !is_described || !looks_whole(mount, part, stride) {
                swap_in(mount, &part.id, staging)?;
            }
        }
        if !is_described {
            describe(mount, &mount.dir)?;
        }
    } else {
        let staging = Staging::inside(&home.mounts())?;
        for part in &mount.recipe.parts {
            let (contents, files) = plugin(part)?;
            write(&contents, &files, &staging.path().join(mount.relative_plugin(&part.id)))?;
        }
        describe(mount, staging.path())?;
        staging.publish(&mount.dir)?;
    }
    journal.holds.push(Hold::on(&mount.dir)?);
    Ok(())
}

/// Writes the files that belong to no plugin.
fn describe(mount: &Mount, dir: &Utf8Path) -> Result<()> {
    files::write_cache(&dir.join(MARKETPLACE_FILE), marketplace(mount))?;
    files::write_cache(&dir.join(RECIPE), serde_json::to_vec(&mount.recipe)?)
}

/// Looks at every so many skills only, since all would take as long as the rest of a launch.
fn looks_whole(mount: &Mount, part: &Part, stride: usize) -> bool {
    let plugin = mount.plugin(&part.id);
    let has_content = |file: String| plugin.join(file).metadata().is_ok_and(|file| file.len() > 0);
    let skills =
        part.skills.iter().step_by(stride.max(1)).map(|skill| format!("skills/{skill}/{SKILL_FILE}"));
    skills.chain([CLAUDE_MANIFEST.into()]).all(has_content)
}

/// What the plugin for `contents` should hold, if this mount has one made from `origin`.
pub fn expected(mount: &Mount, origin: &str, contents: &Contents) -> Result<Option<Files>> {
    let part = mount.recipe.parts.iter().find(|part| part.id == contents.id && part.origin == origin);
    part.map(|part| Ok(assemble(mount, part, contents)?.files)).transpose()
}

/// A running agent may be using the mount, so the new files are ready before the old ones go.
pub fn replace_plugin(mount: &Mount, contents: &Contents, files: &Files) -> Result<()> {
    swap_in(mount, &contents.id, stage_plugin(mount, contents, files)?)
}

fn stage_plugin(mount: &Mount, contents: &Contents, files: &Files) -> Result<Staging> {
    let staging = Staging::inside(&mount.dir)?;
    write(contents, files, &staging.path().join(mount.hash()))?;
    Ok(staging)
}

fn swap_in(mount: &Mount, id: &str, staging: Staging) -> Result<()> {
    fs_err::create_dir_all(mount.plugins())?;
    mount.take_out(id)?;
    staging.publish(&mount.plugins().join(id))
}

fn assemble(mount: &Mount, part: &Part, contents: &Contents) -> Result<Assembled> {
    let options = Options {
        skills: part.skills.clone(),
        allow_code: part.allow_code,
        qualified: mount.recipe.qualified,
        plugin_dir: mount.plugin(&part.id).into(),
        fills_in_paths: part.fills_in_paths,
    };
    let Assembled { mut files, refused } = contents.assemble(&options)?;
    let description =
        format!("Overdeck skill pack {} @ {}", part.id, part.origin.get(..12).unwrap_or_default());
    let (id, version) = (&part.id, mount.hash());
    let manifest =
        |skills| json!({"name": id, "version": version, "description": description, "skills": skills});
    let listed =
        part.skills.iter().filter(|skill| files.contains_key(&format!("skills/{skill}/{SKILL_FILE}")));
    let listed = listed.map(|skill| format!("./skills/{skill}")).collect();
    files.insert(CLAUDE_MANIFEST.into(), File::generated(manifest(listed).to_string()));
    files.insert(
        ".codex-plugin/plugin.json".into(),
        File::generated(manifest(json!("./skills/")).to_string()),
    );
    if let Some((prepared, _)) = &part.prepared {
        files.insert(PREPARED_ROOT.into(), File::generated(format!("{prepared}\n")));
    }
    Ok(Assembled { files, refused })
}

fn marketplace(mount: &Mount) -> String {
    let path = |id| format!("./{}", mount.relative_plugin(id));
    let plugin = |id| json!({"name": id, "source": {"source": "local", "path": path(id)}});
    json!({"name": MARKETPLACE, "plugins": mount.pack_ids().map(plugin).collect::<Vec<_>>()}).to_string()
}

fn write(contents: &Contents, files: &Files, dir: &Utf8Path) -> Result<()> {
    files.iter().try_for_each(|(path, file)| file.write(&contents.tree, &dir.join(path)))
}
