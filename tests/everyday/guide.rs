//! The commands of `docs/guide.md`, in the order in which a reader types them.

use std::fs;

use serde_json::json;

use crate::fixtures::{hooked, marketplace};
use crate::support::{PAN, Repo, World, skill};

const GUIDE: &str = include_str!("../../docs/guide.md");

/// What follows `pan` on each line of a code block that starts with it.
fn commands() -> Vec<&'static str> {
    let lines = GUIDE.split("```").skip(1).step_by(2).flat_map(str::lines);
    lines.filter_map(|line| line.trim_start_matches(['$', ' ']).strip_prefix("pan ")).collect()
}

fn verb_of(command: &str) -> &str {
    command.split(' ').next().unwrap()
}

/// Serves the repositories that the guide names in GitHub's place, and returns `obra/superpowers`.
fn github(world: &World) -> Repo {
    let rule = format!("url.{}/.insteadOf", world.path("github"));
    world.run("git", ["config", "--global", &rule, "https://github.com/"]).ok();

    let official = world.repo("github/anthropics/claude-plugins-official");
    marketplace(&official, json!([{"name": "commit-commands", "source": "./commit"}]))
        .file("commit/commands/commit.md", "---\ndescription: Commits.\n---\nCommit it.\n")
        .commit();

    let options = json!({
        "url": {"type": "string", "title": "URL", "description": "Where it is."},
        "token": {"type": "string", "title": "Token", "description": "Who you are.", "sensitive": true},
    });
    let manifest = json!({"name": "tracker", "userConfig": options}).to_string();
    world.repo("github/acme/tracker").file(".claude-plugin/plugin.json", manifest).skill("track").commit();

    let superpowers = world.repo("github/obra/superpowers");
    hooked(&superpowers, ".", "superpowers", "one").skill("brainstorming").skill("writing-skills").commit();
    superpowers
}

/// Runs the command in a shell, with a yes to each question and a secret on stdin.
fn follow(world: &World, command: &str) {
    let verb = verb_of(command);
    let help = world.pan(&format!("{verb} -h")).ok().stdout;
    let takes = |flag: &&str| help.contains(&format!(" {flag}  ")) && !command.contains("--show");
    let answers = ["--yes", "--allow-code"].into_iter().filter(takes).collect::<Vec<_>>().join(" ");
    let script = format!("echo secret | \"$0\" {verb} {answers}{}", &command[verb.len()..]);
    world.run("sh", ["-c", &script, PAN]).ok();
}

/// Leaves of the home only what the guide's table says to keep with one's dotfiles.
fn keep_only_dotfiles(world: &World) {
    fs::rename(world.path(".overdeck"), world.path("old")).unwrap();
    let table = GUIDE.split_once("| Keep |").unwrap().1.lines().skip(2);
    for name in table.map_while(|row| row.split('`').nth(1)) {
        let kept = world.path(".overdeck").join(name);
        fs::create_dir_all(kept.parent().unwrap()).unwrap();
        fs::rename(world.path("old").join(name), kept).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn the_guide_uses_only_top_level_verbs() {
    let help = World::new().pan("-h").ok().stdout;
    let (own, _) = help.split_once("Overdeck's interface:").unwrap();
    let verbs: Vec<_> = own.lines().filter_map(|line| line.strip_prefix("  ")).map(verb_of).collect();
    for command in commands() {
        assert!(verbs.contains(&verb_of(command)), "pan {command}");
    }
    assert!(!GUIDE.contains("pan skills"));
}

#[test]
fn every_command_of_the_guide_works_in_order() {
    let world = World::new();
    let superpowers = github(&world);
    world.write("my-skills/skills/mine/SKILL.md", skill("mine"));
    // With one agent, `try` does not ask which to start.
    let one_agent = world.with_env("PATH", format!("{0}/one:{0}/tools:/usr/bin:/bin", world.home));
    world.link(world.path("bin/claude"), "one/claude");
    let shop = world.checkout("shop").typing("s/BODY/EDITED/");
    let teammate = shop.with_env("OVERDECK_HOME", world.path("teammate"));

    for command in commands() {
        match verb_of(command) {
            "try" if !command.contains(" -- ") => follow(&one_agent.at("shop"), command),
            "update" => {
                hooked(&superpowers, ".", "superpowers", "two").commit();
                follow(&shop, command);
                assert_eq!(shop.hooks_print(), ["two"]);
            }
            "import" => follow(&teammate, command),
            "doctor" if command.contains("--fix") => {
                let before = shop.gets();
                keep_only_dotfiles(&world);
                follow(&shop, command);
                assert_eq!(shop.gets(), before);
            }
            _ => follow(&shop, command),
        }
    }

    assert_eq!(shop.hooks_print(), ["one"]);
    assert_eq!(teammate.hooks_print(), ["one"]);
    assert!(shop.read("shop/.agents/skills/brainstorming/SKILL.md").contains("EDITED"));
}
