//! A project whose directory has moved.

use crate::support::World;

const HINT: &str = "pan project add --key shop";

/// The view from `dir`, to which a project with a pack on and a team file has moved.
fn moved_to(dir: &str) -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let shop = world.project("shop");
    shop.pan("skills set --pack tools on --project .").ok();
    shop.pan("skills export").ok();
    let place = world.at(dir);
    std::fs::rename(&shop.dir, &place.dir).unwrap();
    place
}

#[test]
fn every_hint_leads_back_to_the_project() {
    let place = moved_to("src/shop");
    for line in ["status", "project list"] {
        place.pan(line).ok().says(HINT);
    }
    for line in [
        "project add",
        "skills import --yes",
        "skills list --project .",
        "skills set --pack tools off --issue SHOP-1",
        "skills deft enable --project shop --yes",
    ] {
        place.pan(line).fails(HINT);
    }
    place.pan("project add --key shop").ok().silently();
    assert_eq!(place.mounted(""), ["tools/lint"]);
}

#[test]
fn under_another_name_the_second_project_is_pointed_out_and_gives_way() {
    let store = moved_to("store");
    store.pan("project add").ok().warns(HINT);
    store.pan("project add --key shop").ok().says("Kept project shop");
    assert_eq!(store.pan("project list --json").ok().json().as_array().unwrap().len(), 1);
    assert_eq!(store.mounted(""), ["tools/lint"]);
}

#[test]
fn a_second_project_with_toggles_is_not_dropped() {
    let store = moved_to("store");
    store.pan("project add").ok();
    store.pan("skills set --pack tools off --project .").ok();
    let before = store.read(".overdeck/projects.yaml");
    store.pan("project add --key shop").fails("pan project remove store");
    assert_eq!(store.read(".overdeck/projects.yaml"), before);
}
