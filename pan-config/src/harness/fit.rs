//! Keeping each argument and variable of a launch within what the system can pass.

use super::draft::{Draft, MAX_ARGUMENT_BYTES};
use crate::model::{Journal, Mount, Unit};
use crate::text::{counted, first_few};

const TOO_LONG: &str = "an argument or a variable would be too long";

/// Runs `apply` with as many of the mount's plugins as there is room for, and names the others.
pub fn as_much_as_fits(draft: &mut Draft<'_>, apply: fn(&mut Draft<'_>, Option<&Mount>)) {
    let whole = draft.additions.mount.as_ref();
    let units = whole.map_or(&[][..], |mount| &mount.units);
    let mut kept = units.len();

    loop {
        let part = whole.filter(|_| kept > 0);
        let part = part.map(|mount| Mount { dir: mount.dir.clone(), units: units[..kept].to_vec() });
        match attempt(draft, |draft| apply(draft, part.as_ref())) {
            Ok(()) => break,
            Err(_) if kept == 0 => {
                draft.journal.warn(format!("skill packs and context not applied: {TOO_LONG}"));
                return;
            }
            // A value grows about evenly with the plugins.
            Err(longest) => kept = kept * MAX_ARGUMENT_BYTES / longest,
        }
    }

    if kept < units.len() {
        let names = first_few(units[kept..].iter().map(|Unit { name, .. }| name));
        let count = counted(units.len() - kept, "plugin");
        draft.journal.warn(format!("{count} not applied ({names}): {TOO_LONG}; turn some off"));
    }
}

/// Makes `change`, unless a value would be too long. Then the error is the length of the longest.
fn attempt(draft: &mut Draft<'_>, change: impl FnOnce(&mut Draft<'_>)) -> Result<(), usize> {
    let (args, env) = (draft.args.clone(), draft.env.clone());
    let Journal { warnings, writes, holds, .. } = &*draft.journal;
    let (warned, written, held) = (warnings.len(), writes.len(), holds.len());
    change(draft);

    // What the user passed has come this far, as it can on a system with other limits.
    let of_arguments = draft.args.iter().filter(|arg| arg.len() > MAX_ARGUMENT_BYTES && !args.contains(arg));
    let of_variables = draft.env.iter().map(|(name, value)| name.len() + "=".len() + value.len());
    let longest = of_arguments.map(|arg| arg.len()).chain(of_variables).max().unwrap_or(0);
    if longest <= MAX_ARGUMENT_BYTES {
        return Ok(());
    }

    *draft.args = args;
    *draft.env = env;
    draft.journal.warnings.truncate(warned);
    draft.journal.writes.truncate(written);
    draft.journal.holds.truncate(held);
    Err(longest)
}
