//! The list of commands in `pan -h`, under headings.

use std::fmt::Write;

use clap::Command;

use crate::wrap;

/// In order. A command that is missing here comes with those for setting up.
const HEADINGS: [(&str, &[&str]); 4] = [
    (
        "Commands",
        &[
            "try", "add", "list", "update", "rollback", "remove", "allow", "on", "off", "status", "export",
            "import",
        ],
    ),
    ("Going further", &["show", "edit", "option", "vendor", "group", "adopt", "dashboard"]),
    (SETTING_UP, &["install", "doctor"]),
    ("Overdeck's interface", &["skills", "context", "sync"]),
];
const SETTING_UP: &str = "Setting up";

const EXAMPLES: &str = "\
Examples:
  pan try obra/superpowers    Start your agent with it, for this run
  pan add obra/superpowers    Keep it, in this project only
  pan update                  See what is new in it, and take that";

/// clap has headings for flags, and none for commands.
pub fn with_headings(pan: Command) -> Command {
    let is_placed = |name: &str| HEADINGS.iter().any(|(_, names)| names.contains(&name));
    let width = pan.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or_default();
    let (header, literal) = (*pan.get_styles().get_header(), *pan.get_styles().get_literal());

    let mut sections = String::new();
    for (heading, names) in HEADINGS {
        let _ = writeln!(sections, "{header}{heading}:{header:#}");
        let others = pan.get_subcommands().filter(|it| heading == SETTING_UP && !is_placed(it.get_name()));
        for command in names.iter().filter_map(|name| pan.find_subcommand(name)).chain(others) {
            let (name, about) = (command.get_name(), command.get_about().unwrap_or_default().to_string());
            let lines = wrap::lines(&about, wrap::layout_columns() - width - 4).join(&format!(
                "\n{:1$}",
                "",
                width + 4
            ));
            let _ = writeln!(sections, "  {literal}{name:<width$}{literal:#}  {lines}");
        }
        sections.push('\n');
    }

    let options = format!("{header}Options:{header:#}\n{{options}}");
    pan.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{sections}{options}{{after-help}}"
    ))
    .after_help(EXAMPLES)
}
