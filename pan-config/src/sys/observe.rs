//! Reads that take a failure for absence. Each user is to move to [`super::disk`] and [`super::env`].

use std::fs::FileType;

use camino::{Utf8Path, Utf8PathBuf};

use super::disk::{self, Status};
pub use super::env::{now, variable, variable_os};

pub trait Observe {
    fn status(&self) -> Status;
    fn link_status(&self) -> Status;
    fn try_link_target(&self) -> std::io::Result<Option<Utf8PathBuf>>;
    fn link_target(&self) -> Option<Utf8PathBuf> {
        self.try_link_target().ok().flatten()
    }
    fn real(&self) -> Option<Utf8PathBuf>;
    fn entries(&self) -> Vec<(String, FileType)>;
}

impl Observe for Utf8Path {
    fn status(&self) -> Status {
        disk::status(self).unwrap_or_default()
    }

    fn link_status(&self) -> Status {
        disk::link_status(self).unwrap_or_default()
    }

    fn try_link_target(&self) -> std::io::Result<Option<Utf8PathBuf>> {
        disk::link_target(self)
    }

    fn real(&self) -> Option<Utf8PathBuf> {
        disk::real(self).unwrap_or_default()
    }

    fn entries(&self) -> Vec<(String, FileType)> {
        disk::entries(self).unwrap_or_default()
    }
}
