//! State that outlasts crowds, crashes, full disks and bad input.

#[path = "../support/mod.rs"]
mod support;

mod kit;

mod clean_up;
mod crowds;
mod damage;
mod faults;
mod hostile_packs;
mod hostile_projects;
mod interrupts;
mod oversized;
mod properties;
mod unreadable;
mod unwritable;
