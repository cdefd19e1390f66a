//! A running git and its helpers.
//!
//! They stay in our process group, since only the terminal's foreground group can ask for a
//! password. So they cannot be signalled as a group, and are found by their parents.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use wait_timeout::ChildExt;

const TIME_TO_TIDY_UP: Duration = Duration::from_millis(500);

struct Process {
    id: i32,
    parent: i32,
}

/// Ends `git` and all that it started.
pub fn end(git: &mut Child) {
    // Once it is reaped, its id may be another process's.
    if !matches!(git.try_wait(), Ok(None)) {
        return;
    }
    let family = family_of(git);
    // This lets a password prompt turn the terminal's echo on again.
    signal_all(&family, Signal::SIGTERM);
    let helpers = &family[1..];
    let _ = git.wait_timeout(TIME_TO_TIDY_UP);
    if helpers.iter().any(|id| kill(Pid::from_raw(*id), None).is_ok()) {
        std::thread::sleep(TIME_TO_TIDY_UP / 5);
        signal_all(helpers, Signal::SIGKILL);
    }
    let _ = git.kill();
    let _ = git.wait();
}

/// Whether git or a helper waits for an answer. Both git and ssh open the terminal only to ask.
pub fn is_prompting(git: &Child) -> bool {
    family_of(git).into_iter().any(|id| has_terminal_open(id) || is_login_helper(id))
}

fn signal_all(ids: &[i32], signal: Signal) {
    for id in ids {
        // It may have ended by itself.
        let _ = kill(Pid::from_raw(*id), signal);
    }
}

/// The id of `root`, and then those of its descendants.
fn family_of(root: &Child) -> Vec<i32> {
    let mut others = if cfg!(target_os = "linux") { processes_from_proc() } else { processes_from_ps() };
    let mut family = vec![root.id().cast_signed()];
    while let Some(at) = others.iter().position(|process| family.contains(&process.parent)) {
        family.push(others.swap_remove(at).id);
    }
    family
}

fn processes_from_proc() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let status = fs::read(entry.path().join("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let parent = status.lines().find_map(|line| line.strip_prefix("PPid:"))?;
        Some(Process { id, parent: parent.trim().parse().ok()? })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

fn processes_from_ps() -> Vec<Process> {
    let read = |line: &str| {
        let (id, parent) = line.trim().split_once(' ')?;
        Some(Process { id: id.parse().ok()?, parent: parent.trim().parse().ok()? })
    };
    printed_by("/bin/ps", &["-A", "-o", "pid=", "-o", "ppid="]).lines().filter_map(read).collect()
}

fn has_terminal_open(id: i32) -> bool {
    if !cfg!(target_os = "linux") {
        let open_files = printed_by("/usr/sbin/lsof", &["-n", "-Fn", "-p", &id.to_string()]);
        return open_files.lines().any(|line| line == "n/dev/tty");
    }
    let mut descriptors = fs::read_dir(format!("/proc/{id}/fd")).into_iter().flatten().flatten();
    descriptors.any(|entry| fs::read_link(entry.path()).is_ok_and(|file| file == Path::new("/dev/tty")))
}

/// These ask in a window or a browser.
fn is_login_helper(id: i32) -> bool {
    let command_line = if cfg!(target_os = "linux") {
        fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default()
    } else {
        printed_by("/bin/ps", &["-o", "command=", "-p", &id.to_string()])
    };
    // A script's name is the second word, after its interpreter.
    let mut programs = command_line.split(['\0', ' ']).take(2).filter_map(|word| word.rsplit('/').next());
    programs.any(|name| name.starts_with("git-credential-") || name.contains("askpass"))
}

fn printed_by(program: &str, args: &[&str]) -> String {
    match Command::new(program).args(args).output() {
        Ok(output) => String::from_utf8_lossy(&output.stdout).into_owned(),
        Err(_) => String::new(),
    }
}
