//! The README's first screen, with the real Claude Code.

#[path = "sdk.rs"]
mod sdk;

use crate::support::real::Real;

#[test]
#[ignore = "needs the real harnesses: run contrib/test"]
fn after_install_plain_claude_has_the_projects_pack() {
    let real = Real::new();
    real.pan("install").ok();
    real.pack("tools", &["lint"]);
    let shop = real.project("shop").with_path_first(".overdeck/bin");
    shop.pan("skills set --pack tools on --project .").ok();
    real.ask_plain(&shop, "claude", "hello").has("tools:lint: ABOUT-lint");
    real.ask_plain(&shop.at("elsewhere"), "claude", "hello").lacks("tools:lint");
}
