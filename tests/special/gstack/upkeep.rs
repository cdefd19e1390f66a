//! `update`, `sync`, `gc` and `remove`.

use std::fs;
use std::process::Child;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{BROWSER, PACK, STATE, added, registry, render, steps};
use crate::support::{World, skill};

const LEARNINGS: &str = ".overdeck/packs/gstack/state/learnings.md";

fn backdate(world: &World, path: &str, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 86_400);
    fs::File::open(world.path(path)).unwrap().set_modified(then).unwrap();
}

#[test]
fn an_update_renders_first_and_a_failure_leaves_the_trusted_commit_working() {
    let (world, repo) = added("");
    world.write(LEARNINGS, "mine");
    let trusted = repo.head();
    repo.file("learn/SKILL.md", skill("learn")).file("novel/SKILL.md", skill("novel")).commit();
    let update = "skills pack update gstack --yes";
    world.with_env("SETUP_FAULT", "--pack-root:fail").pan(update).fails("the render of pack gstack failed");
    assert!(registry(&world).contains(&trusted));
    assert_eq!(world.list(format!("{PACK}/render")), [trusted]);
    assert_eq!(world.mounted(""), ["gstack/review"]);

    world.pan(update).ok().says("Added        learn\n").says("novel (unreviewed)");
    assert_eq!(world.mounted(""), ["gstack/learn", "gstack/review"]);
    assert_eq!(world.read(LEARNINGS), "mine");
}

#[test]
fn a_launch_never_renders_and_sync_does_only_when_the_render_is_missing() {
    let (world, repo) = added("");
    world.pack("tools", &["lint"]);
    world.write(LEARNINGS, "mine");
    world.pan("skills pack sync gstack").ok();
    // What a render leaves behind when the power fails.
    fs::remove_file(world.path(render(&repo)).join(".gstack-pack.json")).unwrap();
    world
        .launch("claude")
        .ok()
        .warns("WARNING: skill pack gstack not rendered; run pan skills pack sync gstack\n");
    assert_eq!((world.mounted("--pack tools"), steps(&world).len()), (vec!["tools/lint".to_owned()], 1));

    world.pan("skills pack sync gstack").ok();
    assert_eq!((world.mounted(""), steps(&world).len()), (vec!["gstack/review".to_owned()], 2));
    assert_eq!(world.read(LEARNINGS), "mine");
}

#[test]
fn sync_puts_back_a_render_that_a_killed_command_had_moved_aside() {
    let (world, repo) = added("");
    let aside = format!("{PACK}/render/previous-{}", repo.head());
    fs::rename(world.path(render(&repo)), world.path(&aside)).unwrap();
    world.write(&format!("{}/half-written", render(&repo)), "");
    world.pan("skills pack gc --max-age-days 0").ok();
    world.pan("skills pack sync gstack").ok();
    assert_eq!((world.list(format!("{PACK}/render")), steps(&world).len()), (vec![repo.head()], 1));
    assert_eq!(world.mounted(""), ["gstack/review"]);
}

#[test]
fn gc_takes_an_old_render_only_after_the_last_mount_that_calls_into_it() {
    let (world, repo) = added("");
    let (old, mount) = (render(&repo), world.plan("claude")["mount"].as_str().unwrap().to_owned());
    world.launch("claude").ok();
    repo.commit();
    world.pan("skills pack update gstack --yes").ok();
    for path in [&old, &render(&repo), STATE] {
        backdate(&world, path, 30);
    }
    world.pan("skills pack gc").ok();
    assert!(world.exists(&old), "a mount that was used today calls into it");

    backdate(&world, &mount, 30);
    world.pan("skills pack gc --max-age-days 40").ok();
    assert!(world.exists(&old));
    world.pan("skills pack gc").ok().says("render");
    assert!(!world.exists(&old) && world.exists(render(&repo)) && world.exists(STATE));
}

#[test]
fn gc_takes_the_state_of_an_unregistered_pack_only_when_all_of_it_is_old() {
    let (world, repo) = added("--browser");
    let parts = [render(&repo), format!("{PACK}/render"), BROWSER.into(), STATE.into()];
    parts.iter().for_each(|part| backdate(&world, part, 30));
    world.write(".overdeck/config.yaml", "skills: [\n");
    world.pan("skills pack gc").fails("config.yaml:");
    assert!(parts.iter().all(|part| world.exists(part)));

    world.write(".overdeck/config.yaml", "");
    for recent in &parts {
        backdate(&world, recent, 1);
        world.pan("skills pack gc").ok();
        assert!(parts.iter().all(|part| world.exists(part)), "{recent}");
        backdate(&world, recent, 30);
    }
    world.pan("skills pack gc").ok();
    assert!(!world.exists(PACK));
}

/// Stands in for a browse daemon.
struct Daemon(Child);

