//! Files that were synced when a bundled rule had another wording.

use pan_config::text::sha256;
use serde_json::{Value, json};

use crate::fixture::*;
use crate::support::World;

const CLAUDE_MD: &str = ".claude/CLAUDE.md";
const MANIFEST: &str = ".overdeck/.sync-manifest.json";
const FILES: [&str; 4] = [
    CLAUDE_MD,
    ".overdeck/context/claude-global.md",
    ".overdeck/context/codex-global.md",
    ".overdeck/context/pi-global.md",
];

/// Spelt out, so that an edit of the embedded copy shows.
const RELEASED: &str = "Trusting a pack is the user's decision. Pass `--yes` to a `pan skills` command only when \
                        the user has asked for that very change. Mounted pack files are shared between sessions, \
                        so never edit them.";
const IN_BOTH: &str = "Trusting a pack";
const ONLY_TODAY: &str = "`--allow-code`";

/// A machine whose files say `wording`, and whose manifest knows the region if that is the released text.
fn synced_with(wording: &str) -> World {
    let world = World::new();
    world.write(GLOBAL, layer("global"));
    world.pan("sync").ok();
    let synced = world.read(CLAUDE_MD);
    let today = synced.lines().find(|line| line.starts_with(IN_BOTH)).unwrap();
    for file in FILES {
        world.write(file, world.read(file).replace(today, RELEASED));
    }
    let released = world.read(CLAUDE_MD);
    let content = released.split_once(BEGIN).unwrap().1.split_once(END).unwrap().0.trim_start();
    let mut manifest: Value = serde_json::from_str(&world.read(MANIFEST)).unwrap();
    manifest["regions"][world.path(CLAUDE_MD).as_str()] = json!(sha256(content));
    world.write(MANIFEST, manifest.to_string());
    world.write(CLAUDE_MD, released.replace(RELEASED, wording));
    world
}

#[test]
fn the_consent_rule_covers_the_everyday_verbs_and_code() {
    let world = World::new();
    world.pan("sync").ok();
    for words in ["a `pan` command", "`pan allow`", "`--yes`", ONLY_TODAY] {
        assert!(world.read(CLAUDE_MD).contains(words), "{words}");
    }
}

#[test]
fn an_earlier_wording_is_in_step_and_is_not_delivered_again() {
    for wording in [RELEASED.to_owned(), RELEASED.replace(". ", ".\n")] {
        let world = synced_with(&wording);
        let before = FILES.map(|file| world.read(file));
        world.pan("sync --check").ok();
        assert_eq!(world.pan("status --json").ok().json()["contextStale"], false);
        world.pan("doctor").ok().never_says("stale");
        world.pan("context diff").ok().says("Nothing would change");
        world.pan("sync").ok().never_says("Wrote");
        assert_eq!(FILES.map(|file| world.read(file)), before);

        assert!(!launched(&world, "claude").contains(IN_BOTH));
        assert_eq!(launched(&world, "codex").matches(ONLY_TODAY).count(), 1);
    }
}

#[test]
fn a_file_that_is_rewritten_anyway_gets_todays_wording() {
    let world = synced_with(RELEASED);
    world.write(GLOBAL, format!("{}\nA new rule.\n", layer("global")));
    let added = launched(&world, "claude");
    assert!(added.contains("A new rule.") && !added.contains(IN_BOTH), "{added}");
    world.pan("sync").ok().never_says("backup");
    for text in FILES.map(|file| world.read(file)) {
        assert!(text.contains(ONLY_TODAY) && !text.contains(RELEASED), "{text}");
    }
}

#[test]
fn removing_a_block_outside_the_region_is_such_a_rewrite() {
    let world = synced_with(RELEASED);
    world.write(CLAUDE_MD, format!("{BEADS}{}", world.read(CLAUDE_MD)));
    world.pan("sync").ok();
    assert_eq!(FILES.map(|file| world.read(file).contains(ONLY_TODAY)), [true, false, false, false]);
    world.pan("sync --check").ok();
}

#[test]
fn a_wording_that_no_release_had_is_stale_and_so_is_a_rule_that_is_off() {
    synced_with(&RELEASED.replace("never", "always")).pan("sync --check").fails("1 stale file");
    let world = synced_with(RELEASED);
    world.write(CONFIG, "context:\n  rules:\n    pack-consent: false\n");
    world.pan("sync --check").fails("4 stale files");
}
