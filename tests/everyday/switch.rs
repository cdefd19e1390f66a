//! `pan on` and `pan off`.

use crate::fixtures::colours;
use crate::support::{World, skill};

fn shop() -> World {
    let world = World::new();
    colours(&world).add("--whole").ok();
    world.pack("tools", &["lint", "test-fast", "test-slow"]);
    world.checkout("shop")
}

#[test]
fn every_kind_of_target_is_switched_in_this_project() {
    let shop = shop();
    shop.pan("on tools red@colours")
        .ok()
        .says("Registered project shop")
        .says("tools (pack), red@colours (plugin): on at project shop");
    shop.pan("off tools/test-*").ok();
    assert_eq!(shop.gets(), ["red:paint-red", "lint"]);
    shop.pan("on blue:paint-blue tools:test-fast").ok();
    shop.pan("off colours/red").ok().says("red@colours");
    assert_eq!(shop.gets(), ["blue:paint-blue", "lint", "test-fast"]);
    shop.pan("off colours").ok().says("Still on by toggles of their own: colours/blue:paint-blue.");
    shop.pan("off */*").ok();
    assert_eq!(shop.gets(), [""; 0]);
    assert!(!shop.read(".overdeck/config.yaml").contains("overrides"));
}

#[test]
fn the_level_flags_choose_another_place() {
    let shop = shop();
    shop.at("notes").pan("on tools").fails("--global");
    shop.at("notes").pan("on tools --global").ok();
    shop.pan("off tools/lint --worktree").ok();
    shop.pan("on tools/lint").ok().says("still off (worktree)");
    shop.pan("off tools --issue SHOP-1").ok();
    assert_eq!(shop.gets(), ["test-fast", "test-slow"]);
    assert_eq!(shop.mounted("--issue SHOP-1"), [""; 0]);
    shop.pan("on tools --global --worktree").fails("cannot be used with");
}

#[test]
fn a_target_that_matches_nothing_changes_nothing() {
    let shop = shop();
    shop.pan("on tools tools/lnit").fails("did you mean tools/lint?");
    shop.pan("on rde@colours").fails("did you mean red@colours?");
    shop.pan("on tools/zz*").fails("nothing matches tools/zz*");
    assert!(!shop.exists(".overdeck/projects.yaml"));
}

#[test]
fn a_glob_spares_core_skills_and_turns_no_opt_in_skill_on() {
    let shop = shop();
    for name in ["pan-done", "pan-mine"] {
        shop.write(&format!(".claude/skills/{name}/SKILL.md"), skill(name));
    }
    assert_eq!(
        shop.pan("off pan-* --json").ok().json()["targets"].to_string(),
        r#"[{"kind":"skill","name":"pan-mine"}]"#
    );
    shop.pan("off pan-done").fails("core skill");
    shop.pack("mattpocock", &["tdd", "setup-matt-pocock-skills"]);
    shop.pan("on mattpocock/*").ok();
    assert_eq!(shop.gets(), ["tdd"]);
    shop.pan("on mattpocock/setup-matt-pocock-skills").ok();
    assert_eq!(shop.gets().len(), 2);
}
