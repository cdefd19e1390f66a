//! What a whole pack is made of, and what skills alone leave out.

use serde_json::json;

use crate::fixtures::{document, hooks, kit, marketplace};
use crate::support::{World, skill};

#[test]
fn the_preview_says_what_each_harness_misses() {
    let world = World::new();
    kit(&world);
    let shown = world.pan("skills pack show box --json").ok().json();
    assert_eq!(
        shown["losses"]["codex"],
        json!(["output styles", "LSP servers", "monitors", "programs in bin/", "workflows"])
    );
    assert_eq!(shown["losses"]["pi"][0], "agents");
    assert!(shown["losses"]["claude"].is_null());
    world
        .pan("skills pack show box")
        .ok()
        .says("kit: 1 skill, 2 commands, 1 agent, 1 output style, hooks")
        .says("Not in pi")
        .says("haiku");
    world.pan("status").ok().says("Not in codex").says("allow-code box on");
    assert_eq!(world.pan("status --json").ok().json()["packs"][0]["losses"], shown["losses"]);
    world.pan("doctor").ok().says("1 whole plugin, 1 skill, 2 commands");
}

#[test]
fn skills_only_names_what_is_left_out_and_who_needs_it() {
    let world = World::new();
    let repo = kit(&world);
    repo.file("agents/weld-checker.md", "Check.")
        .file(
            "skills/weld/SKILL.md",
            document("name: weld\ndescription: Welds.", "Start weld-checker, run kit-tool, then /kit:ship."),
        )
        .script("skills/weld/run.sh", "true")
        .commit();
    let shown = world.pan("skills pack update box --skills-only --yes").ok().stdout;
    let row = |label: &str| shown.lines().find(|line| line.trim_start().starts_with(label)).unwrap();
    for part in [
        "agents",
        "commands",
        "hooks",
        "MCP",
        "LSP servers",
        "monitors",
        "bin/",
        "workflows",
        "output styles",
    ] {
        assert!(row("Not applied").contains(part), "{part}: {shown}");
    }
    assert!(!row("Not applied").contains("executables"));
    assert!(shown.contains("weld calls bin/kit-tool, kit:ship, the agent weld-checker"), "{shown}");
}

#[test]
fn an_entry_declares_parts_and_links_are_resolved() {
    let world = World::new();
    let repo = world.repo("src/market");
    let server = json!({"go": {"command": "gopls", "extensionToLanguage": {".go": "go"}}});
    marketplace(&repo, json!([{"name": "My_Tools.v2", "source": "./tools", "strict": false, "commands": ["./extra/Go Now.md"], "lspServers": server}]))
        .file("tools/extra/Go Now.md", "Go.")
        .file("shared/style/SKILL.md", skill("style"))
        .link("../../shared/style", "tools/skills/style")
        .link("/etc/passwd", "tools/secret")
        .commit();
    repo.add("--whole")
        .ok()
        .says("LSP server: go")
        .says("tools/secret (a symlink that leads to no file of the commit)");
    world.pan("skills set --pack market on").ok();
    world.pan("skills pack allow-code market on --yes").ok();
    let dir = world.only_plugin();
    assert!(world.read(dir.join("skills/style/SKILL.md")).contains("style"));
    assert!(world.read(dir.join(".lsp.json")).contains("gopls"));
    assert!(
        dir.join("extra/Go Now.md").is_file()
            && !dir.join("secret").exists()
            && !dir.join("skills/style").is_symlink()
    );
    world.pan("skills pack verify").ok();
}

#[test]
fn plain_skills_work_as_whole() {
    let world = World::new();
    world.repo("src/plain").skill("one").skill("two").commit().add("--whole").ok();
    assert_eq!(world.documents("--pack plain claude"), ["plain:one", "plain:two"]);
}

#[test]
fn a_malformed_part_costs_that_part_alone() {
    for broken in
        [".claude-plugin/plugin.json", "hooks/hooks.json", ".mcp.json", ".lsp.json", "monitors/monitors.json"]
    {
        for content in ["{", "[[1]]", "7"] {
            let world = World::new();
            let repo = world.repo("src/kit");
            repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#)
                .file("commands/ship.md", "Ship.")
                .file(broken, content)
                .commit();
            let skipped = repo.add("--whole --json").ok().json()["skipped"].to_string();
            assert!(skipped.contains(broken), "{broken} with {content}: {skipped}");
            assert_eq!(world.documents("--pack kit claude"), ["kit:ship"]);
        }
    }
}

