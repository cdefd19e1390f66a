//! Deft, SageOx, gstack and `pan doctor`, against stand-ins that follow those tools' contracts.

#[path = "../support/mod.rs"]
mod support;

mod deft;
mod doctor;
mod everyday;
mod fakes;
mod gstack;
mod real;
mod sageox;
