//! `pan dashboard`, over HTTP and in a real browser.

#![cfg(feature = "dashboard")]

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod browser;
mod calls;
mod command;
mod faults;
mod fixtures;
mod http;
mod rows;
mod running;
mod safety;
