//! Signals, and remotes that stall. No child outlives `pan`.

use std::fs::File;
use std::io::Read;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{PAN, Run, World};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn start(world: &World, line: &str) -> Child {
    world.command(PAN).args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Signals `pan` alone, as `kill` or a supervisor does.
fn end_with(signal: Signal, mut pan: Child) {
    kill(Pid::from_raw(pan.id().cast_signed()), signal).unwrap();
    assert_eq!(pan.wait().unwrap().code(), Some(130), "{signal}");
}

#[track_caller]
fn expect_hang_up(mut connection: TcpStream) {
    connection.set_read_timeout(Some(PATIENCE)).unwrap();
    connection.read_to_end(&mut Vec::new()).expect("git or a helper outlived pan");
}

/// The FIFO `~/witness`. Opening it waits for a writer, and reading it waits for the last one to end.
fn make_witness(world: &World) {
    nix::unistd::mkfifo(world.path("witness").as_std_path(), nix::sys::stat::Mode::S_IRWXU).unwrap();
}

#[track_caller]
fn expect_no_writer(mut witness: File) {
    let (sender, ended) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(witness.read_to_end(&mut Vec::new()).unwrap()));
    ended.recv_timeout(PATIENCE).expect("a child outlived pan");
}

#[test]
fn a_remote_that_stays_silent_is_given_up() {
    let world = World::new().with_env("PAN_GIT_SILENCE_SECONDS", "1");
    world.script("bin/ssh", "exec sleep 600");
    // Nothing is accepted, but the kernel lets git connect.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let fetch = format!(" --ref {}", "a".repeat(40));
    let cases = [("http", ""), ("http", &fetch), ("git", " --ref main"), ("git", &fetch), ("ssh", "")];
    std::thread::scope(|scope| {
        for (index, (scheme, flags)) in cases.into_iter().enumerate() {
            let (world, line) = (&world, format!("skills pack add p{index} {scheme}://{address}/r{flags}"));
            scope.spawn(move || {
                let failure = world.capped(PAN, &line).fails("sent nothing for 1 second");
                failure.warns("PAN_GIT_SILENCE_SECONDS");
            });
        }
    });
    assert!(world.list(".overdeck/packs").is_empty());
    listener.set_nonblocking(true).unwrap();
    while let Ok((connection, _)) = listener.accept() {
        connection.set_nonblocking(false).unwrap();
        expect_hang_up(connection);
    }
}

#[test]
fn a_signal_to_pan_alone_ends_git_and_its_helpers() {
    let world = World::new();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let add = format!("skills pack add p http://{}/r", listener.local_addr().unwrap());
    let fetch = format!("{add} --ref {}", "a".repeat(40));
    for (signal, line) in [(Signal::SIGTERM, &fetch), (Signal::SIGHUP, &add), (Signal::SIGINT, &fetch)] {
        let pan = start(&world, line);
        let (connection, _) = listener.accept().unwrap();
        end_with(signal, pan);
        expect_hang_up(connection);
    }
    assert!(world.list(".overdeck/packs").is_empty());
}

#[test]
fn sigterm_ends_an_ssh_or_a_setup_that_ignores_it() {
    let world = World::new();
    make_witness(&world);
    let hang = r#"trap '' TERM; sleep 600 >"$HOME/witness" & wait"#;
    world.script("bin/ssh", hang);
    world.script("bin/bun", "echo 1.3.4");
    let gstack = world.repo("gstack");
    gstack.script("setup", hang).file("pack-mode.json", r#"{"packMode": 1}"#).commit();
    for line in ["skills pack add p ssh://127.0.0.1/r", "skills pack add gstack ./gstack --yes"] {
        let pan = start(&world, line);
        let witness = File::open(world.path("witness")).unwrap();
        end_with(Signal::SIGTERM, pan);
        expect_no_writer(witness);
    }
}

#[test]
fn under_nohup_a_hang_up_changes_nothing() {
    let world = World::new();
    world.repo("tools").skill("lint").commit();
    let hung_up = world.with_git_diverted("fetch", r#"kill -HUP $PPID; exec "$git" "$@""#);
    hung_up.after_shell("trap '' HUP", PAN, "skills pack add ./tools --yes").ok().says("Trusted");
}

#[test]
fn ctrl_c_during_add_trusts_nothing_and_the_next_try_works() {
    let of_branch = ["ls-remote", "fetch", "ls-tree", "cat-file"].map(|step| (step, "main"));
    for (step, reference) in of_branch.into_iter().chain([("update-ref", "v1")]) {
        let world = World::new();
        let repo = world.repo("repos/tools");
        repo.skill("lint").commit().git("tag v1");
        // `capped` gives pan a process group of its own, as a shell does. A git that outlives the
        // signal keeps pan waiting, so the signal is all that can end it.
        let wait_for_the_end = "trap '' INT; kill -INT 0; while kill -0 $PPID; do sleep 0.05; done";
        let interrupted = world.with_git_diverted(step, wait_for_the_end);
        let line = format!("skills pack add repos/tools --ref {reference} --yes");
        let add = || interrupted.capped(PAN, &line).exits(130);

        add().warns("interrupted").never_says("Trusted");
        assert!(!world.exists(".overdeck/config.yaml"), "{step}");
        world.pan("skills pack gc").ok();
        assert_eq!(world.list(".overdeck/packs"), [""; 0], "{step}");

        add();
        repo.add("tools").ok();
        assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
    }
}

#[test]
fn these_tests_pass_where_signals_are_ignored() {
    let mut tests = Command::new("sh");
    tests.args(["-c", r#"trap '' HUP INT QUIT TERM; exec "$@""#, "sh"]).arg(std::env::current_exe().unwrap());
    Run::of(tests.args(["a_signal_to_pan_alone", "ctrl_c_during_add"])).ok().says("2 passed");
}
