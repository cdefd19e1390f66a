//! Layers whose every part can be counted, and a machine that has them.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;

use camino::{Utf8Path, Utf8PathBuf};

use crate::support::World;

pub const HARNESSES: [&str; 3] = ["claude", "codex", "pi"];

pub const BEGIN: &str =
    "<!-- BEGIN OVERDECK CONTEXT — managed by `pan sync`; edit the layer source, not this region -->";
pub const END: &str = "<!-- END OVERDECK CONTEXT -->";
pub const BEADS: &str =
    "<!-- BEGIN BEADS INTEGRATION profile:full -->\nUse bd.\n<!-- END BEADS INTEGRATION -->\n";

pub const CONFIG: &str = ".overdeck/config.yaml";
pub const GLOBAL: &str = ".overdeck/context/global.md";
pub const PROJECT: &str = "shop/.overdeck/context/project.md";
pub const BY_LAUNCH: &str = "context:\n  delivery: launch\n";

/// Words of a universal rule.
pub const RULE: &str = "Add a machine rule";

pub fn region(content: &str) -> String {
    format!("{BEGIN}\n\n{content}\n\n{END}\n")
}

/// Common text, a block for each harness, and a stacked one for Codex and Pi.
pub fn layer(name: &str) -> String {
    let block =
        |harness| format!("{{{{#harness:{harness}}}}}\n{name}-for-{harness}.\n{{{{/harness:{harness}}}}}\n");
    format!(
        "{name}-for-all.\n\n{}{{{{#harness:codex}}}}{{{{#harness:pi}}}}\n{name}-for-two.\n{{{{/harness:codex}}}}{{{{/harness:pi}}}}\n",
        HARNESSES.map(block).join("\n")
    )
}

/// Which parts of the [`layer`] called `name` are in `text`, each as often as it is there.
pub fn parts(text: &str, name: &str) -> String {
    let found = |part| vec![part; text.matches(&format!("{name}-for-{part}.")).count()];
    ["all", "claude", "codex", "pi", "two"].map(found).concat().join(" ")
}

/// The [`parts`] that `harness` should get.
pub fn parts_for(harness: &str) -> String {
    if harness == "claude" { "all claude".into() } else { format!("all {harness} two") }
}

/// Registers `~/shop`, which owns the `SHOP-` issues, with an uncommitted project layer.
pub fn shop(world: &World) -> World {
    world.repo("shop").file("README.md", "A shop.\n").commit();
    world.write(PROJECT, layer("project"));
    let shop = world.at("shop");
    shop.pan("project add --issue-prefix SHOP").ok();
    shop
}

pub fn git(place: &World, line: &str) -> String {
    let identity = "-c user.name=test -c user.email=test@example.invalid";
    place.run("git", identity.split(' ').chain(line.split(' '))).ok().stdout
}

pub fn commit(place: &World) {
    git(place, "add -A");
    git(place, "commit -q --allow-empty -m change");
}

/// Everything below `dir`, each with what a rewrite would change even if the bytes stayed.
pub fn files_below(dir: &Utf8Path) -> BTreeMap<Utf8PathBuf, (u64, i64, i64)> {
    let mut found = BTreeMap::new();
    for entry in dir.read_dir_utf8().into_iter().flatten().map(Result::unwrap) {
        let metadata = entry.metadata().unwrap();
        if metadata.is_dir() {
            found.extend(files_below(entry.path()));
        } else {
            found.insert(entry.into_path(), (metadata.ino(), metadata.mtime(), metadata.mtime_nsec()));
        }
    }
    found
}

/// The text of each backup of the file at `path`, oldest first.
pub fn backups(world: &World, path: &str) -> Vec<String> {
    let name = world.path(path).as_str()[1..].replace('/', "__");
    let paths = world
        .list(".overdeck/backups")
        .into_iter()
        .map(|run| format!(".overdeck/backups/{run}/context/{name}"));
    paths.filter(|path| world.exists(path)).map(|path| world.read(path)).collect()
}

/// The context in the arguments that a fake harness printed, or in the files that they name.
pub fn added(place: &World, output: &str) -> String {
    let expand = |arg: &str| if arg.contains("/cache/launch-") { place.read(arg) } else { arg.to_owned() };
    output.split('\0').map(expand).collect()
}

/// The context that a launch adds to the files that the harness reads.
pub fn launched(place: &World, line: &str) -> String {
    added(place, &place.launch(line).ok().silently().stdout)
}
