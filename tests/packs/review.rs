//! `show`, `diff`, `verify` and `check`.

use crate::support::{World, skill};

#[test]
fn show_gives_one_skills_text() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("skills pack show tools/lint").ok().says("BODY-lint");
    world.pan("skills pack show tools/lnt").fails("did you mean tools/lint?");
}

#[test]
fn diff_shows_the_mounted_text_and_trusts_nothing() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    repo.git("tag old");
    repo.file("skills/lint/SKILL.md", skill("lint").replace("BODY", "NEWER"))
        .file("README.md", "Not mounted")
        .commit();
    let config = world.read(".overdeck/config.yaml");
    world
        .pan("skills pack diff tools")
        .ok()
        .says("+++ b/skills/lint/SKILL.md")
        .says("-BODY-lint.\n+NEWER-lint.")
        .never_says("README");
    world.pan("skills pack diff tools --ref old").ok().says("the same files");
    world.pan("skills pack update tools --diff").fails("Not written").says("+NEWER-lint.");
    assert_eq!(world.read(".overdeck/config.yaml"), config);
}

#[test]
fn verify_finds_each_kind_of_difference_and_sync_repairs_it() {
    let world = World::new();
    let commit = world.pack("tools", &["fmt", "lint"]).head();
    let plugin = world.plugin("tools");
    world.launch("--pack tools --codex-home agent codex").ok();
    world.pan("skills pack verify").ok().says("tools: matches");

    let (cached, mounted) =
        (format!(".overdeck/packs/tools/{commit}/skills/fmt/SKILL.md"), plugin.join("skills/lint/SKILL.md"));
    let copied =
        format!("agent/plugins/cache/overdeck-packs/tools/{}/.mcp.json", plugin.file_name().unwrap());
    world.write(&cached, "Changed");
    world.write(&copied, "{}");
    std::fs::remove_file(&mounted).unwrap();
    let verified =
        world.pan("skills pack verify tools").fails("3 differences; run pan skills pack sync tools");
    verified
        .says(&format!("modified: {}", world.path(&cached)))
        .says(&format!("missing: {mounted}"))
        .says("not in the commit: ");
    world.pan("skills pack sync").ok().says("repaired 3 differences");
    world.pan("skills pack verify").ok();
    assert!(world.read(mounted).contains("BODY-lint") && !world.exists(copied));
}

#[test]
fn check_fails_for_what_would_not_be_mounted_and_warns_of_the_rest() {
    let world = World::new();
    let author = world.at("pack");
    author.pan("skills pack check").fails("1 problem").says("no skills");
    world.write("pack/skills/a/SKILL.md", "See [this](gone.md).\n");
    author
        .pan("skills pack check")
        .ok()
        .says("no description")
        .says("the link to gone.md")
        .says("no licence");
    author.pan("skills pack check --strict").fails("3 problems");
    world.write("pack/skills/b/SKILL.md", skill("B b"));
    assert_eq!(author.pan("skills pack check --json").exits(1).json()["problems"][1]["path"], "skills/b");
}

#[test]
fn the_example_packs_are_clean() {
    for pack in ["example", "writing"] {
        let dir = format!("{}/contrib/packs/{pack}", env!("CARGO_MANIFEST_DIR"));
        World::new().run(crate::support::PAN, ["skills", "pack", "check", "--strict", &dir]).ok();
    }
}
