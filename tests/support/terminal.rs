//! A pseudo-terminal, in which commands can ask.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::pty::{Winsize, openpty};

use super::{PAN, World};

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
    let deadline = Instant::now() + Duration::from_secs(60);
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
