//! `pan add`.

use serde_json::json;

use crate::fixtures::{colours, kit, marketplace};
use crate::support::World;

#[test]
fn it_registers_the_project_and_turns_the_pack_on_there() {
    let world = World::new();
    let (_repo, shop) = (kit(&world), world.checkout("shop"));
    shop.pan("add ~/src/kit").fails("--yes");
    assert!(!world.exists(".overdeck/projects.yaml"));
    let added = shop.pan("add ~/src/kit --yes").ok().says("Registered project shop").says("pan allow kit");
    assert!(added.stdout.lines().last().unwrap().contains("pan install"), "{}", added.stdout);
    assert_eq!(shop.gets(), ["kit:build", "kit:ship"]);
    assert_eq!(world.gets(), [""; 0]);
    assert!(!world.has_hooks(&shop.launch("claude").ok()));

    let blog = world.checkout("blog");
    world.pan("install").ok();
    blog.pan("add ~/src/kit").ok().never_says("Trust").says("export PATH=");
    let report = blog.with_path_first(".overdeck/bin").pan("add kit --allow-code --json").ok().json();
    assert_eq!((&report["next"], &report["packs"][0]["code"]), (&json!(null), &json!("allowed")));
    assert!(world.has_hooks(&blog.launch("claude").ok()));
}

#[test]
fn outside_a_repository_it_needs_global() {
    let world = World::new();
    kit(&world);
    world.at("notes").pan("add ~/src/kit --yes").fails("--global");
    world.run("git", ["init", "-q"]).ok();
    world.pan("add src/kit --yes").fails("your home directory");
    world.at("notes").pan("add ~/src/kit --yes").fails("not in a repository");
    assert!(!world.exists(".overdeck"));
    world.pan("add src/kit --yes --global").ok().says("Added kit for every directory");
    assert_eq!(world.at("notes").gets(), ["kit:build", "kit:ship"]);
}

#[test]
fn a_new_plugin_is_asked_about_and_stays_at_the_trusted_commit() {
    let world = World::new();
    let (repo, shop) = (colours(&world), world.checkout("shop"));
    shop.pan("add ~/src/colours --plugin red --yes").ok().says("About        red");
    shop.pan("list").ok().says("plugin red, 1 skill");
    shop.pan("status").ok().says("on (project), plugin red");
    let trusted = repo.head();
    repo.file("blue/commands/later.md", "Later.").commit();
    shop.pan("add ~/src/colours --plugin red").ok();
    shop.pan("add ~/src/colours --plugin blue").fails("--yes");
    shop.pan("add ~/src/colours --plugin blue --plugin green --yes").ok();
    assert_eq!(shop.gets(), ["blue:paint-blue", "red:paint-red", "green:paint-green"]);
    let pack = &shop.plan("claude")["packs"][0];
    assert_eq!((&pack["commit"], &pack["pinnedBy"]), (&json!(trusted), &json!("global")));
}

#[test]
fn another_depth_is_asked_about_and_reaches_no_other_project() {
    let world = World::new();
    kit(&world).add("").ok();
    let (shop, blog, wiki) = (world.project("shop"), world.checkout("blog"), world.checkout("wiki"));
    shop.pan("on kit").ok();
    blog.pan("add ~/src/kit").fails("--yes").says("only the skills");
    blog.pan("add ~/src/kit --yes").ok().says("only project blog");
    wiki.pan("add ~/src/kit").ok();
    assert_eq!(shop.gets(), ["build"]);
    assert_eq!([blog.gets(), wiki.gets()], [["kit:build", "kit:ship"]; 2]);
}

#[test]
fn another_repository_of_the_same_name_gets_an_id_of_its_own() {
    let world = World::new();
    let shop = world.checkout("shop");
    for (dir, skill) in [("a/tools", "lint"), ("b/tools", "test")] {
        world.repo(dir).skill(skill).commit();
        shop.pan(&format!("add ~/{dir} --yes")).ok();
    }
    assert_eq!(shop.gets(), ["tools:lint", "tools-2:test"]);
}

#[test]
fn an_empty_selection_is_refused_with_what_there_is() {
    let world = World::new();
    let (_repo, shop) = (colours(&world), world.checkout("shop"));
    let catalogue = world.repo("src/catalogue");
    marketplace(&catalogue, json!([{"name": "far", "source": {"source": "github", "repo": "o/far"}}]))
        .commit();
    world.repo("src/empty").file("README.md", "Nothing.").commit();
    world.repo("src/deep").file("a/b/c/d/e/f/SKILL.md", crate::support::skill("f")).commit();
    for verb in ["add SOURCE --yes", "try SOURCE --yes -- claude"] {
        let run = |source: &str| shop.pan(&verb.replace("SOURCE", source));
        run("~/src/catalogue").fails("offers 1 plugin: far");
        run("~/src/empty").fails("offers no plugins");
        run("~/src/deep").fails("--path a/b/c/d/e");
        run("~/src/colours --plugin mauve").fails("blue, red, green");
        run("~/src/colours --plugin bleu").fails("did you mean blue?");
    }
    assert!(!world.exists(".overdeck/config.yaml"));
}

#[test]
fn each_dead_end_names_the_command_that_was_meant() {
    let world = World::new();
    let shop = world.checkout("shop");
    for line in ["install o/r", "skills add o/r", "plugin install o/r", "skills set --pack o/r on", "on o/r"]
    {
        shop.pan(line).fails("pan add o/r");
    }
    shop.pan("install https://me:s3cret@example.invalid/r").fails("pan add").never_says("s3cret");
    shop.launch("--pack o/r claude").ok().warns("pan try o/r");
    shop.pan("skills set --pack kit on --project .").fails("pan project add");
    shop.pan("rm kit").fails("pan remove kit");
    shop.pan("install --nonsense").fails("unexpected argument");
    let repo = kit(&world);
    repo.add("box").ok();
    shop.pan(&format!("skills set --pack {} on", repo.dir)).fails("source of the pack box");
}
