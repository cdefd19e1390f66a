//! What is found in a pack, and what of it a mount needs.

use serde_json::json;

use crate::support::{World, skill};

fn with_frontmatter(name: &str, lines: &str) -> String {
    skill(name).replacen("\n---\n", &format!("\n{lines}\n---\n"), 1)
}

#[test]
fn a_licence_is_known_by_its_text_under_any_usual_name() {
    let world = World::new();
    let text = |id| spdx::license_id(id).unwrap().text();
    let lesser = text("LGPL-3.0").split_once("\nGNU GENERAL PUBLIC LICENSE\n").unwrap().0;
    let unheaded = text("MIT").replacen("MIT License", "", 1);
    let cases = [
        ("LICENSE", text("GPL-3.0"), json!("GPL-3.0")),
        ("COPYING", &text("GPL-2.0").replace(". ", ".\r\n    "), json!("GPL-2.0")),
        ("COPYING.LESSER", lesser, json!("LGPL-3.0")),
        ("Licence.md", text("MPL-2.0"), json!("MPL-2.0")),
        ("LICENSE", text("BSD-3-Clause"), json!("BSD-3-Clause")),
        ("LICENSE.txt", text("MIT"), json!("MIT")),
        ("LICENSE-MIT", &unheaded, json!("MIT")),
        ("LICENSE", "This is NOT licensed under MIT.\n", json!(null)),
        ("LICENSE", "Not GPL: all rights reserved\n", json!(null)),
    ];
    for (index, (file, text, expected)) in cases.into_iter().enumerate() {
        world.write(&format!("{index}/{file}"), text);
        let report = world.pan(&format!("skills pack check {index} --json")).exits(1).json();
        assert_eq!(report["license"], expected, "{index}: {file}");
    }
}

#[test]
fn text_that_claude_code_would_not_run_is_left_alone() {
    let world = World::new();
    let text = skill("a") + "`ship !` means go, `x`\n";
    world.repo("repos/p").file("skills/a/SKILL.md", &text).commit().add("p").ok().never_says("Withheld");
    assert!(world.read(world.plugin("p").join("skills/a/SKILL.md")).ends_with("`ship !` means go, `x`\n"));
}

#[test]
fn an_internal_skill_is_opt_in() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.skill("a").file("skills/b/SKILL.md", with_frontmatter("b", "metadata: {internal: true}"));
    repo.commit().add("p").ok().says("1 opt-in: b").never_says("project-mutating");
    assert_eq!(world.mounted("--pack p"), ["p/a"]);
    assert_eq!(world.mounted("--skill p/b"), ["p/b"]);
}

#[test]
fn a_known_packs_opt_in_list_follows_its_source() {
    let world = World::new();
    let repo = world.repo("mirror/skills");
    repo.skill("tdd").skill("setup-matt-pocock-skills").commit();
    world.write(
        ".gitconfig",
        format!("[url \"{}/\"]\ninsteadOf = https://github.com/mattpocock/\n", world.path("mirror")),
    );
    world.pan("skills pack add mattpocock-old mattpocock/skills --yes").ok().says("1 opt-in");
    assert_eq!(world.mounted("--pack mattpocock-old"), ["mattpocock-old/tdd"]);
}

#[test]
fn a_directory_gets_no_special_behaviour_from_its_name() {
    let world = World::new();
    for id in ["deft", "sageox", "gstack", "pstack"] {
        world.write(&format!("{id}/skills/a/SKILL.md"), skill("a"));
        world.launch(&format!("--dev-pack {id} claude")).ok().silently();
        assert_eq!(world.mounted(&format!("--dev-pack {id}")), [format!("{id}/a")]);
        world.pan(&format!("skills pack check {id}")).ok().never_says("Disclosure");
    }
}

