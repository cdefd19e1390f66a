//! Running a program that cannot read one file or directory, even as root.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use super::{Run, World};

impl World {
    /// Runs `program` with the words of `line`, while nobody has any permission for `path`.
    pub fn denied(&self, path: &str, program: &str, line: &str) -> Run {
        let path = self.path(path);
        let before = fs::metadata(&path).unwrap().permissions();
        let mut command = self.command(program);
        // SAFETY: only system calls, and no allocation.
        unsafe { command.args(line.split_whitespace()).pre_exec(obey_permissions) };

        fs::set_permissions(&path, Permissions::from_mode(0o000)).unwrap();
        let run = Run::of(&mut command);
        fs::set_permissions(&path, before).unwrap_or_else(|error| panic!("{line} took {path}: {error}"));
        run
    }
}

/// Gives up root's right to read anything. For other users the calls fail, and are not needed.
fn obey_permissions() -> std::io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        const CAP_DAC_OVERRIDE: std::ffi::c_ulong = 1;
        const CAP_DAC_READ_SEARCH: std::ffi::c_ulong = 2;
        for capability in [CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH] {
            // SAFETY: this form of prctl takes no pointers.
            unsafe { nix::libc::prctl(nix::libc::PR_CAPBSET_DROP, capability) };
        }
    }
    Ok(())
}
