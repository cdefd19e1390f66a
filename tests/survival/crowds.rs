//! Many commands at once.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use crate::support::{LAUNCHER, PAN, Repo, World};

const CROWD: usize = 64;
const SKILLS: [&str; 4] = ["a", "b", "c", "d"];

/// Prints what its mount holds, once when it starts and once when its input ends.
const WATCHFUL_HARNESS: &str = r#"
[ "$1" = --help ] && exit
for arg; do
  case $previous:$arg in
    --plugin-dir:*) skills=$arg/skills ;;
    --skill:*) skills=$arg ;;
    -c:plugins.*) name=${arg#*@}; name=${name%%.*}; skills=$(echo "$HOME/.codex/plugins/cache/$name/tools"/*/skills) ;;
  esac
  previous=$arg
done
look() { echo $(cd "$skills" && grep -o 'ROUND-[0-9]*' */*); }
look; read -r _; look"#;

fn spawn(world: &World, program: &str, line: &str) -> Child {
    let mut command = world.command(program);
    command.args(line.split_whitespace()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

#[test]
fn sixty_four_sets_at_once_lose_no_update() {
    let world = World::new();
    let names: Vec<_> = (0..CROWD).map(|number| format!("s{number:02}")).collect();
    world.pack("tools", &names.iter().map(String::as_str).collect::<Vec<_>>());
    world.project("shop").pan("project add --issue-prefix SH").ok();
    let set = |(name, level)| spawn(&world, PAN, &format!("skills set tools/{name} on {level}"));
    let levels = ["", "--project shop", "--issue SH-1"].into_iter().cycle();
    for child in names.iter().zip(levels).map(set).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let all: Vec<_> = names.iter().map(|name| format!("tools/{name}")).collect();
    assert_eq!(world.mounted("--issue SH-1"), all);
}

#[test]
fn crowds_of_tries_groups_and_worktree_toggles_lose_nothing_beside_launches() {
    let world = World::new();
    let names: Vec<_> = (0..CROWD / 4).map(|number| format!("s{number:02}")).collect();
    world.pack("tools", &names.iter().map(String::as_str).collect::<Vec<_>>());
    world.repo("repos/tried").skill("other").commit();
    let shop = world.project("shop");
    shop.pan("on tools/s00").ok();
    let start = |name: &String| {
        [
            spawn(&shop, PAN, &format!("on tools/{name} --worktree")),
            spawn(&shop, PAN, &format!("group save {name}")),
            spawn(&shop, PAN, "try ../repos/tried --yes -- claude"),
            spawn(&shop, LAUNCHER, "--strict claude"),
        ]
    };
    for child in names.iter().flat_map(start).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let plugin = shop.launch("claude").ok().value_of("--plugin-dir");
    assert_eq!(world.list(format!("{plugin}/skills")), names);
    names.iter().fold(shop.pan("group list").ok(), |listed, name| listed.says(name));
    assert_eq!(world.list(".overdeck/trials").len(), 1);
}

#[test]
fn waiting_for_a_lock_says_what_for() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    for (lock, line, what) in [
        (".overdeck/config.yaml.lock", "skills set --pack tools on", "config.yaml"),
        (".overdeck/packs/tools", "skills pack update tools", "pack tools"),
        (".overdeck/packs", "skills pack gc", "launches that are starting"),
    ] {
        let held = File::open(world.path(lock)).unwrap();
        held.lock().unwrap();
        let mut child = spawn(&world, PAN, line);
        let mut said = BufReader::new(child.stderr.take().unwrap()).lines();
        let first = said.next().unwrap().unwrap();
        assert!(first.starts_with("Waiting for") && first.ends_with(what), "{first}");
        assert_eq!(child.try_wait().unwrap(), None);
        held.unlock().unwrap();
        assert!(child.wait().unwrap().success());
    }
}

fn commit_round(repo: &Repo, round: usize) {
    for name in SKILLS {
        for file in ["SKILL.md", "data.txt"] {
            repo.file(
                &format!("skills/{name}/{file}"),
                format!("---\ndescription: Any.\n---\nROUND-{round}\n"),
            );
        }
    }
    repo.commit();
}

/// Starts the agent with this number, and returns it once it has seen the whole of its mount.
fn start_agent(world: &World, number: usize) -> (Child, String) {
    // Some selections are built by several launches at once, and others by one alone.
    let is_chosen = |(bit, _): &(usize, &str)| (number % 15 + 1) >> bit & 1 == 1;
    let chosen: Vec<_> = SKILLS.into_iter().enumerate().filter(is_chosen).map(|(_, name)| name).collect();
    let flags: String = chosen.iter().map(|name| format!("--skill tools/{name} ")).collect();
    let harness = ["claude", "codex", "pi", &format!("--agent a{number} claude")][number % 4].to_owned();
    let mut child = spawn(world, LAUNCHER, &(flags + &harness));
    let mut seen = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut seen).unwrap();
    let round = seen.trim().rsplit(':').next().unwrap();
    let mut files: Vec<_> = seen.split_whitespace().collect();
    files.sort_unstable();
    let whole =
        chosen.iter().flat_map(|name| ["SKILL.md", "data.txt"].map(|it| format!("{name}/{it}:{round}")));
    assert_eq!(files, whole.collect::<Vec<_>>(), "{harness}: {:?}", child.wait_with_output());
    (child, seen)
}

#[test]
fn sixty_four_cold_launches_keep_whole_mounts_through_gc_and_updates() {
    let world = World::new();
    for harness in ["claude", "codex", "pi"] {
        world.script(&format!("bin/{harness}"), WATCHFUL_HARNESS);
    }
    let repo = world.repo("repos/tools");
    commit_round(&repo, 0);
    repo.add("tools").ok();
    let gc = |_| drop(world.pan("skills pack gc --max-age-days 0").ok());
    let update = |round| {
        commit_round(&repo, round);
        world.pan("skills pack update tools --yes").ok();
    };

    let have_started = AtomicBool::new(false);
    let rounds = || (1..).take_while(|_| !have_started.load(SeqCst));
    let agents: Vec<_> = thread::scope(|scope| {
        scope.spawn(|| rounds().for_each(gc));
        scope.spawn(|| rounds().for_each(update));
        let world = &world;
        let starting: Vec<_> = (0..CROWD).map(|it| scope.spawn(move || start_agent(world, it))).collect();
        let agents = starting.into_iter().map(|agent| agent.join()).collect();
        have_started.store(true, SeqCst);
        agents
    });
    // Whatever the loops got done, every mount is now of a commit that is gone.
    update(0);
    gc(0);

    for (child, at_start) in agents.into_iter().map(Result::unwrap) {
        let at_exit = child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&at_exit.stderr), "");
        assert_eq!(String::from_utf8_lossy(&at_exit.stdout), at_start);
    }
    gc(0);
    for dir in [".overdeck/packs/mounts", ".overdeck/launch", ".codex/plugins/cache"] {
        assert_eq!(world.list(dir), [""; 0], "{dir}");
    }
}

#[test]
fn twelve_adds_at_once_take_turns() {
    let world = World::new();
    world.repo("one/tools").skill("a").commit();
    world.repo("two/tools").skill("b").commit();
    world.repo("shop").file("README.md", "A project.\n").commit();
    let shop = world.at("shop");

    let add = |owner| spawn(&shop, PAN, &format!("add ../{owner}/tools --yes"));
    for child in ["one", "one", "two"].repeat(4).into_iter().map(add).collect::<Vec<_>>() {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let mut skills: Vec<_> =
        shop.mounted("").iter().map(|name| name.rsplit('/').next().unwrap().to_owned()).collect();
    skills.sort();
    assert_eq!(skills, ["a", "b"]);
}
