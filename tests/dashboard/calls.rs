//! What the page's calls read and write.

use std::fs;

use serde_json::{Value, json};

use crate::http::Reply;
use crate::running::Dashboard;
use crate::support::World;

const GLOBAL: &str = ".overdeck/context/global.md";
const PROJECT: &str = "shop/.overdeck/context/project.md";

fn open(dashboard: &Dashboard, level: &Value) -> Reply {
    dashboard.call(json!({"call": "layer", "level": level}))
}

fn save(dashboard: &Dashboard, level: &Value, opened: &Value, text: &str) -> Reply {
    dashboard.call(json!({"call": "save", "level": level, "text": text, "version": opened["version"]}))
}

#[test]
fn looking_writes_nothing() {
    let world = World::new();
    let before = world.list("");
    let dashboard = Dashboard::start(&world);
    for call in ["projects", "skills", "layer", "preview", "stale"] {
        dashboard.call(json!({"call": call, "level": {}, "text": "A rule."})).json();
    }
    assert_eq!(world.list(""), before);
}

#[test]
fn the_rows_are_those_of_pan_skills_list() {
    let world = World::new();
    world.pack("tools", &["lint", "test"]);
    let (shop, _blog) = (world.project("shop"), world.project("blog"));
    shop.pan("skills set --pack tools on --project shop").ok();
    shop.pan("skills set tools/lint off --issue SHOP-1").ok();

    let level = json!({"project": "blog", "issue": "shop-1"});
    let answer = Dashboard::start(&world).call(json!({"call": "skills", "level": level})).json();
    assert_eq!(answer["level"], json!({"project": "shop", "issue": "SHOP-1"}));
    assert_eq!(
        answer["listing"]["packs"][0]["skills"],
        world.pan("skills list --issue SHOP-1 --json").ok().json()
    );
}

#[test]
fn what_the_command_line_refuses_is_refused() {
    let dashboard = Dashboard::start(&World::new());
    let set = |level, subject| {
        dashboard.call(json!({"call": "set", "level": level, "subject": subject, "state": "off"}))
    };
    set(json!({}), json!({"skill": "pan"})).is_refused(422, "core skill");
    set(json!({}), json!({"pack": "tools"})).is_refused(422, "tools");
    set(json!({"project": "shop"}), json!({"pack": "tools"})).is_refused(422, "unknown project");
    set(json!({"issue": "../x"}), json!({"pack": "tools"})).is_refused(422, "invalid issue");
    set(json!({"issue": "SHOP-1"}), json!({"pack": "tools"})).is_refused(422, "no registered project");
}

#[test]
fn only_a_listed_skill_can_be_read() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".claude/private/SKILL.md", "secret");
    let dashboard = Dashboard::start(&world);
    for name in ["../private", "..", "tools/../lint", "tools/missing", "tools/", ""] {
        let reply = dashboard.call(json!({"call": "skillText", "level": {}, "name": name}));
        assert_eq!(reply.status, 422, "{name}: {}", reply.body);
    }
}

#[test]
fn a_save_keeps_line_ends_a_byte_order_mark_and_a_symlink() {
    let world = World::new();
    world.write("dotfiles/global.md", "\u{feff}One.\r\nTwo.\r\n");
    world.link(world.path("dotfiles/global.md"), GLOBAL);
    let (dashboard, level) = (Dashboard::start(&world), json!({}));

    let opened = open(&dashboard, &level).json();
    assert_eq!(opened["text"], "One.\nTwo.\n");
    let saved = save(&dashboard, &level, &opened, "One.\nTwo.\nThree.\n").json();
    assert_eq!(world.read("dotfiles/global.md"), "\u{feff}One.\r\nTwo.\r\nThree.\r\n");
    assert_eq!(saved["layer"], open(&dashboard, &level).json());
}

#[test]
fn a_file_that_was_created_changed_or_deleted_meanwhile_is_not_saved_over() {
    let world = World::new();
    let (dashboard, level) = (Dashboard::start(&world), json!({}));
    for theirs in [Some(""), Some("Theirs.\n"), None] {
        let opened = open(&dashboard, &level).json();
        match theirs {
            Some(text) => world.write(GLOBAL, text),
            None => fs::remove_file(world.path(GLOBAL)).unwrap(),
        }
        assert_eq!(save(&dashboard, &level, &opened, "Mine.\n").json()["saved"], false);
        assert_eq!(fs::read_to_string(world.path(GLOBAL)).ok().as_deref(), theirs);
    }
}

#[test]
fn of_saves_that_race_exactly_one_lands() {
    let world = World::new();
    let (dashboard, level) = (Dashboard::start(&world), json!({}));
    let opened = open(&dashboard, &level).json();
    let lands = |text: &'static str| {
        (save(&dashboard, &level, &opened, text).json()["saved"] == true).then_some(text)
    };
    let landed = std::thread::scope(|scope| {
        ["a", "b", "c", "d"].map(|text| scope.spawn(move || lands(text))).map(|run| run.join().unwrap())
    });
    assert_eq!(landed.into_iter().flatten().collect::<Vec<_>>(), [world.read(GLOBAL)]);
}

#[test]
fn a_project_layer_stays_inside_a_project_that_exists() {
    let world = World::new();
    world.project("shop");
    world.write("private.md", "secret");
    world.link(world.path("private.md"), PROJECT);
    let (dashboard, level) = (Dashboard::start(&world), json!({"project": "shop"}));

    open(&dashboard, &level).is_refused(422, "links outside the project");
    save(&dashboard, &level, &Value::Null, "Mine.").is_refused(422, "links outside the project");
    assert_eq!(world.read("private.md"), "secret");

    fs::remove_dir_all(world.path("shop")).unwrap();
    save(&dashboard, &level, &Value::Null, "Mine.").is_refused(422, "does not exist");
    assert!(!world.exists("shop"));
}
