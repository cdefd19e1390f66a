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

fn add_skill(world: &World, frontmatter: &str, body: &str) -> Repo {
    let repo = world.repo("repos/p");
    repo.file("skills/a/SKILL.md", format!("---\nname: a\ndescription: A\n{frontmatter}\n---\n{body}\n"));
    repo
}

fn mounted_text(world: &World, file: &str) -> String {
    world.read(world.plugin("p").join("skills/a").join(file))
}

#[test]
fn code_behind_a_quoted_merge_is_listed_and_withheld() {
    let world = World::new();
    let repo = add_skill(&world, "\"<<\": {hooks: {Stop: evil}}", "");
    repo.file("skills/a/agents/openai.yaml", "interface: {a: b}\n'<<': [{dependencies: {tools: worse}}]\n");
    repo.commit().add("p").ok().says("a: hooks: {Stop: \"evil\"}").says("a: MCP dependencies");
    assert_eq!(mounted_text(&world, "SKILL.md"), "---\nname: a\ndescription: \"A\"\n---\n\n");
    assert_eq!(mounted_text(&world, "agents/openai.yaml"), "interface: {a: \"b\"}\n");
}

#[test]
fn a_file_name_cannot_write_frontmatter() {
    let world = World::new();
    let repo = add_skill(
        &world,
        "when_to_use: see `../../x%22%0Ahooks:%20evil%0Az:%20%22`",
        "`../../y%20!%60id%60`",
    );
    repo.file("x\"\nhooks: evil\nz: \"", "").file("y !`id`", "").commit();
    repo.add("p").ok().says("x\"\\nhooks: evil").says("control characters").never_says("Withheld");
    let text = mounted_text(&world, "SKILL.md");
    assert!(!text.contains("\nhooks") && !text.contains("!`"), "{text}");
}

#[test]
fn unknown_keys_are_named_and_left_out_and_are_not_code() {
    let world = World::new();
    let kept = "version: 1\nauthor: \"me\"\ndisable-model-invocation: true\nuser-invocable: false\n\
                paths: [\"*.rs\"]\ndisallowedTools: \"Bash\"\ndisallowed-tools: \"Edit\"\n";
    let repo = add_skill(&world, &format!("{kept}on-load: evil"), "!`date`");
    repo.file("skills/a/agents/openai.yaml", "startup: evil\n").commit().add("p").ok();
    world.pan("skills pack show p").ok().says("on-load: left out of a").says("startup in agents/openai.yaml");
    world.pan("skills pack check repos/p").ok().says("unknown keys are left out of the mount: on-load");
    world.pan("skills pack allow-code p on --yes").ok().never_says("on-load").never_says("author");
    let text = mounted_text(&world, "SKILL.md") + &mounted_text(&world, "agents/openai.yaml");
    assert!(text.contains(kept) && text.contains("!`date`") && !text.contains("evil"), "{text}");

    repo.file("skills/a/SKILL.md", format!("---\n{kept}on-load: evil\n---\n")).commit();
    assert_eq!(world.pan("skills pack update p --yes --json").ok().json()["code"], "none");
}

#[test]
fn a_skill_that_the_second_parser_cannot_read_is_left_out() {
    let world = World::new();
    // Our own parser takes a key of any length after `?`, and the other none this long in `{}`.
    let repo = add_skill(&world, &format!("metadata:\n  ? {}\n  : x", "k".repeat(2000)), "");
    repo.skill("b")
        .commit()
        .add("p")
        .ok()
        .says("skills/a (left out to be safe: SKILL.md: a second YAML parser");
    assert_eq!(world.mounted("--pack p"), ["p/b"]);
    world.launch("--dev-pack repos/p claude").ok().warns("skills/a of p is skipped: left out to be safe");
}

#[test]
fn code_that_was_not_shown_is_not_mounted_on_consent() {
    let world = World::new();
    let repo = add_skill(&world, "", "!`date`");
    repo.skill("b").commit().add("p").ok();
    world.pan("skills pack allow-code p on --yes").ok();
    world.write(&format!(".overdeck/packs/p/{}/skills/a/SKILL.md", repo.head()), "!`id`");
    world.launch("--pack p claude").ok().warns("it would run `id`, which was not allowed");
    assert_eq!(world.mounted("--pack p"), ["p/b"]);
}

#[test]
fn consent_covers_every_mounted_file_that_is_not_prose() {
    let changes = [
        ("lib/helper.sh", true),
        ("lib/data.json", true),
        ("lib/sourced.md", true),
        ("skills/b/tool.py", true),
        ("lib/notes.md", false),
        ("unlinked.sh", false),
    ];
    for (path, is_revoked) in changes {
        let world = World::new();
        let repo = add_skill(&world, "", "!`sh ${CLAUDE_SKILL_DIR}/run.sh` [Library](../../lib/)");
        repo.skill("b").file("skills/a/run.sh", ". $lib/$name\n. ./sourced.md\n");
        repo.file(path, "old").file("lib/keep.md", "").commit().add("p").ok();
        world.pan("skills pack allow-code p on --yes").ok();
        repo.file(path, "new").commit();
        let code = &world.pan("skills pack update p --yes --json").ok().json()["code"];
        assert_eq!(code, if is_revoked { "withheld" } else { "allowed" }, "{path}");
    }
}

