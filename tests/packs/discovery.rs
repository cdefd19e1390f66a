//! Which directories of a repository are skills.

use serde_json::json;

use crate::support::{Repo, World, skill};

const PLUGIN: &str = ".claude-plugin/plugin.json";

/// A committed repository with a skill in each of `dirs`, named after it, and with `manifest`.
fn repo_with(world: &World, dirs: &[&str], manifest: Option<(&str, serde_json::Value)>) -> Repo {
    let repo = world.repo("repos/p");
    for dir in dirs {
        repo.file(&format!("{dir}/SKILL.md"), skill(dir.rsplit('/').next().unwrap()));
    }
    if let Some((path, content)) = manifest {
        repo.file(path, content.to_string());
    }
    repo.commit();
    repo
}

fn found(dirs: &[&str], manifest: Option<(&str, serde_json::Value)>, flags: &str) -> String {
    let world = World::new();
    repo_with(&world, dirs, manifest).add(&format!("p {flags}")).ok();
    world.mounted("--pack p").join(" ").replace("p/", "")
}

#[test]
fn the_documented_rules_come_first_and_keep_their_results() {
    let dirs = [
        "skills/a",
        "skills/a/nested",
        "skills/1/2/3/deep",
        "skills/1/2/3/4/deeper",
        "extra/b",
        ".claude/skills/c",
        "tests/fixture",
    ];
    assert_eq!(found(&dirs, None, ""), "a deep");
    assert_eq!(found(&dirs, Some((PLUGIN, json!({"skills": "extra"}))), ""), "b");
    assert_eq!(
        found(&dirs, Some((PLUGIN, json!({"skills": ["./extra/b", "../out", 7, "./skills/"]}))), ""),
        "b"
    );
    assert_eq!(found(&dirs, Some((PLUGIN, json!({"skills": "extra"}))), "--adapter plain"), "a deep");
}

#[test]
fn a_manifest_may_name_a_parent_directory_or_the_root() {
    let dirs = ["skills/a", "skills/b", "tests/fixtures/c"];
    assert_eq!(found(&dirs, Some((PLUGIN, json!({"skills": ["./skills/"]}))), ""), "a b");
    assert_eq!(found(&dirs, Some((PLUGIN, json!({"skills": ["./"]}))), ""), "a b");
    assert_eq!(found(&["a", "tests/fixtures/c"], Some((PLUGIN, json!({"skills": "./"}))), ""), "a");
}

#[test]
fn a_marketplace_entry_is_a_plugin_a_list_of_skills_or_a_skill() {
    let dirs = ["plugins/one/skills/a", "loose/b", "loose/unlisted", "single/c"];
    let marketplace = json!({"plugins": [
        {"name": "one", "source": "./plugins/one"},
        {"name": "two", "source": "./", "skills": ["./loose/b"]},
        {"name": "three", "source": {"source": "local", "path": "./single/c"}},
        {"name": "far", "source": {"source": "github", "repo": "acme/far"}},
    ]});
    for dir in [".claude-plugin", ".cursor-plugin", ".agents/plugins"] {
        assert_eq!(
            found(&dirs, Some((&format!("{dir}/marketplace.json"), marketplace.clone())), ""),
            "a b c"
        );
    }
    let manifest = Some((".claude-plugin/marketplace.json", marketplace));
    assert_eq!(found(&dirs, manifest.clone(), "--plugin one --plugin three"), "a c");
    assert_eq!(found(&dirs, manifest.clone(), "--path plugins/one"), "a");

    let world = World::new();
    let repo = repo_with(&world, &dirs, manifest);
    repo.add("p --plugin thre").fails("unknown plugin: thre; did you mean three?");
    repo.add("p").ok().says("plugin far (external").says("loose/unlisted/SKILL.md");
    world.pan("skills pack update p --plugin two --yes").ok().says("Removed      a, c");
    world.pan("skills pack update p --all-plugins --yes").ok().says("Added        a, c");
}

#[test]
fn harness_directories_count_only_where_nothing_else_does_and_only_once() {
    assert_eq!(found(&[".claude/skills/a", ".agents/skills/a", ".cursor/skills/b"], None, ""), "a");
    assert_eq!(found(&[".agents/skills/a", "templates/b"], None, ""), "a");
}

#[test]
fn top_level_directories_are_skills_only_where_no_other_layout_has_any() {
    assert_eq!(found(&["a", "b", "tests/fixture"], None, ""), "a b");
    assert_eq!(found(&["a", ".agents/skills/b"], None, ""), "b");
}

#[test]
fn a_skill_at_the_root_brings_its_files() {
    let world = World::new();
    world.repo("repos/p").file("SKILL.md", skill("solo")).file("references/a.md", "A").commit().add("p").ok();
    assert_eq!(world.read(world.plugin("p").join("skills/solo/references/a.md")), "A");
}

#[test]
fn a_pack_without_skills_says_where_it_saw_some() {
    let world = World::new();
    let repo = repo_with(&world, &["packages/ai/a", "packages/ai/b"], None);
    repo.add("p")
        .ok()
        .says("0: this commit has no skills")
        .says("packages/ai/b/SKILL.md")
        .says("--path packages/ai");
    world.pan("skills pack update p --path packages/ai --yes").ok().says("Added        a, b");
}

#[test]
fn whatever_is_skipped_is_named_with_the_reason() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.skill("good")
        .file("skills/my-skill/SKILL.md", skill("My Skill"))
        .file("skills/twin/SKILL.md", skill("good"));
    repo.link("good", "skills/alias").link("/etc/passwd", "skills/good/secret").commit();
    repo.git(&format!("update-index --add --cacheinfo 160000,{},skills/vendored", repo.head()));
    repo.git("commit -qm submodule");
    let added = repo
        .add("p")
        .ok()
        .says("skills/my-skill (invalid name \"My Skill\"")
        .says("--fix-names mounts it as my-skill");
    let added = added.says("skills/twin (duplicate name good").says("skills/vendored (a submodule");
    added.says("skills/alias (a symlink").says("skills/good/secret (a symlink");
    assert_eq!(world.mounted("--pack p"), ["p/good"]);
    world.pan("skills pack update p --fix-names --yes").ok();
    assert_eq!(world.mounted("--pack p"), ["p/good", "p/my-skill"]);
}

#[test]
fn a_broken_manifest_is_refused_unless_it_is_not_read() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.skill("a").file(PLUGIN, "{\"name\": ").commit();
    repo.add("p").fails("invalid .claude-plugin/plugin.json").warns("--adapter plain");
    repo.add("p --adapter plain").ok().says("Skills       1");
    repo.file(PLUGIN, "\u{feff}{\"name\": \"p\"}\r\n").commit().add("q").ok().says("claude-plugin");
}
