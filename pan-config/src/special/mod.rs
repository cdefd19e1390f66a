//! The three packs that need more than their skills mounted.

pub mod deft;
pub mod gstack;
pub mod sageox;
