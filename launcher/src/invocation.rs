//! Our own command line.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use pan_config::harness::{Facts, Feature, Harness};
use pan_config::home::Home;
use pan_config::launch::Options;
use pan_config::sys::{files, programs};

pub struct Invocation {
    /// Its `harness` is filled in from the command's name.
    pub options: Options,
    /// We were started through a symlink that has a harness's name.
    pub as_shim: bool,
    /// The harness as it was named: a path, or a name to look up.
    pub command: OsString,
    pub args: Vec<OsString>,
}

impl Invocation {
    /// Exits for `--help`, `--version` and wrong flags.
    pub fn parse(mut argv: Vec<OsString>) -> Self {
        let shim = argv.first().and_then(|own| harness_named(own));
        // Building the parser takes a noticeable part of a launch, and most have no options.
        let has_no_options = argv.get(1).is_some_and(|first| !first.as_encoded_bytes().starts_with(b"-"));
        let mut options = match shim {
            Some(harness) => {
                // An editor that takes us for a wrapper names the program to start.
                if argv.get(1).is_some_and(|first| is_program_of(harness, Path::new(first))) {
                    argv.remove(0);
                } else {
                    argv[0] = harness.name().into();
                }
                Options { command: argv, harness: shim, ..Options::default() }
            }
            None if has_no_options => Options { command: argv.split_off(1), ..Options::default() },
            None => Options::parse_from(argv),
        };
        let mut args = std::mem::take(&mut options.command);
        let command = args.remove(0);
        options.harness = options.harness.or_else(|| harness_named(&command));
        let is_off = |value: OsString| {
            ["", "0", "off", "false", "no"].iter().any(|off| value.eq_ignore_ascii_case(off))
        };
        options.strict |= !std::env::var_os("PAN_STRICT").is_none_or(is_off);
        // An orchestrator may pass the same flags whichever harness it starts.
        let owner = options.harness.filter(|harness| harness.takes(Feature::PrivateHome));
        options.private_home =
            owner.zip(options.private_home).map(|(harness, dir)| private_home(harness, &dir));
        Self { options, as_shim: shim.is_some(), command, args }
    }
}

fn harness_named(command: &OsStr) -> Option<Harness> {
    Harness::named(Path::new(command).file_name()?.to_str()?)
}

/// Whether `path` is a copy of the harness, and not a prompt such as `/review` or some script's path.
fn is_program_of(harness: Harness, path: &Path) -> bool {
    if !path.is_absolute() || !path.is_file() || !programs::is_runnable(path) {
        return false;
    }
    let name = harness.name();
    // Claude Code's installer names each binary after its version.
    let is_installed_version = path.parent().is_some_and(|dir| dir.ends_with(format!("{name}/versions")));
    if path.ends_with(name) || path.ends_with(format!("{name}.exe")) || is_installed_version {
        return true;
    }
    let mut on_path = programs::find_all(name).filter(|file| !programs::is_shim(file));
    on_path.any(|file| files::identity(file) == files::identity(path))
}

fn private_home(harness: Harness, typed: &camino::Utf8Path) -> camino::Utf8PathBuf {
    let Ok(home) = Home::from_env() else { return typed.to_owned() };
    let dir = home.expand(typed.as_str());
    let dir = camino::absolute_utf8(&dir).unwrap_or(dir);
    if files::real_path(&dir) == files::real_path(&harness.default_dir(&home)) {
        let Facts { title, default_dir, .. } = harness.facts();
        let message = format!(
            "--codex-home must be an agent's private directory: packs in ~/{default_dir} would reach every \
             {title}. Leave the option out to use your own home."
        );
        Options::command().error(ErrorKind::ValueValidation, message).exit();
    }
    dir
}
