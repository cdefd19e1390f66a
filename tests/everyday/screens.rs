//! The main screens, word for word.

use crate::fixtures::hooked;
use crate::support::World;

const OUR_WORDS: [&str; 6] = ["adapter", "layout", "depth", "mount", "pan skills ", "  none"];

/// What each command of a pack's life prints, with the terminal `columns` wide.
fn transcript(columns: usize) -> String {
    let world = World::new().with_env("COLUMNS", columns);
    world.run("rm", ["bin/codex", "bin/pi"]).ok();
    let (repo, shop) = (world.repo("src/kit"), world.checkout("shop"));
    let manifest = |version| {
        format!(
            r#"{{"name": "kit", "version": "{version}", "description": "Tools for the workshop, from the first sketch of a part to the day that it ships."}}"#
        )
    };
    hooked(&repo, ".", "kit", "one").file(".claude-plugin/plugin.json", manifest("1.0.0"));
    (1..=14).for_each(|number| _ = repo.skill(&format!("a-skill-with-number-{number}")));
    repo.commit();

    let mut transcript = String::new();
    let mut run = |line: &str| {
        let run = shop.run("sh", ["-c", &format!("{} {line} 2>&1", crate::support::PAN)]);
        transcript += &format!("$ pan {line}\n{}\n", run.stdout);
        run.stdout.lines().count()
    };
    assert!(run("add ~/src/kit --yes --allow-code") <= 24);
    repo.file("hooks/start", "echo two\n")
        .skill("new")
        .file(".claude-plugin/plugin.json", manifest("1.1.0"))
        .commit()
        .git("tag v1.1.0");
    for line in [
        "update --check",
        "list",
        "list kit",
        "status",
        "update --yes",
        "update --yes --allow-code",
        "rollback kit --yes",
        "export",
        "remove kit --yes",
    ] {
        run(line);
    }

    for line in transcript.lines() {
        assert!(line.chars().count() <= columns, "too wide: {line}");
        assert!(OUR_WORDS.iter().all(|word| !line.to_lowercase().contains(word)), "{line}");
    }
    let commit = regex::Regex::new(r"(\(|commit )[0-9a-f]{7}").unwrap();
    commit.replace_all(&transcript.replace(world.home.as_str(), "~"), "${1}abc1234").into_owned()
}

#[test]
fn a_packs_life_at_100_columns() {
    insta::assert_snapshot!(transcript(100));
}

#[test]
fn a_packs_life_at_80_columns() {
    insta::assert_snapshot!(transcript(80));
}

#[test]
#[cfg(feature = "dashboard")]
fn the_help_leads_with_twelve_commands_and_ends_with_overdecks() {
    let help = World::new().with_env("COLUMNS", 80).pan("-h").ok().stdout;
    let first =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    assert_eq!(first.count(), 12);
    insta::assert_snapshot!(help);
}
