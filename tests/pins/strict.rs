//! Launches that would rather not start than start without a part.

use crate::support::World;

#[test]
fn a_strict_launch_says_why_and_starts_nothing() {
    let world = World::new();
    world.pack("tools", &["lint"]);
    world.pan("skills set --pack tools on").ok();
    assert_eq!(world.launch("--strict claude hello").ok().silently().args().last(), Some(&"hello"));

    world.run("rm", ["-r", ".overdeck/packs/tools"]).ok();
    let refused = [world.launch("--strict claude"), world.with_env("PAN_STRICT", 1).launch("claude")];
    for run in refused {
        assert_eq!(run.exits(125).warns("not cached; run pan skills pack sync tools").stdout, "");
    }
    world.launch("--strict --dry-run claude").exits(125).says("not cached");
    world.with_env("PAN_STRICT", 0).launch("claude").ok().warns("not cached");
}
