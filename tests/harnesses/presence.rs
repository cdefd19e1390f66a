//! These two count only where they are installed, and AWS's `copilot` is not one of them.

use serde_json::json;

use crate::BOTH;
use crate::support::World;

const AWS_COPILOT: &str = r#"case $1 in
  --help) echo "Launch and manage containerized applications on AWS."; echo "  -h, --help" ;;
  *) echo "aws got: $*"; env ;;
esac"#;

#[test]
fn shims_aliases_and_rows_follow_what_is_installed() {
    let world = World::new();
    let mentions = |harness| {
        world.pan("install").ok();
        let reports =
            ["status", "doctor", "shell-init bash"].map(|line| world.pan(line).ok().stdout.contains(harness));
        (world.path(format!(".overdeck/bin/{harness}")).is_symlink(), reports)
    };
    for harness in BOTH {
        assert_eq!(mentions(harness), (false, [false; 3]));
        world.script(&format!("bin/{harness}"), "echo 1.0");
        world.pan("doctor").ok().says(&format!("{harness} has none"));
        assert_eq!(mentions(harness), (true, [true; 3]));
        std::fs::remove_file(world.path(format!("bin/{harness}"))).unwrap();
        assert_eq!(mentions(harness), (false, [false; 3]));
    }
}

#[test]
fn the_copilot_of_aws_gets_no_shim_and_runs_untouched() {
    let world = World::new();
    world.script("bin/copilot", AWS_COPILOT);
    world.pack("tools", &["lint"]);
    world.pan("on tools --global").ok();
    world.write(".overdeck/context/global.md", "A rule.");
    world.pan("install").ok().never_says("copilot");
    for args in ["", "svc deploy --name x", "--color"] {
        let run = world.launch(&format!("--strict copilot {args}")).ok();
        run.says(&format!("aws got: {args}\n")).never_says("COPILOT_").never_says("PAN_").silently();
    }
    assert_eq!(world.plan("copilot")["env"], json!({}));
}

#[test]
fn try_starts_the_one_that_is_installed() {
    let world = World::new();
    ["claude", "codex", "pi"]
        .iter()
        .for_each(|name| std::fs::remove_file(world.path(format!("bin/{name}"))).unwrap());
    world.script("bin/copilot", AWS_COPILOT);
    world.script("bin/opencode", "env");
    world.repo("src/tools").skill("lint").commit();
    world.pan("try src/tools --yes").ok().says("OPENCODE_CONFIG_CONTENT={\"skills\"");
}

#[test]
fn their_blocks_and_their_arrival_change_no_synced_file() {
    let world = World::new();
    let shop = world.project("shop");
    let common =
        "For all.\n{{#harness:codex}}{{#harness:pi}}\nFor those two.\n{{/harness:pi}}{{/harness:codex}}\n";
    shop.write("shop/.overdeck/context/project.md", common);
    shop.pan("sync").ok();
    assert!(shop.read("shop/AGENTS.md").contains("For those two."));
    BOTH.iter().for_each(|harness| world.script(&format!("bin/{harness}"), "echo 1.0"));
    shop.write(
        "shop/.overdeck/context/project.md",
        format!("{common}{{{{#harness:opencode}}}}\nFor it.\n{{{{/harness:opencode}}}}\n"),
    );
    shop.pan("sync --check").ok();
    assert_eq!(shop.plan("opencode")["context"].as_str().unwrap().matches("For ").count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn the_copilot_of_aws_is_known_also_at_a_path_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;

    let world = World::new();
    world.script("aws/copilot", AWS_COPILOT);
    world.pack("tools", &["lint"]);
    world.pan("on tools --global").ok();
    let dir = world.home.as_std_path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    std::fs::rename(world.path("aws"), &dir).unwrap();
    world.run(crate::support::LAUNCHER, [dir.join("copilot")]).ok().says("aws got:").never_says("COPILOT_");
}
