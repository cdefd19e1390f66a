//! Launches on a machine where nothing can be written.

use std::os::unix::process::CommandExt;

use crate::kit::{Snapshot, WARNING};
use crate::support::{LAUNCHER, Run, World};

const LAUNCHES: [&str; 5] = ["claude", "--agent a1 claude", "codex", "--codex-home agent codex", "pi"];

fn with_a_pack_on() -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("skills set --pack tools on").ok();
    world.write(".overdeck/context/global.md", "Be brief.\n");
    world
}

fn in_read_only_home(world: &World, line: &str) -> Run {
    let chmod = |mode| world.run("chmod", ["-R", mode, world.home.as_str()]).ok();
    let mut launch = world.command(LAUNCHER);
    // SAFETY: the closure makes one system call.
    unsafe { launch.args(line.split_whitespace()).pre_exec(obey_permissions) };
    chmod("a-w");
    let run = Run::of(&mut launch);
    chmod("u+w");
    run
}

/// Gives up root's right to write anywhere. For other users the call fails, and is not needed.
fn obey_permissions() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        const CAP_DAC_OVERRIDE: std::ffi::c_ulong = 1;
        // SAFETY: this form of prctl takes no pointers.
        unsafe { nix::libc::prctl(nix::libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) };
    }
    Ok(())
}

/// Files can be created, and not a byte fits in them.
fn on_full_disk(world: &World, line: &str) -> Run {
    world.after_shell("trap '' XFSZ; ulimit -f 0", LAUNCHER, line)
}

#[test]
fn a_cold_launch_that_cannot_write_warns_and_starts_the_harness() {
    let world = with_a_pack_on();
    for launch in [in_read_only_home, on_full_disk] {
        for line in LAUNCHES {
            let started = launch(&world, &format!("{line} hello")).ok().warns("skill packs not applied");
            assert_eq!(started.args().last(), Some(&"hello"));
            assert!(started.stderr.lines().all(|line| line.starts_with(WARNING)), "{}", started.stderr);
            assert!(!started.stdout.contains("tools"), "{:?}", started.args());
        }
        assert_eq!(Snapshot::of(&world, &[".overdeck", ".codex", "agent"]).mentions(".tmp-"), [""; 0]);
    }
    assert_eq!(world.mounted(""), ["tools/lint"]);
}

#[test]
fn a_warm_launch_needs_to_write_nothing() {
    let world = with_a_pack_on();
    for line in ["claude", "codex", "--codex-home agent codex", "pi"] {
        let usual = world.launch(line).ok().stdout;
        for launch in [in_read_only_home, on_full_disk] {
            assert_eq!(launch(&world, line).ok().silently().stdout, usual);
        }
    }
}
