//! Claims about all inputs, tried on the same random ones at every run.

mod arguments;
#[path = "../../../pan-config/src/properties/for_all.rs"]
mod for_all;
mod guard;
mod resolver;

use for_all::for_all;
