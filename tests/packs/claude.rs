//! The arguments that Claude Code gets.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{LAUNCHER, World};

#[test]
fn each_pack_gets_a_plugin_dir_and_the_mount_is_readable() {
    let world = World::with_home("Zoë's home");
    world.pack("a", &["one"]);
    world.pack("b", &["two"]);
    let launched = world
        .launch("--pack a --pack b --skill noisy=off claude --plugin-dir mine -- --settings")
        .ok()
        .silently();
    let mount = world.path(".overdeck/packs/mounts").join(&world.list(".overdeck/packs/mounts")[0]);
    let plugin = |id| format!("{mount}/plugins/{id}/{}", mount.file_name().unwrap());
    assert_eq!(launched.values_of("--plugin-dir"), [plugin("a"), plugin("b"), "mine".into()]);
    let unit = |id| mount.join("units").join(id).read_link_utf8().unwrap();
    let rules = [mount.clone(), unit("a"), unit("b")].map(|dir| format!("Read(/{dir}/**)"));
    let expected = json!({"skillOverrides": {"noisy": "off"}, "permissions": {"allow": rules}});
    assert_eq!(launched.value_of("--settings"), expected.to_string());
}

#[test]
fn the_users_last_settings_are_merged_with_ours() {
    let world = World::new();
    let theirs = r#"--settings={"env":{"A":"1"},"skillOverrides":{"x":"off"}}"#;
    let launched = world.run(LAUNCHER, ["--skill=y=off", "claude", "--settings", "{}", theirs, "hi"]).ok();
    let merged = r#"--settings={"env":{"A":"1"},"skillOverrides":{"x":"off","y":"off"}}"#;
    assert_eq!(launched.args(), ["--settings", "{}", merged, "hi"]);
}

#[test]
fn settings_from_a_file_stay_out_of_the_arguments() {
    let world = World::new();
    world.pack("a", &["one"]);
    world.write(
        "mine.json",
        "\u{feff}{\"env\": {\"KEY\": \"s3cret\"}, \"permissions\": {\"allow\": [\"Bash\"]}}\r\n",
    );
    let file =
        world.launch("--pack a claude --settings mine.json").ok().never_says("s3cret").value_of("--settings");
    let merged: Value = serde_json::from_str(&world.read(&file)).unwrap();
    assert_eq!(
        (&merged["env"]["KEY"], &merged["permissions"]["allow"][0]),
        (&json!("s3cret"), &json!("Bash"))
    );
    assert!(merged["permissions"]["allow"][1].as_str().unwrap().starts_with("Read("));
    assert_eq!(world.path(&file).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    world.pan("skills pack gc --max-age-days 0").ok();
    assert!(!world.exists(file));
}

#[test]
fn settings_that_we_cannot_read_are_left_for_claude_to_judge() {
    let world = World::new();
    world.pack("a", &["one"]);
    for theirs in ["missing.json", "{oops", r#"{"permissions":["s3cret"]}"#] {
        let launched = world
            .launch(&format!("--pack a claude --settings {theirs}"))
            .ok()
            .warns("launch settings not applied");
        assert_eq!(
            (launched.value_of("--settings"), launched.values_of("--plugin-dir").len()),
            (theirs.into(), 1)
        );
        assert!(!launched.stderr.contains("s3cret"));
    }
}

#[test]
fn an_agent_gets_its_packs_through_its_launch_link() {
    let world = World::new();
    world.pack("a", &["one"]);
    let link = world.path(".overdeck/launch/worker.1/skill-packs");
    let launched = world.launch("--agent worker.1 --pack a claude").ok();
    let plugin = launched.value_of("--plugin-dir");
    assert!(plugin.starts_with(link.as_str()) && world.exists(format!("{plugin}/skills/one/SKILL.md")));
    assert!(launched.value_of("--settings").contains(&format!("Read(/{link}/**)")));
    assert!(world.launch("--agent worker.1 claude").ok().args().is_empty());
    assert!(!world.exists(link));
}
