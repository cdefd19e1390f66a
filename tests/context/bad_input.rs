//! Files that are broken, odd or hostile cost nobody any text.

use crate::fixture::*;
use crate::support::World;

const CLAUDE_MD: &str = "shop/CLAUDE.md";

#[test]
fn markers_that_do_not_pair_up_are_refused_on_every_sync() {
    let shop = shop(&World::new());
    let paired = region("Old.");
    for (text, line) in [
        (format!("Above\n{BEGIN}\nNotes\n"), 2),
        (format!("Notes\n\n{END}\n"), 3),
        (format!("{paired}Notes\n{END}\n"), 7),
        (format!("{BEGIN}\nNotes\n{paired}"), 1),
        (format!("{paired}Notes\n{paired}"), 7),
    ] {
        shop.write(CLAUDE_MD, &text);
        for command in ["sync", "sync", "context detach"] {
            shop.pan(command).fails(&format!("shop/CLAUDE.md:{line}: "));
            assert_eq!(shop.read(CLAUDE_MD), text);
        }
    }
}

#[test]
fn quoted_markers_do_not_make_a_file_grow() {
    let shop = shop(&World::new());
    let notes = format!("The markers:\n\n```\n{}```\n\nThe last is `{END}`.\n", region("Sample."));
    shop.write(CLAUDE_MD, &notes);
    shop.write(PROJECT, format!("{END}\n{BEGIN}\n{BEADS}~~~\n{END}\n"));
    shop.pan("sync").ok();
    assert!(shop.read(CLAUDE_MD).starts_with(&notes) && shop.read(CLAUDE_MD).contains("Use bd."));
    shop.pan("sync --check").ok();
    assert!(!launched(&shop, "claude").contains("CONTEXT"));
    shop.pan("context detach").ok();
    assert_eq!(shop.read(CLAUDE_MD), notes);
}

#[test]
fn the_users_bytes_stay_and_the_region_takes_their_line_ends() {
    let shop = shop(&World::new());
    let (above, below) = ("\u{feff}Notes  \r\n\r\n\r\n\r\n", "\r\n\r\n\tMore \n\n\n");
    shop.write(CLAUDE_MD, format!("{above}{}{below}", region("Old.").replace('\n', "\r\n")));
    shop.write(PROJECT, "\u{feff}One.\r\n{{#harness:pi}}\r\n{{/harness:pi}}\r\n\r\nTwo.");
    shop.pan("sync").ok();
    assert_eq!(
        shop.read(CLAUDE_MD),
        format!("{above}{}{below}", region("One.\n\nTwo.").replace('\n', "\r\n"))
    );
    assert_eq!(launched(&shop, "claude"), "");
}

#[test]
fn any_line_end_and_spaces_around_tags_give_the_same_region() {
    let shop = shop(&World::new());
    for eol in ["\r", "\r\n", "  \n"] {
        shop.write(PROJECT, "  {{#harness:pi}}\nPi.\n  {{/harness:pi}}\n\nRule.\n".replace('\n', eol));
        shop.write(CLAUDE_MD, format!("Notes\n{}", region("Old.")).replace('\n', eol));
        shop.pan("sync").ok();
        let synced = shop.read(CLAUDE_MD).replace(eol, "\n").replace('\r', "");
        assert_eq!(synced, format!("Notes\n{}", region("Rule.")), "{eol:?}");

        shop.write(CLAUDE_MD, format!("Notes\n\n{END}\n").replace('\n', eol));
        shop.pan("sync").fails("CLAUDE.md:3: ");
    }
}

#[test]
fn a_link_out_of_the_project_is_neither_read_nor_written() {
    for link in ["shop/AGENTS.md", CLAUDE_MD, PROJECT] {
        let shop = shop(&World::new());
        shop.write("secret.md", "THE-SECRET\n");
        shop.link(shop.path("secret.md"), link);
        for line in ["sync", "context diff"] {
            shop.pan(line).fails("links outside the project").never_says("THE-SECRET");
        }
        for harness in HARNESSES {
            assert!(!added(&shop, &shop.launch(harness).ok().stdout).contains("THE-SECRET"));
        }
        assert_eq!(shop.read("secret.md"), "THE-SECRET\n");
        assert!(!shop.exists(".overdeck/backups"));
    }
}

#[test]
fn a_linked_directory_does_not_lead_out_of_the_project_either() {
    let shop = shop(&World::new());
    std::fs::rename(shop.path("shop/.overdeck/context"), shop.path("outside")).unwrap();
    shop.link("../../outside", "shop/.overdeck/context");
    shop.pan("sync").fails("links outside the project");
    shop.with_env("EDITOR", "true").pan("context edit --layer project").fails("links outside the project");
}

#[test]
fn links_that_only_lead_to_each_other_are_refused() {
    let shop = shop(&World::new());
    shop.link("AGENTS.md", CLAUDE_MD);
    shop.link("CLAUDE.md", "shop/AGENTS.md");
    shop.pan("sync").fails("loop of symlinks");
    assert_eq!(parts(&launched(&shop, "codex"), "project"), parts_for("codex"));
}

#[test]
fn two_layers_never_take_turns_in_one_file() {
    let shop = shop(&World::new());
    shop.write(CLAUDE_MD, "Notes\n");
    shop.link(shop.path(CLAUDE_MD), ".claude/CLAUDE.md");
    shop.pan("sync").fails("two layers");
    shop.pan("sync").fails("two layers").never_says("Wrote");
}

#[test]
fn a_malformed_layer_writes_nothing_and_stops_no_other() {
    let shop = shop(&World::new());
    shop.write(GLOBAL, layer("global"));
    shop.write(PROJECT, "Fine.\n{{#harness:pi}}\nNever closed.\n");
    shop.pan("sync").fails("project.md:2: {{#harness:pi}} is never closed");
    assert!(!shop.exists(CLAUDE_MD) && !shop.exists("shop/AGENTS.md") && shop.exists(".claude/CLAUDE.md"));

    let launch = shop.launch("pi").ok().warns("[launcher] WARNING: project context not applied");
    let context = added(&shop, &launch.stdout);
    assert_eq!((parts(&context, "global"), context.contains("Fine.")), (parts_for("pi"), false));
}

#[test]
fn a_file_that_is_not_utf8_is_named_with_its_line_and_kept() {
    for path in [CLAUDE_MD, PROJECT] {
        let shop = shop(&World::new());
        shop.write(path, b"Fine\ncaf\xe9\n");
        shop.pan("sync").fails(".md:2: not UTF-8");
        assert_eq!(std::fs::read(shop.path(path)).unwrap(), b"Fine\ncaf\xe9\n");
    }
}

#[test]
fn context_too_long_for_an_argument_costs_codex_a_warning_and_the_others_nothing() {
    let world = World::new();
    world.write(GLOBAL, format!("{}THE-END\n", "A long rule.\n".repeat(12_000)));
    assert_eq!(world.launch("codex exec").ok().warns("context not applied").args(), ["exec"]);
    assert!(launched(&world, "claude").contains("THE-END") && launched(&world, "pi").contains("THE-END"));
}
