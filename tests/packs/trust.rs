//! Adding, updating and removing packs.

use serde_json::json;

use crate::support::{World, skill};

const CONFIG: &str = ".overdeck/config.yaml";

fn masked(world: &World) -> insta::Settings {
    let mut settings = insta::Settings::clone_current();
    settings.add_filter(world.home.as_str(), "~");
    settings.add_filter(r"\b[0-9a-f]{7}\b", "COMMIT");
    settings
}

#[test]
fn the_preview_shows_all_that_the_commit_carries() {
    let world = World::new();
    let repo = world.repo("repos/pack");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "upstream", "mcpServers": {}}"#)
        .file("LICENSE", "\nThe MIT License\n");
    repo.file("hooks/hooks.json", "{}").file("commands/go.md", "Go").file("agents/helper.md", "Help");
    repo.skill("tdd")
        .skill("setup-matt-pocock-skills")
        .file("skills/tdd/template.sh", "true")
        .commit()
        .git("tag v1");
    let added = repo.add("mattpocock --ref v1").ok();
    masked(&world).bind(|| {
        insta::assert_snapshot!(added.stdout, @"
    Pack mattpocock
      Source       ~/repos/pack @ v1 (COMMIT)
      Adapter      claude-plugin
      License      MIT
      Skills       2 (1 opt-in: setup-matt-pocock-skills)
      Such as      setup-matt-pocock-skills, tdd
      Tokens       about 8 in every conversation while the pack is on
      Executables  skills/tdd/template.sh
      Not applied  hooks, MCP servers, commands, agents, project-mutating skills (1)
    Adding a pack trusts this commit and enables nothing. Turn it on with: pan skills set --pack mattpocock on
    Trusted mattpocock @ COMMIT.
    ")
    });
    let entry = format!("      url: {}\n      ref: v1\n      commit: {}\n", repo.dir, repo.head());
    assert_eq!(
        world.read(CONFIG).replace(['"', '\''], ""),
        format!("skills:\n  packs:\n    mattpocock:\n{entry}")
    );
    assert!(world.mounted("").is_empty());
    repo.add("mattpocock")
        .fails("pack mattpocock is already registered; use pan skills pack update mattpocock");

    let plugin = world.plugin("mattpocock");
    assert_eq!(world.list(&plugin), [".claude-plugin", ".codex-plugin", "skills"]);
    assert!(!world.read(plugin.join(".claude-plugin/plugin.json")).contains("mcpServers"));
}

#[test]
fn without_a_terminal_nothing_is_trusted_unasked() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    let commit = repo.skill("lint").commit().head();
    let refusal = format!("Not written: re-run with --yes to trust {}.", &commit[..7]);
    world.pan("skills pack add tools repos/tools").fails(&refusal).says("Skills       1");
    let piped = format!("echo y | {} skills pack add tools repos/tools --json", crate::support::PAN);
    assert_eq!(world.run("sh", ["-c", &piped]).fails(&refusal).warns("Skills       1").stdout, "");
    assert!(!world.exists(CONFIG));
    world.launch("--pack tools claude").ok().warns("unknown pack: tools");
}

