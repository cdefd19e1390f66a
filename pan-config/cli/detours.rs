//! What people type because another tool has it, and the command that they mean.

use std::ffi::OsString;

use pan_config::error::problem;
use pan_config::names::SourceUrl;
use pan_config::text::shell_word;

/// The words that were typed, and what to run. `{}` stands for the word that follows them.
const DETOURS: &[(&[&str], &str)] = &[
    (
        &[
            "install",
            "use",
            "get",
            "skills add",
            "skills install",
            "plugin add",
            "plugin install",
            "pack add",
        ],
        "pan add {} keeps a pack in this project, and pan try {} starts it once",
    ),
    (&["run", "skills try"], "use pan try {}"),
    (&["enable", "skills enable", "skills on"], "use pan on {}"),
    (&["disable", "skills disable", "skills off"], "use pan off {}"),
    (
        &["uninstall", "rm", "delete", "skills remove", "pack remove", "plugin remove", "plugin uninstall"],
        "use pan remove {}",
    ),
    (&["upgrade", "skills update", "pack update", "plugin update"], "use pan update {}"),
    (&["share"], "use pan export"),
    (&["outdated"], "use pan update --check"),
    (&["ls", "search", "pack list", "plugin list"], "use pan list, or pan show SOURCE for a repository"),
    (&["skills show", "info"], "use pan show {}"),
];

/// For a command line that could not be parsed.
pub fn explain(args: &[OsString]) -> Option<anyhow::Error> {
    let words: Vec<_> =
        args.iter().filter_map(|arg| arg.to_str()).filter(|word| !word.starts_with('-')).collect();
    let mut all = DETOURS.iter().flat_map(|(typed, advice)| typed.iter().map(move |typed| (typed, advice)));
    all.find_map(|(typed, advice)| {
        let rest = words.strip_prefix(&typed.split(' ').collect::<Vec<_>>()[..])?;
        let is_a_command = ["install", "uninstall"].contains(typed);
        let next = rest
            .first()
            .map(|word| SourceUrl::from(*word).to_string())
            .or((!is_a_command).then(|| "NAME".into()))?;
        let message = if is_a_command {
            format!("pan {typed} is about the shims, and takes no pack")
        } else {
            format!("there is no pan {typed}")
        };
        Some(problem(message, advice.replace("{}", &shell_word(&next))))
    })
}
