//! The pages, in Chromium, and where it matters most in Firefox too.

mod commands;
mod context;
mod drafts;
mod editor;
mod engines;
mod notices;
mod overview;
mod page;
mod rows;
mod saving;
mod skills;
mod switches;

const GLOBAL: &str = ".overdeck/context/global.md";
const NAMES: &str = ".skill .name button";

/// Makes a test of `$test(engine)` for each engine.
macro_rules! in_both_browsers {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use crate::browser::engines::Engine;

            #[test]
            #[ignore = "needs chromium and chromedriver: run contrib/test"]
            fn chromium() {
                super::$test(Engine::Chromium);
            }

            #[test]
            #[ignore = "needs firefox-esr: run contrib/test"]
            fn firefox() {
                super::$test(Engine::Firefox);
            }
        }
    )+};
}
use in_both_browsers;
