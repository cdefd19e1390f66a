//! Becoming the harness.

use std::ffi::{CString, OsStr, OsString, c_int};
use std::io::Write;
use std::path::Path;

use nix::errno::Errno;
use pan_config::launch::Plan;
use pan_config::names::without_typed_secrets;
use pan_config::text::printable;

use crate::environment::set_variable;
use crate::invocation::Invocation;
use crate::lineage::{self, Lineage};
use crate::program::{Failure, Program};
use crate::sigchld;

/// As `env` exits when it fails by itself.
pub const REFUSED: c_int = 125;

/// Returns only if the harness cannot be started at all.
pub fn start(invocation: &Invocation, program: &Program, lineage: Lineage, plan: &Plan) -> Failure {
    plan.journal.notices.iter().for_each(|notice| say(&format!("[launcher] {notice}")));
    plan.journal.warnings.iter().for_each(|warning| warn(warning));
    plan.unset.iter().for_each(|name| set_variable(name, None));
    let is_extended = plan.args != invocation.args;
    let is_marked = is_extended || !plan.env.is_empty() || lineage.is_complete || program.may_lead_back();
    let marker = is_marked.then(|| lineage.pass_on(invocation, program.path.clone(), plan));
    set_variable(lineage::VARIABLE, marker.as_deref());
    let inherited: Vec<_> = plan.env.keys().map(|name| (name, std::env::var(name).ok())).collect();
    plan.env.iter().for_each(|(name, value)| set_variable(name, Some(value)));

    let cause = replace_process(&program.path, &invocation.command, &plan.args);
    if cause != Errno::E2BIG || !is_marked {
        return Failure::to_run(&program.path, cause);
    }

    // Each of our values fits. Only the system can tell that all of them together do not.
    let warning = "skill packs and context not applied: the command line would be too long";
    if invocation.options.strict {
        let message = format!("{warning}; nothing was started, since this launch is strict");
        return Failure { status: REFUSED, message };
    }
    warn(warning);
    for (name, value) in inherited {
        // The agent's home is the user's choice, and no addition of ours.
        if !is_private_home(invocation, name) {
            set_variable(name, value.as_deref());
        }
    }
    set_variable(lineage::VARIABLE, None);
    if program.may_lead_back() {
        set_variable("PAN_LAUNCH", Some("off"));
    }
    Failure::to_run(&program.path, replace_process(&program.path, &invocation.command, &invocation.args))
}

fn is_private_home(Invocation { options, .. }: &Invocation, variable: &str) -> bool {
    options.private_home.is_some() && options.harness.is_some_and(|it| it.facts().config_variable == variable)
}

/// Makes a bug of ours cost the additions, and not the launch.
pub fn survive_panics(invocation: &Invocation, program: &Program) {
    let (path, command, args) = (program.path.clone(), invocation.command.clone(), invocation.args.clone());
    std::panic::set_hook(Box::new(move |panic| {
        warn(&format!("nothing applied, because of a bug in pan-launch: {panic}"));
        // A wrapper that leads back to us would meet the same bug.
        set_variable("PAN_LAUNCH", Some("off"));
        replace_process(&path, &command, &args);
    }));
}

/// `Command::exec` would reset SIGPIPE and the signal mask.
fn replace_process(path: &Path, name: &OsStr, args: &[OsString]) -> Errno {
    sigchld::restore();
    let words = [path.as_os_str(), name].into_iter().chain(args.iter().map(OsString::as_os_str));
    match words.map(|word| CString::new(word.as_encoded_bytes())).collect::<Result<Vec<_>, _>>() {
        Ok(words) => {
            let Err(cause) = nix::unistd::execvp(&words[0], &words[1..]);
            cause
        }
        Err(_) => Errno::EINVAL,
    }
}

fn warn(warning: &str) {
    say(&format!("[launcher] WARNING: {warning}"));
}

/// One write, so that the lines of concurrent launches do not mix.
pub fn say(line: &str) {
    let _ = std::io::stderr().write_all(format!("{}\n", printable(&without_typed_secrets(line))).as_bytes());
}
