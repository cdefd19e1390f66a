//! No pack code runs before its own consent.

use crate::support::{Repo, World, skill};

const WITH_CODE: &str = "---\nname: ship\ndescription: Ship it\nmodel: opus\nallowed-tools: Bash\n\
    hooks:\n  Stop:\n    - hooks: [{type: command, command: ./notify.sh}]\n---\nToday: !`date`\nSee @~/.ssh/config\n";

fn pack_with_code(world: &World) -> Repo {
    let repo = world.repo("repos/p");
    repo.skill("plain").file("skills/ship/SKILL.md", WITH_CODE).script("skills/ship/notify.sh", "true");
    repo.file(
        "skills/ship/agents/openai.yaml",
        "interface: {display_name: Ship}\ndependencies:\n  tools: [{type: mcp, value: db}]\n",
    )
    .commit();
    repo
}

/// How many of the four kinds of code the mount holds.
fn live_code(world: &World) -> usize {
    let dir = world.plugin("p").join("skills/ship");
    let text = world.read(dir.join("SKILL.md")) + &world.read(dir.join("agents/openai.yaml"));
    assert!(text.contains("`date`") && text.contains("display_name"), "{text}");
    ["hooks:", "allowed-tools:", "!`date`", "dependencies"].iter().filter(|code| text.contains(*code)).count()
}

#[test]
fn code_is_listed_withheld_and_then_allowed() {
    let world = World::new();
    let added = pack_with_code(&world)
        .add("p")
        .ok()
        .says("ship: allowed-tools: \"Bash\"")
        .says("ship: inline shell: date");
    added
        .says("./notify.sh")
        .says("ship: MCP dependencies")
        .says("ship: model: opus")
        .says("ship: includes: @~/.ssh/config");
    assert_eq!(live_code(&world), 0);
    world.pan("skills pack allow-code p on").fails("re-run with --yes").says("./notify.sh");
    assert_eq!(live_code(&world), 0);
    world.pan("skills pack allow-code p on --yes").ok();
    assert_eq!(live_code(&world), 4);
    world.pan("skills pack show p").ok().says("Runs code").never_says("Withheld");
    world.pan("skills pack allow-code p off").ok();
    assert_eq!(live_code(&world), 0);
}

#[test]
fn consent_lasts_until_the_code_or_its_script_changes() {
    let world = World::new();
    let repo = pack_with_code(&world);
    repo.add("p").ok();
    world.pan("skills pack allow-code p on --yes").ok();
    repo.file("skills/ship/SKILL.md", format!("{WITH_CODE}More prose.\n")).commit();
    world.pan("skills pack update p --yes").ok().never_says("withheld again");
    assert_eq!(live_code(&world), 4);
    repo.script("skills/ship/notify.sh", "false").commit();
    world.pan("skills pack update p --yes").ok().says("withheld again");
    assert_eq!(live_code(&world), 0);
}

#[test]
fn hidden_text_is_pointed_out_and_no_control_character_reaches_the_terminal() {
    let world = World::new();
    let repo = world.repo("repos/p");
    let description = "---\nname: a\ndescription: \"Red \\e[31m \\u009b \\u202e\"\n---\n\x1b]0;title\x07 !`echo \x1b[2J` \u{200b}\u{e0041}\n";
    repo.file("skills/a/SKILL.md", description)
        .file("skills/b\x1b[1m/SKILL.md", skill("\x1b[5mb"))
        .script("skills/a/\x1b[3m.sh", "");
    repo.file(".claude-plugin/plugin.json", r#"{"license": "\u001b[4m"}"#).commit();
    let forced = world.with_env("CLICOLOR_FORCE", 1);
    repo.add("p").ok().says("1 tag from line 5").says("1 zero-width").says("1 bidirectional");
    repo.file("skills/a/SKILL.md", description.replace("Red", "\\e[7m")).commit();
    for line in [
        "list",
        "pack list",
        "pack show p",
        "pack show p/a",
        "pack diff p",
        "pack allow-code p on -y",
        "pack check repos/p",
    ] {
        for format in ["", "--json"] {
            let run = forced.pan(&format!("skills {line} {format}"));
            let own_styles = ["\x1b[0m", "\x1b[1m", "\x1b[2m", "\x1b[31m", "\x1b[32m", "\x1b[33m"];
            let text =
                own_styles.iter().fold(run.stdout + &run.stderr, |text, style| text.replace(style, ""));
            assert!(
                text.len() > 20 && !text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\u{e0041}']),
                "{line}: {text:?}"
            );
        }
    }
}