#[test]
fn an_update_shows_what_changed_before_the_commit_moves() {
    let world = World::new();
    let repo = world.pack("tools", &["gone", "kept", "lint"]);
    world.pan("skills pack update tools").ok().says("tools is up to date at main (");
    repo.git("rm -rq skills/gone");
    repo.skill("new").file("skills/lint/notes.md", "More").file("hooks/hooks.json", "{}").commit();
    assert_eq!(world.pan("skills pack list --json").ok().json()[0]["updateAvailable"], repo.head());
    assert_eq!(world.pan("skills pack list --json --offline").ok().json()[0].get("updateAvailable"), None);

    let declined = world.pan("skills pack update tools").fails("Not written");
    masked(&world).bind(|| {
        insta::assert_snapshot!(declined.stdout, @"
    Pack tools
      Source       ~/repos/tools @ main (COMMIT)
      Adapter      plain
      License      unknown
      Skills       3
      Such as      kept, lint, new
      Tokens       about 20 in every conversation while the pack is on
      Executables  none
      Not applied  hooks
      Previous     main (COMMIT)
      Added        new
      Removed      gone
      Changed      lint
      New          hooks
    ")
    });
    assert_eq!(world.mounted("--pack tools"), ["tools/gone", "tools/kept", "tools/lint"]);
    let updated = world.pan("skills pack update tools --yes --json").ok().json();
    assert_eq!((&updated["commit"], &updated["changes"]["added"]), (&json!(repo.head()), &json!(["new"])));
    assert_eq!(world.mounted("--pack tools"), ["tools/kept", "tools/lint", "tools/new"]);
}

#[test]
fn update_all_goes_on_past_a_pack_that_fails() {
    let world = World::new();
    let [lost, moved, _] = ["a", "b", "c"].map(|id| world.pack(id, &["lint"]));
    std::fs::remove_dir_all(&lost.dir).unwrap();
    moved.skill("fmt").commit();
    world
        .pan("skills pack update --all --yes")
        .fails("1 pack not updated: a")
        .says("Trusted b @")
        .says("c is up to date");
    assert_eq!(world.mounted("--pack b"), ["b/fmt", "b/lint"]);
}

#[test]
fn remove_takes_the_cache_and_global_values_and_add_warns_of_the_rest() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let shop = world.project("shop");
    for line in
        ["--pack tools on", "tools/lint on", "--pack tools on --project .", "tools/lint off --issue SHOP-2"]
    {
        shop.pan(&format!("skills set {line}")).ok();
    }
    shop.launch("codex").ok();
    shop.pan("skills pack remove tools").ok().says("Removed pack tools.");
    assert_eq!(world.read(CONFIG), "");
    assert_eq!(world.list(".overdeck/packs"), ["mounts"]);
    assert!(world.list(".overdeck/packs/mounts").is_empty() && world.list(".codex/plugins/cache").is_empty());
    assert!(shop.launch("claude").ok().silently().args().is_empty());
    shop.pan("skills pack remove tools").fails("unknown pack: tools");

    shop.pan("skills set tools/lint inherit --issue SHOP-2").ok();
    repo.add("tools")
        .ok()
        .says("tools (pack): on at project shop")
        .never_says("enables nothing")
        .never_says("SHOP-2");
}

#[test]
fn a_known_pack_brings_its_root_and_extras() {
    let world = World::new();
    let (repo, root) = (world.repo("repos/plugins"), "harness/pstack/claude-code");
    repo.skill("elsewhere").file(&format!("{root}/.claude-plugin/plugin.json"), r#"{"license": "MIT"}"#);
    repo.file(&format!("{root}/skills/tdd/SKILL.md"), skill("tdd") + "[Adapter](../../docs/adapter.md)\n");
    repo.file(&format!("{root}/skills/reflect/SKILL.md"), skill("reflect"));
    repo.file(&format!("{root}/docs/adapter.md"), "Models")
        .file(&format!("{root}/README.md"), "Read me")
        .commit();
    repo.add("pstack")
        .ok()
        .says(&format!("Root         {root}"))
        .says("2 (1 opt-in: reflect)")
        .says("License      MIT");
    let plugin = world.plugin("pstack");
    assert_eq!(world.list(plugin.join("skills")), ["tdd"]);
    assert!(world.read(plugin.join("skills/tdd/SKILL.md")).contains("(../../docs/adapter.md)"));
    assert_eq!(
        [world.read(plugin.join("docs/adapter.md")), world.read(plugin.join("README.md"))],
        ["Models", "Read me"]
    );
}

#[test]
fn the_licence_comes_from_the_manifest_or_the_first_line() {
    let world = World::new();
    let cases = [
        (".claude-plugin/plugin.json", r#"{"license": "ISC"}"#, json!("ISC")),
        ("LICENSE", "\r\n  Apache License\r\n", json!("Apache")),
        ("LICENSE.md", "# BSD 3-Clause", json!("BSD")),
        ("LICENSE", "LIMITED USE\nMIT", json!(null)),
        ("NOTICE", "MIT", json!(null)),
    ];
    for (index, (file, text, expected)) in cases.into_iter().enumerate() {
        let added =
            world.repo(&format!("repos/{index}")).file(file, text).commit().add(&format!("p{index} --json"));
        assert_eq!(added.ok().json()["license"], expected, "{text}");
    }
}

#[test]
fn a_commit_that_overdeck_cached_is_mounted_without_a_fetch() {
    let world = World::new();
    let commit = "a".repeat(40);
    world.write(CONFIG, format!("skills:\n  packs:\n    tools: {{url: /gone, ref: v1, commit: {commit}}}\n"));
    world.write(&format!(".overdeck/packs/tools/{commit}/skills/lint/SKILL.md"), skill("lint"));
    world.link("/etc/passwd", &format!(".overdeck/packs/tools/{commit}/skills/lint/secret"));
    assert_eq!(world.list(world.plugin("tools").join("skills/lint")), ["SKILL.md"]);
}
