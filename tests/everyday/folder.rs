//! `pan add DIR --link`.

use serde_json::json;

use crate::fixtures::hooked;
use crate::support::real::Real;
use crate::support::terminal::{converse, pan};
use crate::support::{World, skill};

fn linked() -> (World, World) {
    let world = World::new();
    let shop = world.checkout("shop");
    world.write("mine/skills/jot/SKILL.md", skill("jot"));
    shop.pan("add ~/mine --link --yes").ok().says("Added mine");
    (world, shop)
}

#[test]
fn each_launch_takes_the_folder_as_it_is() {
    let (world, shop) = linked();
    let text = || {
        world.read(format!(
            "{}/skills/jot/SKILL.md",
            shop.launch("claude").ok().silently().value_of("--plugin-dir")
        ))
    };
    assert!(text().contains("BODY-jot") && text().contains("BODY-jot"));

    // Of the same size, and with the same time.
    world.run("cp", ["-p", "mine/skills/jot/SKILL.md", "before"]).ok();
    world.write("mine/skills/jot/SKILL.md", skill("jot").replace("BODY", "LIVE"));
    world.run("touch", ["-r", "before", "mine/skills/jot/SKILL.md"]).ok();
    assert!(text().contains("LIVE-jot"));

    world.write("mine/skills/new/SKILL.md", skill("new"));
    shop.pan("off mine/jot").ok();
    assert_eq!([shop.gets(), world.gets()], [vec!["mine:new"], vec![]]);

    for line in [
        "list",
        "list mine",
        "status",
        "doctor",
        "doctor --fix",
        "update",
        "skills pack verify",
        "skills pack gc --max-age-days 0",
        "add mine",
    ] {
        shop.pan(line).ok().never_says("0000000");
    }
    shop.pan("skills pack list").ok().says("linked");
    for line in ["update mine", "rollback mine --yes", "skills pack update mine --yes"] {
        shop.pan(line).fails("no commit to pin");
    }
    assert_eq!(shop.gets(), ["mine:new"]);
    shop.pan("remove mine --yes").ok();
    assert!(
        world.exists("mine/skills/jot/SKILL.md") && !world.read(".overdeck/config.yaml").contains("mine")
    );
}

#[test]
fn plain_add_offers_to_link_a_directory_without_git() {
    let world = World::new();
    world.write("mine/jot/SKILL.md", skill("jot"));
    world.pan("add ~/mine --global --yes").fails("pan add '~/mine' --link");
    assert_eq!(converse(pan(&world, "add mine --global"), &[("Link this folder?", "y\n")]).0, Some(0));
    assert_eq!(world.gets(), ["mine:jot"]);

    world.pan("add o/r --link --global --yes").fails("is not a directory");
    world.at("empty").pan("add . --link --global --yes").fails("has no skills or plugins");
    world.pan("add . --link --global --yes").fails("holds pan's own home");
}

#[test]
fn its_code_is_withheld_until_allowed_and_lapses_when_it_changes() {
    let world = World::new();
    let repo = world.repo("mine");
    hooked(&repo, ".", "mine", "one");
    world.pan("add ~/mine --link --global --yes").ok().says("pan allow mine");
    assert_eq!(world.hooks_print(), [""; 0]);
    world.pan("allow mine --yes").ok();

    repo.skill("more").file("skills/more/.SKILL.md.swp", "An editor's.").commit();
    world.launch("claude").ok().silently();
    assert_eq!(world.hooks_print(), ["one"]);

    repo.file("hooks/start", "echo two\n");
    world.launch("claude").ok().warns("pan allow mine");
    assert_eq!(world.hooks_print(), [""; 0]);
    world.pan("allow mine --yes").ok();
    assert_eq!(world.hooks_print(), ["two"]);
    repo.file("hooks/start", "echo one\n");
    assert_eq!(world.hooks_print(), [""; 0]);
}

#[test]
fn a_folder_that_is_gone_or_a_half_written_skill_costs_a_warning() {
    let (world, shop) = linked();
    world.write("mine/skills/half/SKILL.md", "---\nname: half\ndescription: \"Not fini");
    assert_eq!(shop.launch("claude").ok().warns("skills/half").stderr.lines().count(), 1);
    assert!(shop.gets().contains(&"mine:jot".to_owned()));

    world.run("mv", ["mine", "away"]).ok();
    assert_eq!(
        shop.launch("claude")
            .ok()
            .warns("is gone; put it back, or run pan remove mine")
            .stderr
            .lines()
            .count(),
        1
    );
    shop.pan("doctor").ok().says("is gone");
    shop.pan("remove mine --yes").ok();
}

#[test]
fn no_team_file_names_or_makes_a_link() {
    let (world, shop) = linked();
    shop.pan("export").ok();
    assert!(!world.read("shop/.overdeck/packs.yaml").contains("mine"));
    shop.pan("import --check").ok();

    let blog = world.checkout("blog");
    let write = |file: serde_json::Value| world.write("blog/.overdeck/packs.yaml", file.to_string());
    write(
        json!({"version": 2, "toggles": {"packs": {"mine": true}, "skills": {"mine/jot": true}}, "groups": {"all": ["mine"]}}),
    );
    blog.pan("import --yes").ok();
    assert_eq!(blog.gets(), [""; 0]);
    blog.launch("--group all claude").ok().never_says("--plugin-dir");

    let pin = json!({"url": world.path("mine"), "ref": "linked", "commit": "0".repeat(40), "whole": true});
    for id in ["mine", "other"] {
        write(json!({"version": 2, "packs": {id: pin}, "toggles": {"packs": {id: true}}}));
        blog.pan("import --yes").exits(1);
        assert_eq!(blog.gets(), [""; 0]);
    }
}

mod real {
    use super::*;

    #[test]
    #[ignore = "needs the real harnesses: run contrib/test"]
    fn a_folders_skills_and_servers_reach_all_five() {
        let real = Real::with_all();
        let shop = real.checkout("shop");
        let server = r#"while read -r line; do
  id=$(printf '%s' "$line" | sed -n 's/.*"id":\("[^"]*"\|[0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
    *'"tools/list"'*) result='{"tools":[{"name":"my_own_tool","description":"Mine.","inputSchema":{"type":"object"}}]}' ;;
    *) result='{}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;
        real.script("mine/server", server);
        real.write(
            "mine/.mcp.json",
            json!({"mcpServers": {"own": {"command": "${CLAUDE_PLUGIN_ROOT}/server"}}}).to_string(),
        );
        shop.pan("add ~/mine --link --yes --allow-code").ok();

        for harness in ["claude", "codex", "pi", "opencode", "copilot"] {
            let name = format!("written-for-{harness}");
            real.write(&format!("mine/skills/{name}/SKILL.md"), skill(&name));
            // Pi offers a server's tools to scripts, and names only the server to the model.
            real.ask(&shop, harness, "hello").has(&name).has(if harness == "pi" {
                "mcp__own"
            } else {
                "my_own_tool"
            });
        }
    }
}
