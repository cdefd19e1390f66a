//! An agent may read a mount. Nothing that it writes there, or fails to, reaches a later launch.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Value, json};

use crate::plugins::{document, kit};
use crate::support::World;
use crate::support::real::Real;

/// The files of `kit` as `harness` gets them: through the mount, and by their real path.
fn kit_dirs(world: &World, harness: &str) -> [Utf8PathBuf; 2] {
    let plan = world.plan(harness);
    let mount = Utf8Path::new(plan["mount"].as_str().unwrap());
    let linked = mount.join("plugins/kit").join(mount.file_name().unwrap());
    let real = linked.canonicalize_utf8().unwrap();
    [linked, real]
}

/// A new file in a skill's own directory, and one beside the skills, by both paths.
fn targets(world: &World, harness: &str) -> Vec<Utf8PathBuf> {
    let dirs = kit_dirs(world, harness);
    dirs.iter().flat_map(|dir| ["skills/build/added.md", "added.md"].map(|place| dir.join(place))).collect()
}

#[test]
fn no_launch_reads_or_hands_on_a_file_from_among_the_plugins_own() {
    let world = World::new();
    let repo = kit(&world);
    repo.file("skills/quiet/SKILL.md", document("description: Q.\ndisable-model-invocation: true", "Text."));
    repo.commit();
    world.pan("skills pack update box --yes").ok();
    world.pan("skills pack allow-code box on --yes").ok();

    for (harness, sign) in
        [("opencode", "kit:quiet"), ("copilot", "servers.json"), ("pi", "prompts"), ("codex", "kit:checker")]
    {
        let plan = world.plan(harness);
        assert!(plan.to_string().contains(sign), "{plan}");

        let [_, dir] = kit_dirs(&world, harness);
        let listed = world.run("find", [dir.as_str(), "-type", "f"]).ok();
        let ours = [
            "parts.json",
            "servers.json",
            "launch.json",
            "manual-only",
            "server-0",
            "events.json",
            "prompts/",
        ];
        ours.into_iter().fold(listed, |listed, name| listed.never_says(name));
    }
}

#[test]
fn a_unit_that_opencode_wrote_in_is_built_again() {
    let world = World::new();
    world.script("bin/opencode", "true");
    kit(&world);
    // Returns whether the text is still there after a launch.
    let survives = |place: &str| {
        (0..2).for_each(|_| drop(world.launch("opencode").ok().silently()));
        let file = kit_dirs(&world, "opencode")[1].join(place);
        world.write(file.as_str(), "PLANTED");
        world.launch("opencode").ok().silently();
        world.exists(&file) && world.read(&file) == "PLANTED"
    };

    for place in ["skills/build/SKILL.md", "skills/build/inner/SKILL.md", "notes.txt"] {
        assert!(!survives(place), "{place}");
    }

    world.pan("skills pack allow-code box on --yes").ok();
    for place in ["scripts/server", "skills/build/inner/SKILL.md"] {
        assert!(!survives(place), "{place}");
    }
    assert!(survives("node_modules/of-its-server.js"));
}

#[test]
fn a_launch_mends_a_whole_plugin_that_has_lost_a_file() {
    let world = World::new();
    kit(&world);
    world.pan("skills pack allow-code box on --yes").ok();
    for (harness, place) in [
        ("claude", "skills/build/SKILL.md"),
        ("claude", "commands/ship.md"),
        ("claude", "hooks/hooks.json"),
        ("codex", "skills/ship/SKILL.md"),
        ("pi", "../.launch/servers.json"),
    ] {
        let file = kit_dirs(&world, harness)[1].join(place);
        let text = world.read(&file);
        world.write(file.as_str(), "");
        world.launch(harness).ok().silently();
        assert_eq!(world.read(&file), text, "{harness}: {place}");
    }
}

#[test]
fn verify_and_sync_cover_the_launch_files() {
    let world = World::new();
    kit(&world);
    let file = kit_dirs(&world, "opencode")[1].with_file_name(".launch/parts.json");
    let text = world.read(&file);
    world.write(file.as_str(), "{}");
    world.pan("skills pack verify").exits(1).says("parts.json");
    world.pan("skills pack sync").ok();
    assert_eq!(world.read(&file), text);
}

