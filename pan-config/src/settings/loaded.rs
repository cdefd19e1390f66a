//! The settings files, each read once.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use camino::{Utf8Path, Utf8PathBuf};

use crate::home::Home;

/// A file is read when it is first asked for, so a broken one stops only what needs it.
///
/// The module of each file adds the methods that read and edit it. An edit reads the file again under
/// its lock, and leaves here what it wrote.
pub struct Settings {
    pub home: Home,
    loaded: RefCell<HashMap<Key, Rc<dyn Any>>>,
}

/// A file, and what it was read as.
type Key = (Utf8PathBuf, TypeId);

impl Settings {
    pub fn of(home: Home) -> Self {
        Self { home, loaded: RefCell::default() }
    }

    /// For whoever has just taken a lock, whose last holder may have changed any file.
    pub fn forget(&self) {
        self.loaded.take();
    }

    pub(super) fn once<T: 'static>(
        &self,
        path: &Utf8Path,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<Rc<T>> {
        let known = self.loaded.borrow().get(&key::<T>(path)).cloned();
        match known.and_then(|known| known.downcast().ok()) {
            Some(known) => Ok(known),
            None => Ok(self.keep(path, read()?)),
        }
    }

    pub(super) fn keep<T: 'static>(&self, path: &Utf8Path, content: T) -> Rc<T> {
        let content = Rc::new(content);
        self.loaded.borrow_mut().insert(key::<T>(path), content.clone());
        content
    }
}

fn key<T: 'static>(path: &Utf8Path) -> Key {
    (path.to_owned(), TypeId::of::<T>())
}
