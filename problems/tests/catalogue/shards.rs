//! Shards, and merging them.

use crate::common::{assert_refused, object, printed};
use itertools::Itertools;
use rowsweep::{Board, CellRule, Counter, ErrorKind, Orient, Query, Question, Rule, Shard};
use tempfile::{TempDir, tempdir};
use xxhash_rust::xxh3::xxh3_128;

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples");

/// The files `1`, `2` and so on, each computed with the next of the options.
fn shards(job: &str, parts: usize, options: &[&str]) -> TempDir {
    let folder = tempdir().unwrap();
    for (part, options) in (1..=parts).zip(options.iter().cycle()) {
        printed(&within(&folder, &format!("rowsweep {job} --shard {part}/{parts} {options} > {part}")));
    }
    folder
}

fn within(folder: &TempDir, line: &str) -> String {
    format!("cd '{}' && {line}", folder.path().display())
}

#[test]
fn shards_from_any_strategies_add_up() {
    let options = ["--strategy cells", "--strategy ranked --threads 1", "--strategy rows", "--strategy dense"];
    for job in [
        "count knights 5x40",
        "count knights 40x5 -k 30",
        "count kings 3x3 -k 99",
        "count dominoes 3x3",
        "table dominoes 3x3",
        "table dominoes 4x6",
        "table kings 0x4",
        "table knights 4x20",
        "table knights 4x20 --up-to 7",
        "table knights 4x20 --up-to 7 --mod 1000",
        "table knights 4x20 --mod 1e9+7",
        "table knights 4x20 --mod 2^61-1",
        "table knights 4x20 --mod 41",
        "table knights 4x20 --mod 43",
        "table knights 4x20 --mod 1",
        "table ising 3x4 --by up,broken",
        "table ising 4x4 --wrap x --by broken --mod 1e9",
        "table ising 3x4 -k up=5",
    ] {
        let answer = printed(&format!("rowsweep {job}"));
        for parts in [1, 3, 10] {
            let folder = shards(job, parts, &options);
            assert_eq!(printed(&within(&folder, "rowsweep merge *")), answer, "{job} in {parts}");
        }
    }
}

#[test]
fn grades_may_be_negative_or_far_apart() {
    let inputs = tempdir().unwrap();
    for grade in ["6 * v - 4", "v * 1000000000", "v * (1 + 1000000007 * x * y)"] {
        let path = inputs.path().join("a.toml");
        std::fs::write(&path, format!("forbid = '11'\n[grades]\ng = '{grade}'")).unwrap();
        let job = format!("table '{}' 3x4", path.display());
        assert_eq!(printed(&within(&shards(&job, 9, &[""]), "rowsweep merge *")), printed(&format!("rowsweep {job}")));
    }
}

#[test]
fn merge_prints_in_any_format() {
    let folder = shards("table kings 2x2", 2, &[""]);
    assert_eq!(printed(&within(&folder, "rowsweep merge 2 1 --format csv")), "pieces,count\n0,1\n1,4");
    let folder = shards("count moore-nim piles=4 stones=6", 2, &[""]);
    assert_eq!(object(&within(&folder, "rowsweep merge 2 1"))["count"], "36");
}

#[test]
fn merge_names_what_is_wrong() {
    let folder = shards("count knights 6x6", 3, &[""]);
    for (line, says) in [
        ("rowsweep merge 1 3", "missing from `count knights 6x6`: shard 2/3"),
        ("cp 2 again; rowsweep merge 1 2 3 again", "again is repeated"),
        ("rowsweep count kings 6x6 --shard 3/3 > x; rowsweep merge 1 2 x", "x is from another job"),
        ("rowsweep count knights 6x6 --shard 3/4 > x; rowsweep merge 1 2 x", "x is one of 4"),
        ("rowsweep count knights 6x6 --shard 3/1e18 > x; rowsweep merge x", "more"),
        ("sed 's/\"part\":3/\"part\":2/' 3 > x; rowsweep merge 1 x 3", "x is damaged"),
        ("head -c 100 3 > x; rowsweep merge 1 2 x", "x is damaged"),
        (": > x; rowsweep merge 1 2 x", "x is damaged"),
        ("sed 's/\"version\":1/\"version\":4/' 3 > x; rowsweep merge 1 2 x", "x has format version 4"),
        ("rowsweep merge 1 2 absent", "cannot read the shard absent"),
    ] {
        assert_refused(&within(&folder, line), 2, says);
    }
}

