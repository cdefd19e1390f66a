//! Input that is too large or too deep gets a clear refusal, under a cap on memory and time.

use serde_json::{Value, json};

use crate::kit::{Snapshot, WARNING, alias_bomb};
use crate::support::{LAUNCHER, PAN, Repo, World};

const OVER_4_MIB: usize = (4 << 20) + 1;

/// Each with what its refusal says. All but the last fit in a frontmatter.
fn monstrous_yaml() -> [(String, &'static str); 6] {
    let merge = |n: usize| format!("m{n}: &m{n} {{a: *m{0}, b: *m{0}, <<: *m{0}}}\n", n - 1);
    [
        (alias_bomb(), "too many values"),
        (format!("m0: &m0 {{x: 1}}\n{}", (1..40).map(merge).collect::<String>()), "too many values"),
        (format!("a: &a {}\nb: [{}]\n", "x".repeat(50_000), "*a,".repeat(20_000)), "too many values"),
        (format!("a: {}{}\n", "[".repeat(50_000), "]".repeat(50_000)), "more than 64 levels deep"),
        (format!("a:\n{}x\n", "- ".repeat(50_000)), "more than 64 levels deep"),
        (format!("a: [{}]\n", "1,".repeat(2_000_000)), "too many values"),
    ]
}

#[test]
fn monstrous_settings_are_refused_by_pan_and_cost_a_launch_only_its_packs() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.project("shop").pan("project add --issue-prefix SH").ok();
    world.pan("skills set --pack tools on --issue SH-1").ok();
    let too_long = ("#".repeat(OVER_4_MIB), "over the limit of 4 MiB");
    let files = [".overdeck/config.yaml", ".overdeck/projects.yaml", "shop/.pan/skill-overrides/SH-1.yaml"];
    for ((text, why), file) in monstrous_yaml().into_iter().chain([too_long]).zip(files.into_iter().cycle()) {
        let usual = world.read(file);
        world.write(file, &text);
        world.capped(PAN, "skills set tools/lint on --issue SH-1").fails(why).warns(file);
        assert!(world.read(file) == text, "{file} was changed");
        let started = world.capped(LAUNCHER, "--issue SH-1 claude hello").ok().warns(WARNING).warns(why);
        assert_eq!(started.args(), ["hello"]);
        world.write(file, usual);
    }
}

#[track_caller]
fn assert_pack_is_refused(path: &str, content: &str, why: &str) {
    let world = World::new();
    world.repo("repos/big").skill("fine").file(path, content).commit();
    world.capped(PAN, "skills pack add repos/big --yes").fails(why).warns(path);
    assert_eq!(world.list(".overdeck/packs"), [""; 0]);
    assert!(!world.exists(".overdeck/config.yaml"));
}

#[test]
fn monstrous_frontmatter_is_refused() {
    for (yaml, why) in monstrous_yaml() {
        let why = if yaml.len() > 128 << 10 { "over the limit of 128 KiB" } else { why };
        assert_pack_is_refused("skills/big/SKILL.md", &format!("---\n{yaml}---\n"), why);
    }
}

#[test]
fn a_skill_file_over_4_mib_is_refused() {
    assert_pack_is_refused("skills/big/SKILL.md", &"x".repeat(OVER_4_MIB), "larger than 4 MiB");
}

#[test]
fn a_monstrous_manifest_is_refused() {
    assert_pack_is_refused(".claude-plugin/plugin.json", &"[".repeat(1 << 20), "recursion limit");
    assert_pack_is_refused(".claude-plugin/plugin.json", &" ".repeat(OVER_4_MIB), "larger than 4 MiB");
}

#[test]
fn an_alias_bomb_meant_for_codex_never_reaches_it() {
    let world = World::new();
    world.repo("repos/big").skill("lint").file("skills/lint/agents/openai.yaml", alias_bomb()).commit();
    world.capped(PAN, "skills pack add repos/big --yes").ok().says("too many values");
    assert_eq!(world.list(world.plugin("big").join("skills/lint")), ["SKILL.md"]);
}

