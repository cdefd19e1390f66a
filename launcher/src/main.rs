//! `pan-launch`: works out what is on for this directory, mounts it, and becomes the harness.

// Rust's usual start-up ignores SIGPIPE, and the harness must inherit what our caller chose.
#![no_main]

mod arguments;
mod dry_run;
mod environment;
mod exec;
mod harness;
mod invocation;
mod lineage;
mod plan;
mod probe;
mod program;
mod sigchld;

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

use invocation::Invocation;
use lineage::Lineage;
use plan::Plan;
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
    let invocation = Invocation::parse(argv);
    sigchld::take_over();
    let lineage = Lineage::of(&invocation);
    let program = Program::find(&invocation, &lineage);
    if invocation.options.dry_run {
        return dry_run::print(
            &invocation,
            &program,
            &Plan::new(&invocation, &lineage, program.as_ref().ok()),
        );
    }
    let failure = match program {
        Ok(program) => {
            exec::survive_panics(&invocation, &program);
            let plan = Plan::new(&invocation, &lineage, Some(&program));
            exec::start(&invocation, &program, lineage, &plan)
        }
        Err(failure) => failure,
    };
    exec::say(&format!("pan-launch: {}", failure.message));
    failure.status
}
