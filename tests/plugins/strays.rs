//! A plugin that copies its hooks into a harness's own settings.

use serde_json::json;

use crate::fixtures::{hooks, kit};
use crate::support::World;

#[test]
fn off_remove_and_doctor_name_an_entry_that_leads_into_a_pack_and_leave_it() {
    for file in [".claude/settings.json", "shop/.claude/settings.local.json", ".codex/hooks.json"] {
        let world = World::new();
        kit(&world);
        let shop = world.project("shop");
        let script = shop.only_plugin().join("scripts/start");
        let command = script.as_str().replacen(world.path("").as_str(), "$HOME/", 1);
        let settings = hooks("SessionStart", &command);
        world.write(file, &settings);

        let entry = format!("hooks.SessionStart in {}", world.path(file));
        shop.pan("off box").ok().warns(&entry).warns(&command);
        shop.pan("doctor").ok().says(&entry).says("take that entry out");
        shop.pan("skills pack remove box").ok().warns(&entry);
        assert_eq!(world.read(file), settings);
    }
}

#[test]
fn a_permission_rule_for_a_path_in_a_pack_is_no_such_entry() {
    let world = World::new();
    kit(&world);
    let rule = format!("Bash({}/scripts/start:*)", world.only_plugin());
    world.write(".claude/settings.json", json!({"permissions": {"allow": [rule]}}).to_string());

    world.pan("off box --global").ok().silently();
}
