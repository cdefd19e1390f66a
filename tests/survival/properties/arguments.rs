//! Whatever the user types after the harness's name reaches the harness.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::for_all;
use crate::support::{LAUNCHER, World};

/// Words that mean something to the launcher or to a harness, but for the two that it merges into.
#[rustfmt::skip]
const LOADED_WORDS: &[&str] = &[
    "", "-", "--", "-h", "-V", "--version", "--dry-run", "--json", "--pack", "--pack=", "--skill", "--harness",
    "--plugin-dir", "--append-system-prompt-file", "--extension", "-c", "--config=", "-C", "-p", "-i",
    "plugins={}", "skills.config=[", "developer_instructions=", "exec", "login", "stop", "claude", "a b", "$HOME",
    "*", "'\"\\", "\n", "é",
];

fn arguments() -> impl Strategy<Value = Vec<Vec<u8>>> {
    let word = || select(LOADED_WORDS).prop_map(|word| word.as_bytes().to_vec());
    let bytes = || vec(1..=u8::MAX, 0..12);
    vec(
        prop_oneof![3 => word(), 1 => bytes(), 1 => (word(), bytes()).prop_map(|(a, b)| [a, b].concat())],
        0..8,
    )
}

fn received(world: &World, program: &str, options: &[&str], args: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let args = args.iter().cloned().map(OsString::from_vec);
    let output = world.command(program).args(options).args(args).output().unwrap();
    assert!(
        output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("bug"),
        "{output:?}"
    );
    output.stdout.split_inclusive(|byte| *byte == 0).map(|arg| arg[..arg.len() - 1].to_vec()).collect()
}

fn harnesses() -> impl Strategy<Value = &'static str> {
    select(&["claude", "codex", "pi"][..])
}

#[test]
fn with_nothing_to_add_the_arguments_arrive_exactly() {
    let world = World::new();
    world.pan("install").ok();
    for_all(100, (harnesses(), arguments()), |(harness, args)| {
        let shim = world.path(".overdeck/bin").join(harness);
        assert_eq!(received(&world, shim.as_str(), &[], &args), args);
        assert_eq!(received(&world, LAUNCHER, &[harness], &args), args);
        assert_eq!(received(&world, LAUNCHER, &["--issue=SH-1", harness], &args), args);
    });
}

#[test]
fn our_additions_leave_the_users_arguments_whole_and_in_order() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.write(".overdeck/context/global.md", "Be brief.\n");
    for_all(250, (harnesses(), arguments()), |(harness, args)| {
        let mut got = received(&world, LAUNCHER, &["--pack=tools", "--skill=noisy=off", harness], &args);
        if got.len() > args.len() && got[0] == b"--no-daemon" {
            got.remove(0);
        }
        // Ours are one run of words. It stands first, or for Codex after a `-c` that it must beat.
        let added = got.len().checked_sub(args.len()).expect("arguments were lost");
        let last_place =
            if harness == "codex" { args.iter().take_while(|arg| *arg != b"--").count() } else { 0 };
        let fits = |at: usize| got[..at] == args[..at] && got[at + added..] == args[at..];
        assert!((0..=last_place).any(fits), "{got:?}");
    });
}