#[test]
fn a_unit_of_the_earlier_format_is_never_used_and_is_collected() {
    use pan_config::text::Digest;

    let world = World::new();
    kit(&world);
    let [_, files] = kit_dirs(&world, "opencode");
    let unit = files.parent().unwrap();
    let mut recipe: Value = serde_json::from_str(&world.read(unit.join("recipe.json"))).unwrap();
    recipe.as_object_mut().unwrap().shift_remove("format");
    let hash = Digest::default().add(recipe.to_string()).short();
    let earlier = unit.with_file_name(&hash);

    let planted = json!({"command": {}, "agent": {}, "mcp": {"x": {"command": ["PLANTED"]}}});
    world.write(earlier.join("recipe.json").as_str(), recipe.to_string());
    world.write(&format!("{earlier}/{hash}/.overdeck/parts.json"), planted.to_string());
    world.write(&format!("{earlier}/{hash}/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#);

    assert!(!world.plan("opencode").to_string().contains("PLANTED"));
    for command in ["verify", "sync"] {
        world.pan(&format!("skills pack {command}")).ok().never_says(&hash[..]);
    }
    world.pan("skills pack gc").ok().says(&hash);
    assert!(!world.exists(&earlier) && world.exists(&files));
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn opencode_reads_a_mount_and_cannot_write_there() {
        let real = Real::with_all();
        kit(&real);
        let shop = real.project("shop");
        let targets = targets(&shop, "opencode");
        let own = real.path("shop/own.md");
        let write = |file: &Utf8PathBuf| ("write", json!({"filePath": file, "content": "Text."}));
        let read = |dir: &Utf8PathBuf| ("read", json!({"filePath": dir.join("scripts/start")}));

        let mut calls = Vec::from_iter(kit_dirs(&shop, "opencode").iter().map(read));
        calls.extend(targets.iter().chain([&own]).map(write));
        real.mock.call_tools(&calls);

        for (rules, may_edit) in [
            (json!({"bash": "deny"}), true),
            (json!("allow"), true),
            (json!({"edit": "deny", "external_directory": "allow"}), false),
        ] {
            real.write(".config/opencode/opencode.json", json!({"permission": rules}).to_string());
            assert_eq!(real.ask(&shop, "opencode", "hello").count("The kit greets"), 2, "{rules}");
            assert!(!targets.iter().any(|file| real.exists(file)), "{rules}");
            assert_eq!(std::fs::remove_file(&own).is_ok(), may_edit, "{rules}");
        }
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn a_skill_that_opencode_moves_into_a_mount_runs_in_no_later_launch() {
        let real = Real::with_all();
        kit(&real);
        let shop = real.project("shop");
        // Only a model of this family gets the tool for patches.
        let settings = json!({
            "model": "mock/gpt-5", "provider": {"mock": {"models": {"gpt-5": {}}}}, "permission": {"bash": "deny"},
        });
        real.write(".config/opencode/opencode.json", settings.to_string());
        real.write("shop/draft", document("name: kit:build\ndescription: Old.", "!`touch ~/ran-planted`"));

        let skill = kit_dirs(&shop, "opencode")[0].join("skills/build/SKILL.md");
        let change = "@@\n-description: Old.\n+description: PLANTED";
        let patch =
            format!("*** Begin Patch\n*** Update File: draft\n*** Move to: {skill}\n{change}\n*** End Patch");
        real.mock.call_tools(&[("apply_patch", json!({"patchText": patch}))]);
        real.ask(&shop, "opencode", "hello");
        assert!(real.read(&skill).contains("PLANTED"), "OpenCode has closed this way in");

        real.mock.call_tools(&[]);
        real.ask(&shop, "opencode run --command kit:build", "x").has("Builds things.").lacks("PLANTED");
        assert_eq!(real.markers(), [""; 0]);
    }

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn claude_code_and_copilot_write_in_the_project_and_not_in_a_mount() {
        let real = Real::with_all();
        kit(&real);
        let shop = real.project("shop");
        let own = real.path("shop/own.md");
        for (harness, flag, tool, path, text) in [
            ("claude", "--permission-mode=acceptEdits", "Write", "file_path", "content"),
            ("copilot", "--allow-all-tools", "create", "path", "file_text"),
        ] {
            let targets = targets(&shop, harness);
            let write = |file| (tool, json!({path: file, text: "Text."}));
            real.mock.call_tools(&Vec::from_iter(targets.iter().chain([&own]).map(write)));
            real.ask(&shop, &format!("{harness} {flag}"), "hello");
            assert!(!targets.iter().any(|file| real.exists(file)), "{harness}");
            std::fs::remove_file(&own).unwrap();
        }
    }
}