#[test]
fn a_copy_between_machines_is_no_damage() {
    let line = r"(printf '\xef\xbb\xbf'; sed 's/$/\r/' 1; printf '\r\n\r\n') > x; rowsweep merge x 2";
    assert_eq!(printed(&within(&shards("count knights 4x4", 2, &[""]), line)), "1365");
}

#[test]
fn some_jobs_cannot_be_split() {
    assert_refused("rowsweep count knights 4x4 --mod 7 --shard 1/2", 2, "a single residue");
    assert_refused("rowsweep max knights 4x4 --shard 1/2", 2, "--shard");
    for shard in ["0/2", "3/2", "1/0", "2", "a/b", "-1/2"] {
        assert_refused(&format!("rowsweep count knights 4x4 --shard={shard}"), 2, "I/N");
    }
}

#[test]
fn shards_of_version_1_merge_with_new_ones() {
    for (sample, job) in [("residues", "count knights 6x12"), ("points", "table ising 2x3 --by up,broken --mod 1e9")] {
        let (old, answer) = (format!("'{SAMPLES}/shards-1/{sample}'"), printed(&format!("rowsweep {job}")));
        assert_eq!(printed(&format!("rowsweep merge {old}-*")), answer);
        assert_eq!(printed(&format!("rowsweep merge {old}-1.json <(rowsweep {job} --shard 2/2)")), answer);
    }
}

#[test]
fn weighted_shards_of_version_3_merge_with_new_ones() {
    let (old, job) = (format!("'{SAMPLES}/shards-3/weighted'"), "table ising 3x4 --weight broken=-2/3");
    let answer = printed(&format!("rowsweep {job}"));
    assert_eq!(printed(&format!("rowsweep merge {old}-*")), answer);
    assert_eq!(printed(&format!("rowsweep merge {old}-1.json <(rowsweep {job} --shard 2/2)")), answer);
}

/// Changes one result of a shard by 1, and gives the file the checksum that goes with that.
fn falsified(shard: &Shard) -> Shard {
    let text = shard.to_string();
    let (opening, rest) = text.split_once(r#""contents":"#).unwrap();
    let mut contents = rest.split_once(r#","checksum""#).unwrap().0.to_owned();
    let last_digit = contents.rfind(|mark: char| mark.is_ascii_digit()).unwrap();
    let other = char::from(contents.as_bytes()[last_digit] ^ 1);
    contents.replace_range(last_digit..=last_digit, &other.to_string());
    format!(r#"{opening}"contents":{contents},"checksum":"{:032x}"}}"#, xxh3_128(contents.as_bytes())).parse().unwrap()
}

#[test]
fn a_wrong_number_under_a_sound_checksum_is_caught() {
    let counter = Counter::new(Rule::from(CellRule::new(2).forbid("11", Orient::All)).named("apart"));
    for (query, parts) in [(Query::new(), 2), (Query::new(), 9), (Query::new().modulo(1_000_000_007), 3)] {
        let shard = |part| counter.shard(Question::Table, &Board::new(5, 20), &query, part, parts).unwrap();
        let sound = (1..=parts).map(shard).collect_vec();
        assert_eq!(Shard::merge(&sound).unwrap().entries, counter.table(&Board::new(5, 20), &query).unwrap());
        for wrong in 0..sound.len() {
            let mut shards = sound.clone();
            shards[wrong] = falsified(&sound[wrong]);
            assert_eq!(Shard::merge(&shards).unwrap_err().kind(), ErrorKind::Failed);
        }
    }
}
