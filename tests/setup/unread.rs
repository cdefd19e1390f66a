//! A record that cannot be read is named, and a team file without packs is imported like any other.

use crate::support::World;

#[test]
fn a_broken_record_of_trust_or_of_a_trial_is_named() {
    let world = World::new();
    world.pack("tools", &["fmt"]);
    world.write(".overdeck/trust/tools.json", "{");
    world.write(".overdeck/trials/some/trial.json", "{");

    world.pan("status --full").ok().says("trust/tools.json").says("some/trial.json");
    world.pan("doctor").ok().says("trust/tools.json").says("some/trial.json");
    world.pan("skills list").ok().warns("trust/tools.json");
    world.pan("skills pack list --offline").ok().warns("trust/tools.json");
}

#[test]
fn a_preview_says_which_toggles_it_could_not_look_at() {
    let shop = World::new().project("shop");
    shop.write("shop/.pan/skill-overrides/SHOP-1.yaml", "packs: [\n");
    shop.repo("repos/tools").skill("fmt").commit().add("tools").ok().warns("SHOP-1.yaml");
}

#[test]
fn a_team_file_without_packs_is_imported_in_an_unregistered_project() {
    for content in ["toggles:\n  packs:\n    kit@market@installed: false\n", "groups:\n  none: []\n", ""] {
        let world = World::new();
        world.repo("shop").file(".overdeck/packs.yaml", format!("version: 2\n{content}")).commit();
        let shop = world.at("shop");
        shop.launch("claude").ok().warns("run pan import");
        shop.pan("skills import --check").fails("run pan import");

        shop.pan("skills import --yes").ok();
        shop.launch("claude").ok().silently();
        shop.pan("skills import --check").ok();
    }
}
