//! Whole packs, pins, trust and worktree records, groups, adoptions, trials, plugin data, and a
//! team file of version 2.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::comparison::{assert_only_intended, changed_values};
use crate::recording::{self, Recording, without_hashes};
use crate::support::World;

const FORMAT_2: &str = include_str!("format-2.json");

/// The values that have changed on purpose. None of them changes what is trusted, allowed or on.
const CHANGED_ANSWERS: &[&str] = &[
    // Estimates, some of which count the length of the home's path.
    r"\.(tokens|tokens\.packs|tokensByHarness\.\w+|room) was \d+, and is \d+$",
    // Launches hid an adopted copy then too, while these reports called it on.
    r#"status --json: \.hiddenSkills was \[\], and is \["format"\]$"#,
    r"status --json: \.installedPlugins\[.*\]\.enabled was true, and is false$",
    r"skills list .*: \[(format|helper:.*)\]\.enabled was true, and is false$",
    // Pi and OpenCode have gained hooks.
    r#"\.losses\.pi was \["agents","hooks"\], and is \["agents"\]$"#,
    r"\.losses\.opencode is gone$",
    // Pi never got the agents that its plan listed.
    r"json pi: \.packs\[(moved|suite|withheld)\]\.skills was .*-agent",
    // This code was off then too, without a word.
    r#"^blog: .*\.notices was \[\], and is \["WARNING: the code of guard@suite is off[^"]*"\]$"#,
    // How these two are handed translated parts. `translated_parts_still_arrive` covers that.
    r"json (codex|pi): \.args(\[\])? was ",
];

/// What was generated for Codex and Pi has left the plugin's directory.
const CHANGED_MOUNTS: &[&str] = &[
    r"json (codex|pi): \.\w+/@HASH@/\.overdeck/.* is gone$",
    r"json codex: \.(guard/@HASH@/hooks/hooks|memory/@HASH@/\.mcp)\.json is gone$",
];

fn restored() -> (World, Recording) {
    Recording::restored(FORMAT_2)
}

/// The files of the launch that `plan` describes, as `record` lists them.
fn mounted(world: &World, plan: &Value) -> BTreeMap<String, String> {
    let plugins = format!("{}/plugins/", plan["mount"].as_str().unwrap());
    let paths = world.at(&plugins).run("find", ["-L", ".", "-type", "f"]).ok().stdout;
    let entry = |path: &str| (without_hashes(path), without_hashes(&world.read(format!("{plugins}{path}"))));
    paths.lines().map(|path| entry(path.trim_start_matches("./"))).collect()
}

/// The plugins whose hooks or servers Claude Code gets in `place`.
fn with_code(place: &World, options: &str) -> Vec<String> {
    let files = mounted(place, &place.plan(&format!("{options} claude"))).into_keys();
    let code = files.filter(|path| path.ends_with("/hooks.json") || path.ends_with("/.mcp.json"));
    code.map(|path| path.split('/').next().unwrap().to_owned()).collect()
}

fn pack(place: &World, id: &str) -> Value {
    let plan = place.plan("claude");
    plan["packs"].as_array().unwrap().iter().find(|pack| pack["id"] == id).unwrap().clone()
}

