//! A machine as `record` printed it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde::Deserialize;
use serde_json::Value;

use crate::support::World;

#[derive(Deserialize)]
pub struct Recording {
    pub files: Vec<File>,
    pub commits: Vec<Commit>,
    pub answers: Vec<Answer>,
}

#[derive(Deserialize)]
pub struct File {
    pub path: String,
    /// In octal.
    mode: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Commit {
    pub dir: String,
    pub id: String,
}

#[derive(Deserialize)]
pub struct Answer {
    dir: String,
    pub command: String,
    pub json: Value,
}

impl Recording {
    /// Writes the files of `document` into `world`, and makes the same commits of them.
    pub fn restore(document: &str, world: &World) -> Self {
        let recording: Self = serde_json::from_str(&document.replace("@HOME@", world.home.as_str())).unwrap();
        for file in &recording.files {
            world.write(&file.path, &file.text);
            let mode = u32::from_str_radix(&file.mode, 8).unwrap();
            fs::set_permissions(world.path(&file.path), Permissions::from_mode(mode)).unwrap();
        }
        for source in &recording.commits {
            assert_eq!(commit(world, &source.dir), source.id, "{}", source.dir);
        }
        commit(world, "shop");
        recording
    }
}

/// With the author, date and message that `record` uses.
pub fn commit(world: &World, dir: &str) -> String {
    let repo = world.repo(dir);
    repo.git("add -Af");
    let mut place = world.at(dir);
    for role in ["AUTHOR", "COMMITTER"] {
        place = place
            .with_env(&format!("GIT_{role}_NAME"), "example")
            .with_env(&format!("GIT_{role}_EMAIL"), "example@example.invalid")
            .with_env(&format!("GIT_{role}_DATE"), "2026-01-01T00:00:00Z");
    }
    place.run("git", ["commit", "-qm", "Add the files"]).ok();
    repo.head()
}

impl Answer {
    /// What today's binaries say to the same command.
    pub fn ask_again(&self, world: &World) -> Value {
        let place = world.at(&self.dir);
        let (program, line) = self.command.split_once(' ').unwrap();
        let run = if program == "pan" { place.pan(line) } else { place.launch(line) };
        run.ok().json()
    }
}
