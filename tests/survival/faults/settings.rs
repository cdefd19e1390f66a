//! How often the settings are read, and what becomes of a read that fails.

use std::collections::{BTreeMap, HashMap};

use crate::kit::WARNING;
use crate::support::{LAUNCHER, PAN, Run, World, installed};

/// An issue's worktree, in which every kind of settings file has a say.
fn with_every_file() -> World {
    let world = World::new();
    let shop = world.project("shop");
    let tools = world.pack("tools", &["fmt", "lint", "test", "ship"]);
    tools.skill("later").commit();
    shop.pan("skills pack update tools --project shop --yes").ok();
    shop.pan("on tools").ok();
    shop.pan("off tools/fmt --global").ok();
    shop.pan("skills export").ok();
    shop.write("shop/.overdeck/context/project.md", "Use tabs.\n");
    shop.repo("shop").commit();

    let tree = shop.worktree("work", "shop-1-fix");
    tree.pan("off tools/lint --issue SHOP-1").ok();
    tree.pan("off tools/test --worktree").ok();
    tree
}

fn traced(world: &World, options: &str, program: &str, line: &str) -> (Run, String) {
    let words = format!("-o {} {options} {program} {line}", world.path("strace.log"));
    let run = world.run(installed("strace").to_str().unwrap(), words.split_whitespace());
    (run, world.read("strace.log"))
}

/// How often `pan` opens each settings file to read it, by the name of the file or of its directory.
fn reads(world: &World, line: &str) -> BTreeMap<&'static str, usize> {
    let (run, log) = traced(world, "-e trace=openat", PAN, line);
    run.ok();
    let opened = |name: &str| {
        log.lines()
            .filter(|it| it.contains(name) && it.contains("O_RDONLY") && !it.contains("ENOENT"))
            .count()
    };
    let files = [
        "/config.yaml\"",
        "/projects.yaml\"",
        "/packs.yaml\"",
        "/SHOP-1.yaml\"",
        "/trust/tools.json\"",
        ".overdeck/worktrees/",
    ];
    files.into_iter().map(|name| (name, opened(name))).collect()
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn status_reads_each_settings_file_once() {
    let tree = with_every_file();
    for line in ["status", "skills list"] {
        let reads = reads(&tree, line);
        assert!(reads.values().all(|count| *count == 1), "{line}: {reads:?}");
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn add_reads_a_file_again_only_under_a_lock() {
    let tree = with_every_file();
    tree.repo("repos/more").skill("one").commit();
    let reads = reads(&tree, "add ../repos/more --yes");
    // At the start, under the lock of the pack, and for the one edit of each.
    assert_eq!((reads["/config.yaml\""], reads["/projects.yaml\""]), (3, 3), "{reads:?}");
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_launch_whose_read_fails_is_the_same_or_warns() {
    let tree = with_every_file();
    tree.write(".claude/skills/own/SKILL.md", crate::support::skill("other-name"));
    tree.pan("off own").ok();

    for harness in ["claude", "codex", "pi", "opencode", "copilot"] {
        let line = format!("--dry-run --json {harness}");
        tree.launch(&line).ok();
        let (clean, log) =
            traced(&tree, "-y -s 0 -e trace=openat,getdents64,read,statx,readlink", LAUNCHER, &line);
        let clean = clean.ok().json();

        let mut counts = HashMap::new();
        let mut failed = 0;
        for entry in log.lines() {
            let Some((call, _)) = entry.split_once('(') else { continue };
            let nth = counts.entry(call).and_modify(|count| *count += 1).or_insert(1);
            let is_of_a_program = entry.contains("/home/bin/") || entry.contains("/home/tools/");
            if !entry.contains(tree.home.as_str()) || entry.contains(" = -1 E") || is_of_a_program {
                continue;
            }

            let (run, _) = traced(
                &tree,
                &format!("-e trace={call} -e inject={call}:error=EIO:when={nth}"),
                LAUNCHER,
                &line,
            );
            let plan = run.ok().json();
            let is_same = ["args", "env"].iter().all(|key| plan[key] == clean[key]);
            assert!(
                is_same || plan["warnings"] != clean["warnings"],
                "no {WARNING} in {harness} for {entry}\n{plan:#}"
            );
            failed += 1;
        }
        assert!(failed > 40, "only {failed} reads in\n{log}");
    }
}
