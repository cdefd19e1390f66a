//! Where packs come from.

mod repositories;
mod urls;

use std::os::unix::fs::PermissionsExt;

use crate::support::{World, skill};

/// Makes git fetch `url` from the local `dir`.
fn redirect(world: &World, url: &str, dir: &str) {
    world.write(".gitconfig", format!("[url \"{}\"]\n\tinsteadOf = {url}\n", world.path(dir)));
}

#[test]
fn the_id_is_derived_from_owner_and_repository() {
    let world = World::new();
    world.repo("hub/acme/skills").skill("lint").commit();
    world.repo("hub/acme/Dev_Tools").skill("fmt").commit();
    redirect(&world, "https://github.com", "hub");
    world
        .pan("skills pack add acme/skills --yes")
        .ok()
        .says("Trusted acme @")
        .says("https://github.com/acme/skills @ main");
    world.pan("skills pack add github.com/acme/Dev_Tools --yes").ok().says("Trusted dev-tools @");
    world.pan("skills pack add matpocock").fails("did you mean mattpocock?");
}

#[test]
fn a_browser_url_names_a_branch_with_a_slash_and_a_path() {
    let world = World::new();
    let repo = world.repo("hub/acme/mono");
    repo.commit().git("checkout -q -b fix/x");
    repo.file("libs/skills/lint/SKILL.md", skill("lint")).commit().git("checkout -q main");
    redirect(&world, "https://github.com", "hub");
    let added = world
        .pan("skills pack add https://github.com/acme/mono/tree/fix/x/libs/skills --yes --json")
        .ok()
        .json();
    assert_eq!([&added["ref"], &added["root"]], ["fix/x", "libs/skills"]);
    assert_eq!(world.mounted("--pack mono"), ["mono/lint"]);
}

#[test]
fn a_ref_is_a_tag_a_branch_or_a_commit_and_brings_no_history() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    let first = repo.skill("one").commit().head();
    repo.skill("two").commit().git("tag -a v2 -m v2");
    repo.skill("three").commit();
    for (id, reference, skills) in [("a", "v2", 2), ("b", "main", 3), ("c", &first, 1), ("d", &first[..8], 1)]
    {
        repo.add(&format!("{id} --ref {reference}")).ok();
        assert_eq!(world.mounted(&format!("--pack {id}")).len(), skills, "{reference}");
    }
    let commits =
        world.run("git", ["--git-dir=.overdeck/packs/b/repo.git", "rev-list", "--all", "--count"]).ok();
    assert_eq!(commits.stdout, "1\n");
}

#[test]
fn a_failed_add_leaves_nothing() {
    let world = World::new();
    let repo = world.repo("repos/tools");
    repo.skill("lint").commit().git("tag v1.0.0");
    repo.add("tools --ref v1.0.1")
        .fails("pack tools: ref v1.0.1 does not name a commit; did you mean v1.0.0?");
    repo.add("tools --path nowhere").fails("the commit has no directory nowhere");
    repo.add("Tools").fails("invalid pack id: Tools");
    repo.add("mounts").fails("reserved");
    world.pan("skills pack add tools ./missing").fails("no such directory");
    world
        .pan(&format!("skills pack add tools file://{}/missing --ref main", world.home))
        .fails("cannot fetch from");
    world.repo("repos/empty").add("tools").fails("has no default branch").warns("pass --ref");
    assert!(!world.exists(".overdeck/config.yaml"));
    assert!(world.list(".overdeck/packs").is_empty());
}

#[test]
fn a_remote_that_wants_a_password_fails_at_once_and_no_token_is_shown() {
    let world = World::new();
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = server.server_addr();
    std::thread::spawn(move || {
        let challenge = tiny_http::Header::from_bytes("WWW-Authenticate", "Basic realm=\"git\"").unwrap();
        for request in server.incoming_requests() {
            let _ = request.respond(tiny_http::Response::empty(401).with_header(challenge.clone()));
        }
    });
    for user in ["", "s3cret@", "me:s3cret@"] {
        world
            .pan(&format!("skills pack add tools http://{user}{address}/tools --yes"))
            .fails("credential helper")
            .never_says("s3cret");
    }
}

