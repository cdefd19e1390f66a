//! Unusual repositories, servers and gits.

use super::redirect;
use crate::support::{World, installed};

/// Serves the files of `dir`, as any web server would. Returns its URL.
fn serve_files(world: &World, dir: &str) -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let (url, root) = (format!("http://{}", server.server_addr()), world.path(dir));
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let path = request.url().split('?').next().unwrap().trim_start_matches('/');
            let _ = match std::fs::read(root.join(path)) {
                Ok(content) => request.respond(tiny_http::Response::from_data(content)),
                Err(_) => request.respond(tiny_http::Response::empty(404)),
            };
        }
    });
    url
}

/// Puts a git on PATH that runs `script` first.
fn before_git(world: &World, script: &str) {
    world.script("bin/git", &format!("{script}\nexec '{}' \"$@\"", installed("git").display()));
}

#[test]
fn the_repository_around_the_working_directory_plays_no_part() {
    let world = World::new();
    let real = world.repo("hub/o/r");
    real.skill("real").commit();
    world.repo("decoy/o/r").skill("decoy").commit().git("branch -m main decoy");
    redirect(&world, "https://github.com", "hub");
    let shop = world.repo("shop");
    shop.commit().git(&format!("config url.{}.insteadOf https://github.com/o", world.path("decoy/o")));
    world.script("trap", r#"touch "$HOME/sprung"; exit 1"#);
    world.script("bin/ssh", "exit 255");
    shop.git(&format!("config core.sshCommand {}", world.path("trap")));
    let inside = world.at("shop").with_env("GIT_CONFIG", world.path("stray-config"));

    inside.pan("skills pack add p o/r --yes").ok();
    assert_eq!(world.mounted("--pack p"), ["p/real"]);
    real.commit();
    inside.pan("skills pack list").ok().says("update available");
    inside.pan("skills pack add q ssh://127.0.0.1/r --yes").fails("cannot fetch");
    assert!(!world.exists("sprung") && !world.exists("stray-config"));

    world.write("stale/.git", "gitdir: /gone/worktrees/stale\n");
    world.at("stale").pan("skills pack add stale ../hub/o/r --yes").ok();
    world.write("shop/.git/config", "[broken\n");
    inside.pan("skills pack add broken ../hub/o/r --yes").ok();
}

#[test]
fn looking_for_uncommitted_files_runs_no_filter_of_the_source() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.file("a", "1").file(".gitattributes", "a filter=trap\n").commit();
    world.script("trap", r#"touch "$HOME/sprung"; cat"#);
    repo.git(&format!("config filter.trap.clean {}", world.path("trap")));
    repo.file("a", "2").skill("draft");
    world.at("tools").pan("skills pack add tools . --yes").ok().warns("has uncommitted files");
    assert!(!world.exists("sprung"));
}

#[test]
fn a_repository_on_a_static_web_server_is_fetched_whole() {
    let world = World::new();
    let repo = world.repo("www/tools");
    let first = repo.skill("one").commit().head();
    repo.skill("two").commit();
    let url = format!("{}/tools/.git", serve_files(&world, "www"));
    let add = |line: &str| world.pan(&format!("skills pack add {line} {url} --yes"));
    add("a").fails("git update-server-info");
    repo.git("update-server-info");
    add("a").ok();
    add(&format!("b --ref {first}")).ok();
    assert_eq!(world.mounted("--pack a --pack b"), ["a/one", "a/two", "b/one"]);

    repo.skill("three").commit().git("repack -adq");
    world.pan("skills pack update a --yes").ok();
    assert_eq!(world.mounted("--pack a").len(), 3);
}

#[test]
fn a_sha256_repository_works_like_any_other() {
    let world = World::new();
    let old = world.pack("tools", &["old"]).head();
    let repo = world.with_env("GIT_DEFAULT_HASH", "sha256").repo("new");
    let first = repo.skill("one").commit().head();
    repo.skill("two").commit();
    repo.add(&format!("pinned --ref {first}")).ok();
    repo.add(&format!("short --ref {first:.8}")).ok();
    repo.add(&format!("mixed --ref {old}")).fails("SHA-256");
    world.pan("skills pack update tools --source ./new --diff --yes").ok().says("-BODY-old");
    std::fs::remove_dir_all(world.path(".overdeck/packs/pinned")).unwrap();
    for command in ["sync", "gc --max-age-days 0", "verify"] {
        world.pan(&format!("skills pack {command}")).ok();
    }
    assert_eq!(world.mounted("--pack tools --pack pinned"), ["pinned/one", "tools/one", "tools/two"]);
}

#[test]
fn a_git_that_is_too_old_is_named_as_the_cause() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.skill("lint").commit();
    let old_git = |version: &str, unknown: &str| {
        let refusal = "echo 'error: unknown option' >&2; exit 129";
        let script = format!(
            "case \"$*\" in --version) echo git version {version}; exit ;; {unknown}) {refusal} ;; esac"
        );
        before_git(&world, &script);
    };
    old_git("2.17.1", "*--no-auto-gc*");
    repo.add("tools").fails("pan needs git 2.25 or later, and this is git 2.17");
    world.pan("doctor").exits(1).says("pan needs git 2.25 or later");
    old_git("2.25.1", "*--object-format*|*--end-of-options*");
    repo.add("tools").ok();
    repo.add(&format!("other --ref {}", "a".repeat(64))).fails("a SHA-256 repository needs git 2.29");
}