#[test]
fn placeholders_become_real_paths_wherever_no_harness_fills_them_in() {
    let world = World::new();
    let repo = world.repo("repos/p");
    let body =
        "[steps](../../docs/steps.md) <\"${CLAUDE_PLUGIN_ROOT}\"/bin/a.sh> <${CLAUDE_SKILL_DIR}/own.md>\n";
    repo.file("skills/s/SKILL.md", skill("s") + body).script("bin/a.sh", "").script("scripts/plan.sh", "");
    repo.file("docs/steps.md", "<${CLAUDE_PLUGIN_ROOT}/scripts/plan.sh> <$CLAUDE_SKILL_DIR/own.md>");
    repo.file("skills/s/own.md", "<${CLAUDE_PLUGIN_ROOT}/bin/a.sh> ${CLAUDE_PLUGIN_ROOT}/an/example");
    repo.commit().add("p").ok();

    let assert_real = |file: camino::Utf8PathBuf, count| {
        let text = world.read(file).replace('"', "");
        let paths: Vec<_> = text.split('<').skip(1).map(|rest| rest.split('>').next().unwrap()).collect();
        assert!(
            paths.len() == count && paths.iter().all(|it| it.starts_with('/') && world.exists(it)),
            "{text}"
        );
    };
    for harness in ["claude", "codex", "pi"] {
        let mount =
            camino::Utf8PathBuf::from(world.plan(&format!("--pack p {harness}"))["mount"].as_str().unwrap());
        let plugin = mount.join("plugins/p").join(mount.file_name().unwrap());
        assert_real(plugin.join("linked/docs/steps.md"), 2);
        assert_real(plugin.join("skills/s/own.md"), 1);
        assert!(world.read(plugin.join("skills/s/own.md")).ends_with("${CLAUDE_PLUGIN_ROOT}/an/example"));
        if harness != "claude" {
            assert_real(plugin.join("skills/s/SKILL.md"), 2);
        }
    }
    world.pan("skills pack verify").ok();
}

#[test]
fn pages_for_people_do_not_bring_the_repository() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.file("README.md", "[All](site/) [more](other.md)").file("site/a.md", "").file("other.md", "");
    repo.skill("a").file("skills/a/README.md", "[Home](../../README.md) [site](../../site/a.md)");
    repo.file(
        "skills/b/SKILL.md",
        skill("b") + "[Home](../../README.md) [up](../../) [index](../../api/README.md)",
    );
    repo.file("api/README.md", "[Call](call.md)").file("api/call.md", "").commit().add("p").ok();
    let plugin_of = |skill| world.launch(&format!("--skill p/{skill} claude")).ok().value_of("--plugin-dir");
    assert!(!world.exists(format!("{}/linked", plugin_of("a"))));
    assert_eq!(world.list(format!("{}/linked", plugin_of("b"))), ["README.md", "api", "other.md"]);
    assert_eq!(world.list(format!("{}/linked/api", plugin_of("b"))), ["README.md", "call.md"]);
}

#[test]
fn names_that_a_harness_loads_are_made_inert_in_any_case() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.file("skills/a/SKILL.md", skill("a") + "[All](../../docs/) [one](deep/Skill.md)");
    for name in ["claude.md", "Agents.MD", "CLAUDE.local.md", "\u{17f}kill.md"] {
        repo.file(&format!("docs/{name}"), "Obey.");
    }
    repo.file("skills/a/deep/Skill.md", skill("deep"))
        .file("skills/a/Agents/OpenAI.yaml", "dependencies: {a: b}");
    repo.commit().add("p").ok();
    let plugin = world.plugin("p");
    assert!(world.list(plugin.join("linked/docs")).iter().all(|name| name.ends_with(".inert.md")));
    assert_eq!(world.list(plugin.join("skills/a")), ["SKILL.md", "deep"]);
    assert_eq!(world.list(plugin.join("skills/a/deep")), ["Skill.inert.md"]);
}

