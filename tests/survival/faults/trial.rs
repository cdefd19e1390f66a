//! One command, run once for each write that can go wrong, from the same state.

use super::strace::{self, Fault};
use crate::kit::{Snapshot, TEMPORARY, WARNING};
use crate::support::{LAUNCHER, Run, World, installed};

/// All that the commands may write in.
const STATE: &[&str] = &[".overdeck", ".claude", ".codex", "agent", "dotfiles", "shop"];

pub struct Trial<'a> {
    world: &'a World,
    program: &'a str,
    line: &'a str,
    /// The git subcommand that the faults strike, in place of the program itself.
    in_git: Option<&'a str>,
    /// For a command that changes a file more than once: what has to hold wherever it stops.
    between_steps: Option<fn(&World)>,
}

impl<'a> Trial<'a> {
    pub fn of(world: &'a World, program: &'a str, line: &'a str) -> Self {
        Self { world, program, line, in_git: None, between_steps: None }
    }

    pub fn in_git(self, subcommand: &'a str) -> Self {
        Self { in_git: Some(subcommand), ..self }
    }

    pub fn in_steps(self, invariant: fn(&World)) -> Self {
        Self { between_steps: Some(invariant), ..self }
    }

    pub fn survives_every_fault(self) {
        let start = self.state();
        let (clean, log) = self.traced(strace::SURVEY);
        let clean = clean.ok();
        let (old, new, tidy) = (start.files(matters), self.state().files(matters), self.tidied());
        let writes = strace::writes_in(&log);
        assert!(old != new && writes.len() >= 2, "{} has nothing to interrupt:\n{log}", self.line);

        for (write, fault) in writes.iter().flat_map(|it| [(it, Fault::Kill), (it, Fault::FullDisk)]) {
            println!("{}: {fault:?} at {write:?}", self.line);
            start.restore(self.world, STATE);
            let (run, log) = self.traced(&fault.at(write));
            // How much git writes at a time depends on how its processes take turns.
            assert!(fault.shows_in(&log) || self.in_git.is_some(), "the fault did not strike:\n{log}");
            match self.between_steps {
                Some(invariant) => {
                    let stopped = self.state();
                    invariant(self.world);
                    stopped.restore(self.world, STATE);
                }
                None => assert_old_or_new(&self.state().files(matters), &old, &new),
            }

            // The sweep comes after the report, and a backup's name has the time in it.
            let has_ended =
                run.status == Some(0) || (matches!(fault, Fault::Kill) && !clean.stdout.is_empty());
            let report = |stdout: &str| stdout.replace(|c: char| c.is_ascii_digit(), "");
            let is_as_usual = report(&run.stdout) == report(&clean.stdout) && !run.stderr.contains(WARNING);
            // While it waits for git it opens more files or fewer, so a fault may strike a read that a preview can do without.
            let names_a_read = strace::struck_a_read(&log) && run.stdout.contains("No space left on device");
            // An update can do without the list of commits too.
            let lacks_history = run.stderr.contains("cannot list the commits in between");
            let is_done = has_ended && (is_as_usual || names_a_read || lacks_history);
            match fault {
                _ if is_done => {}
                Fault::Kill => {}
                Fault::FullDisk if self.program == LAUNCHER || run.stderr.contains(WARNING) => {
                    assert_eq!(run.ok().warns(WARNING).args().last(), Some(&"hello"));
                }
                Fault::FullDisk if self.in_git.is_some() => drop(run.fails("error: ")),
                Fault::FullDisk => drop(run.fails("No space left on device")),
            }

            if !is_done {
                self.world.run(self.program, self.line.split_whitespace()).ok().never_says(WARNING);
            }
            assert_eq!(self.tidied().differences(&tidy), [].into(), "these differ from a run without faults");
        }
    }

    fn state(&self) -> Snapshot {
        Snapshot::of(self.world, STATE)
    }

    fn traced(&self, options: &str) -> (Run, String) {
        let (strace, log) = (installed("strace").display().to_string(), self.world.path("strace.log"));
        let words = self.line.split_whitespace();
        let run = if let Some(subcommand) = self.in_git {
            let traced = format!("exec '{strace}' -f -o '{log}' {options} \"$git\" \"$@\"");
            self.world.with_git_diverted(subcommand, &traced).run(self.program, words)
        } else {
            let options = ["-o", log.as_str()].into_iter().chain(options.split_whitespace());
            self.world.run(&strace, options.chain([self.program]).chain(words))
        };
        (run, self.world.read(log))
    }

    /// The state once `gc` has had the chance to take what was abandoned.
    fn tidied(&self) -> Snapshot {
        let mut state = self.state();
        if state.paths().any(is_temporary) {
            state.paths().filter(|path| is_temporary(path)).for_each(|path| self.world.age(path));
            self.world.pan("skills pack gc").ok();
            state = self.state();
        }
        assert_eq!(state.paths().find(|path| is_temporary(path)), None, "gc left it");
        // gc also takes a commit that is no longer trusted.
        let config = self.world.read(".overdeck/config.yaml");
        let is_untrusted = |part: &str| part.len() == 40 && !config.contains(part);
        state
            .files(|path| matters(path) && !path.split('/').any(is_untrusted) && !path.contains("/index-v1/"))
    }
}

fn is_temporary(path: &str) -> bool {
    path.contains(&format!("/{TEMPORARY}"))
}

/// Leaves out git's own files, lock files, what holds a time, and what is asked again if missing.
fn matters(path: &str) -> bool {
    let noise = [
        "/repo.git/",
        ".lock",
        "/backups/",
        ".sync-manifest.json",
        "/probes-v1/",
        "/decisions-v1/",
        "/last-sweep",
        "/updates.json",
        // What the editor had open is kept on purpose.
        "/edits/drafts/",
    ];
    !is_temporary(path) && !noise.iter().any(|sign| path.contains(sign))
}

/// What has to change as one: a plugin, an extraction, or else the file alone.
fn unit_of(path: &str) -> &str {
    let depth = match path.split('/').collect::<Vec<_>>()[..] {
        [_, "cache", "units-v1", ..] => 6,
        [_, "packs", _, commit, ..] if commit.len() == 40 => 4,
        ["agent", "plugins", "cache", ..] => 6,
        _ => return path,
    };
    path.match_indices('/').nth(depth - 1).map_or(path, |(end, _)| &path[..end])
}

/// A cache may also be missing for the moment, which no launch mistakes for whole.
fn assert_old_or_new(now: &Snapshot, old: &Snapshot, new: &Snapshot) {
    for unit in now.differences(old).into_iter().map(unit_of) {
        let [now, new] = [now, new].map(|state| state.files(|path| unit_of(path) == unit));
        let is_cache = [".overdeck/packs/", ".overdeck/cache/"].iter().any(|dir| unit.starts_with(dir));
        let is_missing_cache = now.0.is_empty() && is_cache;
        assert!(now == new || is_missing_cache, "{unit} is neither old nor new: {:?}", now.differences(&new));
    }
}
