//! The commands of the special packs.

pub mod deft;
pub mod sageox;
