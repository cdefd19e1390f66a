//! Ctrl-C, which the terminal sends to `pan` and its git alike.

use crate::support::{PAN, World};

#[test]
fn ctrl_c_during_add_trusts_nothing_and_the_next_try_works() {
    for step in ["init", "fetch", "update-ref", "ls-tree", "cat-file"] {
        let world = World::new();
        let repo = world.repo("repos/tools");
        repo.skill("lint").commit();
        // `capped` gives pan a process group of its own, as a shell does. A git that outlives the
        // signal keeps pan waiting, so the signal is all that can end it.
        let wait_for_the_end = "trap '' INT; kill -INT 0; while kill -0 $PPID; do sleep 0.05; done";
        let interrupted = world.with_git_diverted(step, wait_for_the_end);
        let add = || interrupted.capped(PAN, "skills pack add repos/tools --yes").exits(130);

        add().warns("interrupted").never_says("Trusted");
        assert!(!world.exists(".overdeck/config.yaml"), "{step}");
        world.pan("skills pack gc").ok();
        assert_eq!(world.list(".overdeck/packs"), [""; 0], "{step}");

        add();
        repo.add("tools").ok();
        assert_eq!(world.mounted("--pack tools"), ["tools/lint"]);
    }
}
