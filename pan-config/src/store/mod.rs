//! Packs on disk: from a cached commit, through its survey, to a mount.

pub(crate) mod added;
pub(crate) mod assemble;
mod cache;
mod carried;
pub(crate) mod catalog;
pub mod changes;
mod code;
pub mod consent;
mod contents;
mod discover;
pub mod edited;
mod folder;
mod format_1;
mod format_2;
pub(crate) mod glance;
pub mod group;
mod inspect;
pub mod known;
mod lacks;
mod layouts;
pub mod license;
mod license_text;
pub mod lint;
mod manifest;
pub(crate) mod marketplace;
pub(crate) mod mount;
mod mounted;
mod omissions;
pub mod packages;
pub(crate) mod plugin;
pub mod plugin_data;
mod quota;
pub mod reach;
mod read;
mod scripts;
mod spelling;
mod survey;
pub mod targets;
pub(crate) mod unit;

pub(crate) mod vendor;

pub use cache::Cached;
pub use contents::Contents;
pub(crate) use plugin::user_config::texts as option_texts;
