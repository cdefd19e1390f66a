//! Claims about all inputs of the parsers and editors, tried on the same random ones at every run.

mod documents;
mod for_all;
mod parsers;
mod regions;
mod texts;
mod yaml_edits;

use for_all::for_all;

use crate::context::region::{BEGIN, END};