impl Daemon {
    fn start(world: &World, dirs: &[&str]) -> Self {
        let daemon = Self(world.command("sleep").arg("600").spawn().unwrap());
        for dir in dirs {
            let record = json!({"pid": daemon.0.id(), "port": 1, "token": "SECRET"});
            world.write(&format!("{dir}/.gstack/browse.json"), record.to_string());
        }
        daemon
    }

    fn report(&self, world: &World, dir: &str) -> String {
        let (dir, pid) = (world.path(dir), self.0.id());
        format!("Browse daemon still running in {dir}: pid {pid} — stop with: kill -INT {pid}\n")
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn remove_deletes_all_of_its_own_and_only_reports_what_is_in_projects() {
    let (world, _) = added("--browser");
    world.project("my shop").worktree("elsewhere/review", "review");
    world.write("my shop/.gstack-worktrees/a/notes", "");
    let mut daemon = Daemon::start(&world, &["my shop", "elsewhere/review", "unregistered"]);
    world.launch("--agent a1 claude").ok();
    world.launch("--codex-home agent codex").ok();
    let in_codex_cache = || world.run("find", ["agent", "-name", "SKILL.md"]).ok().stdout.lines().count();
    assert_eq!(in_codex_cache(), 2);

    let (in_project, in_worktree) =
        (daemon.report(&world, "my shop"), daemon.report(&world, "elsewhere/review"));
    world
        .pan("skills pack browser gstack off")
        .ok()
        .says(&in_project)
        .says(&in_worktree)
        .never_says("rm -rf");
    let removed = world.pan("skills pack remove gstack").ok().says(&in_project).says(&in_worktree);
    removed
        .says(&format!("rm -rf '{}'\n", world.path("my shop/.gstack")))
        .says(&format!("rm -rf '{}'\n", world.path("my shop/.gstack-worktrees")))
        .says(&format!("rm -rf {}\n", world.path("elsewhere/review/.gstack")))
        .never_says("unregistered")
        .never_says("SECRET");

    assert!(!world.exists(PACK) && !world.exists(".overdeck/launch/a1/skill-packs"));
    assert_eq!((world.list(".overdeck/packs/mounts").len(), in_codex_cache()), (0, 0));
    assert!(world.exists("my shop/.gstack/browse.json") && daemon.0.try_wait().unwrap().is_none());
}

#[test]
fn a_record_whose_process_is_gone_or_is_another_one_reports_no_daemon() {
    let (world, _) = added("");
    world.project("shop");
    let reported = || world.pan("skills pack browser gstack off --json").ok().json()["daemons"] != json!([]);
    for record in
        [r#"{"pid": 1}"#, r#"{"pid": 0}"#, r#"{"pid": -1}"#, r#"{"pid": "2"}"#, r#"{"pid": 4294967298}"#, "{"]
    {
        world.write("shop/.gstack/browse.json", record);
        assert!(!reported(), "{record}");
    }
    let daemon = Daemon::start(&world, &["shop"]);
    backdate(&world, "shop/.gstack/browse.json", 2);
    for (running_for, is_the_daemon) in [("  05:00", false), ("23:00:00", false), ("2-01:00:00", true)] {
        world.script("bin/ps", &format!("echo '{running_for}'"));
        assert_eq!(reported(), is_the_daemon, "{running_for}");
    }
    drop(daemon);
    assert!(!reported());
}

#[test]
fn a_render_stays_while_a_file_that_may_pin_it_cannot_be_read() {
    let (world, repo) = added("");
    let (shop, global) = (world.project("shop"), render(&repo));
    shop.pan("on gstack --worktree").ok();
    repo.commit();
    shop.pan("skills pack update gstack --project . --yes").ok();
    for path in [&global, &render(&repo)] {
        backdate(&world, path, 90);
    }

    let record = format!(".overdeck/worktrees/{}", world.list(".overdeck/worktrees")[0]);
    for file in [".overdeck/projects.yaml", &record] {
        world.denied(file, crate::support::PAN, "skills pack gc").fails(file);
        let text = world.read(file);
        world.write(file, "{");
        world.pan("skills pack gc").fails(file);
        world.write(file, text);
        assert!(world.exists(render(&repo)), "{file}");
    }
    world.pan("skills pack gc").ok().never_says("render");
}

#[test]
fn a_render_stays_while_the_mount_that_calls_into_it_cannot_be_read() {
    let (world, repo) = added("");
    let (old, plugin) = (render(&repo), world.plugin("gstack"));
    repo.commit();
    world.pan("skills pack update gstack --yes").ok();
    backdate(&world, &old, 90);
    let record = plugin.join(".overdeck-render-root");
    world.denied(record.as_str(), crate::support::PAN, "skills pack gc").fails("Permission denied");
    assert!(world.exists(old));
}
