//! The pages, in Chromium.

mod context;
mod driver;
mod skills;
