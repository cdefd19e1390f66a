//! A layer's Markdown survives rendering, and a region survives a formatter.

use crate::fixture::*;
use crate::support::World;

const CLAUDE_MD: &str = "shop/CLAUDE.md";
const AGENTS_MD: &str = "shop/AGENTS.md";

fn for_claude(text: &str) -> String {
    format!("{{{{#harness:claude}}}}\n{text}\n{{{{/harness:claude}}}}")
}

#[test]
fn a_region_has_the_blank_lines_that_prettier_wants() {
    let shop = shop(&World::new());
    shop.write(PROJECT, "Rule.\n");
    shop.pan("sync").ok();
    assert_eq!(shop.read(AGENTS_MD), format!("{BEGIN}\n\nRule.\n\n{END}\n"));
}

#[test]
fn a_region_of_the_earlier_release_is_in_step_until_its_layer_changes() {
    let shop = shop(&World::new());
    shop.write(PROJECT, format!("- One\n{}\n- Three\n", for_claude("- Two")));
    let earlier = format!("{BEGIN}\n- One\n\n- Two\n\n- Three\n{END}\n");
    shop.write(CLAUDE_MD, &earlier);
    shop.write(AGENTS_MD, earlier.replace("- Two\n\n", ""));
    shop.pan("context sync --layer project").ok().says("up to date");
    assert_eq!(shop.read(CLAUDE_MD), earlier);
    shop.write(PROJECT, "- One\n");
    shop.pan("context sync --layer project --check").fails("2 stale files");
}

#[test]
fn a_formatted_region_is_in_step_and_arrives_once() {
    let shop = shop(&World::new());
    shop.write(PROJECT, "# Rules\n* Be *brief*.\n\n1. a\n3. b\n\n|k|v|\n|-|-|\n|long|2*3|\n");
    shop.pan("sync").ok();
    let formatted = region(
        "# Rules\n\n- Be\n  _brief_.\n\n1. a\n2. b\n\n| k    | v    |\n| ---- | ---- |\n| long | 2\\*3 |",
    );
    shop.write(CLAUDE_MD, &formatted);
    shop.write(AGENTS_MD, &formatted);
    shop.pan("sync --check").ok();
    for harness in HARNESSES {
        assert!(!launched(&shop, harness).contains("brief"), "{harness}");
    }
}

#[test]
fn a_change_of_more_than_layout_is_stale() {
    let shop = shop(&World::new());
    for (old, new) in [
        ("Use a < b.", "Use a > b."),
        ("Be brief.", "Be **brief**."),
        ("- a\n- b", "- a\n  - b"),
        ("a\nb", "a\n\nb"),
        ("Wait for 3.", "Wait for 4."),
        ("```\na\n\nb\n```", "```\na\n\n\nb\n```"),
        ("```\na\nb\n```", "```\na\n  b\n```"),
        ("[x]: https://h/1", "[x]: https://h/2"),
    ] {
        shop.write(PROJECT, new);
        shop.write(AGENTS_MD, format!("Notes\n\n{}", region(old)));
        shop.pan("context sync --layer project --check").fails("1 stale file");
    }
}

#[test]
fn a_region_that_nobody_formatted_follows_the_layers_layout() {
    let shop = shop(&World::new());
    for text in ["* Rule.", "- Rule."] {
        shop.write(PROJECT, text);
        shop.pan("sync").ok();
        assert_eq!(shop.read(AGENTS_MD), region(text));
    }
}

#[test]
fn code_keeps_its_blank_lines() {
    let shop = shop(&World::new());
    for code in [
        "```py\na\n\n\nb\n  \nc\n```",
        "````\n```\n\n\n```\n````",
        "- Run:\n\n  ~~~\n  a\n\n\n  b\n  ~~~",
        "1. ```\n   a\n\n\n   b\n   ```",
        "    a\n\n\n    b",
    ] {
        shop.write(PROJECT, format!("Above\n\n\n\n{code}\n\n\nBelow\n"));
        shop.pan("sync").ok();
        assert_eq!(shop.read(AGENTS_MD), region(&format!("Above\n\n{code}\n\nBelow")));
    }
    shop.write(PROJECT, "{{#harness:pi}}\n```\na\n\n\nb\n```\n{{/harness:pi}}\nAll.\n");
    shop.pan("sync").ok();
    assert!(shop.plan("pi")["context"].as_str().unwrap().contains("```\na\n\n\nb\n```"));
}

#[test]
fn a_block_leaves_a_table_a_list_or_a_fence_whole() {
    let shop = shop(&World::new());
    for (above, inside, below) in [
        ("| k | v |\n|---|---|\n| a | 1 |", "| b | 2 |", "| c | 3 |"),
        ("k | v\n--- | ---", "b | 2", "c | 3"),
        ("- a\n  wrapped", "  - b", "- c"),
        ("1. a", "2. b", "3. c"),
        ("> - a", "> - b", "> - c"),
        ("```sh\nmake \\", "  -j2 \\", "  test\n```"),
    ] {
        let in_line = for_claude(inside).replace('\n', "");
        for block in [for_claude(inside), in_line] {
            shop.write(PROJECT, format!("{above}\n{block}\n{below}\n"));
            shop.pan("sync").ok();
            assert_eq!(shop.read(CLAUDE_MD), region(&format!("{above}\n{inside}\n{below}")));
            assert_eq!(shop.read(AGENTS_MD), region(&format!("{above}\n{below}")));
        }
    }
}

#[test]
fn a_block_beside_a_table_or_a_list_does_not_join_it() {
    let shop = shop(&World::new());
    let table = "| k |\n|---|\n| a |";
    for (above, inside) in [(table, "Prose."), (table, table), ("- a", "Prose."), ("Prose.", "More.")] {
        shop.write(PROJECT, format!("{above}\n{}\n", for_claude(inside)));
        shop.pan("sync").ok();
        assert_eq!(shop.read(CLAUDE_MD), region(&format!("{above}\n\n{inside}")));
    }
}