#[test]
fn a_refused_update_keeps_the_trusted_commit_and_nothing_of_the_new_one() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let cache = || Snapshot::of(&world, &[".overdeck"]).files(|path| !path.contains("/repo.git/"));
    let before = cache();
    repo.file("skills/big/SKILL.md", "x".repeat(OVER_4_MIB)).commit();
    world.capped(PAN, "skills pack update tools --yes").fails("larger than 4 MiB");

    assert_eq!(cache().differences(&before), [].into());
    let blob = repo.git("rev-parse HEAD:skills/big/SKILL.md");
    world.run("git", ["--git-dir=.overdeck/packs/tools/repo.git", "cat-file", "-e", &blob]).exits(1);
    repo.git("rm -rq skills/big");
    repo.skill("small").commit();
    world.pan("skills pack update tools --yes").ok();
    assert_eq!(world.mounted("--pack tools"), ["tools/lint", "tools/small"]);
}

#[test]
fn no_command_needs_a_pack_to_fit_in_memory() {
    let world = World::new();
    let repo = world.repo("repos/large");
    let page = format!("See ${{CLAUDE_SKILL_DIR}}/model.bin\n{}", "x".repeat(1 << 20));
    repo.skill("big").file("skills/big/model.bin", vec![0; 32 << 20]);
    for number in 0..32 {
        repo.file(&format!("skills/big/{number}.md"), &page);
    }
    repo.commit();
    // The limit is for us, and git needs more.
    world.script(
        "roomy/git",
        &format!("ulimit -d unlimited; exec '{}' \"$@\"", crate::support::installed("git").display()),
    );
    let small =
        |program, line| world.with_path_first("roomy").after_shell("ulimit -S -d 24576", program, line).ok();
    small(PAN, "skills pack add repos/large --yes");
    let plugin = small(LAUNCHER, "--pack large claude").silently().value_of("--plugin-dir");
    assert!(world.read(format!("{plugin}/skills/big/31.md")).starts_with("See /"));
    small(PAN, "skills pack verify");
}

#[test]
fn limits_count_each_copy_that_a_mount_would_hold() {
    let copies: [fn(&Repo, usize) -> Value; 4] = [
        |repo, n| {
            repo.link("../data/big.bin", &format!("p/{n}.bin"));
            json!(null)
        },
        |repo, n| {
            repo.link("../data", &format!("p/{n}"));
            json!(null)
        },
        |_, n| json!({"name": format!("p{n}"), "source": "./data"}),
        |repo, n| {
            repo.file(&format!("p{n}/commands/go.md"), "See [it](/data/big.bin).");
            json!({"name": format!("p{n}"), "source": format!("./p{n}")})
        },
    ];
    let world = World::new();
    let repo = world.repo("repos/big");
    repo.file("data/big.bin", vec![0; 50 << 20]).file("p/commands/go.md", "Go.").commit();
    let start = repo.head();
    for copy in copies {
        repo.git(&format!("reset -q --hard {start}"));
        let mut entries: Vec<_> = (0..47).map(|n| copy(&repo, n)).filter(Value::is_object).collect();
        entries.push(json!({"name": "p", "source": "./p"}));
        repo.file(".claude-plugin/marketplace.json", json!({"plugins": entries}).to_string()).commit();
        world.capped(PAN, "skills pack add repos/big --whole --yes").fails("over the limit of 2 GiB");
        assert_eq!(world.list(".overdeck/packs"), [""; 0]);
    }
    world.capped(PAN, "skills pack add repos/big --whole --plugin p --yes").ok();
}

#[test]
fn links_that_multiply_are_refused_before_they_are_searched() {
    let world = World::new();
    let repo = world.repo("repos/big");
    for level in 0..18 {
        for name in ["a", "b"] {
            repo.link(&format!("../{}", level + 1), &format!("{level}/{name}"));
        }
    }
    repo.link("0", "commands").file("18/go.md", "Go.").commit();
    repo.add("--whole").fails("over the limit of 100,000 files");
}
