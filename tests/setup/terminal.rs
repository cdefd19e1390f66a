//! Commands in a terminal, where they can ask.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};

use crate::support::{PAN, World};

/// Runs `command` on a pseudo-terminal, and types each answer once its cue is on the screen.
/// Returns the exit status and all that was shown.
pub fn converse(mut command: Command, dialogue: &[(&str, &str)]) -> (Option<i32>, String) {
    let pty = openpty(&Winsize { ws_row: 50, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    let end = || pty.slave.try_clone().unwrap();
    let take_terminal = || {
        nix::unistd::setsid()?;
        // SAFETY: this request takes no pointer.
        Ok(Errno::result(unsafe { libc::ioctl(0, libc::TIOCSCTTY as _, 0) }).map(drop)?)
    };
    // SAFETY: two system calls, and no allocation.
    unsafe { command.pre_exec(take_terminal) };
    let deadline = Instant::now() + Duration::from_secs(120);
    let mut child = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
    drop(command);
    drop(pty.slave);
    let (mut screen, mut shown, mut chunk) = (File::from(pty.master), String::new(), [0; 4096]);
    let (mut dialogue, mut answered_up_to) = (dialogue.iter().peekable(), 0);
    while child.try_wait().unwrap().is_none() || has_output(&screen) {
        assert!(Instant::now() < deadline || child.kill().is_err(), "it hangs:\n{shown}");
        if has_output(&screen) {
            let Ok(length @ 1..) = screen.read(&mut chunk) else { break };
            shown += &String::from_utf8_lossy(&chunk[..length]);
        }
        if let Some((_, answer)) = dialogue.next_if(|(cue, _)| shown[answered_up_to..].contains(cue)) {
            screen.write_all(answer.as_bytes()).unwrap();
            answered_up_to = shown.len();
        }
    }
    assert_eq!(dialogue.next(), None, "it never asked:\n{shown}");
    (child.wait().unwrap().code(), shown)
}

/// Processes that other tests start may hold the terminal open, so its end cannot be waited for.
fn has_output(screen: &File) -> bool {
    poll(&mut [PollFd::new(std::os::fd::AsFd::as_fd(screen), PollFlags::POLLIN)], 50_u8) == Ok(1)
}

pub fn pan(world: &World, line: &str) -> Command {
    let mut command = world.command(PAN);
    command.args(line.split(' '));
    command
}

#[test]
fn only_a_yes_trusts_a_commit() {
    let world = World::new();
    world.repo("tools").skill("lint").commit();
    let add = || pan(&world, "skills pack add ./tools");
    for answer in ["\n", "n\n", "maybe\n", "\x04"] {
        let (status, shown) = converse(add(), &[("[y/N]", answer)]);
        assert!(
            status == Some(1) && shown.contains("Trust this commit?") && shown.contains("Not written"),
            "{shown}"
        );
        assert!(!world.exists(".overdeck/config.yaml"));
    }
    assert_eq!(converse(add(), &[("[y/N]", "\x03")]).0, Some(130));
    assert!(!world.exists(".overdeck/config.yaml"));
    let (status, shown) = converse(add(), &[("[y/N]", " Yes\n")]);
    assert!(status == Some(0) && shown.contains("\x1b[1mPack tools"), "{shown}");
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn git_can_ask_for_a_password() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let add = format!("skills pack add p http://{}/r", server.server_addr());
    std::thread::spawn(move || {
        let challenge = tiny_http::Header::from_bytes("WWW-Authenticate", "Basic realm=\"git\"").unwrap();
        for request in server.incoming_requests() {
            let _ = request.respond(tiny_http::Response::empty(401).with_header(challenge.clone()));
        }
    });
    let world = World::new();
    let (status, shown) = converse(pan(&world, &add), &[("Username", "me\n"), ("Password", "s3cret\n")]);
    assert!(
        status == Some(1) && shown.contains("Authentication failed") && !shown.contains("s3cret"),
        "{shown}"
    );
    assert_eq!(converse(pan(&world, &add), &[("Username", "\x03")]).0, Some(130));
}

#[test]
fn time_at_a_prompt_is_not_silence_but_time_after_it_is() {
    let world = World::new().with_env("PAN_GIT_SILENCE_SECONDS", "1").with_env("GIT_SSH_VARIANT", "ssh");
    // The prompt stays open for longer than the limit. Then the remote stalls.
    world
        .script("bin/ssh", "{ sleep 2; echo Passphrase: >&3; read answer <&3; } 3<>/dev/tty; exec sleep 600");
    let (status, shown) =
        converse(pan(&world, "skills pack add p ssh://127.0.0.1/r"), &[("Passphrase", "x\n")]);
    assert!(status == Some(1) && shown.contains("sent nothing for 1 second"), "{shown}");
}

#[test]
fn wide_and_combining_characters_line_up_and_are_cut_whole() {
    let world = World::new();
    let accented = "e\u{301}";
    let skills = [("abcd", "x"), ("日本", "語"), ("🎉ab", "🇯🇵"), (&format!("caf{accented}"), accented)];
    for (name, letter) in skills {
        let text = format!("---\ndescription: {}\n---\n", letter.repeat(70));
        world.write(&format!(".claude/skills/{name}/SKILL.md"), text);
    }
    let table = world.pan("skills list").ok().stdout;
    for ((name, letter), fitting) in skills.into_iter().zip([60, 30, 30, 60]) {
        let row = format!("\n{name}  on     default  {}…\n", letter.repeat(fitting));
        assert!(table.contains(&row), "no {row:?} in:\n{table}");
    }
}
