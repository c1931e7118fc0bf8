//! This module writes a shard as a line of JSON, and reads it back. The checksum covers the contents and not their
//! spelling, so a change of white space does no harm.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::contents::{Shard, ShardContents, ShardWork};
use crate::checkpoint::digest;
use crate::error::{Error, Result};
use crate::platform::MOST_BITS;

const FORMAT: &str = "rowsweep shard";

/// Version 2 has the split of a torus at its seam, and version 3 weights. A shard is written in the lowest version that holds it,
/// so that as many releases as possible read it.
const VERSION: u64 = 3;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Serialize, Deserialize)]
struct Envelope<C> {
    format: String,
    version: u64,
    contents: C,
    checksum: String,
}

fn checksum(contents: &ShardContents) -> String {
    digest(serde_json::to_vec(contents).expect("a shard holds only numbers, texts and lists"))
}

fn damaged(name: &str, why: impl fmt::Display) -> Error {
    Error::bad_input(format!(
        "{name} is damaged, or is no shard file ({why}): copy it again, or compute that shard again"
    ))
}

impl Shard {
    /// Reads a shard file. Errors about the shard name its path.
    ///
    /// # Errors
    /// If the file cannot be read, is damaged, or is from a later release.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let unreadable = |error| Error::bad_input(format!("cannot read the shard {name}: {error}"));
        let mut reader = BufReader::new(File::open(path).map_err(unreadable)?);
        if reader.fill_buf().map_err(unreadable)?.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            reader.consume(BYTE_ORDER_MARK.len());
        }
        Ok(Self { contents: open(serde_json::from_reader(reader), &name)?, path: Some(name) })
    }
}

/// Returns the contents of a parsed file, once its format, version and checksum hold. `name` stands for it in errors.
fn open(parsed: serde_json::Result<Envelope<Value>>, name: &str) -> Result<ShardContents> {
    let envelope = parsed.map_err(|error| damaged(name, error))?;
    if envelope.format != FORMAT || envelope.version == 0 {
        return Err(damaged(name, "its format is unknown"));
    }
    if envelope.version > VERSION {
        return Err(Error::bad_input(format!(
            "{name} has format version {}, and this release reads up to {VERSION}: merge with the release that wrote it",
            envelope.version
        )));
    }
    let contents: ShardContents = serde_json::from_value(envelope.contents).map_err(|error| damaged(name, error))?;
    let is_sound =
        (1..=contents.parts).contains(&contents.part) && contents.bits <= 2 * MOST_BITS && contents.modulus != Some(0);
    if is_sound && checksum(&contents) == envelope.checksum {
        Ok(contents)
    } else {
        Err(damaged(name, "its checksum is wrong"))
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = serde_json::from_str(text.trim_start_matches(BYTE_ORDER_MARK));
        Ok(Self { path: None, contents: open(parsed, "the shard")? })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let contents = &self.contents;
        let version = match contents.work {
            ShardWork::Residues(_) | ShardWork::Points { .. } => 1,
            ShardWork::Seam { .. } => 2,
            ShardWork::Weighted { .. } => VERSION,
        };
        let envelope = Envelope { format: FORMAT.to_owned(), version, contents, checksum: checksum(contents) };
        f.write_str(&serde_json::to_string(&envelope).map_err(|_| fmt::Error)?)
    }
}
