//! What users stored with a release, and the samples of their seeds, in every later one.
//!
//! The command of release 0.1.0 wrote the files in `samples/release-0.1.0`. Never write them again: a failure here means
//! that users would lose work. Each folder in `checkpoints` has the `command` that was killed or ran to its end, and the
//! `output` of a whole run. In the transcripts, a line that starts with `$` is followed by its output.
#![cfg(unix)]

use std::{fs, path::Path};

use crate::common::{printed, shell};
use serde_json::{Value, json};
use tempfile::tempdir;
use xxhash_rust::xxh3::xxh3_128;

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/release-0.1.0");
const LEDGER: &str = "rowsweep.ledger";
const CHECKSUM_BYTES: usize = 16;

/// Passes beyond these differ from the others only in their prime or point.
const MOST_PLANTED_PASSES: usize = 8;

fn among_inputs(line: &str) -> String {
    format!("cd '{RELEASE}/inputs' && {line}")
}

/// A file of a checkpoint, without its checksum.
#[derive(Clone)]
struct Stored {
    name: String,
    header: Value,
    body: Vec<u8>,
}

impl Stored {
    fn read(folder: &Path, name: &str) -> Self {
        let bytes = fs::read(folder.join(name)).unwrap();
        let mut parts = bytes[..bytes.len() - CHECKSUM_BYTES].splitn(3, |&byte| byte == b'\n').skip(1);
        let header = serde_json::from_slice(parts.next().unwrap()).unwrap();
        Self { name: name.to_owned(), header, body: parts.next().unwrap().to_vec() }
    }

    fn write(&self, folder: &Path) {
        let mut bytes = [format!("rowsweep checkpoint 1\n{}\n", self.header).as_bytes(), &self.body].concat();
        bytes.extend(xxh3_128(&bytes).to_be_bytes());
        fs::write(folder.join(&self.name), bytes).unwrap();
    }
}

/// A copy of a file for each piece of work in it, with wrong numbers in that piece, and the piece's name.
fn forgeries(file: &Stored) -> Vec<(String, Stored)> {
    // A trace keeps no vector, but only the number of its finished batches and their sum.
    if file.name != LEDGER && file.body.is_empty() {
        let mut forged = file.clone();
        forged.header["contents"][1] = json!("00000000");
        return vec![(file.name.clone(), forged)];
    }
    if file.name != LEDGER {
        return vec![(file.name.clone(), Stored { body: vec![0; file.body.len()], ..file.clone() })];
    }
    let keys = |section: &str| file.header["contents"][section].as_object().unwrap().keys();
    let forge = |section: &str, key: &str, spoil: fn(&mut Value)| {
        let mut forged = file.clone();
        spoil(&mut forged.header["contents"][section][key]);
        (format!("{key} of the {section}"), forged)
    };
    let zero = |words: &mut Value| *words = json!("0".repeat(words.as_str().unwrap().len()));
    let raise = |answer: &mut Value| {
        for entry in answer["terms"].as_array_mut().unwrap().iter_mut().flat_map(|term| term.as_array_mut().unwrap()) {
            let grades = entry[0].as_array().unwrap().iter().map(|grade| grade.as_i64().unwrap() + 1);
            *entry = json!([grades.collect::<Vec<_>>(), format!("{}01", entry[1].as_str().unwrap())]);
        }
    };
    let passes = keys("passes").take(MOST_PLANTED_PASSES).map(|key| forge("passes", key, zero));
    passes.chain(keys("answers").map(|key| forge("answers", key, raise))).collect()
}

/// Work that is silently redone gives the right answer too. So each piece is also made wrong, which must show in the answer.
fn assert_work_is_used(prefix: &str) {
    assert_work_is_used_in(&format!("{RELEASE}/checkpoints"), prefix);
}

fn assert_work_is_used_in(folder: &str, prefix: &str) {
    let samples = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
    let samples: Vec<_> = samples.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).collect();
    assert!(!samples.is_empty());
    for sample in samples.iter().map(fs::DirEntry::path) {
        let [command, output] = ["command", "output"].map(|name| fs::read_to_string(sample.join(name)).unwrap());
        let names = fs::read_dir(&sample).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let names: Vec<_> = names.filter(|name| name.starts_with("rowsweep.")).collect();
        let resume = |forged: Option<&Stored>| {
            let folder = tempdir().unwrap();
            for name in &names {
                fs::copy(sample.join(name), folder.path().join(name)).unwrap();
            }
            forged.inspect(|file| file.write(folder.path()));
            let line = format!("rowsweep {} --checkpoint '{}'", command.trim_end(), folder.path().display());
            let outcome = shell(&among_inputs(&line));
            let has_no_remark = outcome.stderr.starts_with("resuming") && outcome.stderr.lines().count() == 1;
            assert!(outcome.status == Some(0) && has_no_remark, "{line}\n{}", outcome.stderr);
            outcome.stdout
        };
        assert_eq!(resume(None), output, "{command}");
        let forgeries: Vec<_> = names.iter().flat_map(|name| forgeries(&Stored::read(&sample, name))).collect();
        assert!(!forgeries.is_empty(), "{} holds no work", sample.display());
        for (piece, forged) in forgeries {
            assert_ne!(resume(Some(&forged)), output, "{}: {piece} is not used", sample.display());
        }
    }
}

#[test]
fn finished_answers_are_used() {
    assert_work_is_used("answer-");
}

/// The hashes of layouts take in machine words as they lie in memory.
#[cfg(all(target_endian = "little", target_pointer_width = "64"))]
mod passes_and_vectors_are_used {
    use super::{assert_work_is_used, assert_work_is_used_in};

    /// Release 0.1.0 had no limbs, so these samples have a folder of their own. Never write them again either.
    #[test]
    fn in_limbs() {
        assert_work_is_used_in(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/limbs-1"), "");
    }

    /// These also pin the order that is found for a graph.
    #[test]
    fn on_other_boards() {
        assert_work_is_used_in(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/boards-1/checkpoints"), "");
    }

    /// These also pin the orbits of a quotient and of a seam, and the names that merged values get.
    #[test]
    fn with_symmetries() {
        assert_work_is_used_in(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/symmetry-1/checkpoints"), "");
    }

    /// Work that was begun with no values merged must go on in that way.
    #[test]
    fn with_values_kept_apart() {
        assert_work_is_used_in(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/symmetry-1/apart"), "");
    }

    #[test]
    fn by_cells() {
        assert_work_is_used("cells-");
    }

    #[test]
    fn by_rows() {
        assert_work_is_used("rows-");
    }

    #[test]
    fn by_dense() {
        assert_work_is_used("dense-");
    }

    #[test]
    fn by_ranked() {
        assert_work_is_used("ranked-");
    }
}

fn assert_transcript_holds(name: &str) {
    let transcript = format!("\n{}", fs::read_to_string(format!("{RELEASE}/{name}")).unwrap());
    let runs: Vec<_> = transcript.split("\n$ ").skip(1).map(|run| run.split_once('\n').unwrap()).collect();
    assert!(!runs.is_empty());
    for (line, output) in runs {
        assert_eq!(printed(&among_inputs(line)), output.trim_end(), "{line}");
    }
}

#[test]
fn shards_merge_with_new_ones() {
    assert_transcript_holds("merges.txt");
    assert_transcript_holds("../symmetry-1/merges.txt");
}

#[test]
fn seeds_give_the_same_samples() {
    assert_transcript_holds("seeds.txt");
    assert_transcript_holds("../boards-1/seeds.txt");
    assert_transcript_holds("../symmetry-1/seeds.txt");
}
