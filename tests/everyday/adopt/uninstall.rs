//! What `pan uninstall` says of adopted things whose installed copies were removed.

use serde_json::{Value, json};

use super::{install, install_skill};
use crate::fixtures::colours;
use crate::support::World;

/// The commands that `uninstall` would print.
pub fn commands(world: &World) -> Vec<String> {
    let report = world.pan("uninstall --dry-run --json").ok().json();
    let missing = report["missing"].as_array().unwrap().iter();
    missing.map(|it| it["install"].as_str().unwrap().to_owned()).collect()
}

/// Cuts `adopted.json` down to the keys that it had at first.
pub fn as_the_last_release_wrote(world: &World) {
    let record: Value = serde_json::from_str(&world.read(".overdeck/adopted.json")).unwrap();
    let first = json!({"version": 1, "plugins": record["plugins"], "skills": record["skills"]});
    world.write(".overdeck/adopted.json", first.to_string());
}

/// `red` in the project `shop`, `blue` and the skill `lint` were adopted. Only `blue` is still installed.
fn moved_in() -> World {
    let world = World::new();
    let repo = colours(&world);
    let (red, blue) = (("red", "src/colours/red", Some("shop")), ("blue", "src/colours/blue", None));
    world.checkout("shop");
    install(&world, &repo, &[red, blue]);
    install_skill(&world, world.repo("src/tools").skill("lint").commit(), "lint", "");
    world.pan("adopt --yes").ok();
    world.pan("uninstall --dry-run").ok().never_says("red@market").never_says("lint");

    install(&world, &repo, &[blue]);
    world.run("rm", ["-r", ".agents", ".claude/skills/lint"]).ok();
    world
}

fn add_lint(world: &World) -> String {
    format!("npx skills add {} --skill lint --global", world.path("src/tools"))
}

#[test]
fn it_names_what_is_gone_with_the_commands_that_bring_it_back() {
    let world = moved_in();
    let red = format!("cd {} && claude plugin install red@market --scope local", world.path("shop"));
    assert_eq!(commands(&world), [red.clone(), add_lint(&world)]);
    for line in ["uninstall --dry-run", "uninstall"] {
        world.pan(line).ok().says(&red).says(&add_lint(&world)).never_says("blue@market");
    }
    assert_eq!(world.pan("uninstall --json").ok().json()["missing"][0]["name"], "red@market");

    world.pan("skills pack remove tools").ok();
    assert_eq!(commands(&world), [red]);
}

#[test]
fn it_does_so_for_what_the_last_release_adopted() {
    let world = moved_in();
    as_the_last_release_wrote(&world);
    assert_eq!(commands(&world), ["claude plugin install red@market".to_owned(), add_lint(&world)]);

    world.write(".claude/plugins/known_marketplaces.json", "{}");
    let add = format!("claude plugin marketplace add {} && claude plugin install", world.path("src/colours"));
    world.pan("uninstall").ok().says(&add);
}

#[test]
fn a_broken_record_is_named_and_the_shims_go_all_the_same() {
    let world = moved_in();
    world.pan("install").ok();
    world.write(".overdeck/adopted.json", "{");
    world.pan("uninstall").ok().warns("adopted.json");
    assert_eq!(world.list(".overdeck/bin"), [""; 0]);
}
