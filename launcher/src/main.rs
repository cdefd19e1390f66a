//! `pan-launch`: works out what is on for this directory, mounts it, and becomes the harness.

// Rust's usual start-up ignores SIGPIPE, and the harness must inherit what our caller chose.
#![no_main]

mod dry_run;
mod environment;
mod exec;
mod invocation;
mod lineage;
mod program;
mod sigchld;

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use environment::set_variable;
use exec::REFUSED;
use invocation::Invocation;
use lineage::Lineage;
use pan_config::bridge;
use pan_config::error::one_line;
use pan_config::home::BRIDGE;
use pan_config::launch::Plan;
use program::Program;

// With the unwinder linked in, the loader has one shared library less to find, map and start.
#[cfg(all(target_os = "linux", target_env = "gnu", not(target_feature = "crt-static")))]
#[link(name = "gcc_eh", kind = "static")]
unsafe extern "C" {}

#[unsafe(no_mangle)]
extern "C" fn main(argc: c_int, argv: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `argc` pointers to terminated strings.
    let word = |index| unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes();
    run((0..argc as usize).map(|index| OsStr::from_bytes(word(index)).to_owned()).collect())
}

fn run(argv: Vec<OsString>) -> c_int {
    if argv.first().is_some_and(|own| Path::new(own).ends_with(BRIDGE)) {
        return bridge::run(&argv[1..]).unwrap_or_else(|error| {
            exec::say(&format!("{BRIDGE}: {}", one_line(&error)));
            1
        });
    }

    let invocation = Invocation::parse(argv);
    sigchld::take_over();
    let lineage = Lineage::of(&invocation);
    let program = Program::find(&invocation, &lineage);
    if invocation.options.dry_run {
        let plan = plan(&invocation, &lineage, program.as_ref().ok());
        let status = dry_run::print(&invocation, &program, &plan);
        return if is_refused(&invocation, &plan) { REFUSED } else { status };
    }
    let failure = match program {
        Ok(program) => {
            if !invocation.options.strict {
                exec::survive_panics(&invocation, &program);
            }
            let plan = plan(&invocation, &lineage, Some(&program));
            if is_refused(&invocation, &plan) {
                plan.journal.warnings.iter().for_each(|warning| exec::say(&format!("pan-launch: {warning}")));
                exec::say("pan-launch: nothing was started, since this launch is strict");
                return REFUSED;
            }
            exec::start(&invocation, &program, lineage, &plan)
        }
        Err(failure) => failure,
    };
    exec::say(&format!("pan-launch: {}", failure.message));
    failure.status
}

fn is_refused(invocation: &Invocation, plan: &Plan) -> bool {
    invocation.options.strict && !plan.journal.warnings.is_empty()
}

fn plan(invocation: &Invocation, lineage: &Lineage, program: Option<&Program>) -> Plan {
    let Invocation { options, command, args, .. } = invocation;
    if !lineage.is_complete {
        lineage.leftovers().for_each(|(name, before)| set_variable(&name, before.as_deref()));
    }
    if std::env::var_os("PAN_LAUNCH").is_some_and(|value| value.eq_ignore_ascii_case("off")) {
        return Plan::untouched(args, "PAN_LAUNCH is off");
    }
    if lineage.is_complete {
        return Plan::untouched(args, "this launch has been through pan-launch already");
    }
    Plan::new(options, command, args, program.map(|program| program.path.as_path()))
}
