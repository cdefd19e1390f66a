//! The pickers and the questions, in a terminal.

use crate::fixtures::{colours, kit};
use crate::support::World;
use crate::support::terminal::{converse, pan};

const TRUST: &str = "Trust this commit?";
const CODE: &str = "Allow this code?";

#[test]
fn the_picker_searches_and_takes_several() {
    let world = World::new();
    let (_repo, shop) = (colours(&world), world.checkout("shop"));
    let add = || pan(&shop, "add ~/src/colours");
    let (status, shown) = converse(add(), &[("enter to go on", "\r")]);
    assert!(
        status == Some(1) && shown.contains("none was chosen") && shown.contains(" tokens  Like the sky."),
        "{shown}"
    );
    assert_ne!(converse(add(), &[("enter to go on", "\x03")]).0, Some(0));
    assert!(!world.exists(".overdeck/config.yaml"));

    let (status, shown) =
        converse(add(), &[("enter to go on", "sky"), ("sky", " "), ("[x]", "\r"), (TRUST, "y\n")]);
    assert_eq!((status, shop.gets()), (Some(0), vec!["blue:paint-blue".into()]), "{shown}");

    let (status, shown) = converse(
        pan(&world, "try src/colours -- claude"),
        &[("enter to go on", "\x1b[C"), ("[x]", "\r"), (TRUST, "y\n"), (TRUST, "y\n")],
    );
    assert!(status == Some(0) && shown.matches("--plugin-dir").count() == 3, "{shown}");
}

#[test]
fn code_is_a_second_question_that_yes_does_not_answer() {
    for (answer, has_hooks) in [("\n", false), ("y\n", true)] {
        let world = World::new();
        let (_repo, shop) = (kit(&world), world.checkout("shop"));
        assert_eq!(converse(pan(&shop, "add ~/src/kit"), &[(TRUST, "y\n"), (CODE, "\x03")]).0, Some(130));
        assert!(!world.exists(".overdeck/config.yaml"));
        let (status, shown) = converse(pan(&shop, "add ~/src/kit --yes"), &[(CODE, answer)]);
        assert!(status == Some(0) && shown.contains("ran-hook"), "{shown}");
        assert_eq!(world.has_hooks(&shop.launch("claude").ok()), has_hooks);
    }
}

#[test]
fn the_text_can_be_read_at_the_question() {
    let world = World::new().with_env("PAGER", "sed s/^/paged:/");
    kit(&world);
    let (status, shown) = converse(pan(&world, "skills pack add src/kit"), &[(TRUST, "r\n"), (TRUST, "n\n")]);
    assert!(status == Some(1) && shown.contains("paged:BODY-build"), "{shown}");
}

#[test]
fn try_asks_which_of_several_harnesses() {
    let world = World::new();
    kit(&world);
    let dialogue = [("Claude Code", "codex"), ("codex", "\r"), (TRUST, "y\n"), (CODE, "n\n")];
    let (status, shown) = converse(pan(&world, "try src/kit"), &dialogue);
    assert!(status == Some(0) && shown.contains("plugins.kit@overdeck-packs"), "{shown}");
}
