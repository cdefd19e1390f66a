//! A required option is asked for, or else named.

use serde_json::{Value, json};

use crate::fixtures::{manifest, option, plugin, shop};
use crate::support::World;
use crate::support::terminal::{converse, pan};

const HEADER: &str = "which the agent's shell inherits";

fn commands(report: &Value) -> Vec<&str> {
    report["missingOptions"].as_array().unwrap().iter().map(|it| it["command"].as_str().unwrap()).collect()
}

#[test]
fn an_import_names_what_a_teammate_has_to_set() {
    let shop = shop();
    shop.pan("on kit").ok();
    shop.pan("export").ok();

    let theirs = World::new().project("shop");
    theirs.write("shop/.overdeck/packs.yaml", shop.read("shop/.overdeck/packs.yaml"));
    theirs.pan("import --yes --allow-code").ok().says("Run: pan option kit@kit token");
}

#[test]
fn an_import_stands_where_the_options_cannot_be_checked() {
    let shop = shop();
    shop.pan("on kit").ok();
    shop.pan("export").ok();

    shop.pan("project add --issue-prefix SH").ok();
    shop.write("shop/.pan/skill-overrides/SH-1.yaml", "skills: [");
    shop.write("shop/workspaces/feature-sh-1/.overdeck/packs.yaml", shop.read("shop/.overdeck/packs.yaml"));

    let in_issue = shop.at("shop/workspaces/feature-sh-1");
    in_issue.pan("import --yes").ok().says("Imported").warns("options not checked").warns("SH-1.yaml");
}

#[test]
fn without_a_terminal_each_report_has_the_command() {
    let shop = shop();
    let (token, url) = ("pan option kit@kit token", "pan option kit@kit url VALUE");
    for line in ["add ~/src/kit", "status", "doctor"] {
        shop.pan(line).ok().says(token).says(url);
    }
    for line in ["add ~/src/kit --json", "status --json"] {
        assert_eq!(commands(&shop.pan(line).ok().json()), [token, url]);
    }
    shop.at("").pan("status").ok().says(&format!("{url} --global"));

    shop.pan("option kit url here").ok();
    assert_eq!(commands(&shop.pan("status --json").ok().json()), [token]);
    shop.pan("off kit").ok();
    assert_eq!(commands(&shop.pan("status --json").ok().json()), [""; 0]);
    shop.pan("on kit").ok();
    shop.pan("skills pack allow-code kit off").ok();
    shop.pan("doctor").ok().never_says("pan option");
}

#[test]
fn add_asks_until_the_answer_fits_and_says_where_a_header_comes_from() {
    let shop = shop();
    let mut manifest = manifest();
    manifest["userConfig"]["port"] = option(json!({"type": "number", "required": true}));
    let headers = json!({"Authorization": "Bearer ${user_config.token}"});
    manifest["mcpServers"] =
        json!({"api": {"type": "http", "url": "https://example.invalid", "headers": headers}});
    plugin(&shop, "fork", &manifest);

    let dialogue = [("token (", "s3cr3t\n"), ("url (", "\n"), ("port (", "eighty\n"), ("port (", "80\n")];
    let (status, shown) = converse(pan(&shop, "add ~/src/fork --yes --allow-code"), &dialogue);
    assert!(status == Some(0) && !shown.contains("s3cr3t") && shown.matches(HEADER).count() == 1, "{shown}");
    assert!(shown.contains("must be a number") && shown.contains("pan option kit@fork url VALUE"), "{shown}");
    assert_eq!(shop.options(), json!({"token": "s3cr3t", "port": 80}));
    shop.pipe("other", "option kit@fork token").ok().warns(HEADER);
}

#[test]
fn try_asks_once_and_names_a_command_for_the_tried_source() {
    let shop = shop();
    plugin(&shop, "other/kit", &manifest());
    let line = "try ~/src/other/kit --yes --allow-code -- claude";
    let said = shop.pan(line).ok().stderr;
    let command = said.lines().find_map(|line| line.split_once("Run: pan ").filter(|_| line.contains("url")));
    shop.pan(command.unwrap().1).ok();

    let (status, shown) = converse(pan(&shop, line), &[("token (", "typed\n")]);
    assert!(status == Some(0) && shown.contains(r#"{"token":"typed","url":"VALUE"}"#), "{shown}");
    assert_eq!(converse(pan(&shop, line), &[]).0, Some(0));
    assert_eq!(shop.options(), Value::Null);
}

#[test]
fn a_try_registers_no_project_for_its_answers() {
    let world = World::new();
    plugin(&world, "kit", &manifest());
    world.repo("new");
    let (status, shown) = converse(
        pan(&world.at("new"), "try ~/src/kit --yes -- claude"),
        &[("[y/N]", "n\n"), ("url (", "here\n")],
    );
    assert!(status == Some(0) && shown.contains("globally") && shown.contains(r#""url":"here""#), "{shown}");
    assert!(!world.exists(".overdeck/projects.yaml"));
}