#[test]
fn a_repository_of_another_user_is_refused_with_the_command_that_allows_it() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.skill("lint").commit();
    let world = world.with_env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    let refusal = world.pan("skills pack add ./tools --yes").fails("another user owns");
    world.run("git", refusal.stderr.split_once("run git ").unwrap().1.split_whitespace()).ok();
    world.pan("skills pack add ./tools --yes").ok();
}

#[test]
fn a_partial_clone_is_named_as_the_cause_and_a_shallow_one_works() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.skill("one").commit().skill("two").commit().git("config uploadpack.allowFilter true");
    repo.git(&format!("clone -q --no-checkout --filter=blob:none file://{} ../partial", repo.dir));
    repo.git(&format!("clone -q --depth=1 file://{} ../shallow", repo.dir));
    let head = repo.head();
    // Some versions of git would get the missing files from there.
    std::fs::remove_dir_all(&repo.dir).unwrap();
    world.pan("skills pack add ./partial --yes").fails("it is a partial clone");
    world.pan(&format!("skills pack add ./shallow --ref {head:.8} --yes")).ok();
}

#[test]
fn a_fetch_over_the_size_limit_is_given_up() {
    let world = World::new();
    let noise: String = (0..60_000_u32).map(|seed| pan_config::text::sha256(seed.to_le_bytes())).collect();
    world.repo("tools").skill("lint").file("noise", noise).commit();
    let add = |limit| world.with_env("PAN_GIT_FETCH_MIB", limit).pan("skills pack add ./tools --yes");
    add("1").fails("more than the limit of 1 MiB").warns("PAN_GIT_FETCH_MIB");
    add("lots").fails("PAN_GIT_FETCH_MIB is `lots`");
    assert!(world.list(".overdeck/packs").is_empty());
    add("10").ok();
}

#[test]
fn a_branch_that_moves_during_an_add_is_taken_where_it_is_then() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.skill("lint").commit();
    // By this protocol, a server hands out only what a ref points at.
    world.run("git", ["config", "--global", "protocol.version", "0"]).ok();
    let commit = "-c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m Later";
    let moves_on = format!("git -C '{}' {commit}", world.path("tools"));
    before_git(&world, &format!(r#"case " $* " in *" fetch "*) {moves_on} ;; esac"#));

    world.pan("add ./tools --global --yes").ok();
    assert_eq!(world.plan("claude")["packs"][0]["commit"], repo.head());
}

#[test]
fn a_branch_that_names_no_commit_is_refused() {
    let world = World::new();
    let repo = world.repo("tools");
    repo.skill("lint").commit();
    world.write("tools/.git/refs/heads/odd", repo.git("rev-parse HEAD^{tree}") + "\n");

    world.pan("add ./tools --ref odd --global --yes").exits(1);
    assert!(!world.exists(".overdeck/config.yaml"));
}

#[test]
fn plain_git_can_fetch_from_origin_in_a_packs_repository() {
    let world = World::new();
    world.repo(r##"odd "#;\ dir/tools"##).skill("lint").commit();
    world.at(r##"odd "#;\ dir"##).pan("add ./tools --global --yes").ok();

    let cache = world.at(".overdeck/packs/tools/repo.git");
    cache.run("git", ["fetch", "origin", "main"]).ok();
    cache.run("git", ["fsck", "--strict"]).ok();
}
