//! Sharing a project's packs through a committed file.

use crate::support::terminal::{converse, pan};
use crate::support::{Repo, World};

const FILE: &str = "shop/.overdeck/packs.yaml";

struct Team {
    author: World,
    pack: Repo,
    mate: World,
}

impl Team {
    fn new() -> Self {
        let world = World::new();
        let pack = world.pack("tools", &["fmt", "lint"]);
        let team = Self { author: world.project("shop"), pack, mate: World::new().at("shop") };
        team.author.pan("skills set --pack tools on --project .").ok();
        team.share("tools/fmt off");
        team
    }

    fn share(&self, toggle: &str) {
        self.author.pan(&format!("skills set {toggle} --project .")).ok();
        self.author.pan("skills export").ok();
        self.mate.write(FILE, self.author.read(FILE));
    }
}

#[test]
fn one_command_gives_a_teammate_the_same_skills_at_the_same_commit() {
    let Team { author, pack, mate } = Team::new();
    let commit = pack.head();
    pack.skill("later").commit();

    mate.pan("status").ok().says("ahead of this machine; run pan import");
    mate.pan("skills import --check").fails("differs").says("tools: not trusted here");
    assert!(mate.launch("claude").ok().warns("run pan import").args().is_empty());
    assert!(!mate.exists(".overdeck"), "the file alone does nothing");

    mate.pan("skills import --yes").ok().says("tools (pack): on");
    assert_eq!(mate.mounted(""), ["tools/lint"]);
    assert_eq!(mate.plan("claude")["packs"], author.plan("claude")["packs"]);
    assert_eq!(mate.plan("claude")["packs"][0]["commit"], commit);
    mate.pan("skills import --check").ok();
    mate.pan("status").ok().never_says("ahead");
}

#[test]
fn trust_and_toggles_are_separate_questions() {
    let Team { mate, .. } = &Team::new();
    mate.pan("skills import").fails("Not written");
    assert_eq!(converse(pan(mate, "skills import"), &[("Trust this commit?", "n\n")]).0, Some(1));
    assert!(!mate.exists(".overdeck/config.yaml") && !mate.exists(".overdeck/projects.yaml"));
    assert_eq!(
        converse(pan(mate, "skills import"), &[("Trust this commit?", "y\n"), ("these changes?", "n\n")]).0,
        Some(1)
    );
    assert!(mate.exists(".overdeck/config.yaml") && mate.mounted("").is_empty());
    assert_eq!(converse(pan(mate, "skills import"), &[("these changes?", "y\n")]).0, Some(0));
    assert_eq!(mate.mounted(""), ["tools/lint"]);
}

#[test]
fn a_personal_value_stays_while_the_teams_values_move() {
    let team = Team::new();
    team.mate.pan("skills import --yes").ok();
    team.mate.pan("skills set tools/lint off --project .").ok();
    team.share("tools/lint on");
    team.share("tools/fmt inherit");
    team.mate
        .pan("skills import --yes")
        .ok()
        .says("tools/lint: stays off, as you set it")
        .says("tools/fmt: off → not set");
    assert_eq!(team.mate.mounted(""), ["tools/fmt"]);
}

#[test]
fn another_commit_another_source_and_an_unusual_one_are_pointed_out() {
    let team = Team::new();
    team.pack.skill("later").commit();
    team.mate.run(crate::support::PAN, ["skills", "pack", "add", "--yes", team.pack.dir.as_str()]).ok();
    team.mate.pan("skills import").fails("Not written").says("tools: trusted at ").says("Removed      later");
    team.mate.pan("skills pack remove tools").ok();
    team.mate.pack("tools", &["mine"]);
    team.mate.pan("skills import").fails("Not written").says("tools: trusted from ");
    team.author.pack("mattpocock", &["odd"]);
    team.share("--pack mattpocock on");
    team.mate
        .pan("skills import")
        .fails("Not written")
        .says("mattpocock is a known pack, and this is not its usual source");
}

#[test]
fn the_file_carries_the_selection_and_no_consent() {
    let Team { author, mate, .. } = &Team::new();
    let repo = author.repo("repos/mono");
    repo.file("ai/skills/ship/SKILL.md", "Today is !`date`\n").commit().add("mono --path ai").ok();
    for line in ["pack allow-code mono on --yes", "set --pack mono on --project .", "export"] {
        author.pan(&format!("skills {line}")).ok();
    }
    let (file, config) = (author.read(FILE), author.read(".overdeck/config.yaml"));
    assert!(file.contains("path: ai\n") && !file.contains("allow_code"));

    let consent = config.lines().find(|line| line.contains("allow_code")).unwrap().trim();
    mate.write(FILE, file.replace("path: ai\n", &format!("path: ai\n    {consent}\n")));
    mate.pan("skills import --yes").ok();
    let plugin = mate.launch("--skill tools/lint=off claude").ok().value_of("--plugin-dir");
    assert!(mate.read(format!("{plugin}/skills/ship/SKILL.md")).ends_with("run `date`\n"));
}

