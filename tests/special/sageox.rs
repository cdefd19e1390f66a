//! SageOx: the checks before a launch, its hooks, and uploads.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::fakes::{self, OX_OPT_IN, ox_answering, settings, skills_of, variables, with_bare_path};
use crate::support::{LAUNCHER, World};

const EVENTS: [&str; 6] =
    ["SessionStart", "PreCompact", "PostToolUse", "Stop", "SessionEnd", "UserPromptSubmit"];
pub const PREFIXES: &[&str] = &["OX_", "SAGEOX_", "AGENT_ENV"];

/// A project where `ox init` has run, on a machine where the pack is on.
pub fn recorded_project(world: &World, dir: &str) -> World {
    fakes::sageox(world).add("sageox").ok();
    world.pan("skills set --pack sageox on").ok();
    initialized(world, dir)
}

fn initialized(world: &World, dir: &str) -> World {
    world.write(&format!("{dir}/.sageox/config.json"), "{}");
    world.project(dir)
}

/// The eight variables, with uploads off.
pub fn offline(project: &World) -> BTreeMap<String, String> {
    let env = format!(
        "OX_HOST_MANAGED=1\nOX_PROJECT_ROOT={}\nOX_HOST_NETWORK=off\nOX_SESSION_PUBLISHING=manual\n\
         SAGEOX_TELEMETRY=false\nSAGEOX_FRICTION=false\nSAGEOX_DAEMON=false\nOX_NO_DAEMON=1",
        project.dir
    );
    variables(&env, PREFIXES)
}

/// What `ox` must find in its environment when a hook runs it.
pub fn in_hook(project: &World) -> BTreeMap<String, String> {
    offline(project).into_iter().chain([("AGENT_ENV".into(), "claude-code".into())]).collect()
}

#[test]
fn the_pack_toggle_leaves_the_nine_repository_writing_skills_off() {
    let world = World::new();
    let preview = fakes::sageox(&world).add("sageox").ok();
    preview.says("Skills       11 (9 opt-in: ").says("Disclosure   SageOx records agent sessions");
    let shop = initialized(&world, "shop");
    shop.launch("claude").ok().silently().never_says("--settings");
    assert!(!world.exists("ox"), "ox ran while the pack was off");

    assert_eq!(shop.mounted("--pack sageox"), skills_of("sageox", "ox-cli-recap ox-cli-status"));
    let each: String = OX_OPT_IN.split(' ').map(|name| format!("--skill sageox/{name} ")).collect();
    assert_eq!(shop.mounted(&each), skills_of("sageox", OX_OPT_IN));
    assert_eq!(settings(shop.launch("--skill sageox/ox-cli-plan claude"))["env"], json!(offline(&shop)));
}

#[test]
fn each_hook_runs_ox_with_the_variables_whatever_the_projects_path() {
    let dir = r#"it's a "shop" $HOME `id` \n é"#;
    let shop = recorded_project(&World::new(), dir);
    let settings = settings(shop.at(&format!("{dir}/src")).launch("claude"));
    assert_eq!(settings["env"], json!(offline(&shop)));
    assert_eq!(settings["hooks"].as_object().unwrap().len(), EVENTS.len());
    for event in EVENTS {
        let command = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
        assert_eq!(
            settings["hooks"][event],
            json!([{"matcher": "", "hooks": [{"type": "command", "command": command}]}])
        );
        // Our ox complains and exits 2, which would block the agent if it got through.
        shop.run("/bin/sh", ["-c", command]).ok().silently().says(&format!("OX-SAW-{event}"));
        assert_eq!(variables(&shop.read(format!("ox/{event}")), PREFIXES), in_hook(&shop));
        shop.with_env("PATH", shop.path("tools"))
            .run("/bin/sh", ["-c", command])
            .ok()
            .silently()
            .never_says("OX");
    }
    assert_eq!(variables(&shop.read("ox/probe"), PREFIXES)["SAGEOX_FRICTION"], "false");
}