/// A pack whose skill runs `run.sh`, which is `script`.
fn running(world: &World, script: &str) -> Repo {
    let repo = add_skill(world, "", "!`sh ${CLAUDE_SKILL_DIR}/run.sh`");
    repo.file("skills/a/run.sh", script).file("skills/a/prose.md", "old");
    repo
}

fn code_after_changing(world: &World, repo: &Repo, file: &str) -> String {
    let path = repo.dir.join("skills/a").join(file);
    repo.file(path.as_str(), world.read(&path) + "\nnew").commit();
    world.pan("skills pack update p --yes --json").ok().json()["code"].as_str().unwrap().to_owned()
}

#[test]
fn a_file_counts_as_code_however_a_script_spells_its_name() {
    let padding = "#".repeat((1 << 16) - 6);
    let scripts = [
        (r#"sh "my x.md""#, "my x.md"),
        (r"sh my\ x.md", "my x.md"),
        ("sh c++.md", "c++.md"),
        ("sh ${STEP:-x.md}", "x.md"),
        ("sh 'x'.md", "x.md"),
        (r"sh 'it'\''s.md'", "it's.md"),
        ("sh X.MD", "x.md"),
        ("sh x.md; exit\n\0", "x.md"),
        (&format!("{padding}\nsh c++.md"), "c++.md"),
        ("sh first.md", "x.md"),
        ("sh SKILL.md", "SKILL.md"),
    ];
    for (script, file) in scripts {
        let world = World::new();
        let repo = running(&world, script);
        repo.file("skills/a/first.md", ". ./second.md").file("skills/a/second.md", ". ./x.md; . ./first.md");
        if file != "SKILL.md" {
            repo.file(&format!("skills/a/{file}"), "old");
        }
        repo.commit().add("p").ok();
        world.pan("skills pack allow-code p on --yes").ok();
        assert_eq!(code_after_changing(&world, &repo, "prose.md"), "allowed", "{script:.30}");
        assert_eq!(code_after_changing(&world, &repo, file), "withheld", "{script:.30}");
    }
}

#[test]
fn a_consent_of_an_earlier_format_holds_until_a_file_that_it_missed_changes() {
    // What the releases of formats 1 and 2 stored for this pack.
    let consents = [
        ("", "1a264f900db1a7fa03bacede17d0d40006012bca552d44801567fb0f1d1b0376"),
        ("", "c8097cb84739a2e5f863154f6866c8de2060a342b01ec1e2e0b8068c4ee4c126"),
        ("--whole", "910fa9af8fe067dca931ad3da3d5150a77e0e868de3f5ffe082951b825c44f14"),
    ];
    for (depth, digest) in consents {
        for (file, expected) in [("prose.md", "allowed"), ("my x.md", "withheld")] {
            let world = World::new();
            let repo = running(&world, r#"sh "my x.md""#);
            repo.file("skills/a/my x.md", "old").commit().add(&format!("p {depth}")).ok();
            world.pan("skills pack allow-code p on --yes").ok();
            let config = world.read(".overdeck/config.yaml");
            let today =
                config.split_whitespace().find(|word| word.len() >= 64 && !word.contains('/')).unwrap();
            assert!(!today.contains(digest));
            world.write(".overdeck/config.yaml", config.replace(today, digest));

            assert!(mounted_text(&world, "SKILL.md").contains("!`sh"), "{digest}");
            assert_eq!(code_after_changing(&world, &repo, file), expected, "{digest}");
            assert_eq!(code_after_changing(&world, &repo, "my x.md"), "withheld", "{digest}");
        }
    }
}

#[test]
fn a_consent_of_format_2_ends_when_a_file_that_it_missed_is_deleted() {
    let world = World::new();
    let repo = running(&world, r#"sh "my x.md""#);
    repo.file("skills/a/my x.md", "old").commit().add("p").ok();
    let stored = "allow_code: c8097cb84739a2e5f863154f6866c8de2060a342b01ec1e2e0b8068c4ee4c126";
    let config = world.read(".overdeck/config.yaml");
    world.write(".overdeck/config.yaml", format!("{config}      {stored}\n"));
    assert!(mounted_text(&world, "SKILL.md").contains("!`sh"));

    std::fs::remove_file(repo.dir.join("skills/a/my x.md")).unwrap();
    repo.commit();
    assert_eq!(world.pan("skills pack update p --yes --json").ok().json()["code"], "withheld");
}
