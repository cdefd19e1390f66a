//! In random homes, the list, `status`, the dashboard and the dry run all say what a launch mounts.

use std::collections::BTreeSet;

use camino::Utf8Path;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::running::Dashboard;
use crate::support::{Repo, World, skill};

const HARNESSES: [&str; 5] = ["claude", "codex", "pi", "opencode", "copilot"];
/// Each marketplace has a plugin `kit`, and so has the name of the third pack and of an installed plugin.
const MARKETPLACES: [(&str, [&str; 2]); 2] = [("one", ["kit", "red"]), ("two", ["kit", "blue"])];
#[rustfmt::skip]
const TARGETS: &[&str] = &[
    "one", "two", "kit", "one", "two", "kit", "kit@one", "kit@two", "red@one", "blue@two",
    "one/kit-skill", "two/kit-skill", "two/blue-skill", "kit/plain", "kit@market", "own", "local",
];
const PLACES: &[&str] = &["--global", "--project shop", "--issue SHOP-1", "--worktree"];

#[derive(Debug)]
struct Home {
    /// For each marketplace: whether it is whole, its code allowed, and pinned by the project at a later commit.
    packs: [[bool; 3]; 2],
    /// Whether the installed `kit@market` has hooks, if there is one.
    installed: Option<bool>,
    toggles: Vec<(&'static str, bool, &'static str)>,
    group: Option<Vec<&'static str>>,
}

fn homes() -> impl Strategy<Value = Home> {
    let often = || proptest::bool::weighted(0.75);
    let pack = || (often(), any::<bool>(), any::<bool>()).prop_map(<[bool; 3]>::from);
    let toggles = prop::collection::vec((select(TARGETS), often(), select(PLACES)), 3..9);
    let group = prop::option::weighted(0.2, prop::collection::vec(select(&TARGETS[..14]), 1..4));
    ([pack(), pack()], any::<Option<bool>>(), toggles, group)
        .prop_map(|(packs, installed, toggles, group)| Home { packs, installed, toggles, group })
}

fn marketplace(world: &World, id: &str, plugins: [&str; 2]) -> Repo {
    let repo = world.repo(&format!("repos/{id}"));
    let hooks = json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "true"}]}]}});
    for name in plugins {
        repo.file(&format!("{name}/.claude-plugin/plugin.json"), json!({"name": name}).to_string())
            .file(&format!("{name}/skills/{name}-skill/SKILL.md"), skill(&format!("{name}-skill")))
            .file(&format!("{name}/commands/{name}-command.md"), skill("command"))
            .file(&format!("{name}/agents/{name}-agent.md"), skill(&format!("{name}-agent")))
            .file(&format!("{name}/hooks/hooks.json"), hooks.to_string());
    }
    let entries = plugins.map(|name| json!({"name": name, "source": format!("./{name}")}));
    repo.file(".claude-plugin/marketplace.json", json!({"name": id, "plugins": entries}).to_string())
        .commit();
    repo
}

