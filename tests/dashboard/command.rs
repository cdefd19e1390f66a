//! Starting and stopping it.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use nix::sys::signal::{SigHandler, Signal, signal};

use crate::running::{Dashboard, eventually};
use crate::support::{PAN, World};

fn with_opener(body: &str) -> World {
    let world = World::new();
    world.script("bin/xdg-open", body);
    world.script("bin/open", body);
    world
}

#[test]
fn it_opens_its_url_and_serves_until_interrupted() {
    let world = with_opener(r#"echo "$1" >~/opening && mv ~/opening ~/opened"#);
    let mut command = world.command(PAN);
    // SAFETY: signal is async-signal-safe. Tests that run as a background job inherit an ignored SIGINT.
    unsafe { command.pre_exec(|| Ok(signal(Signal::SIGINT, SigHandler::SigDfl).map(drop)?)) };
    let mut dashboard = Dashboard::of(command.arg("dashboard"));
    eventually(|| world.exists("opened").then_some(()).ok_or("no browser was opened".into()));
    assert_eq!(world.read("opened").trim(), dashboard.url());
    assert_eq!(dashboard.get("").status, 200);

    dashboard.process.signal(Signal::SIGINT);
    assert_eq!(dashboard.process.child.wait().unwrap().signal(), Some(Signal::SIGINT as i32));
}

#[test]
fn without_a_browser_it_warns_and_still_serves() {
    let world = with_opener("exit 3");
    let mut dashboard = Dashboard::of(world.command(PAN).arg("dashboard").stderr(Stdio::piped()));
    let stderr = BufReader::new(dashboard.process.child.stderr.take().unwrap());
    let warning = stderr.lines().next().unwrap().unwrap();
    assert!(warning.contains("open the URL yourself"), "{warning}");
    assert_eq!(dashboard.get("").status, 200);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let world = World::new();
    let first = Dashboard::start(&world);
    world
        .pan(&format!("dashboard --no-open --port {}", first.port))
        .fails(&format!("cannot listen on port {}", first.port))
        .warns("--port")
        .never_says("http://");
}

#[test]
fn json_gives_the_url() {
    let world = World::new();
    let mut dashboard = Dashboard::of(world.command(PAN).args(["dashboard", "--no-open", "--json"]));
    assert_eq!(dashboard.get("").status, 200);
    assert_eq!(dashboard.process.text_after("}"), "");
}
