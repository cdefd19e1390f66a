//! gstack, with a `setup` that follows the contract of its pack mode.

mod adding;
mod browser;
mod upkeep;

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::fakes;
use crate::support::{PAN, Repo, Run, World};

const PACK: &str = ".overdeck/packs/gstack";
const STATE: &str = ".overdeck/packs/gstack/state";
const BROWSER: &str = ".overdeck/packs/gstack/browser";

/// A machine with gstack added and on. `flags` go to `add`.
fn added(flags: &str) -> (World, Repo) {
    let world = World::new();
    let repo = fakes::gstack(&world);
    repo.add(&format!("gstack {flags}")).ok();
    world.pan("skills set --pack gstack on").ok();
    (world, repo)
}

/// The directory of the render of the repository's newest commit.
fn render(repo: &Repo) -> String {
    format!("{PACK}/render/{}", repo.head())
}

/// The step of each run of `setup` so far.
fn steps(world: &World) -> Vec<String> {
    let log = if world.exists("setup.log") { world.read("setup.log") } else { String::new() };
    log.lines().map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect()
}

/// The text of `config.yaml`, if there is one.
fn registry(world: &World) -> String {
    std::fs::read_to_string(world.path(".overdeck/config.yaml")).unwrap_or_default()
}

/// Runs `pan`, and presses Ctrl-C while `setup` is in the middle of `step`.
/// Returns once the process that `setup` started in the background has ended too.
fn interrupted(world: &World, line: &str, step: &str) -> Run {
    let witness = world.path("witness");
    nix::unistd::mkfifo(witness.as_std_path(), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut pan = world.with_env("SETUP_FAULT", format!("{step}:hang")).command(PAN);
    let pan = pan.args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let pid = Pid::from_raw(pan.id().cast_signed());
    let (ended, background) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut fifo = File::open(&witness).unwrap();
        kill(pid, Signal::SIGINT).unwrap();
        fifo.read_to_end(&mut Vec::new()).unwrap();
        std::fs::remove_file(witness).unwrap();
        ended.send(()).unwrap();
    });
    let output = pan.wait_with_output().unwrap();
    background.recv_timeout(std::time::Duration::from_secs(30)).expect("setup never ran, or outlived pan");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        command: line.into(),
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}
