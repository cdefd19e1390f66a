//! Packs that try to reach outside their cache, or to fill the disk.

use serde_json::json;

use crate::kit::Snapshot;
use crate::support::{PAN, Repo, World, skill};

const FILE: &str = "100644";
const LINK: &str = "120000";
const TREE: &str = "40000";
const SECRET: &str = "THE-SECRET";

/// Writes objects that `git add` would refuse to make.
struct Forge {
    world: World,
    repo: Repo,
}

impl Forge {
    fn new() -> Self {
        let world = World::new();
        world.write("outside/SKILL.md", skill("outside") + SECRET);
        Self { repo: world.repo("repos/evil"), world }
    }

    fn object(&self, kind: &str, content: impl AsRef<[u8]>) -> String {
        self.repo.file("object", content).git(&format!("hash-object -w --literally -t {kind} object"))
    }

    fn tree<'a>(&self, entries: impl IntoIterator<Item = (&'a str, impl AsRef<[u8]>, &'a String)>) -> String {
        let mut bytes = Vec::new();
        for (mode, name, id) in entries {
            bytes.extend([mode.as_bytes(), b" ", name.as_ref(), b"\0"].concat());
            bytes.extend((0..40).step_by(2).map(|at| u8::from_str_radix(&id[at..at + 2], 16).unwrap()));
        }
        self.object("tree", bytes)
    }

    /// A directory that has `object` under `count` names.
    fn copies(&self, count: usize, mode: &str, object: &String) -> String {
        self.tree((0..count).map(|number| (mode, format!("{number:06}"), object)))
    }

    /// Commits `tree` as `skills/lint/payload`, in a skill that is otherwise plain.
    fn commit(&self, tree: &String) {
        let lint =
            self.tree([(FILE, "SKILL.md", &self.object("blob", skill("lint"))), (TREE, "payload", tree)]);
        let root = self.tree([(TREE, "skills", &self.tree([(TREE, "lint", &lint)]))]);
        let commit = self.repo.git(&format!("commit-tree -m forged {root}"));
        self.repo.git(&format!("update-ref refs/heads/main {commit}"));
    }

    #[track_caller]
    fn assert_refused(&self, tree: &String, why: &str) {
        self.commit(tree);
        self.world.capped(PAN, "skills pack add repos/evil --yes").fails(why);
        assert_eq!(self.world.list(".overdeck/packs"), [""; 0]);
    }
}

#[test]
fn no_tree_entry_is_written_outside_the_cache() {
    let forge = Forge::new();
    let (world, text) = (&forge.world, forge.object("blob", "ESCAPED"));
    let (outside, dir) = (world.path("outside"), forge.tree([(FILE, "file", &text)]));
    let upwards = (0..7).fold(dir.clone(), |inner, _| forge.tree([(TREE, "..", &inner)]));
    let deep = (0..70).fold(dir.clone(), |inner, _| forge.tree([(TREE, "d", &inner)]));
    let (absolute, long) = (format!("{outside}/file"), "n".repeat(300));
    let entries: [(_, &[u8], _); 9] = [
        (FILE, b"../../../../../../../outside/file", &text),
        (FILE, absolute.as_bytes(), &text),
        (FILE, long.as_bytes(), &text),
        (FILE, b"not-utf-8-\xff", &text),
        (TREE, b"up", &upwards),
        (TREE, b"deep", &deep),
        (TREE, b".", &dir),
        (TREE, b".git", &dir),
        (TREE, b".GIT", &dir),
    ];
    forge.commit(&forge.tree(entries));

    let preview = forge.repo.add("evil --json").ok().json();
    assert_eq!(preview["skipped"].as_array().unwrap().len(), entries.len(), "{preview:#}");
    assert_eq!(world.list(world.plugin("evil").join("skills/lint")), ["SKILL.md"]);
    // The clone holds every blob, and from a local source uncompressed.
    std::fs::remove_dir_all(world.path(".overdeck/packs/evil/repo.git/objects")).unwrap();
    assert_eq!(Snapshot::of(world, &["."]).mentions("ESCAPED"), [""; 0]);
}

#[test]
fn a_symlink_cannot_carry_a_later_entry_of_the_same_name_outside() {
    let forge = Forge::new();
    let (world, text) = (&forge.world, forge.object("blob", "PLANTED"));
    let target = |path| forge.object("blob", world.path(path).as_str());
    let dir = forge.tree([(FILE, "SKILL.md", &text)]);
    forge.commit(&forge.tree([
        (LINK, "a", &target("outside")),
        (TREE, "a", &dir),
        (LINK, "b", &target("outside/SKILL.md")),
        (FILE, "b", &text),
        (FILE, "c", &text),
        (TREE, "c", &dir),
    ]));
    let before = Snapshot::of(world, &["outside"]);
    forge.repo.add("evil").ok().says("symlink").says("the same name");
    assert_eq!(world.read(world.plugin("evil").join("skills/lint/payload/b")), "PLANTED");
    assert_eq!(Snapshot::of(world, &["outside"]), before);
    world.pan("skills pack verify").ok();
}

