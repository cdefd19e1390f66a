//! `pan show`, the length of a preview, and searching the list.

use serde_json::json;

use crate::fixtures::{colours, kit, marketplace};
use crate::support::{World, skill};

#[test]
fn a_source_is_listed_and_read_without_any_trust() {
    let world = World::new();
    kit(&world)
        .file("skills/build/SKILL.md", "---\nname: build\nodd-key: 1\n---\nHidden\u{200b}\x1b[2J !`date`\n")
        .file("skills/build/more.md", "MORE")
        .commit();
    world.pan("show src/kit").ok().says("kit:ship").says("command").says("ran-hook");
    world
        .pan("show src/kit build")
        .ok()
        .says("odd-key: 1")
        .says(r"Hidden\u{200b}\u{1b}[2J !`date`")
        .says("skills/build/more.md");
    world.pan("show src/kit skills/build/more.md").ok().says("MORE");
    world.pan("show src/kit SHIPS things").ok().says("Ship it.");
    world.pan("show src/kit biuld").fails("did you mean build?");
    world.pan("show src/kit ../../../../bin/claude").fails("nothing in kit matches");
    assert!(!world.exists(".overdeck/config.yaml"));
    world.pan("try src/kit -- claude").fails("--yes");
}

#[test]
fn a_marketplace_is_read_by_plugin() {
    let world = World::new();
    colours(&world);
    world.pan("show src/colours").ok().says("Like the sky.").says("in another repository");
    world.pan("show src/colours red").ok().says("red:paint-red").never_says("blue");
    world.pan("show src/colours green paint-green").ok().says("BODY-paint-green");
    assert_eq!(world.pan("show src/colours paint --json").ok().json()["skills"].as_array().unwrap().len(), 2);
}

#[test]
fn a_slash_means_a_target_if_the_pack_has_it() {
    let world = World::new();
    world.pack("src", &["lint"]);
    world.repo("src/lint").skill("other").commit();
    world.repo("src/more").skill("third").commit();
    world.write(".claude/skills/mine/SKILL.md", skill("mine"));
    colours(&world).add("--whole").ok();
    world.pan("show src/lint").ok().says("BODY-lint");
    world.pan("show src/more").ok().says("ABOUT-third");
    world.pan("show mine").ok().says("BODY-mine");
    world.pan("show red@colours").ok().says("paint-red").never_says("paint-blue");
    world.pan("show colors").fails("did you mean colours?");
}

#[test]
fn a_preview_fits_a_screen_and_the_question_about_code_is_whole() {
    let world = World::new();
    let (repo, shop) = (world.repo("src/big"), world.checkout("shop"));
    let mut entries = Vec::new();
    for n in 0..40 {
        let text = format!("---\nname: s{n}\nkey{n}: 1\nmodel: m{n}\n---\n!`run-{n}-end`\n");
        repo.file(&format!("p{n}/skills/s{n}/SKILL.md"), text)
            .script(&format!("p{n}/skills/s{n}/x.sh"), "true")
            .file(&format!("stray/{n}/SKILL.md"), "");
        entries.push(json!({"name": format!("p{n}"), "source": format!("./p{n}")}));
        entries.push(
            json!({"name": format!("far{n}"), "source": {"source": "github", "repo": format!("o/far{n}")}}),
        );
        entries.push(json!({"name": format!("lost{n}"), "source": format!("./lost{n}")}));
    }
    marketplace(&repo, json!(entries)).commit();
    shop.pan("skills pack add ~/src/big --full").fails("--yes").says("run-39-end").says("far39");
    for line in [
        "skills pack add ~/src/big --yes",
        "skills pack update big --whole --yes",
        "skills pack remove big",
        "add ~/src/big --yes",
    ] {
        let shown = shop.pan(line).ok().stdout;
        assert!(shown.lines().count() <= 30, "{line}:\n{shown}");
        assert!(line.contains("remove") || (shown.contains("40") && shown.contains("--full")), "{shown}");
    }
    let question = shop.pan("add big --allow-code").ok().stdout;
    assert!((0..40).all(|n| question.contains(&format!("run-{n}-end"))), "{question}");
}

#[test]
fn the_list_folds_what_is_off_and_can_be_searched() {
    let world = World::new();
    world.pack("tools", &["lint", "test"]);
    world.pack("docs", &["spell"]);
    world.pan("on tools --global").ok();
    world.pan("off tools/test --global").ok();
    world.pan("skills list").ok().says("tools/test").says("Pack docs").says("--all").never_says("docs/spell");
    world.pan("skills list --all").ok().says("docs/spell");
    world.pan("skills list about-SPELL").ok().says("docs/spell").never_says("tools");
    world.pan("skills list --on").ok().says("tools/lint").never_says("tools/test").never_says("docs");
    assert_eq!(world.pan("skills list --json").ok().json().as_array().unwrap().len(), 3);
}
