//! Every part of a source is honoured or refused.

use serde_json::Value;

use super::redirect;
use crate::support::{PAN, Repo, Run, World, skill};

/// `main` has `skills/one`. The tag `v1` and the branch `fix/x` add `sub/two`.
fn hosted(world: &World, dir: &str) -> Repo {
    let repo = world.repo(&format!("hub/{dir}"));
    repo.skill("one").file("README.md", "Hello.\n").commit().git("checkout -q -b fix/x");
    repo.file("sub/two/SKILL.md", skill("two")).file("sub/README.md", "Hello.\n").commit().git("tag v1");
    repo.git("checkout -q main");
    let hosts = ["https://h", "https://github.com", "https://bitbucket.org", "ssh://git@h"];
    let rules: String = hosts.iter().map(|host| format!("\tinsteadOf = {host}/\n")).collect();
    world.write(".gitconfig", format!("[url \"{}/\"]\n{rules}\tinsteadOf = git@h:\n", world.path("hub")));
    repo
}

fn add(world: &World, source_and_flags: &str) -> Run {
    world.pan(&format!("skills pack add p {source_and_flags} --yes --json"))
}

fn place(report: &Value) -> (&str, &str) {
    (report["ref"].as_str().unwrap(), report["root"].as_str().unwrap_or_default())
}

#[track_caller]
fn expect_places(world: &World, cases: &[(&str, &str, &str)]) {
    for (source, reference, root) in cases {
        assert_eq!(place(&add(world, source).ok().json()), (*reference, *root), "{source}");
        std::fs::remove_file(world.path(".overdeck/config.yaml")).unwrap();
    }
}

#[test]
fn a_ref_after_the_repository_is_honoured() {
    let world = World::new();
    hosted(&world, "o/r.git");
    let tagged = [
        "https://h/o/r.git#v1",
        "https://h/o/r#v1",
        "https://h/o/r.git?ref=v1",
        "HTTPS://h/o/r@v1",
        "o/r@v1",
        "o/r#v1",
        "github.com/o/r@v1",
        "git@h:o/r.git#v1",
        "git@h:o/r@v1",
        "ssh://git@h/o/r.git?ref=v1",
        "./hub/o/r.git#v1",
        "./hub/o/r.git@v1",
        "o/r#v1 --ref v1",
    ];
    expect_places(&world, &tagged.map(|source| (source, "v1", "")));
    expect_places(
        &world,
        &[
            ("https://github.com/o/r@fix/x", "fix/x", ""),
            ("git@h:o/r.git@fix/x", "fix/x", ""),
            ("https://h/o/r?ref=fix%2Fx&path=sub", "fix/x", "sub"),
            ("https://h/o/r?tab=readme&utm_source=x#readme", "main", ""),
            ("https://h/o/r?tab=readme-ov-file#install", "main", ""),
        ],
    );
}

#[test]
fn a_part_that_cannot_be_honoured_is_refused() {
    let world = World::new();
    hosted(&world, "o/r");
    for (source, message) in [
        ("https://h/o/r#v9", "ref v9 does not name a commit"),
        ("https://h/o/r#subdirectory=sub", "not the name of a ref"),
        ("https://h/o/r?ref=", "not the name of a ref"),
        ("https://h/o/r?private_token=s3cret", "?private_token, which pan cannot honour"),
        ("https://me:s3cret#1@h/o/r", "%23"),
        ("https://h/o/r?ref=v1#main", "names two refs, v1 and main"),
        ("https://h/o/r/tree/main#v1", "names two refs, main and v1"),
        ("https://h/o/r/tree/v1/sub?path=skills", "names two paths"),
        ("https://h/o/r#v1 --ref main", "names the ref v1, but --ref names main"),
        ("https://h/o/r/tree/v1/sub --ref main", "names the ref v1, but --ref names main"),
        ("https://h/o/r/tree/v1/sub --path skills", "names the directory sub, but --path names skills"),
        ("https://h/o/r/tree/v1/%2E%2E/x", "leaves the repository"),
        ("https://h/o/r/src/branch/v1", "does not name a commit"),
        ("https://github.com/o/r/pull/1", "give https://github.com/o/r,"),
        ("https://h/o/r/-/merge_requests/1", "give https://h/o/r,"),
    ] {
        add(&world, source).fails(message).never_says("s3cret");
    }
    assert!(world.list(".overdeck/packs").is_empty() && !world.exists(".overdeck/config.yaml"));
}

