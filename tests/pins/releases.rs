//! A pack with several releases, and a way to see which one a launch gets.

use crate::support::{Repo, World};

/// `tools`, with the tags `v1` to `v3`. Its skill `lint` says which it is, and has code.
pub fn tools(world: &World) -> Repo {
    let repo = world.repo("repos/tools");
    for number in 1..=3 {
        release(&repo, number);
    }
    repo
}

pub fn release(repo: &Repo, number: u8) {
    let text =
        format!("---\nname: lint\ndescription: RELEASE-{number}.\nallowed-tools: Tool{number}\n---\nLint.\n");
    repo.file("skills/lint/SKILL.md", text).commit().git(&format!("tag v{number}"));
}

impl World {
    pub fn lint(&self) -> String {
        let launch = self.launch("--pack tools claude").ok();
        self.read(format!("{}/skills/lint/SKILL.md", launch.value_of("--plugin-dir")))
    }

    /// The release of `tools` that a launch here mounts.
    pub fn release(&self) -> u8 {
        self.lint().split_once("RELEASE-").unwrap().1[..1].parse().unwrap()
    }

    pub fn git(&self, line: &str) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        self.run("git", identity.into_iter().chain(line.split_whitespace())).ok();
    }

    pub fn commit_all(&self) {
        self.git("add -A");
        self.git("commit -qm change");
    }
}
