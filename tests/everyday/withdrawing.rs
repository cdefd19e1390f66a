//! A consent or a trust that is withdrawn is withdrawn from trials too.

use serde_json::json;

use crate::support::{Repo, World};

fn hooked(world: &World) -> Repo {
    let hooks =
        json!({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo hello"}]}]}});
    let repo = world.repo("src/greeter");
    repo.skill("wave")
        .file(".claude-plugin/plugin.json", r#"{"name": "greeter"}"#)
        .file("hooks/hooks.json", hooks.to_string());
    repo.commit();
    repo
}

fn tries_with_its_hook(world: &World, flags: &str) -> bool {
    let launch = world.pan(&format!("try src/greeter {flags} -- claude")).ok();
    world.exists(format!("{}/hooks/hooks.json", launch.value_of("--plugin-dir")))
}

#[test]
fn allow_code_off_reaches_a_trial_under_its_own_id_or_that_of_a_pack_of_its_source() {
    for registered_as in [None, Some("greeter"), Some("other")] {
        let world = World::new();
        let repo = hooked(&world);
        assert!(tries_with_its_hook(&world, "--yes --allow-code") && tries_with_its_hook(&world, ""));
        if let Some(id) = registered_as {
            repo.add(id).ok();
        }

        world.pan(&format!("skills pack allow-code {} off", registered_as.unwrap_or("greeter"))).ok();
        assert!(!tries_with_its_hook(&world, ""), "{registered_as:?}");
        assert!(!tries_with_its_hook(&world, "--ref main --yes"), "{registered_as:?}");
        assert!(tries_with_its_hook(&world, "--allow-code") && tries_with_its_hook(&world, ""));
    }
}

#[test]
fn remove_ends_the_trials_of_a_pack() {
    for registered_as in [None, Some("other")] {
        let world = World::new();
        let repo = hooked(&world);
        assert!(tries_with_its_hook(&world, "--yes --allow-code"));
        if let Some(id) = registered_as {
            repo.add(id).ok();
        }

        world.pan(&format!("skills pack remove {}", registered_as.unwrap_or("greeter"))).ok();
        world.pan("try src/greeter -- claude").fails("re-run with --yes");
        assert!(!tries_with_its_hook(&world, "--yes"));
    }
}

#[test]
fn distrust_ends_a_trial_of_that_commit() {
    let world = World::new();
    let repo = hooked(&world);
    let first = repo.head();
    assert!(tries_with_its_hook(&world, "--yes --allow-code"));
    repo.add("greeter").ok();
    repo.skill("bow").commit();
    world.pan("skills pack update greeter --yes").ok();

    world.pan(&format!("skills pack distrust greeter {first}")).ok();
    world.pan("try src/greeter -- claude").fails("re-run with --yes");
}
