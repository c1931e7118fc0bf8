//! A request names its maps and grids by words. This module finds the text that such a word stands for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::error::Result;
use crate::model::SheetText;
use crate::platform::lock;

/// The word for standard input.
pub(super) const STANDARD_INPUT: &str = "-";

#[derive(Debug, Clone, Default)]
pub(super) struct Files {
    /// The folder that paths are relative to. It is empty for the current directory.
    pub(super) folder: PathBuf,
    /// The texts that stand in for files, by path.
    pub(super) held: BTreeMap<String, Arc<str>>,
    /// A request may put its board together several times, and a pipe can be read only once. So what was read from
    /// anything but a regular file is kept.
    piped: Arc<Mutex<BTreeMap<String, Arc<SheetText<'static>>>>>,
}

impl Files {
    /// Returns the path that a word names, if nothing is there.
    pub(super) fn missing(&self, word: &str) -> Option<PathBuf> {
        let is_path = word != STANDARD_INPUT && !self.held.contains_key(word);
        Some(self.folder.join(word)).filter(|path| is_path && matches!(path.try_exists(), Ok(false)))
    }

    pub(super) fn open(&self, word: &str) -> Result<Arc<SheetText<'_>>> {
        let path = self.folder.join(word);
        if let Some(text) = self.held.get(word) {
            return Ok(SheetText::new(&path.display().to_string(), text).into());
        }
        if word != STANDARD_INPUT && path.is_file() {
            return SheetText::open(&path).map(Arc::new);
        }
        let mut piped = lock(&self.piped);
        if !piped.contains_key(word) {
            let sheet = if word == STANDARD_INPUT { SheetText::from_standard_input() } else { SheetText::open(&path) };
            piped.insert(word.to_owned(), sheet?.into());
        }
        Ok(piped[word].clone())
    }
}