fn install_kit(world: &World, has_hooks: bool) {
    let dir = "plugins/cache/market/kit/1";
    for top in [".claude", ".codex"] {
        world.write(&format!("{top}/{dir}/.claude-plugin/plugin.json"), r#"{"name": "kit"}"#);
        world.write(&format!("{top}/{dir}/skills/theirs/SKILL.md"), skill("theirs"));
        if has_hooks {
            world.write(&format!("{top}/{dir}/hooks/hooks.json"), r#"{"hooks": {"Stop": []}}"#);
        }
    }
    let record = json!({"installPath": world.path(format!(".claude/{dir}"))});
    world.write(
        ".claude/plugins/installed_plugins.json",
        json!({"plugins": {"kit@market": [record]}}).to_string(),
    );
    world.write(".codex/config.toml", "[plugins.\"kit@market\"]\nenabled = true\n");
}

/// Returns the view from an issue's worktree.
fn build(home: &Home) -> World {
    let world = World::new();
    let tree = world.project("shop").worktree("work", "shop-1-fix");
    world.write(".claude/skills/own/SKILL.md", skill("own"));
    world.write("work/.claude/skills/local/SKILL.md", skill("local"));
    world.pack("kit", &["plain", "simple"]);
    home.installed.into_iter().for_each(|has_hooks| install_kit(&world, has_hooks));

    for ((id, plugins), [is_whole, allows_code, is_pinned]) in MARKETPLACES.into_iter().zip(home.packs) {
        let repo = marketplace(&world, id, plugins);
        repo.add(&format!("{id} {}", if is_whole { "--whole" } else { "" })).ok();
        if allows_code {
            world.pan(&format!("skills pack allow-code {id} on --yes")).ok();
        }
        if is_pinned {
            repo.file("kit/skills/later/SKILL.md", skill("later")).commit();
            world.pan(&format!("skills pack update {id} --project shop --yes")).ok();
        }
    }

    for (target, is_on, place) in &home.toggles {
        let is_of_installed = *target == "kit@market";
        if !is_of_installed || (home.installed.is_some() && !place.contains("issue")) {
            tree.pan(&format!("{} {target} {place}", if *is_on { "on" } else { "off" })).ok();
        }
    }
    let Some(members) = &home.group else { return tree };
    tree.pan(&format!("group save some {}", members.join(" "))).ok();
    tree.with_env("PAN_GROUP", "some")
}

/// Each `pack/name` that the units of a launch were built with, going by their files on disk.
fn mounted(world: &World, plan: &Value, harness: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let Some(mount) = plan["mount"].as_str().map(Utf8Path::new) else { return names };
    for unit in world.list(mount.join("units")) {
        let recipe: Value =
            serde_json::from_str(&world.read(mount.join("units").join(&unit).join("recipe.json"))).unwrap();
        let files = mount.join("plugins").join(&unit).join(mount.file_name().unwrap());
        for name in strings(&recipe["skills"]) {
            let name = name.rsplit(':').next().unwrap();
            let is_skill = !name.ends_with("-agent") && !name.ends_with("-command");
            assert!(!is_skill || world.read(files.join(format!("skills/{name}/SKILL.md"))).contains("BODY-"));
            if !(name.ends_with("-agent") && harness == "pi") {
                names.insert(format!("{}/{name}", recipe["pack"].as_str().unwrap()));
            }
        }
    }
    names
}

/// Each `plugin@pack` whose unit has hooks for Claude Code to load.
fn with_hooks_file(world: &World, plan: &Value) -> BTreeSet<String> {
    let mut plugins = BTreeSet::new();
    let Some(mount) = plan["mount"].as_str().map(Utf8Path::new) else { return plugins };
    for unit in items(&serde_json::from_str(&world.read(mount.join("recipe.json"))).unwrap()) {
        let [name, pack, dir] = ["name", "pack", "dir"].map(|key| unit[key].as_str().unwrap());
        let dir = Utf8Path::new(dir);
        if world.exists(dir.join(dir.file_name().unwrap()).join("hooks/hooks.json")) {
            plugins.insert(format!("{name}@{pack}"));
        }
    }
    plugins
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn strings(list: &Value) -> BTreeSet<String> {
    items(list).map(|name| name.as_str().unwrap().to_owned()).collect()
}

fn is_on_in(row: &Value, harness: &str) -> bool {
    (row["enabled"] == true) != row["differsIn"].get(harness).is_some()
}

fn pack_skills_on<'a>(rows: impl Iterator<Item = &'a Value>, harness: &str) -> BTreeSet<String> {
    let on = rows.filter(|row| row["pack"].is_string() && is_on_in(row, harness));
    on.map(|row| row["name"].as_str().unwrap().to_owned()).collect()
}

/// Returns whether any row was left out against its toggle.
fn check(home: &Home) -> bool {
    let world = build(home);
    let list = world.pan("skills list --json").ok().json();
    let status = world.pan("status --json").ok().json();
    let page = &Dashboard::start(&world).call(json!({"call": "skills", "level": {"worktree": true}})).json()
        ["listing"];

    for harness in HARNESSES {
        let plan = world.plan(harness);
        let truth = mounted(&world, &plan, harness);

        assert_eq!(pack_skills_on(items(&plan["rows"]), harness), truth, "the dry run of {harness}");
        assert_eq!(pack_skills_on(items(&list), harness), truth, "the list for {harness}");
        let on_page = items(&page["packs"]).flat_map(|pack| items(&pack["skills"]));
        assert_eq!(pack_skills_on(on_page, harness), truth, "the page for {harness}");
        let in_status = items(&status["packs"])
            .flat_map(|pack| strings(pack["skillsIn"].get(harness).unwrap_or(&pack["skills"])));
        assert_eq!(in_status.collect::<BTreeSet<_>>(), truth, "status for {harness}");

        let hooked = |parts: Vec<&Value>| -> BTreeSet<String> {
            let on = parts.into_iter().filter(|part| is_on_in(part, harness));
            on.map(|part| part["plugin"].as_str().unwrap().to_owned()).collect()
        };
        let in_launch = hooked(items(&plan["parts"]).collect());
        for packs in [&status["packs"], &page["packs"]] {
            let parts = items(packs).flat_map(|pack| items(&pack["parts"]));
            assert_eq!(hooked(parts.collect()), in_launch, "the hooks for {harness}");
        }
        if harness == "claude" {
            assert_eq!(in_launch, with_hooks_file(&world, &plan));
        }

        // These three read the directories of Claude Code.
        if ["claude", "opencode", "copilot"].contains(&harness) {
            let local = items(&list).find(|row| row["name"] == "local").unwrap();
            assert_eq!(
                is_on_in(local, harness),
                !strings(&plan["hiddenSkills"]).contains("local"),
                "{harness}"
            );
        }
        if let Some(row) = items(&status["installedPlugins"]).find(|row| row["harness"] == harness) {
            let args = plan["args"].to_string().replace('\\', "");
            let is_switched_off =
                args.contains("kit@market.enabled=false") || args.contains(r#""kit@market":false"#);
            let is_displaced = harness == "claude" && args.contains("/plugins/kit/");
            assert_eq!(row["enabled"], !is_switched_off && !is_displaced, "kit@market in {harness}");
        }
    }

    let cost = items(&status["costs"]).find(|cost| cost["harness"] == status["harness"]).unwrap();
    for (pack, on_page) in items(&status["packs"]).zip(items(&page["packs"])) {
        let share =
            items(&cost["shares"]).find(|share| share["kind"] == "pack" && share["name"] == pack["id"]);
        assert_eq!(pack["tokens"], share.map_or(json!(0), |share| share["tokens"].clone()));
        assert_eq!(pack["tokens"], on_page["tokens"]);
    }
    items(&list).any(|row| row["reason"].is_string())
}

#[test]
fn every_report_says_what_each_launch_mounts() {
    let config = Config { cases: 40, max_shrink_iters: 20, failure_persistence: None, ..Config::default() };
    let left_out = std::cell::Cell::new(0);
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&homes(), |home| {
        left_out.set(left_out.get() + u32::from(check(&home)));
        Ok(())
    });
    outcome.unwrap();
    assert!(left_out.get() >= 5, "only {} homes had namesakes that met", left_out.get());
}
