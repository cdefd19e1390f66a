//! What a skill looks like in a mount.

use crate::support::{World, skill};

#[test]
fn frontmatter_is_written_anew_and_the_body_stays() {
    let world = World::new();
    let text = "\u{feff}---\r\nname: fmname\r\ndescription: Do a: b\r\nargument-hint: [x] or y\r\n---\r\nBody  \r\n\r\n---\r\n";
    world.repo("repos/p").file("skills/dirname/SKILL.md", text).commit().add("p").ok();
    let expected = "---\nname: fmname\ndescription: \"Do a: b\"\nargument-hint: \"[x] or y\"\n---\nBody  \r\n\r\n---\r\n";
    assert_eq!(world.read(world.plugin("p").join("skills/fmname/SKILL.md")), expected);
    let for_pi = world.launch("--pack p pi").ok().value_of("--skill");
    assert!(world.read(format!("{for_pi}/fmname/SKILL.md")).starts_with("---\nname: \"p:fmname\"\n"));
}

#[test]
fn links_out_of_a_skill_resolve_without_turning_anything_on() {
    let world = World::new();
    let repo = world.repo("repos/p");
    let links = "[a](../../../references/x%20y.md#top) [b](../off/SKILL.md) [c](own.md) [d](https://example.invalid/a)\n";
    repo.file("skills/group/on/SKILL.md", skill("on") + links).file("skills/group/on/own.md", "Own");
    repo.file("references/x y.md", "[next](../CLAUDE.md)")
        .file("CLAUDE.md", "Rules")
        .file("unlinked.md", "No");
    repo.file("skills/group/off/SKILL.md", skill("off")).commit().add("p").ok();

    let plugin = world.launch("--skill p/on claude").ok().value_of("--plugin-dir");
    let rewritten = "[a](../../linked/references/x%20y.md#top) [b](../../linked/skills/group/off/SKILL.inert.md) [c](own.md) [d](https://example.invalid/a)\n";
    assert!(world.read(format!("{plugin}/skills/on/SKILL.md")).ends_with(rewritten));
    assert_eq!(world.read(format!("{plugin}/linked/references/x y.md")), "[next](../CLAUDE.inert.md)");
    assert!(world.read(format!("{plugin}/linked/skills/group/off/SKILL.inert.md")).contains("BODY-off"));
    assert_eq!(world.list(format!("{plugin}/linked")), ["CLAUDE.inert.md", "references", "skills"]);
    assert_eq!(world.list(format!("{plugin}/skills")), ["on"]);
}

#[test]
fn a_warm_launch_reads_no_file_of_the_pack() {
    let world = World::new();
    let commit = world.pack("tools", &["lint"]).head();
    let first = world.plugin("tools");
    std::fs::remove_dir_all(world.path(format!(".overdeck/packs/tools/{commit}/skills"))).unwrap();
    assert_eq!(world.launch("--pack tools claude").ok().silently().value_of("--plugin-dir"), first);
}

#[test]
fn a_working_directory_is_mounted_as_it_is_now() {
    let world = World::new();
    world.write("My Pack/skills/draft/SKILL.md", skill("draft"));
    let mounted = || {
        let launched = world.run(crate::support::LAUNCHER, ["--dev-pack", "My Pack", "claude"]).ok();
        world.read(format!("{}/skills/draft/SKILL.md", launched.value_of("--plugin-dir")))
    };
    assert!(mounted().contains("BODY-draft"));
    world.write("My Pack/skills/draft/SKILL.md", skill("draft").replace("BODY", "EDIT") + "!`date`\n");
    assert!(mounted().ends_with("EDIT-draft.\nrun `date`\n"));
    assert!(world.mounted("").is_empty() && !world.exists(".overdeck/config.yaml"));
    world.write("My Pack/skills/low/skill.md", skill("low"));
    world.at("My Pack").launch("--dev-pack . claude").ok().warns("its skill.md has to be called SKILL.md");
    world.launch("--dev-pack missing claude").ok().warns("--dev-pack missing not applied");
}

#[test]
fn a_path_behind_a_placeholder_resolves_too() {
    let world = World::new();
    let repo = world.repo("repos/p");
    let paths = "${CLAUDE_SKILL_DIR}/../../bin/a.sh $CLAUDE_PLUGIN_ROOT/bin/b.sh {baseDir}/own.sh\n";
    repo.file("skills/s/SKILL.md", skill("s") + paths)
        .script("bin/a.sh", "")
        .script("bin/b.sh", "")
        .script("skills/s/own.sh", "");
    repo.commit().add("p").ok().says("bin/a.sh, bin/b.sh");
    let plugin = world.plugin("p");
    let rewritten =
        "${CLAUDE_SKILL_DIR}/../../linked/bin/a.sh $CLAUDE_PLUGIN_ROOT/linked/bin/b.sh {baseDir}/own.sh\n";
    assert!(world.read(plugin.join("skills/s/SKILL.md")).ends_with(rewritten));
    assert_eq!(world.list(plugin.join("linked/bin")), ["a.sh", "b.sh"]);
}

#[test]
fn a_broken_settings_file_costs_no_context_without_a_word() {
    let shop = World::new().project("shop");
    shop.write(".overdeck/context/global.md", "GLOBAL-RULE\n");
    shop.write("shop/.overdeck/context/project.md", "PROJECT-RULE\n");
    shop.write(".overdeck/config.yaml", "skills: [\n");
    let launched = shop.launch("claude").ok().warns("the bundled rules are left out too");
    assert_eq!(
        shop.read(launched.value_of("--append-system-prompt-file")),
        "GLOBAL-RULE\n\n---\n\nPROJECT-RULE"
    );

    shop.write(".overdeck/config.yaml", "");
    shop.write(".overdeck/projects.yaml", "projects: [\n");
    let launched = shop.launch("claude").ok().warns("project and workspace context are left out too");
    assert!(shop.read(launched.value_of("--append-system-prompt-file")).starts_with("GLOBAL-RULE"));
}

#[test]
fn a_toggle_rebuilds_one_unit_and_shares_the_others() {
    let world = World::new();
    world.pack("a", &["one", "two"]);
    world.pack("b", &["three"]);
    let files = |options: &str| {
        let dirs =
            world.launch(&format!("--pack a --pack b {options} claude")).ok().values_of("--plugin-dir");
        dirs.iter().map(|dir| std::fs::canonicalize(dir).unwrap()).collect::<Vec<_>>()
    };
    let (before, after) = (files(""), files("--skill a/two=off"));
    assert!(before[0] != after[0] && before[1] == after[1], "{before:?} {after:?}");
}
