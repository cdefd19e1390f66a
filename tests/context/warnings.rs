//! Text that renders, but not as its author meant.

use crate::fixture::*;
use crate::support::World;

const OPEN: &str = "{{#harness:claude}}";
const CLOSE: &str = "{{/harness:claude}}";

#[test]
fn a_near_miss_of_a_tag_is_named_with_its_line_and_spelling() {
    let misses = [
        ("{#harness:claude}", OPEN),
        ("{{#claude}}", OPEN),
        ("{{harness:claude}}", OPEN),
        ("{harness:claude}", OPEN),
        ("{#claude}", OPEN),
        ("{{ #harness: claude }}", OPEN),
        ("{{#Harness:Claude}}", OPEN),
        ("{{#harnes:claude}}", OPEN),
        ("{{#harness claude-code}}", OPEN),
        ("{{#harness=\"claude\"}}", OPEN),
        ("{{#harness-claude}}", OPEN),
        ("{{#harness:claude}", OPEN),
        ("{#harness:claude}}", OPEN),
        ("{{#harness:claude", OPEN),
        ("{{#agent:claude}}", OPEN),
        ("{% harness claude %}", OPEN),
        ("[[#harness:claude]]", OPEN),
        ("<!-- harness:claude -->", OPEN),
        ("{{/claude}}", CLOSE),
        ("{/harness:claude}", CLOSE),
        ("{{\\harness:claude}}", CLOSE),
        ("</harness:claude>", CLOSE),
        ("{{/harness}}", "{{/harness:NAME}}"),
        ("{% endharness %}", "{{/harness:NAME}}"),
        ("{{#harness:codex,pi}}", "{{#harness:codex}}{{#harness:pi}}"),
    ];
    let shop = shop(&World::new());
    shop.write(PROJECT, misses.map(|(written, _)| format!("Text {written}\n")).concat());
    for command in ["context validate", "sync", "sync --check"] {
        let said = shop.pan(command).ok().stdout;
        for (index, (written, right)) in misses.iter().enumerate() {
            let place = format!("project.md:{}: warning:", index + 1);
            let lines: Vec<_> = said.lines().filter(|line| line.contains(&place)).collect();
            assert_eq!(lines.len(), 1, "{written} in {said}");
            assert!(lines[0].ends_with(&format!("{written}; write {right}")), "{}", lines[0]);
        }
    }
}

#[test]
fn a_sync_names_the_near_miss_behind_an_error_and_those_of_the_global_layer() {
    let world = World::new();
    world.write(GLOBAL, format!("{{{{#claude}}}}\nText.\n{CLOSE}\n"));
    world.pan("sync").fails("global.md:3: ").says("global.md:1: warning: this is not a tag");
}

#[test]
fn other_template_languages_raise_no_alarm() {
    let shop = shop(&World::new());
    let text = "{{#if claude}}{{#each harnesses}}{{harness}} {{pi}}{{/each}}{{else}}{{/if}}\n\
                {{#code}}{{/code}} {{#harnesses}}{{/harnesses}} {{> claude}} {{! claude }} {{{codex}}}\n\
                {% if harness == 'claude' %}{{ harness.pi }}{{ harness | upper }}{% endif %} {# claude #}\n\
                {{ .Harness }} {{- if eq .Harness \"pi\" }}{{ end -}} {{/* claude */}} {{ harness_name }}\n\
                ${{ matrix.harness }} ${#pi} ${harness:-claude} {harness: claude} {\"harness\":\"pi\"}\n\
                <Run with={{harness: 'claude'}} /> fn f<harness>() [claude] é{é\n\
                ## Claude {#claude}\n";
    shop.write(PROJECT, text);
    shop.pan("context validate").ok().never_says("warning");
    shop.pan("sync").ok().never_says("warning");
}

#[test]
fn validate_says_what_to_write_for_a_relative_link_or_an_import() {
    let shop = shop(&World::new());
    shop.write("shop/.overdeck/context/style.md", "Style.\n");
    shop.write("shop/docs/the api.md", "API.\n");
    shop.write("shop/package.json", "{}\n");
    let cases = [
        ("[a](style.md)", "write .overdeck/context/style.md"),
        ("![a](../../docs/the%20api.md#top)", "write docs/the%20api.md#top"),
        ("[a][ref]", "write README.md"),
        ("<a href=\"./style.md\">a</a>", "write .overdeck/context/style.md"),
        ("[a](missing.md)", "such as .overdeck/context/missing.md"),
        ("Follow @style.md.", "Read `.overdeck/context/style.md`"),
        ("@../../README.md", "Read `README.md`"),
        ("See @package.json", "Read `package.json`"),
        ("@~/my_notes.md", "Read `~/my_notes.md`"),
    ];
    let text = cases.map(|(written, _)| format!("{written}\n")).concat();
    shop.write(PROJECT, format!("{text}\n[ref]: ../../README.md\n"));
    let report = shop.pan("context validate --json").ok().json();
    let faults = report[0]["faults"].as_array().unwrap();
    assert_eq!(faults.len(), cases.len(), "{report}");
    for (index, (fault, (_, advice))) in faults.iter().zip(cases).enumerate() {
        assert_eq!(fault["line"], index + 1);
        assert!(fault["message"].as_str().unwrap().ends_with(advice), "{fault}");
    }

    shop.write(GLOBAL, "[a](style.md)\n");
    shop.pan("context validate").ok().says(&format!("write {}", shop.path(".overdeck/context/style.md")));
}

#[test]
fn links_that_work_and_other_at_signs_raise_no_alarm() {
    let shop = shop(&World::new());
    shop.write("shop/.overdeck/context/style.md", "Style.\n");
    let text = "[a](README.md) [b](.overdeck/context/style.md) [c](#top) [d](https://h/x.md) <me@h.md>\n\
                me@style.md, @types/node, @alice, @ and `@style.md`. Read `.overdeck/context/style.md`\n\n\
                ```\n@style.md [a](style.md)\n```\n";
    shop.write(PROJECT, text);
    shop.pan("context validate").ok().says("project.md: ok");
}