#[test]
fn files_as_editors_save_them_read_the_same() {
    let world = World::new();
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let repo = world.repo("src/kit");
    repo.file(".claude-plugin/plugin.json", saved("{\n\"name\": \"tools\"\n}\n"))
        .file("hooks/hooks.json", saved(&hooks("Stop", "true")))
        .file("agents/a.md", saved(&document("name: checker\ndescription: Checks.", "Check.")))
        .commit();
    repo.add("--whole").ok().says("tools: hook: on Stop: true").never_says("Skipped");
    assert_eq!(world.documents("--pack kit claude"), ["tools:checker"]);
}

#[test]
fn an_external_entry_is_added_from_its_own_repository_at_its_commit() {
    let world = World::new();
    let other = world.repo("src/other");
    let pinned = other.file("tools/commands/old.md", "Old.").commit().head();
    other.file("tools/commands/new.md", "New.").commit();
    let source =
        json!({"source": "git-subdir", "url": world.path("src/other"), "path": "tools", "sha": pinned});
    let entries = json!([{"name": "Far", "source": source}, {"name": "near", "source": "./near"}, {"name": "packed", "source": {"source": "npm", "package": "x"}}]);
    marketplace(&world.repo("src/market"), entries).file("near/commands/go.md", "Go.").commit();

    for market_is_a_pack in [false, true] {
        let added = world.pan("skills pack add ./src/market --plugin Far --whole --yes --json").ok().json();
        assert_eq!((&added["id"], &added["commit"]), (&json!("far"), &json!(pinned)));
        assert_eq!(world.documents("--pack far claude"), ["Far:old"]);
        assert_eq!(world.exists(".overdeck/packs/market"), market_is_a_pack);
        world.pan("skills pack remove far").ok();
        if !market_is_a_pack {
            world.pan("skills pack add ./src/market --whole --yes").ok().says("--plugin Far");
            assert!(!world.exists(".overdeck/packs/far"));
        }
    }
    world.pan("skills pack add ./src/market --plugin near").fails("already registered");
    world.pan("skills pack add ./src/market --plugin packed").fails("not in a git repository");
    assert!(!world.exists(".overdeck/packs/pan-lookup"));
}

#[test]
fn a_catalogue_of_other_repositories_is_shown_in_short() {
    let world = World::new();
    let entry =
        |number| json!({"name": format!("far-{number}"), "source": {"source": "github", "repo": "o/r"}});
    marketplace(&world.repo("src/market"), (0..20).map(entry).collect())
        .commit()
        .add("--whole")
        .ok()
        .says("20 plugins are in other repositories")
        .says("far-19")
        .says("market --plugin NAME")
        .never_says("Skipped");
}

#[test]
fn an_entry_cannot_take_the_id_of_a_pack_that_runs_its_setup() {
    let world = World::new();
    world.repo("src/other").script("setup", "true").commit();
    let entries = json!([{"name": "gstack", "source": {"source": "url", "url": world.path("src/other")}}]);
    marketplace(&world.repo("src/market"), entries).commit();
    world.pan("skills pack add ./src/market --plugin gstack --yes").fails("name the pack yourself");
}

#[test]
fn names_that_are_alike_once_plain_stay_apart() {
    let world = World::new();
    let repo = world.repo("src/kit");
    for name in ["x/y", "x-y", "日本", "中文"] {
        repo.file(&format!("commands/{name}.md"), "Do.").file(&format!("agents/{name}.md"), "Be.");
    }
    repo.commit().add("--whole").ok();
    assert_eq!(world.list(world.launch("--pack kit pi").ok().value_of("--prompt-template")).len(), 4);
    let overrides = world.launch("--pack kit codex").ok().values_of("-c");
    let roles = overrides.iter().filter_map(|it| it.strip_prefix("agents.")?.split('=').next());
    assert_eq!(roles.collect::<std::collections::BTreeSet<_>>().len(), 4);
    let mount = world.plan("--pack kit codex")["mount"].as_str().unwrap().to_owned();
    let hash = mount.rsplit('/').next().unwrap();
    assert_eq!(world.list(format!("{mount}/plugins/kit/{hash}/skills")).len(), 4);
}
