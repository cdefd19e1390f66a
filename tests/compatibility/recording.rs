//! A machine as `record` printed it.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::World;

#[derive(Deserialize)]
pub struct Recording {
    pub files: Vec<File>,
    #[serde(default)]
    links: Vec<Link>,
    pub commits: Vec<Commit>,
    #[serde(default)]
    worktrees: Vec<Worktree>,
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
struct Link {
    path: String,
    target: String,
}

#[derive(Deserialize)]
pub struct Commit {
    pub dir: String,
    pub id: String,
    /// The files that have changed since, with the text that they had.
    #[serde(default)]
    earlier: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Worktree {
    of: String,
    dir: String,
}

#[derive(Deserialize)]
pub struct Answer {
    pub dir: String,
    pub command: String,
    pub json: Value,
    /// For a launch, the text of each file below its mount's `plugins`.
    #[serde(default)]
    pub mounted: BTreeMap<String, String>,
}

impl Recording {
    /// The machine of `document`, with its pack caches fetched again.
    pub fn restored(document: &str) -> (World, Self) {
        let world = World::new();
        let recording = Self::read(document, &world);
        recording.restore(&world, |_| true);
        world.pan("skills pack sync").ok();
        (world, recording)
    }

    /// Fills in the placeholders for the home of `world`.
    pub fn read(document: &str, world: &World) -> Self {
        let digest = |found: &Captures| digest_of_path(world.path(&found[1]).as_str());
        let document = Regex::new("@DIGEST:([^@]+)@").unwrap().replace_all(document, digest);
        serde_json::from_str(&document.replace("@HOME@", world.home.as_str())).unwrap()
    }

    /// Writes the files whose paths are `wanted` into `world`, and makes the same commits of them.
    pub fn restore(&self, world: &World, wanted: impl Fn(&str) -> bool) {
        for file in self.files.iter().filter(|file| wanted(&file.path)) {
            world.write(&file.path, &file.text);
            let mode = u32::from_str_radix(&file.mode, 8).unwrap();
            fs::set_permissions(world.path(&file.path), Permissions::from_mode(mode)).unwrap();
        }
        for link in self.links.iter().filter(|link| wanted(&link.path)) {
            world.link(&link.target, &link.path);
        }
        for source in &self.commits {
            source.make_again(world);
        }
        commit(world, "shop");
        for worktree in &self.worktrees {
            worktree.add_again(world);
        }
    }

    pub fn answer(&self, dir: &str, command: &str) -> &Answer {
        self.answers.iter().find(|answer| answer.dir == dir && answer.command == command).unwrap()
    }

    pub fn assert_reading_changes_nothing(&self, world: &World) {
        for answer in &self.answers {
            answer.ask_again(world);
        }
        for harness in ["claude", "codex", "pi"] {
            world.at("shop").launch(harness).ok().silently();
        }
        for file in &self.files {
            assert_eq!(world.read(&file.path), file.text, "{}", file.path);
        }
    }
}

/// The name that format 2 gives a checkout's record. The library's own digest could change unnoticed.
fn digest_of_path(path: &str) -> String {
    let digest = Sha256::new().chain_update((path.len() as u64).to_le_bytes()).chain_update(path).finalize();
    digest[..10].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Commit {
    fn make_again(&self, world: &World) {
        let mut latest = Vec::new();
        for (file, text) in &self.earlier {
            let path = format!("{}/{file}", self.dir);
            latest.push((path.clone(), world.read(&path)));
            world.write(&path, text);
        }
        assert_eq!(commit(world, &self.dir), self.id, "{}", self.dir);
        for (path, text) in latest {
            world.write(&path, text);
        }
    }
}

impl Worktree {
    /// The time that `record` gives its `.git` file: the start of 2026.
    const MADE: Duration = Duration::from_secs(1_767_225_600);

    fn add_again(&self, world: &World) {
        let dir = world.path(&self.dir);
        world.at(&self.of).run("git", ["worktree", "add", "-q", "--detach", dir.as_str()]).ok();
        fs::File::open(dir.join(".git")).unwrap().set_modified(UNIX_EPOCH + Self::MADE).unwrap();
    }
}

/// As `record` masks the names of caches.
pub fn without_hashes(text: &str) -> String {
    static HASH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\b[0-9a-f]{20}\b").unwrap());
    HASH.replace_all(text, "@HASH@").into_owned()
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
