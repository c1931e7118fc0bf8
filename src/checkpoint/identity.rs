//! Names for work that stay the same from run to run, and from release to release.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

/// 32 hexadecimal digits that tell texts apart, short of a forgery.
pub(crate) fn digest(text: impl AsRef<[u8]>) -> String {
    format!("{:032x}", xxh3_128(text.as_ref()))
}

/// The job that a checkpoint or a shard belongs to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// For people. One job may have many, as one file has many paths.
    pub(crate) title: String,
    /// Of all that decides the answer.
    pub(crate) digest: String,
}

impl Identity {
    pub(crate) fn new(title: &str, meaning: &str) -> Self {
        Self { title: format!("{title:.300}"), digest: digest(meaning) }
    }

    /// How another job differs from this one, if it does.
    pub(crate) fn contrast(&self, other: &Self) -> Option<String> {
        (self.digest != other.digest).then(|| match self.title == other.title {
            true => format!("`{}` with another problem file, map or data", other.title),
            false => format!("`{}`, not `{}`", other.title, self.title),
        })
    }
}