#[test]
fn a_missing_newer_or_broken_file_is_explained() {
    let mate = World::new().at("shop");
    mate.pan("skills import").fails("there is no").warns("pan export writes one");
    mate.pan("skills export").fails("run pan project add");
    mate.write(FILE, "version: 4\n");
    mate.pan("skills import").fails("packs.yaml:1: version 4 needs a newer pan");
    mate.write(FILE, "packs:\n  tools: {url: x, ref: main}\n");
    mate.pan("skills import").fails("packs.yaml:2: pack tools: `commit` is missing");
    mate.pan("status").ok().says("team file not read");
}

#[test]
fn export_does_not_undo_what_this_machine_has_not_imported() {
    let team = Team::new();
    let Team { author, pack, mate } = &team;
    mate.pan("project add").ok();
    mate.pan("skills export").fails("has not imported").says("- tools (pack): on");
    mate.pan("skills import --yes").ok();

    pack.skill("later").commit();
    author.pan("skills pack update tools --yes").ok();
    author.pan("status").ok().says("pan export shares that").never_says("ahead");
    team.share("tools/fmt off");
    mate.pan("status").ok().says("ahead of this machine");
    mate.pan("skills export").fails("has not imported");
    assert_eq!(mate.read(FILE), author.read(FILE));
    mate.pan("skills export --force").ok();
    assert!(!mate.read(FILE).contains(&pack.head()));
}

#[test]
fn export_names_each_change_and_leaves_out_packs_that_are_gone() {
    let Team { author, .. } = &Team::new();
    author.pack("gone", &["one"]);
    for line in ["set --pack gone on --project .", "pack remove gone", "set --pack tools off --project ."] {
        author.pan(&format!("skills {line}")).ok();
    }
    author.pan("skills export").ok().says("tools (pack): on → off").says("with 1 pack: tools");
    assert!(!author.read(FILE).contains("gone"));
}

#[test]
fn check_counts_a_value_that_only_this_machine_has() {
    let Team { mate, .. } = &Team::new();
    mate.pan("skills import --yes").ok();
    mate.pan("skills set tools/lint off --project .").ok();
    mate.pan("skills import --check").fails("the values are your own").says("tools/lint: stays off");
}

#[test]
fn a_slip_in_the_file_is_named_and_not_imported() {
    let Team { mate, .. } = &Team::new();
    let file = mate.read(FILE);
    for (right, wrong, message) in
        [("tools: true", "tools: enabled", "neither on nor off"), ("\npacks:", "\npack:", "`pack` is not")]
    {
        mate.write(FILE, file.replace(right, wrong));
        mate.pan("skills import --yes").fails(message);
    }
}

#[test]
fn a_wrong_key_or_type_at_any_depth_is_named_with_its_line() {
    let Team { mate, pack, .. } = &Team::new();
    let clean = format!(
        "version: 2\npacks:\n  tools:\n    url: {}\n    ref: main\n    commit: {}\n    whole: true\n\
         toggles:\n  packs:\n    tools: true\n  skills:\n    tools/fmt: false\ngroups:\n  review: [tools/lint]\n",
        pack.dir,
        pack.head()
    );
    let slips = [
        ("version: 2", "version: [2]", "1: `version`"),
        ("\npacks:", "\nPacks:", "2: `Packs`"),
        ("whole: true", "Whole: true", "7: `Whole`"),
        ("whole: true", "whole: 1", "7: `whole`"),
        ("whole: true", "whole:", "7: `whole`"),
        ("whole: true", "fix-names: true", "7: `fix-names`"),
        ("whole: true", "fix_names: [true]", "7: `fix_names`"),
        ("whole: true", "path:\n      - skills", "7: `path`"),
        ("whole: true", "adapter: {plain: true}", "7: `adapter`"),
        ("whole: true", "listed_as: {name: tools}", "7: `listed_as`"),
        ("whole: true", "plugins: {tools: true}", "7: `plugins`"),
        ("whole: true", "plugins: [[tools]]", "7: `plugins`"),
        ("  packs:", "  Packs:", "9: `Packs`"),
        ("  skills:", "  plugins:", "11: `plugins`"),
        ("tools: true", "Tools: true", "10: `Tools`"),
        ("tools: true", "tools: {}", "10: `tools`"),
        ("tools: true", "tools:", "10: `tools`"),
        ("tools: true", "tools/lint: true", "10: `tools/lint`"),
        ("tools/fmt: false", "Tools/fmt: false", "12: `Tools/fmt`"),
        ("tools/fmt: false", "tools/fmt: 0", "12: `tools/fmt`"),
        ("[tools/lint]", "{tools/lint: true}", "14: `review`"),
        ("[tools/lint]", "\n    - tools/lint: off", "14: `review`"),
    ];
    for (right, wrong, message) in slips {
        mate.write(FILE, clean.replace(right, wrong));
        mate.pan("skills import --yes").fails(&format!("packs.yaml:{message}"));
    }
    assert!(!mate.exists(".overdeck/config.yaml"));
    mate.write(FILE, clean);
    mate.pan("skills import --yes").ok();

    let config = mate.read(".overdeck/config.yaml").replace("whole: true", "whole: true\n      note: mine");
    mate.write(".overdeck/config.yaml", config);
    mate.pan("on tools --global").ok();
    assert!(mate.read(".overdeck/config.yaml").contains("note: mine"));
}