/// Starts the server of `memory` as Codex would, and returns the notes that it has kept.
fn notes_of_server(place: &World, options: &str) -> String {
    let launch = place.launch(&format!("{options} codex")).ok();
    let setting = launch.args().into_iter().find(|arg| arg.starts_with("mcp_servers.notes=")).unwrap();
    let server = &setting.parse::<toml_edit::DocumentMut>().unwrap()["mcp_servers"]["notes"];
    let args = server["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
    place.run(server["command"].as_str().unwrap(), args).ok().stdout
}

#[test]
fn every_recorded_json_field_has_the_same_value() {
    let (world, recording) = restored();
    let mut changes = Vec::new();
    for answer in &recording.answers {
        let now = serde_json::from_str(&without_hashes(&answer.ask_again(&world).to_string())).unwrap();
        changes.extend(changed_values(&answer.json, &now, &format!("{}: {}: ", answer.dir, answer.command)));
    }
    assert_only_intended(&changes, CHANGED_ANSWERS);
}

#[test]
fn a_launch_mounts_the_same_files() {
    let (world, recording) = restored();
    let launches: Vec<_> = recording.answers.iter().filter(|it| !it.mounted.is_empty()).collect();
    assert!(!launches.is_empty());
    let mut changes = Vec::new();
    for launch in launches {
        let (old, new) = (&launch.mounted, mounted(&world, &launch.ask_again(&world)));
        let at = format!("{}: {}: ", launch.dir, launch.command);
        changes.extend(changed_values(&json!(old), &json!(new), &at));
        changes.extend(
            new.keys().filter(|path| !old.contains_key(*path)).map(|path| format!("{at}{path} is new")),
        );
    }
    assert_only_intended(&changes, CHANGED_MOUNTS);
}

#[test]
fn translated_parts_still_arrive() {
    let (world, recording) = restored();
    let shop = world.at("shop");

    // Each of Codex's settings by its key, since the values name caches.
    let keys = |plan: &Value| -> Vec<String> {
        let args = plan["args"].as_array().unwrap().iter().map(|arg| without_hashes(arg.as_str().unwrap()));
        args.filter_map(|arg| Some(arg.split_once('=')?.0.to_owned())).collect()
    };
    let mut now = keys(&shop.plan("codex"));
    let from_files: Vec<_> =
        now.extract_if(.., |key| key == "hooks.SessionStart" || key == "mcp_servers.notes").collect();
    assert_eq!(from_files.len(), 2);
    assert_eq!(now, keys(&recording.answer("shop", "pan-launch --dry-run --json codex").json));

    let recorded = recording.answer("shop", "pan-launch --dry-run --json pi").mounted.iter();
    let prompts =
        recorded.filter_map(|(path, text)| Some((path.split_once("/prompts/")?.1.to_owned(), text.clone())));
    let mut now = BTreeMap::new();
    for dir in shop.launch("pi").ok().values_of("--prompt-template") {
        now.extend(
            world.list(&dir).into_iter().map(|name| (name.clone(), world.read(format!("{dir}/{name}")))),
        );
    }
    assert_eq!(now, prompts.collect());
}

#[test]
fn the_checks_pass_and_no_stored_file_changes() {
    let (world, recording) = restored();
    for line in ["skills pack verify", "doctor", "list", "uninstall --dry-run"] {
        world.at("shop").pan(line).ok();
    }
    for dir in [".", "shop", "fix"] {
        world.at(dir).launch("--strict claude").ok();
    }
    recording.assert_reading_changes_nothing(&world);
}

#[test]
fn a_consent_for_the_pack_covers_each_plugin_of_that_commit_alone() {
    let (world, _) = restored();
    let all = "--pack suite --plugin spare@suite --pack withheld";
    assert_eq!(with_code(&world.at("shop"), all), ["guard", "memory", "spare"]);
    assert_eq!(with_code(&world.at("blog"), all), [""; 0]);
}

#[test]
fn the_new_line_about_withheld_code_stops_no_strict_launch() {
    let (world, _) = restored();
    // A team file that was never imported stopped one then too.
    world.run("rm", ["blog/.overdeck/packs.yaml"]).ok();
    world.at("blog").launch("--strict claude").ok().warns("guard@suite");
}

#[test]
fn an_update_does_not_stretch_that_consent_over_new_code() {
    let (world, _) = restored();
    world.write("repos/suite/prose/hooks/hooks.json", world.read("repos/suite/guard/hooks/hooks.json"));
    recording::commit(&world, "repos/suite");
    world.pan("skills pack update suite --yes").ok();
    assert_eq!(with_code(&world, "--pack suite"), ["memory", "spare"]);

    world.pan("skills pack rollback suite --yes").ok();
    assert_eq!(with_code(&world, "--pack suite"), ["guard", "memory", "spare"]);
}

#[test]
fn each_pin_can_still_go_back() {
    for (dir, level) in [("blog", "project"), ("fix", "worktree")] {
        let (world, _) = restored();
        let place = world.at(dir);
        assert_eq!(pack(&place, "tools")["pinnedBy"], level);
        place.pan("skills pack rollback tools --project . --yes").ok();
        assert_eq!(pack(&place, "tools")["commit"], pack(&world, "tools")["commit"], "{dir}");
    }
}

#[test]
fn a_plugin_still_gets_its_data_and_a_namesake_does_not() {
    let (world, _) = restored();
    assert_eq!(notes_of_server(&world.at("shop"), ""), "ran\nran\n");

    world.run("cp", ["-R", "repos/suite/memory", "repos/namesake"]).ok();
    world.repo("repos/namesake").commit().add("namesake --whole").ok();
    world.pan("skills pack allow-code namesake on --yes").ok();
    assert_eq!(notes_of_server(&world, "--pack namesake"), "ran\n");
    assert_eq!(notes_of_server(&world.at("shop"), ""), "ran\nran\nran\n");
}

#[test]
fn an_adoption_can_still_be_undone() {
    let (world, recording) = restored();
    let before = world.plan("claude");
    assert_eq!(before["hiddenSkills"], json!(["format"]));
    assert_eq!(before["namesakes"].as_array().unwrap().len(), 1);

    world.pan("skills pack remove moved").ok();
    world.pan("skills pack remove copied").ok();
    let after = world.plan("claude");
    assert_eq!((&after["hiddenSkills"], &after["namesakes"]), (&json!([]), &json!([])));
    assert_eq!(world.mounted(""), ["tools/lint", "tools/review"]);
    for file in
        recording.files.iter().filter(|it| it.path.starts_with(".claude") || it.path.starts_with(".agents"))
    {
        assert_eq!(world.read(&file.path), file.text, "{}", file.path);
    }
}

#[test]
fn uninstall_says_how_to_bring_back_an_adopted_copy_that_is_gone() {
    let (world, _) = restored();
    world.run("rm", ["-r", ".claude", ".agents"]).ok();
    world
        .pan("uninstall --dry-run")
        .ok()
        .says("claude plugin install helper@moved")
        .says("skills add https://example.invalid/copied");
}

#[test]
fn the_team_file_gives_a_fresh_home_the_same_packs_and_no_consent() {
    let world = World::new();
    let recording = Recording::read(FORMAT_2, &world);
    let is_personal =
        |path: &str| [".overdeck/", ".claude/", ".agents/"].iter().any(|it| path.starts_with(it));
    recording.restore(&world, |path| !is_personal(path));
    let (shop, team_file) = (world.at("shop"), world.read("shop/.overdeck/packs.yaml"));

    shop.pan("import --check").exits(1);
    shop.pan("import --yes").ok();
    shop.pan("import --check").ok();

    let packs =
        recording.answer("shop", "pan-launch --dry-run --json claude").json["packs"].as_array().unwrap();
    for id in ["hooked", "suite", "tools", "withheld"] {
        let recorded = packs.iter().find(|pack| pack["id"] == id).unwrap();
        assert_eq!(changed_values(recorded, &pack(&shop, id), id), [""; 0]);
    }
    let group = shop.pan("group show review --json").ok().json();
    assert_eq!(group["targets"], recording.answer("shop", "pan group show review --json").json["targets"]);
    assert_eq!(with_code(&shop, ""), [""; 0]);
    assert_eq!(world.read("shop/.overdeck/packs.yaml"), team_file);
}