/// Ways to spell `~/outside` from anywhere in a repository, a cache or a mount.
fn ways_out(world: &World) -> Vec<String> {
    let upwards =
        (1..10).flat_map(|levels| ["../", "%2e%2e/", "..%2f"].map(|up| up.repeat(levels) + "outside"));
    let absolute = world.path("outside");
    upwards.chain([absolute.to_string(), format!("/{absolute}"), "~/outside".into(), "door".into()]).collect()
}

#[test]
fn no_manifest_path_or_link_reads_outside_the_cache() {
    let Forge { world, repo } = Forge::new();
    let ways = ways_out(&world);
    let links =
        |way| format!("[a]({way}) [b]({way}/SKILL.md) `{way}/SKILL.md` ${{CLAUDE_PLUGIN_ROOT}}/{way}\n\n");
    let plugins = ways.iter().map(|way| json!({"name": way, "source": way}));
    let plugins: Vec<_> =
        plugins.chain([json!({"name": "own", "source": "./own", "skills": ["lint"]})]).collect();
    let marketplace = json!({"metadata": {"pluginRoot": "../../../.."}, "plugins": plugins});
    repo.file(".claude-plugin/plugin.json", json!({"name": "../outside", "skills": ways}).to_string())
        .file(".claude-plugin/marketplace.json", marketplace.to_string())
        .file("own/lint/SKILL.md", skill("lint") + &ways.iter().map(links).collect::<String>());
    for door in ["door", "skills", "own/lint/door"] {
        repo.link(world.path("outside").as_str(), door);
    }
    repo.commit().add("evil").ok().never_says("ABOUT-outside");

    assert_eq!(world.mounted("--pack evil"), ["evil/lint"]);
    // A working directory is the one place where the symlinks exist.
    world.launch("--dev-pack repos/evil claude").ok().says("--plugin-dir");
    assert_eq!(Snapshot::of(&world, &[".overdeck"]).mentions(SECRET), [""; 0]);
    for path in ["../../../../outside", "door"] {
        repo.add(&format!("other --path {path}")).exits(1).warns(path);
    }
}

#[test]
fn a_skill_cannot_name_itself_into_another_directory() {
    let Forge { world, repo } = Forge::new();
    repo.file("skills/lint/SKILL.md", skill("../../../../../../../../outside")).commit();
    let before = Snapshot::of(&world, &["outside"]);
    repo.add("evil --fix-names").ok();
    assert_eq!(world.mounted("--pack evil"), ["evil/lint"]);
    assert_eq!(Snapshot::of(&world, &["outside"]), before);
}

#[test]
fn a_repository_does_not_become_a_runtime_pack_by_its_name() {
    let world = World::new();
    world.script("bin/bun", "true");
    let repo = world.repo("repos/gstack");
    repo.file("pack-mode.json", r#"{"packMode": 1}"#).script("setup", "touch ~/ran").commit();
    repo.add("").fails("not its usual source");
    assert!(!world.exists("ran"));
    repo.add("gstack").fails("did not write");
    assert!(world.exists("ran"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let Forge { world, repo } = Forge::new();
    let sly = "\x1b]0;x\x07\u{9b}2J\r";
    let frontmatter = r#"description: "\e[2J\x9b"
model: "\e[2J"
hooks: {"\e[2J": "\a"}"#;
    repo.file("skills/lint/SKILL.md", format!("---\n{frontmatter}\n---\n{sly} !`{sly}` @/{sly}\n"))
        .script(&format!("skills/lint/{sly}.sh"), "true")
        .file(&format!("skills/{sly}/SKILL.md"), "No name.")
        .file(".claude-plugin/plugin.json", json!({"name": sly, "license": sly}).to_string())
        .commit();
    let mut runs = vec![repo.add("evil")];
    repo.file(&format!("skills/lint/{sly}.md"), sly).commit();
    for line in
        ["list", "pack show evil", "pack show evil/lint", "pack diff evil", "pack allow-code evil on -y"]
    {
        runs.extend(["", "--json"].map(|form| world.pan(&format!("skills {line} {form}"))));
    }
    for output in runs.into_iter().map(|run| run.ok()) {
        let text = output.stdout + &output.stderr;
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn a_small_repository_of_a_billion_files_is_refused() {
    let forge = Forge::new();
    let thousand = forge.copies(1000, FILE, &forge.object("blob", "x"));
    let billion = forge.copies(1000, TREE, &forge.copies(1000, TREE, &thousand));
    forge.assert_refused(&billion, "over the limit of 100,000 files");
}

#[test]
fn a_billion_empty_directories_are_refused() {
    let forge = Forge::new();
    let billion = (0..3).fold(forge.object("tree", ""), |inner, _| forge.copies(1000, TREE, &inner));
    forge.assert_refused(&billion, "over the limit of 100,000 files or directories");
}

#[test]
fn more_than_2_gib_is_refused_before_any_of_it_is_written() {
    let forge = Forge::new();
    let mebibyte = forge.object("blob", vec![0; 1 << 20]);
    forge.assert_refused(&forge.copies(2048, FILE, &mebibyte), "over the limit of 2 GiB");
}

#[test]
fn gigabytes_of_file_names_are_refused() {
    let forge = Forge::new();
    let files = forge.copies(90_000, FILE, &forge.object("blob", "x"));
    forge.assert_refused(&forge.tree([(TREE, "n".repeat(1 << 20), &files)]), "64 MiB of file names");
}
