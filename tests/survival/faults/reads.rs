//! Each read of a pack's files fails in turn. None may pass for a file that is not there.

use std::collections::HashMap;

use crate::kit::{Snapshot, WARNING};
use crate::support::{LAUNCHER, PAN, Run, World, installed};

const READS: &str = "openat,getdents64,read,statx,newfstatat,readlink";
#[rustfmt::skip]
const PATHS: &[&str] = &[
    "", ".claude-plugin", ".claude-plugin/plugin.json", "LICENSE", "rules.md", "skills", "skills/lint",
    "skills/lint/SKILL.md", "skills/lint/also.md",
];
const STATE: &[&str] = &[".overdeck"];

/// It has one of each thing that is read: a manifest, a licence, code, a link and a linked file.
/// With where it would be extracted.
fn with_a_repository() -> (World, String) {
    let world = World::new();
    let repo = world.repo("repos/kit");
    repo.file(".claude-plugin/plugin.json", r#"{"name": "kit"}"#)
        .file("LICENSE", "MIT License\n")
        .file("skills/lint/SKILL.md", "Follow [the rules](../../rules.md). !`date`\n")
        .file("rules.md", "Rules.\n")
        .link("../../rules.md", "skills/lint/also.md")
        .commit();
    let extraction = format!(".overdeck/packs/kit/{}", repo.head());
    (world, extraction)
}

fn traced(world: &World, options: &str, program: &str, line: &str) -> (Run, String) {
    let words = format!("-o {} {options} {program} {line}", world.path("strace.log"));
    let run = world.run(installed("strace").to_str().unwrap(), words.split_whitespace());
    (run, world.read("strace.log"))
}

/// Runs the command once for each read of the pack's files in `dir`, with that read failing.
fn fail_each_read(world: &World, program: &str, line: &str, dir: &str, check: impl Fn(Run)) {
    // Only these calls are counted. How often git's output is read differs from run to run.
    let dir = world.path(dir);
    let record = format!("{}/index-v1/{}.omitted.json", dir.parent().unwrap(), dir.file_name().unwrap());
    let paths = PATHS.iter().map(|path| format!("{dir}/{path}")).chain([dir.to_string(), record]);
    let only = paths.map(|path| format!("-P {path} ")).collect::<String>() + "--quiet=path-resolution";

    let start = Snapshot::of(world, STATE);
    let (clean, log) = traced(world, &format!("{only} -y -s 0 -e trace={READS}"), program, line);
    clean.ok();

    let mut counts = HashMap::new();
    let mut failed = 0;
    for entry in log.lines() {
        let Some((call, _)) = entry.split_once('(') else { continue };
        let nth = counts.entry(call).and_modify(|count| *count += 1).or_insert(1);
        if entry.contains("ENOENT") {
            continue;
        }
        println!("{entry}");
        start.restore(world, STATE);
        let options = format!("{only} -e trace={call} -e inject={call}:error=EIO:when={nth}");
        let (run, log) = traced(world, &options, program, line);
        assert!(log.contains("(INJECTED)"), "the fault did not strike:\n{log}");
        check(run);
        failed += 1;
    }
    assert!(failed > 10, "only {failed} reads in:\n{log}");
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn add_stores_nothing_from_a_read_that_failed() {
    for depth in ["", "--whole"] {
        let (world, extraction) = with_a_repository();
        let line = format!("skills pack add kit repos/kit --yes --json {depth}");
        let empty = Snapshot::of(&world, STATE);
        let clean = world.pan(&line).ok().json();
        let config = world.read(".overdeck/config.yaml");
        let shown = world.pan("skills pack show kit --json").ok().json();
        empty.restore(&world, STATE);
        fail_each_read(&world, PAN, &line, &extraction, |mut run| {
            // The C library goes on without some of its own questions.
            if run.status != Some(0) {
                run.fails("Input/output error");
                // What failed once the pack was stored was only the report of it.
                if world.exists(".overdeck/config.yaml") {
                    assert_eq!(world.read(".overdeck/config.yaml"), config);
                    assert_eq!(world.pan("skills pack show kit --json").ok().json(), shown);
                    return;
                }
                run = world.pan(&line);
            }
            assert_eq!(run.ok().json(), clean);
            assert_eq!(world.read(".overdeck/config.yaml"), config);
        });
    }
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn a_launch_builds_nothing_from_a_read_that_failed() {
    let (world, extraction) = with_a_repository();
    world.pan("skills pack add kit repos/kit --whole --yes").ok();
    fail_each_read(&world, LAUNCHER, "--pack kit claude", &extraction, |run| {
        let launch = run.ok();
        assert_ne!(launch.stderr.contains(WARNING), launch.stdout.contains("--plugin-dir"), "{launch:?}");
        assert_eq!(world.list(world.plugin("kit").join("skills/lint")), ["SKILL.md", "also.md"]);
        assert!(world.plugin("kit").join("rules.md").is_file());
    });
}

#[test]
#[ignore = "needs strace: run contrib/test"]
fn check_reports_a_read_of_a_working_directory_that_failed() {
    let (world, _) = with_a_repository();
    let line = "skills pack check repos/kit --whole --json";
    let clean = world.pan(line).ok().json();
    fail_each_read(&world, PAN, line, "repos/kit", |run| match run.status {
        Some(0) => assert_eq!(run.ok().json(), clean),
        _ => drop(run.fails("Input/output error")),
    });
}
