//! What a whole pack is made of, and what skills alone leave out.

use serde_json::json;

use crate::fixtures::{document, hooks, kit, marketplace};
use crate::support::{Repo, Run, World, skill};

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
    world.pan("status").ok().says("Not in codex").says("pan allow box");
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

#[test]
fn a_broken_marketplace_is_named_with_its_line() {
    let broken = [
        (
            "{\n\"plugins\": [\n{\"name\": \"a\", \"source\": \"./plugins/a\"},\n]\n}",
            "trailing comma at line 4",
        ),
        ("{\n// Ours.\n\"plugins\": []}", "at line 2"),
        (r#"{"Plugins": []}"#, "no list called plugins"),
    ];
    for (text, why) in broken {
        let world = World::new();
        let repo = world.repo("src/market");
        repo.file(".claude-plugin/marketplace.json", text)
            .file("plugins/a/skills/b/SKILL.md", skill("b"))
            .commit();
        for line in [
            "add src/market --global -y",
            "add src/market --plugin a --global -y",
            "try src/market -y -- claude",
            "show src/market",
        ] {
            world.pan(line).fails("invalid .claude-plugin/marketplace.json").warns(why).never_says("--path");
        }
        for depth in ["", "--whole"] {
            let preview =
                world.pan(&format!("skills pack add src/market {depth}")).exits(1).never_says("--path");
            let words = preview.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
            assert!(
                words.contains("invalid .claude-plugin/marketplace.json") && words.contains(why),
                "{words}"
            );
        }
    }
}

#[test]
fn a_name_in_the_wrong_case_is_named_in_the_preview() {
    let misspelled = [
        ("hooks/Hooks.json", "hooks/Hooks.json", "hooks/hooks.json"),
        ("Hooks/hooks.json", "Hooks/hooks.json", "hooks/hooks.json"),
        (".MCP.json", ".MCP.json", ".mcp.json"),
        (".LSP.json", ".LSP.json", ".lsp.json"),
        ("Monitors/monitors.json", "Monitors/monitors.json", "monitors/monitors.json"),
        ("Settings.json", "Settings.json", "settings.json"),
        (".claude-plugin/Plugin.json", ".claude-plugin/Plugin.json", ".claude-plugin/plugin.json"),
        ("Bin/tool", "Bin", "bin"),
        ("Workflows/flow.js", "Workflows", "workflows"),
        ("Commands/go.md", "Commands", "commands"),
        ("Agents/boss.md", "Agents", "agents"),
        ("Output-Styles/terse.md", "Output-Styles", "output-styles"),
        ("Skills/b/SKILL.md", "Skills", "skills"),
        ("own/a/agents/OpenAI.yaml", "own/a/agents/OpenAI.yaml", "agents/openai.yaml"),
    ];
    for (file, named, usual) in misspelled {
        let world = World::new();
        let repo = world.repo("src/kit");
        marketplace(&repo, json!([{"name": "p", "source": "./p", "skills": "./own"}]))
            .file("p/own/a/SKILL.md", skill("a"))
            .file(&format!("p/{file}"), "{}")
            .commit();
        repo.add("--whole --full").ok().says(&format!("p/{named} (it has to be called {usual})"));
    }
}

#[test]
fn a_place_that_a_manifest_lists_may_have_any_case() {
    let world = World::new();
    let manifest = json!({"name": "kit", "hooks": "./hooks/Hooks.json", "commands": "./Commands"});
    let repo = world.repo("src/kit");
    repo.file(".claude-plugin/plugin.json", manifest.to_string())
        .file("hooks/Hooks.json", hooks("Stop", "true"))
        .file("Commands/go.md", "Go.")
        .file("mcp.json", "{}")
        .commit();
    repo.add("--whole").ok().says("on Stop: true").never_says("Skipped").says("left out: mcp.json");
}

#[test]
fn skills_only_names_the_parts_that_are_in_the_wrong_case_too() {
    let world = World::new();
    let repo = world.repo("src/kit");
    repo.skill("a").file("hooks/Hooks.json", "{}").file(".MCP.json", "{}").commit();
    assert_eq!(repo.add("--json").ok().json()["notApplied"], json!(["hooks", "MCP servers"]));
}

/// A plugin that is ready to publish, with one script that is executable and one that is not.
fn checked_with(file: &str, content: &str) -> Run {
    let world = World::new();
    world
        .repo("kit")
        .file(".claude-plugin/plugin.json", r#"{"name": "kit", "license": "MIT"}"#)
        .skill("a")
        .script("good one.sh", "true")
        .file("plain.sh", "true")
        .file(file, content);
    world.pan("skills pack check kit --whole --strict")
}

#[test]
fn check_warns_of_a_script_that_would_not_start() {
    let (absent, stiff) = ("no such file", "not executable");
    for (command, why) in [
        ("${CLAUDE_PLUGIN_ROOT}/gone.sh", absent),
        (r#""$CLAUDE_PLUGIN_ROOT"/plain.sh --now"#, stiff),
        (r#"true && A=b bash "${CLAUDE_PLUGIN_ROOT}/gone""#, absent),
        ("uv run ${CLAUDE_PLUGIN_ROOT}/gone.py", absent),
        ("sh -c '${CLAUDE_PLUGIN_ROOT}/plain.sh'", stiff),
        ("./plain.sh", "in the user's project"),
    ] {
        checked_with("hooks/hooks.json", &hooks("Stop", command))
            .fails("1 problem")
            .says("warning: ")
            .says(why);
    }

    let server = json!({"s": {"command": "${CLAUDE_PLUGIN_ROOT}/plain.sh"}});
    checked_with(".mcp.json", &server.to_string()).fails("1 problem").says(stiff);
    let server = json!({"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/dist/index.js"]}});
    checked_with(".lsp.json", &server.to_string()).fails("1 problem").says("warning: dist/index.js");
    let monitors = json!([{"name": "m", "command": "${CLAUDE_PLUGIN_ROOT}/gone"}]);
    checked_with("monitors/monitors.json", &monitors.to_string()).fails("1 problem").says(absent);
}

#[test]
fn check_passes_scripts_that_would_start() {
    for command in [
        r#""${CLAUDE_PLUGIN_ROOT}/good one.sh" > ${CLAUDE_PLUGIN_ROOT}/log.sh 2>&1"#,
        "sh ${CLAUDE_PLUGIN_ROOT}/plain.sh; mkdir ${CLAUDE_PLUGIN_ROOT}/cache",
        "cd ${CLAUDE_PLUGIN_ROOT} && sh plain.sh",
        "python3 -m json.tool | $CLAUDE_PROJECT_DIR/theirs.sh",
    ] {
        checked_with("hooks/hooks.json", &hooks("Stop", command)).ok().says("Ready to publish");
    }
    let servers = json!({"a": {"command": "${CLAUDE_PLUGIN_ROOT}/good one.sh"}, "b": {"command": "npx", "args": ["@a/b"]}});
    checked_with(".mcp.json", &servers.to_string()).ok().says("Ready to publish");
}

#[test]
fn check_warns_of_hooks_without_their_wrapper() {
    let events = json!({"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]});
    checked_with("hooks/hooks.json", &events.to_string())
        .fails("1 problem")
        .says("warning: hooks/hooks.json");
    let manifest = json!({"name": "kit", "license": "MIT", "hooks": events});
    checked_with(".claude-plugin/plugin.json", &manifest.to_string()).ok();
}

#[test]
fn skills_only_says_that_whole_would_bring_an_agent_or_a_sourced_file() {
    let world = World::new();
    let repo = world.repo("src/p");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "p"}"#)
        .file("agents/reader.md", "Read.")
        .file("lib/common.sh", "true")
        .file("skills/a/SKILL.md", document("context: fork\nagent: p:reader", "Then p:b."))
        .file("skills/b/SKILL.md", document("context: fork\nagent: reader", "Go."))
        .skill("c")
        .file("skills/c/bin/run.sh", r#". "$(dirname "$0")/../../../lib/common.sh""#)
        .skill("d")
        .file("skills/d/run.sh", "source ${CLAUDE_PLUGIN_ROOT}/lib/common.sh")
        .skill("e")
        .link("../../lib/common.sh", "skills/e/common.sh")
        .skill("f")
        .file("skills/f/run.sh", "cd ../..; . ../d/run.sh; . ../../nowhere.sh")
        .commit();
    let report = repo.add("p --json").ok().json();
    world.pan("skills pack show p").ok().says("Need --whole").says("a calls p:reader");
    let needs: Vec<_> = report["skills"].as_array().unwrap().iter().map(|it| &it["needsWhole"]).collect();
    assert_eq!(
        json!(needs),
        json!([
            ["p:reader"],
            ["the agent reader"],
            ["lib/common.sh"],
            ["lib/common.sh"],
            ["skills/e/common.sh"],
            []
        ])
    );
}

#[test]
fn skills_only_says_that_whole_would_bring_the_skills_that_it_does_not_find() {
    let layouts: [fn(&Repo) -> &Repo; 2] = [
        |repo| repo.file("shared/deep/a/SKILL.md", skill("a")).link("shared/deep", "skills"),
        |repo| {
            marketplace(repo, json!([{"name": "p", "source": "./p", "skills": ["./skills/a/SKILL.md"]}]))
                .file("p/skills/a/SKILL.md", skill("a"))
        },
    ];
    for layout in layouts {
        let world = World::new();
        let repo = world.repo("src/p");
        layout(&repo).commit().add("p").ok().says("would bring 1 skill: a").says("update p --whole");
        assert_eq!(world.documents("--pack p claude"), [""; 0]);
        world.pan("skills pack update p --whole --yes").ok();
        assert_eq!(world.documents("--pack p claude"), ["p:a"]);
    }
}

#[test]
fn a_listed_skill_file_that_no_depth_mounts_is_named() {
    let world = World::new();
    let repo = world.repo("src/p");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "p", "skills": ["./own/a/SKILL.md"]}"#)
        .file("own/a/SKILL.md", skill("a"))
        .commit();
    repo.add("p --whole").ok().says("has to name a skill's directory").says("--path own");
}
