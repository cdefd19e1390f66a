//! Finding and becoming the harness.

use std::os::unix::process::CommandExt;

use nix::sys::signal::{SigHandler, Signal, signal};
use serde_json::json;

use crate::support::{LAUNCHER, PAN, Run, World};

fn with_a_pack_on() -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("skills set --pack tools on").ok();
    world
}

fn with_shim(world: &World) -> World {
    world.link(LAUNCHER, "shims/claude");
    world.with_path_first("shims")
}

#[test]
fn with_nothing_to_apply_nothing_is_added_or_written() {
    let world = World::new();
    for harness in ["claude", "codex", "pi"] {
        assert_eq!(
            world.launch(&format!("{harness} --pack -p hi")).ok().silently().args(),
            ["--pack", "-p", "hi"]
        );
    }
    world.link("/usr/bin/env", "bin/claude");
    assert_eq!(world.launch("claude").ok().stdout, world.run("claude", [""; 0]).ok().stdout);
    assert_eq!(world.list(""), ["bin", "tools"]);
}

#[test]
fn the_process_its_input_its_signals_and_its_status_are_the_harnesses_own() {
    let world = with_a_pack_on();
    world.script("bin/claude", r#"[ "$1" = --help ] && exit; echo $$; cat; kill -PIPE $$; exit 42"#);
    let run =
        |setup: &str| world.run("sh", ["-c", &format!("{setup}; echo $$; exec {LAUNCHER} claude <input")]);
    world.write("input", "typed\n");
    let ignoring = run("trap '' PIPE").exits(42).silently();
    let lines: Vec<_> = ignoring.stdout.lines().collect();
    assert_eq!(lines[1..], [lines[0], "typed"]);
    assert_eq!(run("true").status, None, "SIGPIPE should have ended it");
}

#[test]
fn only_wrong_flags_or_an_unusable_harness_stop_a_launch() {
    let world = World::new();
    for line in [
        "",
        "--bogus claude",
        "--pack a=maybe claude",
        "--issue twelve claude",
        "--agent ../x claude",
        "--json claude",
    ] {
        world.launch(line).exits(2);
    }
    world.launch("--harness pi missing").exits(127).warns("missing: not found on PATH");
    world.launch("./claude").exits(127);
    world.write("plain/claude", "text");
    world.launch("plain/claude").exits(126).warns("executable");
    world.with_path_first("plain").launch("claude hi").ok().says("hi");
    world.launch("--project nope claude hi").ok().warns("unknown project: nope").says("hi");
    world.launch("echo hi").ok().warns("say which it is with --harness").says("hi");
}

#[test]
fn subcommands_that_start_no_agent_arrive_as_typed() {
    let world = with_a_pack_on();
    let lines = [
        "claude stop ID",
        "claude rc",
        "claude mcp list",
        "claude --version",
        "codex login",
        "codex -c a=b mcp list",
        "codex app-server --listen unix://",
        "codex app-server daemon start",
        "codex exec --help",
        "codex --remote ws://x",
        "codex debug models",
        "pi install x",
        "pi --agent-dir other install x",
    ];
    for line in lines {
        assert_eq!(world.launch(line).ok().silently().args(), line.split(' ').skip(1).collect::<Vec<_>>());
    }
    for line in [
        "claude -p doctor",
        "claude -- stop",
        "codex exec login",
        "codex -m login",
        "codex -i a login",
        "codex app-server",
        "pi -p list",
    ] {
        assert!(world.launch(line).ok().args().len() >= line.split(' ').count(), "{line} got no pack");
    }
}

#[test]
fn a_symlink_finds_the_harness_further_along_and_can_be_bypassed() {
    let world = with_shim(&with_a_pack_on());
    let launched = world.run("claude", ["--dry-run"]).ok().silently();
    assert_eq!((launched.values_of("--plugin-dir").len(), launched.args().last()), (1, Some(&"--dry-run")));
    world.launch("claude").ok().value_of("--plugin-dir");
    world.launch(world.path("shims/claude").as_str()).ok().value_of("--plugin-dir");
    assert_eq!(world.with_env("PAN_LAUNCH", "off").run("claude", ["hi"]).ok().args(), ["hi"]);
    assert_eq!(world.launch("--pack tools=off claude hi").ok().args(), ["hi"]);
}

#[test]
fn a_wrapper_that_leads_back_to_us_changes_nothing() {
    let world = with_a_pack_on();
    let shim = world.path("shims/claude");
    let wrappers = [
        format!(r#"exec {shim} "$@""#),
        format!(r#"{shim} "$@"; exit $?"#),
        format!(r#"sh -c '"$0" "$@"; exit $?' {shim} "$@"; exit $?"#),
        format!(r#"exec {LAUNCHER} claude "$@""#),
    ];
    for wrapper in wrappers {
        world.script("manager/claude", &wrapper);
        for place in
            [with_shim(&world.with_path_first("manager")), with_shim(&world).with_path_first("manager")]
        {
            place.run("claude", ["hi"]).ok().silently().value_of("--plugin-dir");
            assert_eq!(place.with_env("OVERDECK_HOME", "~/empty").run("claude", ["hi"]).ok().args(), ["hi"]);
        }
    }
    std::fs::remove_file(world.path("bin/claude")).unwrap();
    world.with_path_first("manager").launch("claude").exits(127).warns("leads back to pan-launch");
}

#[test]
fn an_agent_that_starts_another_gets_a_fresh_launch() {
    let world = with_shim(&with_a_pack_on());
    world.project("shop").pan("skills set --pack tools off --project .").ok();
    let agent = r#"for last; do :; done
        case $last in
            --help) ;;
            outer) claude inner; (cd shop && claude inner) ;;
            *) echo "$#" ;;
        esac"#;
    world.script("bin/claude", agent);
    assert_eq!(world.run("claude", ["outer"]).ok().silently().stdout, "5\n1\n");
}

#[test]
fn a_release_without_a_flag_is_asked_once_and_runs_without_that_part() {
    let world = with_a_pack_on();
    let release = |flags: &str| {
        format!(r#"[ "$1" = --help ] && echo x >>~/asked && echo '{flags}' || printf '%s\0' "$@""#)
    };
    world.script("bin/claude", &release("--print --settings"));
    for _ in 0..2 {
        assert_eq!(
            world.launch("claude hi").ok().warns("this release of claude has no --plugin-dir").args(),
            ["hi"]
        );
    }
    assert_eq!(world.read("asked"), "x\n");
    world.script("bin/claude", &release("--print --settings --plugin-dir"));
    world.launch("claude hi").ok().silently().value_of("--plugin-dir");
}

#[test]
fn a_dry_run_explains_the_launch_and_writes_nothing_outside_the_cache() {
    let world = with_a_pack_on();
    world.pack("other", &["fmt"]);
    let shown = world.launch("--dry-run codex exec hi").ok();
    shown
        .says("off (default), 0 skills mounted")
        .says("on (global), 1 skill mounted")
        .says("bin/codex -c plugins.tools@");
    let plan = world.plan("codex exec hi");
    assert!(!world.exists(".codex"));
    assert_eq!(plan["args"], json!(world.launch("codex exec hi").ok().args()));
    assert!(world.exists(plan["writes"][0].as_str().unwrap()));
}

#[test]
#[cfg(target_os = "linux")]
fn what_is_too_long_to_pass_costs_a_warning() {
    let world = with_a_pack_on();
    world.write(".overdeck/context/global.md", "A long rule.\n".repeat(12_000));
    let launched = world.launch("codex exec").ok().warns("context not applied: it is over the 128 KiB");
    assert!(launched.value_of("-c").starts_with("plugins.tools@"));

    // A quarter of the stack limit is all the room that arguments and environment have.
    world.write(".overdeck/context/global.md", "A long rule.\n".repeat(7_000));
    let crowded = world.with_env("PADDING", "x".repeat(90_000));
    let launched = crowded.run("sh", ["-c", &format!("ulimit -s 600; exec {LAUNCHER} codex exec")]).ok();
    assert_eq!(launched.warns("the command line would be too long").args(), ["exec"]);
}

#[test]
fn a_shim_that_is_called_as_a_wrapper_starts_the_program_that_it_is_given() {
    let world = with_shim(&with_a_pack_on());
    for program in ["editor/claude", "share/claude/versions/2.1.0"] {
        world.script(program, r#"[ "$1" = --help ] || printf '%s\0' given "$@""#);
        let path = world.path(program);
        let launched = world.run("claude", [path.as_str(), "-p", "hi"]).ok().silently();
        launched.value_of("--plugin-dir");
        assert_eq!(launched.args()[0], "given");
        assert!(launched.args().ends_with(&["-p", "hi"]) && !launched.args().contains(&path.as_str()));
    }
    let itself = world.path("shims/claude");
    world.run("claude", [itself.as_str(), "hi"]).ok().never_says("shims/claude").value_of("--plugin-dir");

    world.script("deploy.sh", "echo ran");
    world.write("notes/claude", "Not a program.");
    world.at("src/claude");
    for prompt in ["/review", "deploy.sh", "notes/claude", "src/claude", "bin/codex"].map(|it| world.path(it))
    {
        let launched = world.run("claude", [&prompt]).ok();
        assert_eq!((launched.args()[0], launched.args().last()), ("--plugin-dir", Some(&prompt.as_str())));
    }
}

fn ignoring_sigchld(world: &World, program: &str, line: &str) -> Run {
    // SAFETY: no handler is installed.
    let ignore = || Ok(unsafe { signal(Signal::SIGCHLD, SigHandler::SigIgn) }.map(drop)?);
    let mut command = world.command(program);
    // SAFETY: one system call, and no allocation.
    unsafe { command.pre_exec(ignore) };
    Run::of(command.args(line.split(' ')))
}

#[test]
fn children_work_under_a_caller_that_ignores_sigchld() {
    let world = with_a_pack_on();
    world.script("bin/claude", r#"if [ "$1" = --help ]; then echo x >>~/asked; fi"#);
    let tree = world.project("shop").worktree("tree", "shop-1");
    for _ in 0..2 {
        ignoring_sigchld(&tree, LAUNCHER, "claude").ok().silently();
    }
    assert_eq!(world.read("asked"), "x\n");
    assert!(world.exists("tree/.overdeck/context/workspace.md"), "git's answer was lost");
    ignoring_sigchld(&world, PAN, "skills pack verify tools").ok();
}

#[test]
#[cfg(target_os = "linux")]
fn the_harness_inherits_an_ignored_sigchld() {
    let world = World::new();
    world.link("/bin/cat", "bin/claude");
    let ignored =
        |run: Run| run.ok().stdout.lines().find(|line| line.starts_with("SigIgn")).unwrap().to_owned();
    let launched = ignored(ignoring_sigchld(&world, LAUNCHER, "claude /proc/self/status"));
    assert_eq!(launched, ignored(ignoring_sigchld(&world, "cat", "/proc/self/status")));
    assert_ne!(launched, ignored(world.launch("claude /proc/self/status")));
}

#[test]
fn a_fifo_in_the_cache_does_not_hold_a_launch_up() {
    let world = World::new();
    world.at(".overdeck").run("mkfifo", ["packs"]).ok();
    assert_eq!(world.launch("claude hi").ok().args(), ["hi"]);
}
