//! `pan option`.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::fixtures::{SECRET, manifest, plugin, shop};
use crate::support::PAN;
use crate::support::terminal::{converse, pan};

#[test]
fn a_project_has_its_own_values_over_the_global_ones() {
    let shop = shop();
    let other = shop.project("other");
    shop.pan("option kit url everywhere --global").ok().says("Set url of kit@kit globally.");
    shop.pan("option kit@kit url here").ok().says("in project shop");
    assert_eq!((shop.options(), other.options()), (json!({"url": "here"}), json!({"url": "everywhere"})));

    shop.pan("option kit")
        .ok()
        .says("here (project)")
        .says("2 (default)")
        .says("Run: pan option kit@kit token");
    shop.pan("option kit --global").ok().says("everywhere (global)");
    shop.pan("option kit url anywhere -g")
        .ok()
        .says("keeps its own value. To drop that: pan option kit@kit url --unset");
    let report = shop.pan("option kit --json").ok().json();
    let url = &report["options"][1];
    assert_eq!(
        [&report["project"], &url["key"], &url["value"], &url["setAt"]],
        ["shop", "url", "here", "project"]
    );

    shop.pan("option kit url --unset").ok().says("Cleared url").says("Its global value applies");
    shop.pan("option kit url --unset").ok().says("has no value in this project");
    shop.repo("new");
    shop.at("new").pan("option kit url --unset").ok().says("has no value in this project");
    assert_eq!(shop.options(), json!({"url": "anywhere"}));
    shop.pan("option kit url --unset --global").ok();
    assert_eq!(shop.options(), Value::Null);
}

#[test]
fn values_are_checked_and_arrive_in_their_types() {
    let shop = shop();
    shop.repo("new");
    for (line, message) in [
        ("kit depth many", "must be a number"),
        ("kit depth 10", "at most 9"),
        ("kit depth -2", "at least -1"),
        ("kit strict maybe", "true or false"),
        ("kit mode medium", "quick or slow"),
        ("kit url", "run pan option kit@kit url VALUE"),
        ("kit token", "stdin has no value"),
        ("kit dept 1", "did you mean depth?"),
        ("kit nothing --unset", "unknown option: nothing"),
        ("kitt", "did you mean kit@kit?"),
        ("kit@../x", "unknown plugin"),
        ("kit url a --unset", "cannot be used with"),
        ("kit --env NAME", "<KEY>"),
    ] {
        shop.at("new").pan(&format!("option {line}")).fails(message);
    }
    shop.run(PAN, ["option", "kit", "url", ""]).fails("the value is empty");
    shop.pipe(&"x".repeat(70_000), "option kit token").fails("over 64 KiB");
    shop.at("").pan("option kit url a").fails("pass --global");
    assert!(!shop.exists(".overdeck/options") && !shop.read(".overdeck/projects.yaml").contains("new"));

    for line in ["depth -1", "strict yes", "tags a,b", "mode slow"] {
        shop.pan(&format!("option kit {line}")).ok();
    }
    assert_eq!(shop.options(), json!({"depth": -1, "strict": true, "tags": ["a", "b"], "mode": "slow"}));
}

#[test]
fn a_secret_is_in_one_private_file_and_in_no_output() {
    let shop = shop();
    shop.pan("option kit token s3cr3t").fails("token is sensitive").never_says("s3cr3t");
    shop.pan("option kit token --env s3cr3t-1").fails("the name of a variable").never_says("s3cr3t");
    shop.pipe(&format!("{SECRET}\n"), "option kit token --json").ok().never_says("s3cr3t");

    let logging = shop.with_env("PAN_LOG", "debug");
    for line in ["option kit", "option kit --json", "status --full", "status --json", "skills export"] {
        logging.pan(line).ok().never_says("s3cr3t");
    }
    for line in ["--dry-run claude", "--dry-run --json claude", "--dry-run --json codex"] {
        logging.launch(line).ok().never_says("s3cr3t");
    }
    for _ in 0..3 {
        assert_eq!(shop.options(), json!({"token": SECRET}));
    }

    let [file] = &shop.files_with("s3cr3t")[..] else { panic!("{:?}", shop.files_with("s3cr3t")) };
    assert!(file.starts_with("/.overdeck/options/kit@"), "{file}");
    assert_eq!(shop.path(&file[1..]).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    shop.pan("option kit token --unset").ok();
    assert_eq!(shop.files_with("s3cr3t"), [""; 0]);
}

#[test]
fn a_damaged_file_is_named_without_its_content_and_costs_one_option() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    shop.pan("option kit url here").ok();
    let file = shop.files_with("s3cr3t").remove(0);

    for (content, why) in [(r#""s3cr3t""#, "it is damaged"), (r#"{"version": 2}"#, "it needs a newer pan")] {
        shop.write(&file[1..], content);
        shop.pan("option kit").fails(why).warns(&file).never_says("s3cr3t");
        shop.pan("status --full").ok().says(why);
        shop.launch("claude").ok().warns(why).says(r#""url":"here""#).never_says("s3cr3t");
    }
    shop.pipe("new", "option kit token").ok();
    assert_eq!(shop.options()["token"], "new");
}

#[test]
fn the_prompt_hides_a_secret_and_gives_the_terminal_back() {
    let shop = shop();
    let (status, shown) = converse(pan(&shop, "option kit token"), &[("Enter skips", "s3cr3t\n")]);
    assert!(status == Some(0) && !shown.contains("s3cr3t") && !shown.contains("header"), "{shown}");

    let mut command = shop.command("sh");
    command.args(["-c", r#""$0" option kit token; echo "ended $?"; stty -a"#, PAN]);
    let (_, shown) = converse(command, &[("Enter skips", "other\x03")]);
    assert!(shown.contains("ended 130") && shown.contains(" echo ") && shown.contains("\nisig "), "{shown}");
    assert_eq!(shop.options()["token"], "s3cr3t");
}

#[test]
fn a_namesake_from_another_source_gets_nothing() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    plugin(&shop, "fork", &manifest());
    shop.pan("add ~/src/fork --yes --allow-code").ok();
    assert_eq!(shop.options(), Value::Null);
    shop.pan("option kit").fails("several plugins are called kit").warns("kit@fork");

    // The source counts, and not the pack's id.
    shop.pan("skills pack remove fork").ok();
    shop.pan("skills pack remove kit").ok();
    shop.pan("skills pack add kit ~/src/fork --whole --yes").ok();
    shop.pan("on kit").ok();
    assert_eq!(shop.options(), Value::Null);
}

#[test]
fn the_values_of_a_project_go_with_it() {
    let shop = shop();
    shop.pipe(SECRET, "option kit token").ok();
    shop.pan("option kit url everywhere --global").ok();
    shop.pan("project remove shop").ok();
    assert_eq!(shop.files_with("s3cr3t"), [""; 0]);
    assert_eq!(shop.project("elsewhere/shop").options(), json!({"url": "everywhere"}));
}

#[test]
fn plugins_and_keys_complete_and_there_is_a_man_page() {
    let shop = shop();
    let completing = shop.with_env("PAN_COMPLETE", "fish");
    completing.pan("-- pan option ki").ok().says("kit@kit");
    completing.pan("-- pan option -g kit to").ok().says("token").never_says("url");
    shop.pan("man pages").ok();
    assert!(shop.read("shop/pages/pan-option.1").contains("hidden prompt"));
}
