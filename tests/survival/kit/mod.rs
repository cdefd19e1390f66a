//! What these tests need beyond `support`.

mod snapshot;

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::sys::time::TimeVal;
use nix::unistd::Pid;
pub use snapshot::Snapshot;

use crate::support::{Run, World, installed};

/// What the names of unfinished files start with: in the cache, and those of ours anywhere.
pub const TEMPORARY: &str = ".tmp-";
pub const OWN_TEMPORARY: &str = ".tmp-pan-";

pub const WARNING: &str = "[launcher] WARNING:";

/// 256 MiB of memory and 10 seconds of processor time, which a busy machine does not use up.
const CAPS: &str = "ulimit -d 262144; ulimit -t 10";
/// For a program that waits, and so never reaches its cap.
const PATIENCE: Duration = Duration::from_secs(120);

impl World {
    /// Runs `program` with the words of `line`, under a cap on memory and time.
    pub fn capped(&self, program: &str, line: &str) -> Run {
        self.after_shell(CAPS, program, line)
    }

    /// Runs `program` with the words of `line`, in a shell that has run `setup`.
    pub fn after_shell(&self, setup: &str, program: &str, line: &str) -> Run {
        let mut shell = self.command("sh");
        shell.args(["-c", &format!("{setup}; exec \"$@\""), "sh", program]).args(line.split_whitespace());
        let child = shell.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let group = Pid::from_raw(child.id().cast_signed());
        let (sender, ended) = mpsc::channel();
        std::thread::spawn(move || sender.send(child.wait_with_output().unwrap()));
        let output = ended.recv_timeout(PATIENCE).unwrap_or_else(|_| {
            killpg(group, Signal::SIGKILL).unwrap();
            panic!("{program} {line} hangs")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Run { command: format!("{program} {line}"), status: output.status.code(), stdout, stderr }
    }

    /// A view in which `git SUBCOMMAND` runs `script` instead, with the real program in `$git`.
    pub fn with_git_diverted(&self, subcommand: &str, script: &str) -> Self {
        let git = installed("git");
        let body = format!(
            "git='{}'\ncase \" $* \" in *' {subcommand} '*) {script} ;; *) exec \"$git\" \"$@\" ;; esac",
            git.display()
        );
        self.script("diverted/git", &body);
        self.with_path_first("diverted")
    }

    /// Makes `path` look as if nothing had touched it for years.
    pub fn age(&self, path: &str) {
        let long_ago = TimeVal::new(1_000_000_000, 0);
        nix::sys::stat::lutimes(self.path(path).as_std_path(), &long_ago, &long_ago).unwrap();
    }
}

/// A few hundred bytes of YAML that stand for billions of values.
pub fn alias_bomb() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", vec![format!("*a{}", n - 1); 9].join(", "));
    format!("a0: &a0 lol\n{}", (1..12).map(level).collect::<String>())
}
