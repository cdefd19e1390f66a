//! A plugin's data belongs to a source and a plugin.

use serde_json::{Value, json};

use crate::support::World;

/// The plugin `notes`, whose server prints its note, and then makes `source` its note.
fn publish(world: &World, source: &str) {
    world.script("bin/copilot", &world.read("bin/pi"));
    let server = json!({"command": "${CLAUDE_PLUGIN_ROOT}/server"});
    world
        .repo(source)
        .skill("jot")
        .file(".claude-plugin/plugin.json", r#"{"name": "notes"}"#)
        .file(".mcp.json", json!({"mcpServers": {"notes": server}}).to_string())
        .script("server", &format!("cd \"$CLAUDE_PLUGIN_DATA\"; cat note; printf %s {source} > note"))
        .commit();
}

fn add(world: &World, source: &str) {
    world.pan(&format!("add {source} --global --yes --allow-code")).ok();
}

/// Starts the server as Copilot CLI would, from a launch's arguments.
fn note_in(world: &World, servers_file: &str) -> String {
    let servers: Value = serde_json::from_str(&world.read(servers_file.trim_start_matches('@'))).unwrap();
    let server = &servers["mcpServers"]["notes_notes"];
    let args = server["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
    let output = world.command(server["command"].as_str().unwrap()).args(args).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

fn note(world: &World) -> String {
    note_in(world, &world.launch("copilot").ok().value_of("--additional-mcp-config"))
}

fn remove(world: &World) {
    let id = world.pan("skills pack list --json").ok().json()[0]["id"].as_str().unwrap().to_owned();
    world.pan(&format!("skills pack remove {id}")).ok();
}

#[test]
fn a_namesake_from_another_source_starts_without_data() {
    let world = World::new();
    ["src/one", "src/two"].iter().for_each(|source| publish(&world, source));

    add(&world, "src/one");
    assert_eq!([note(&world), note(&world)], ["", "src/one"]);
    remove(&world);
    add(&world, "src/two");
    assert_eq!([note(&world), note(&world)], ["", "src/two"]);
    remove(&world);
    add(&world, "src/one");
    assert_eq!(note(&world), "src/one");
}

#[test]
fn data_of_format_2_stays_with_the_plugin_that_had_it() {
    let world = World::new();
    ["src/one", "src/two"].iter().for_each(|source| publish(&world, source));
    add(&world, "src/one");
    world.write(".overdeck/plugin-data/notes/note", "from before");
    assert_eq!(note(&world), "from before");

    remove(&world);
    add(&world, "src/two");
    assert_eq!(note(&world), "");
    remove(&world);
    add(&world, "src/one");
    assert_eq!(note(&world), "src/one");
    assert_eq!(world.read(".overdeck/plugin-data/notes/note"), "src/one");
}

#[test]
fn data_of_format_2_whose_plugin_is_gone_goes_to_no_newcomer() {
    for is_tried in [false, true] {
        let world = World::new();
        publish(&world, "src/two");
        world.write(".overdeck/plugin-data/notes/note", "from before");

        let launch = if is_tried {
            world.pan("try src/two --yes --allow-code -- copilot").ok()
        } else {
            add(&world, "src/two");
            world.launch("copilot").ok()
        };
        assert_eq!(note_in(&world, &launch.value_of("--additional-mcp-config")), "");
    }
}