#[test]
fn a_token_in_a_working_url_is_never_printed_or_exported() {
    let world = World::new();
    world.repo("hub/tools").skill("lint").commit();
    redirect(&world, "https://me:s3cret@example.invalid", "hub");
    let shop = world.project("shop");
    let add = "skills pack add tools https://me:s3cret@example.invalid/tools --yes";
    let reports = [
        "skills pack list",
        "skills pack show tools",
        "skills pack update tools",
        "status",
        "doctor",
        "skills export",
    ];
    shop.pan(add).ok().says("https://***@example.invalid/tools").never_says("s3cret");
    shop.pan("skills set --pack tools on --project .").ok();
    for line in reports {
        shop.pan(line).ok().never_says("s3cret");
        shop.pan(&format!("{line} --json")).ok().never_says("s3cret").json();
    }
    assert!(shop.read("shop/.overdeck/packs.yaml").contains("url: https://example.invalid/tools\n"));
}

#[test]
fn the_trusted_commit_outlives_its_branch_and_its_remote() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    let commit = repo.head();
    std::fs::remove_dir_all(&repo.dir).unwrap();
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
    world.pan("skills pack list").ok().never_says("update available");
    std::fs::remove_dir_all(world.path(format!(".overdeck/packs/tools/{commit}"))).unwrap();
    world
        .launch("--pack tools claude")
        .ok()
        .warns("[launcher] WARNING: skill pack tools not cached; run pan skills pack sync tools");
    world.pan("skills pack sync tools").ok().says(&format!("tools: cached {}", &commit[..7]));
    assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn files_arrive_as_committed_whatever_their_attributes() {
    let world = World::new();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    let repo = world.repo("repos/tools");
    repo.skill("lint").file("skills/lint/logo.png", pointer).script("skills/lint/run", "true");
    repo.file(".gitattributes", "*.png filter=lfs\nskills/** export-ignore\n").commit();
    world.write(".gitconfig", "[filter \"lfs\"]\n\tsmudge = false\n\trequired = true\n");
    repo.add("tools").ok().says("LFS pointers skills/lint/logo.png").says("Executables  skills/lint/run");
    for dir in [world.plugin("tools"), world.path(format!(".overdeck/packs/tools/{}", repo.head()))] {
        assert_eq!(world.read(dir.join("skills/lint/logo.png")), pointer);
        assert_ne!(dir.join("skills/lint/run").metadata().unwrap().permissions().mode() & 0o100, 0);
    }
}

#[test]
fn under_a_git_hook_the_users_repository_is_untouched() {
    let world = World::new();
    world.repo("repos/tools").skill("lint").commit();
    world.repo("shop").file("a", "a").commit();
    let snapshot = || world.run("sh", ["-c", "find shop -type f | sort | xargs cksum"]).ok().stdout;
    let before = snapshot();
    let hook = world
        .with_env("GIT_DIR", world.path("shop/.git"))
        .with_env("GIT_INDEX_FILE", world.path("shop/.git/index"));
    hook.pan("skills pack add repos/tools --yes").ok();
    assert_eq!(snapshot(), before);
    assert_eq!(hook.mounted("--pack tools"), ["tools/lint"]);
}

#[test]
fn a_pack_follows_its_repository_to_a_new_place_with_its_toggles() {
    let world = World::new();
    let repo = world.pack("tools", &["lint"]);
    world.pan("skills set --pack tools on").ok();
    repo.skill("draft");
    world.pan("skills pack update tools").ok().says("up to date").warns("has uncommitted files");
    repo.commit().skill("last").commit();
    std::fs::rename(&repo.dir, world.path("moved")).unwrap();
    world.pan("skills pack update tools").fails("--source PATH");
    world.pan("skills pack update tools --source ./moved --ref HEAD~1 --yes").ok();
    assert_eq!(world.mounted(""), ["tools/draft", "tools/lint"]);
}