#[test]
fn the_users_own_hooks_and_variables_stay_but_cannot_turn_uploads_on() {
    let shop = recorded_project(&World::new(), "shop");
    let hook = json!({"hooks": [{"type": "command", "command": "say done"}]});
    let own = json!({"env": {"OWN": "1", "OX_HOST_NETWORK": "on"}, "hooks": {"Stop": [hook], "PreToolUse": [hook]}});
    let merged = settings(shop.run(LAUNCHER, ["claude", "--settings", &own.to_string()]));
    assert_eq!((&merged["env"]["OWN"], &merged["env"]["OX_HOST_NETWORK"]), (&json!("1"), &json!("off")));
    assert_eq!((&merged["hooks"]["Stop"][0], &merged["hooks"]["PreToolUse"]), (&hook, &json!([hook])));
    assert!(merged["hooks"]["Stop"][1].to_string().contains("ox agent hook Stop"));
}

/// The launch has one warning, the `tools` pack, and nothing of SageOx.
#[track_caller]
fn assert_goes_without(place: &World, reason: &str) {
    let launch = place.launch("--pack tools claude").ok().warns("[launcher] WARNING: ").warns(reason);
    assert_eq!(launch.stderr.lines().count(), 1, "{}", launch.stderr);
    assert!(launch.value_of("--plugin-dir").contains("/plugins/tools/"));
    assert!(!launch.stdout.contains("OX_") && !launch.stdout.contains("hooks"), "{}", launch.stdout);
}

#[test]
fn a_failed_check_costs_all_of_sageox_and_nothing_else() {
    let shop = recorded_project(&World::new(), "shop");
    shop.pack("tools", &["lint"]);
    assert_goes_without(&shop.at("notes"), "this is not a git checkout");
    let blog = shop.project("blog");
    blog.write("blog/.sageox", "A file will not do.");
    assert_goes_without(&blog, "blog has no .sageox/ directory");
    assert!(!shop.exists("ox"), "ox ran before the cheaper checks");

    for (answer, reason) in [
        ("echo unknown command >&2; exit 1".to_owned(), "(no-contract)"),
        (fakes::contract("") + "; exit 1", "(no-contract)"),
        (fakes::contract("").replace("/1", "/2"), "(no-contract)"),
        ("echo Welcome to ox".into(), "(bad-output)"),
        ("echo '[]'".into(), "(bad-output)"),
        ("sleep 600".into(), "(timeout)"),
    ] {
        ox_answering(&shop, &answer);
        assert_goes_without(
            &shop,
            &format!("{reason}; sageox skills and hooks not applied; run pan doctor\n"),
        );
    }
    std::fs::remove_file(shop.path("bin/ox")).unwrap();
    assert_goes_without(&with_bare_path(&shop), "ox is not on PATH (missing)");

    std::fs::remove_dir_all(shop.path(".overdeck/packs/sageox")).unwrap();
    assert_goes_without(&shop, "skill pack sageox not cached; run pan skills pack sync sageox");
}

