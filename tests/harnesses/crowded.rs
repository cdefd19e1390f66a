//! A launch starts, however much is on.

use serde_json::{Value, json};

use crate::plugins::marketplace;
#[cfg(target_os = "linux")]
use crate::support::LAUNCHER;
use crate::support::real::Real;
use crate::support::{World, skill};

#[cfg(target_os = "linux")]
const ALL: [&str; 5] = ["claude", "codex", "pi", "opencode", "copilot"];

/// Turns on this many plugins, each with a skill, an agent and two hooks.
fn turn_on(world: &World, count: usize) {
    let hook = json!([{"hooks": [{"type": "command", "command": "true"}]}]);
    let hooks = json!({"hooks": {"PreCompact": hook, "SubagentStop": hook}}).to_string();
    let mut entries = Vec::new();
    for name in (0..count).map(|number| format!("p{number:04}")) {
        world.write(&format!("src/many/{name}/skills/{name}/SKILL.md"), skill(&name));
        world.write(&format!("src/many/{name}/agents/helper.md"), "Helps.");
        world.write(&format!("src/many/{name}/hooks/hooks.json"), &hooks);
        entries.push(json!({"name": name, "source": format!("./{name}")}));
    }
    marketplace(&world.repo("src/many"), Value::from(entries)).commit();
    world.pan("skills pack add many src/many --whole --yes").ok();
    world.pan("skills set --pack many on").ok();
}

/// Each harness prints its variables and its arguments.
#[cfg(target_os = "linux")]
fn with_all_harnesses() -> World {
    // With long paths, fewer plugins fill a variable.
    let world = World::with_home(&"h".repeat(200));
    for harness in ALL {
        world.script(&format!("bin/{harness}"), r#"[ "$1" = --help ] || { env; echo "$@"; }"#);
    }
    world
}

#[test]
#[cfg(target_os = "linux")]
fn each_harness_gets_the_plugins_that_fit_and_the_others_are_named() {
    const COUNT: usize = 480;
    let world = with_all_harnesses();
    turn_on(&world, COUNT);
    world.pan("skills pack allow-code many on --yes").ok();

    for harness in ALL {
        // Fewer descriptors than plugins.
        let launch = world.run("sh", ["-c", &format!("ulimit -n 256; exec {LAUNCHER} {harness}")]).ok();
        let arrived = (0..COUNT).filter(|number| launch.stdout.contains(&format!("p{number:04}"))).count();
        if ["claude", "pi"].contains(&harness) {
            assert_eq!((arrived, launch.stderr.as_str()), (COUNT, ""), "{harness}");
        } else {
            assert!(arrived > COUNT / 4, "{harness} got {arrived}: {}", launch.stderr);
            launch.warns(&format!("{} plugins not applied (p{arrived:04}, ", COUNT - arrived));
        }
    }
    world.launch("--strict copilot").exits(125);
}

#[test]
#[cfg(target_os = "linux")]
fn a_variable_without_room_stays_as_the_user_set_it() {
    let world = with_all_harnesses();
    turn_on(&world, 1);
    let name = "COPILOT_SKILLS_DIRS";

    // Too long once ours is added; and short enough, but not beside the note of its former value.
    for length in [(128 << 10) - 30, 100_000] {
        let own = format!("/{}", "x".repeat(length));
        let crowded = world.with_env(name, &own);
        let launch =
            |flags: &str| crowded.run("sh", ["-c", &format!("ulimit -s 600; exec {LAUNCHER} {flags}")]);
        launch("copilot").ok().warns("would be too long").says(&format!("{name}={own}\n"));
        launch("--strict copilot").exits(125).warns("would be too long");
    }
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn copilot_starts_with_1300_plugins_on() {
        let real = Real::with_all();
        turn_on(&real, 1300);
        let sent = real.ask(&real, "copilot", "hello");
        assert!(sent.has("p0000:p0000").stderr.contains("plugins not applied"), "{}", sent.stderr);
    }
}