#[test]
fn the_pages_of_github_gitlab_gitea_and_bitbucket_cloud_work() {
    let world = World::new();
    let commit = hosted(&world, "o/r").git("rev-parse v1");
    world.link(world.path("hub/o/r"), "hub/g/src/r");
    expect_places(
        &world,
        &[
            ("https://github.com/o/r/tree/v1/sub --path ./sub/", "v1", "sub"),
            ("https://github.com/o/r/tree/v1 --path sub", "v1", "sub"),
            ("https://github.com/o/r/blob/fix/x/sub/README.md?plain=1#L10", "fix/x", "sub"),
            ("https://github.com/o/r/blob/main/README.md#usage", "main", ""),
            ("https://github.com/o/r/releases/tag/v1", "v1", ""),
            (&format!("https://github.com/o/r/commit/{commit}#diff-1"), &commit, ""),
            ("https://raw.githubusercontent.com/o/r/refs/heads/fix/x/sub/README.md", "fix/x", "sub"),
            ("https://h/g/src/r/-/tree/fix/x/sub?ref_type=heads", "fix/x", "sub"),
            ("https://h/g/src/r/-/blob/v1/sub/README.md?ref_type=tags", "v1", "sub"),
            ("https://h/g/src/r/-/tags/v1", "v1", ""),
            ("https://h/o/r/src/branch/fix/x/sub", "fix/x", "sub"),
            ("https://h/g/src/r/src/tag/v1/sub/README.md", "v1", "sub"),
            (&format!("https://h/o/r/src/commit/{commit}/sub"), &commit, "sub"),
            ("https://bitbucket.org/o/r/src/v1/sub/", "v1", "sub"),
            ("https://bitbucket.org/o/r/branch/fix/x", "fix/x", ""),
            (
                &format!("https://bitbucket.org/o/r/src/{commit}/sub/README.md?at=fix%2Fx#lines-1"),
                &commit,
                "sub",
            ),
            (&format!("https://bitbucket.org/o/r/commits/{commit}"), &commit, ""),
        ],
    );
}

#[test]
fn the_pages_of_bitbucket_server_and_azure_devops_work() {
    let world = World::new();
    let commit = hosted(&world, "scm/key/r.git").git("rev-parse v1");
    world.link(world.path("hub/scm/key/r.git"), "hub/git/scm/~me/r.git");
    world.link(world.path("hub/scm/key/r.git"), "hub/org/project/_git/r");
    expect_places(
        &world,
        &[
            ("https://h/projects/KEY/repos/r/browse", "main", ""),
            ("https://h/projects/KEY/repos/r/browse/sub?at=refs%2Fheads%2Ffix%2Fx", "fix/x", "sub"),
            ("https://h/git/users/me/repos/r/browse/sub/README.md?at=refs/tags/v1#3", "v1", "sub"),
            (&format!("https://h/projects/KEY/repos/r/commits/{commit}"), &commit, ""),
            ("https://h/org/project/_git/r", "main", ""),
            ("https://h/org/project/_git/r?path=/sub&version=GBfix/x&_a=contents", "fix/x", "sub"),
            ("https://h/org/project/_git/r?version=GTv1&path=%2Fsub%2FREADME.md&line=1", "v1", "sub"),
            (&format!("https://h/org/project/_git/r?version=GC{commit}"), &commit, ""),
            (&format!("https://h/org/project/_git/r/commit/{commit}?refName=refs/heads/main"), &commit, ""),
        ],
    );
}

#[test]
fn the_page_of_a_branch_is_not_taken_for_a_tag_of_that_name() {
    let world = World::new();
    hosted(&world, "o/r").git("tag main v1");
    let pages = ["https://h/o/r/src/branch/main", "https://h/o/r/-/tree/main?ref_type=heads"];
    expect_places(&world, &pages.map(|page| (page, "refs/heads/main", "")));
}

#[test]
fn update_takes_the_ref_and_the_path_of_a_new_source() {
    let world = World::new();
    hosted(&world, "o/r");
    add(&world, "o/r --path skills").ok();
    let update = |rest: &str| world.pan(&format!("skills pack update p --yes --json --source {rest}"));
    update("https://h/o/r/tree/v1/sub --ref main").fails("but --ref names main");
    update("https://h/o/r/tree/v1/sub --path skills").fails("but --path names skills");
    assert_eq!(world.mounted("--pack p"), ["p/one"]);
    assert_eq!(place(&update("https://h/o/r/tree/v1/sub").ok().json()), ("v1", "sub"));
    assert_eq!(place(&update("o/r#fix/x").ok().json()), ("fix/x", "sub"));
    assert_eq!(world.mounted("--pack p"), ["p/two"]);
}

#[test]
fn adding_an_id_again_advises_the_update_that_does_the_same() {
    let world = World::new();
    let repo = world.repo("hub/o/r");
    repo.skill("one").file("my lib/two/SKILL.md", skill("two")).commit().git("tag v1");
    world.repo("other").skill("three").commit();
    redirect(&world, "https://github.com", "hub");
    add(&world, "o/r").ok();
    let follow_advice = |args: &[&str], expected: &str| {
        let refusal =
            world.run(PAN, ["skills", "pack", "add", "p"].iter().chain(args)).fails("already registered");
        let advice = refusal.stderr.split_once("use pan ").unwrap().1.trim();
        assert_eq!(advice, format!("skills pack update p {expected}"));
        world.run("sh", ["-c", &format!("\"$0\" {advice} --yes"), PAN]).ok();
        world.mounted("--pack p")
    };
    let flags = ["o/r", "--path", "my lib", "--ref", "v1", "--fix-names", "--adapter", "plain"];
    assert_eq!(follow_advice(&flags, "--ref v1 --path 'my lib' --adapter plain --fix-names"), ["p/two"]);
    let page = "https://github.com/o/r/tree/main/skills";
    assert_eq!(follow_advice(&[page], &format!("--source {page}")), ["p/one"]);
    assert_eq!(follow_advice(&["./other"], "--source ./other"), ["p/three"]);
}