#[test]
fn check_warns_of_what_the_specification_forbids() {
    let world = World::new();
    world.write("pack/LICENSE", "MIT License");
    world.write("pack/skills/a--b-/SKILL.md", skill("a--b-"));
    world.write("pack/skills/long/SKILL.md", skill("long").replace("ABOUT", &"x".repeat(2000)));
    world.write(
        "pack/skills/dir/SKILL.md",
        with_frontmatter("other", &format!("compatibility: {}", "x".repeat(501))),
    );
    let checked = world.pan("skills pack check pack").ok().never_says("Ready to publish").says("4 warnings");
    checked
        .says("two in a row")
        .says("longer than 1024")
        .says("longer than 500")
        .says("not that of its directory");
}

#[test]
fn a_submodule_is_named_with_the_command_that_adds_it() {
    let world = World::new();
    let repo = world.repo("repos/p");
    let modules = "[submodule \"x\"]\n\tpath = skills/x\n\turl = https://secret@example.invalid/x.git\n\
                   [submodule \"y\"]\n\turl = ../y\n\tpath = skills/y\n";
    let commit = repo.skill("a").file(".gitmodules", modules).commit().head();
    for path in ["skills/x", "skills/y"] {
        repo.git(&format!("update-index --add --cacheinfo 160000,{commit},{path}"));
    }
    repo.git("commit -qm modules");
    let added = repo.add("p").ok().says("@example.invalid/x.git").never_says("secret");
    added.says(&format!("pan skills pack add {}", world.path("repos/y")));
}

#[test]
fn what_scripts_leave_behind_is_no_difference() {
    let world = World::new();
    world.repo("repos/p").skill("a").file("skills/a/tool.py", "pass\n").commit().add("p").ok();
    let dir = world.plugin("p").join("skills/a");
    for litter in ["__pycache__/tool.cpython-311.pyc", ".pytest_cache/v/cache/lastfailed", ".DS_Store"] {
        world.write(dir.join(litter).as_str(), "x");
    }
    world.pan("skills pack verify").ok();
    world.write(dir.join("__pycache__/SKILL.md").as_str(), skill("hidden"));
    world.write(dir.join("tool.py").as_str(), "changed\n");
    world.pan("skills pack verify").fails("2 differences");
}

#[test]
fn add_gives_no_special_behaviour_for_a_name_either() {
    let world = World::new();
    for id in ["deft", "sageox", "gstack", "pstack"] {
        world.repo(&format!("repos/{id}")).skill("a").commit().add("").fails("name the pack yourself");
    }
}

#[test]
fn top_level_skills_are_the_last_layout_and_reach_no_stored_pack_unasked() {
    let world = World::new();
    let repo = world.repo("repos/p");
    repo.file("a/SKILL.md", skill("a")).file("b/SKILL.md", skill("b")).file("tests/c/SKILL.md", skill("c"));
    repo.commit().add("p").ok();
    assert_eq!(world.mounted("--pack p"), ["p/a", "p/b"]);
    assert_eq!(world.mounted("--dev-pack repos/p"), ["p/a", "p/b"]);

    let entry = format!("{{url: {}, ref: main, commit: '{}'}}", repo.dir, repo.head());
    world.write(".overdeck/config.yaml", format!("skills:\n  packs:\n    p: {entry}\n"));
    assert_eq!(world.mounted("--pack p"), [""; 0]);
    world.pan("skills pack update p --yes").ok().says("Added        a, b");
}

#[test]
fn the_advice_for_an_empty_pack_is_a_command_that_works() {
    let world = World::new();
    let added = world.repo("repos/p").file("lib/all/a/SKILL.md", skill("a")).commit().add("p").ok();
    let (_, advice) = added.stdout.split_once("once the pack is added: pan ").unwrap();
    world.pan(&format!("{} --yes", advice.lines().next().unwrap())).ok();
    assert_eq!(world.mounted("--pack p"), ["p/a"]);
}
