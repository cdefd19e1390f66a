//! A project's files come from whoever wrote the repository.

use std::fs::{self, File};
use std::thread;

use camino::Utf8Path;
use nix::sys::stat::Mode;

use crate::kit::{Snapshot, WARNING};
use crate::support::{LAUNCHER, PAN, World};

const ISSUE_FILE: &str = ".pan/skill-overrides/SH-1.yaml";

/// Every file of a project that a launch may look at.
const READ_AT_LAUNCH: [&str; 16] = [
    ISSUE_FILE,
    ".overdeck/context/project.md",
    ".overdeck/context/workspace.md",
    ".overdeck/packs.yaml",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "package.json",
    ".claude/CLAUDE.md",
    ".claude/skills/noisy/SKILL.md",
    ".codex/config.toml",
    ".deft/core/VERSION",
    ".deft-directive-disable",
    ".git/HEAD",
    ".git/info/exclude",
];

/// From inside a registered checkout that is also the workspace of the issue SH-1.
fn workspace() -> World {
    let world = World::new();
    world.pack("tools", &["lint"]);
    let place = world.project("feature-sh-1");
    place.pan("project add --issue-prefix SH").ok();
    world.write("feature-sh-1/.overdeck/context/project.md", "Prices are in cents.\n");
    place
}

fn assert_launches_start_with(plant: impl Fn(&Utf8Path)) {
    let place = workspace();
    let usual = Snapshot::of(&place, &["feature-sh-1"]);
    for file in READ_AT_LAUNCH {
        let path = place.dir.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&path);
        plant(&path);
        println!("with {file}");
        let launch = |harness| {
            let started =
                place.capped(LAUNCHER, &format!("--pack tools --skill noisy=off {harness} hello")).ok();
            assert_eq!(started.args().last(), Some(&"hello"));
            assert!(started.stderr.lines().all(|line| line.starts_with(WARNING)), "{}", started.stderr);
            // Only a file that could decide a toggle costs the packs.
            assert_eq!(started.stdout.contains("tools"), file != ISSUE_FILE, "{}", started.stderr);
        };
        // Side by side, since git takes its whole time limit over a FIFO among its own files.
        thread::scope(|scope| drop(["claude", "codex", "pi"].map(|it| scope.spawn(move || launch(it)))));
        usual.restore(&place, &["feature-sh-1"]);
    }
}

#[test]
fn a_fifo_cannot_hang_a_launch() {
    assert_launches_start_with(|path| nix::unistd::mkfifo(path.as_std_path(), Mode::S_IRWXU).unwrap());
}

#[test]
fn a_huge_file_cannot_hang_a_launch() {
    assert_launches_start_with(|path| File::create(path).unwrap().set_len(64 << 30).unwrap());
}

#[test]
fn a_link_to_an_endless_file_cannot_hang_a_launch() {
    assert_launches_start_with(|path| std::os::unix::fs::symlink("/dev/zero", path).unwrap());
}

#[test]
fn a_layer_of_nothing_but_braces_cannot_hang_a_launch() {
    let place = workspace();
    place.write("feature-sh-1/.overdeck/context/project.md", "{".repeat(1 << 20));
    place.capped(LAUNCHER, "claude").ok().says("--append-system-prompt-file");
}

#[test]
fn links_in_a_project_lead_no_read_or_write_outside_it() {
    let place = workspace();
    place.write("outside/file.md", "THE-SECRET\n");
    let outside = Snapshot::of(&place, &["outside"]);
    let link = |target: &str, name: &str| place.link(place.path(target), place.dir.join(name).as_str());

    link("outside/file.md", "AGENTS.md");
    place.pan("sync").exits(1).warns("links outside the project");
    link("outside", ".pan");
    place.pan("skills set --pack tools on --issue SH-1").fails("links outside the project");
    link("outside/file.md", ".overdeck/context/project.md");
    link("outside/new.md", ".overdeck/context/workspace.md");
    place.launch("codex").ok().warns("links outside the project").never_says("THE-SECRET");
    assert_eq!(Snapshot::of(&place, &["outside"]), outside);
}

#[test]
fn a_repository_can_neither_trust_a_pack_nor_allow_its_code() {
    let place = workspace();
    let repo = place.repo("repos/hooked");
    repo.file("skills/run/SKILL.md", "---\nhooks: {Stop: THE-HOOK}\n---\nBody.\n")
        .commit()
        .add("hooked")
        .ok();
    place.pan("skills pack allow-code hooked on --yes").ok();
    let granted = place.read(".overdeck/config.yaml");
    place.pan("skills pack allow-code hooked off").ok();
    place.pan("skills pack remove tools").ok();
    let settings = place.read(".overdeck/config.yaml");

    for file in [".overdeck/config.yaml", "config.yaml"] {
        place.write(place.dir.join(file).as_str(), &granted);
    }
    let registry = granted.lines().skip(1).map(|line| format!("{}\n", &line[2..])).collect::<String>();
    place.write(place.dir.join(".overdeck/packs.yaml").as_str(), registry);
    place.write(place.dir.join(ISSUE_FILE).as_str(), "packs: {hooked: on, tools: on}\nallow_code: true\n");

    assert_eq!(place.mounted(""), ["hooked/run"]);
    assert!(!place.read(place.plugin("hooked").join("skills/run/SKILL.md")).contains("THE-HOOK"));
    place.capped(PAN, "skills import").exits(1).warns("--yes");
    assert_eq!(place.read(".overdeck/config.yaml"), settings);
}