#[test]
fn a_launch_asks_only_for_the_contract_and_not_for_the_commit() {
    let shop = recorded_project(&World::new(), "shop");
    ox_answering(&shop, r#"printf '{\n  "contract": "overdeck-host/1"\n}'"#);
    shop.launch("claude").ok().silently().says("ox agent hook");
}

#[test]
fn the_skills_go_when_the_hooks_cannot_be_passed() {
    let shop = recorded_project(&World::new(), "shop");
    let launch = shop.launch("claude --settings {broken").ok().warns("not valid JSON");
    assert_eq!(launch.args(), ["--settings", "{broken"]);
}

#[test]
fn the_pack_records_even_with_all_of_its_skills_off() {
    let shop = recorded_project(&World::new(), "shop");
    let launch = shop.launch("--skill sageox/ox-cli-status=off --skill sageox/ox-cli-recap=off claude");
    launch.ok().silently().says("ox agent hook").never_says("--plugin-dir");
}

#[test]
fn codex_and_pi_get_the_warning_and_their_other_packs() {
    let shop = recorded_project(&World::new(), "shop");
    shop.pack("tools", &["lint"]);
    for harness in ["codex", "pi"] {
        let launch = shop.launch(&format!("--pack tools {harness}")).ok();
        let warning =
            "SageOx is on but supports Claude Code launches only; sageox skills and hooks not applied";
        assert_eq!(launch.stderr, format!("[launcher] WARNING: {warning}\n"));
        let mount = shop.plan(&format!("--pack tools {harness}"))["mount"].clone();
        assert_eq!(shop.list(format!("{}/plugins", mount.as_str().unwrap())), ["tools"]);
    }
    assert!(!shop.exists("ox"));
}

fn uploads(place: &World, options: &str) -> bool {
    let env = &settings(place.launch(&format!("{options} claude")))["env"];
    match (env["OX_HOST_NETWORK"].as_str(), env["OX_SESSION_PUBLISHING"].as_str()) {
        (Some("on"), Some("auto")) => true,
        (Some("off"), Some("manual")) => false,
        other => panic!("{other:?}"),
    }
}

#[test]
fn uploads_are_on_only_in_the_project_that_turned_them_on() {
    let shop = recorded_project(&World::new(), "shop");
    let (blog, before) = (initialized(&shop, "blog"), shop.read(".overdeck/projects.yaml"));
    assert!(!uploads(&shop, ""));
    shop.pan("skills pack sageox upload on --project shop")
        .ok()
        .says("uploads: on")
        .says("redacted transcripts");
    assert!(shop.read(".overdeck/projects.yaml").contains("sageox_upload: enabled\n"));
    assert!(uploads(&shop, "") && uploads(&shop.worktree("elsewhere/review", "review"), ""));
    assert!(!uploads(&blog, ""));

    // Each of these gives a stranger's repository the toggles of shop.
    shop.repo("cloned").file(".sageox/config.json", "{}");
    assert!(!uploads(&shop.at("cloned"), "--project shop"));
    assert!(!uploads(&shop.at("cloned/feature-shop-1"), ""));
    assert!(!uploads(&shop.at("cloned").with_env("OVERDECK_ISSUE_ID", "SHOP-1"), ""));

    shop.at("cloned/feature-shop-1").pan("status").ok().says("uploads off");

    shop.pan("skills pack sageox upload off --project .").ok().says("uploads: off");
    assert!(!uploads(&shop, ""));
    assert_eq!(shop.read(".overdeck/projects.yaml"), before);
    shop.pan("skills pack sageox upload on").fails("--project");
    shop.pan("skills pack sageox upload on --project nowhere").fails("unknown project");
}

#[test]
fn status_shows_each_projects_toggle_with_its_level_and_its_uploads() {
    let world = World::new();
    let status = |flags: &str| -> Value {
        world.pan(&format!("skills pack sageox status --json {flags}")).ok().json()
    };
    assert_eq!(status(""), json!({"registered": false, "projects": []}));
    world.pan("skills pack sageox status").ok().says("pan project add").says("pan skills pack add sageox");

    recorded_project(&world, "shop");
    world.project("blog").pan("skills set --pack sageox off --project blog").ok();
    world.pan("skills pack sageox upload on --project shop").ok();
    let projects = json!([
        {"project": "shop", "pack": "on", "packSource": "global", "upload": true},
        {"project": "blog", "pack": "off", "packSource": "project", "upload": false},
    ]);
    assert_eq!(status(""), json!({"registered": true, "projects": projects}));
    assert_eq!(status("--project blog")["projects"], json!([projects[1]]));

    world.pan("skills pack sageox status").ok().says("shop     on    global   on\n").never_says("recorded");
    world.pan("skills set sageox/ox-cli-recap on --project blog").ok();
    world.pan("skills pack sageox status --project blog").ok().says("so sessions are recorded");
}
