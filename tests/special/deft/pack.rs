//! The read-only subset of Deft's skills.

use serde_json::json;

use crate::fakes::{self, DEFT_LEFT_OUT, DEFT_MOUNTED, settings, skills_of};
use crate::support::{World, skill};

#[test]
fn only_the_seven_reviewed_skills_mount_and_the_preview_says_why_the_others_do_not() {
    let world = World::new();
    let repo = fakes::deft(&world);
    repo.file("content/skills/deft-directive-novel/SKILL.md", skill("novel"))
        .file("content/skills/glossary/SKILL.md", skill("glossary"))
        .commit();
    let preview = repo
        .add("deft --full")
        .ok()
        .says("Adapter      deft-readonly\n")
        .says("Skills       7\n")
        .says("Not applied  hooks, context injection, git hooks, requires CLI (directive)\n")
        .says("deft-directive-swarm (conflicting: Overdeck has pan-swarm)")
        .says("deft-directive-novel, content/skills/glossary (unreviewed)");
    for name in DEFT_LEFT_OUT.split(' ') {
        assert!(preview.stdout.contains(&format!("deft-directive-{name}")), "{name}");
    }
    assert_eq!(world.mounted("--pack deft"), skills_of("deft", DEFT_MOUNTED));
    world.pan("skills set deft/swarm on").fails("unknown skill: deft/swarm");
}

#[test]
fn every_skill_gets_its_stripped_name_and_the_notice_right_below_its_frontmatter() {
    const MARKER: &str = "<!-- overdeck:deft-host-notice v1 -->";
    let world = World::new();
    let repo = fakes::deft(&world);
    for (name, text) in [
        ("cost", "No frontmatter.\n".to_owned()),
        ("debug", "---\nname: never-closed\n".into()),
        ("probe", "---\r\ndescription: No name\r\n---\r\nBody\r\n".into()),
        ("gh-arch", format!("---\nname: x\n---\n{MARKER}\nThe marker without the notice.\n")),
    ] {
        repo.file(&format!("content/skills/deft-directive-{name}/SKILL.md"), text);
    }
    repo.commit().add("deft").ok();
    let plugin = world.plugin("deft");
    for name in DEFT_MOUNTED.split(' ') {
        let text = world.read(plugin.join(format!("skills/{name}/SKILL.md")));
        let (frontmatter, body) = text.split_once("\n---\n").unwrap();
        assert!(frontmatter.starts_with(&format!("---\nname: {name}\n")), "{text}");
        assert!(!frontmatter.contains(MARKER) && !frontmatter.contains("Host notice"), "{text}");
        assert!(body.starts_with(&format!("{MARKER}\n> **Host notice.**")), "{text}");
    }
    let shown = world.pan("skills pack show deft/glossary").ok().says("BODY-deft-directive-glossary");
    for rule in
        ["`directive init`", "`deft session:start`", "`core.hooksPath`", "`.pan/specs`", "sync: use pan-sync"]
    {
        assert!(shown.stdout.contains(rule), "{rule}");
    }
}

#[test]
fn defts_commands_are_denied_only_with_its_skills_and_only_outside_a_directive_project() {
    let shop = super::shop();
    let blog = shop.project("blog");
    let denied = |place: &World, line| settings(place.launch(line))["permissions"]["deny"].clone();
    let all = json!([
        "Bash(directive:*)",
        "Bash(deft:*)",
        "Bash(deft-hook:*)",
        "Bash(npx @deftai/directive:*)",
        "Bash(npm install @deftai/directive:*)",
        "Bash(npm i @deftai/directive:*)",
        "Bash(pnpm add @deftai/directive:*)",
        "Bash(git config core.hooksPath:*)",
    ]);
    assert_eq!(denied(&blog, "--pack deft claude"), all);
    assert_eq!(denied(&blog, "--skill deft/glossary claude"), all);
    assert!(denied(&blog, "claude").is_null());
    assert!(denied(&shop, "--pack deft claude").is_null());

    let with_own = denied(&blog, r#"--pack deft claude --settings {"permissions":{"deny":["WebFetch"]}}"#);
    assert_eq!((&with_own[0], &with_own[8]), (&json!("WebFetch"), &all[7]));
}

#[test]
fn the_adapter_works_under_another_id() {
    let world = World::new();
    fakes::deft(&world).add("method --adapter deft-readonly").ok();
    assert_eq!(world.mounted("--pack method"), skills_of("method", DEFT_MOUNTED));
    assert_eq!(settings(world.launch("--pack method claude"))["permissions"]["deny"][0], "Bash(directive:*)");
}
