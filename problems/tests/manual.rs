//! Runs the console examples of the manual, and compares their output.

use std::{env, fs, path::Path};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn the_console_examples_are_true() {
    // A reader types them at the root of the repository.
    env::set_current_dir(ROOT).unwrap();
    trycmd::TestCases::new().case("*.md").case("docs/*.md");
}

#[test]
fn the_cookbook_shows_its_files_as_they_are() {
    let docs = Path::new(ROOT).join("docs");
    let page = fs::read_to_string(docs.join("cookbook.md")).unwrap();
    let files: Vec<_> = fs::read_dir(docs.join("cookbook")).unwrap().map(Result::unwrap).collect();
    assert_eq!(files.len(), page.matches("](cookbook/").count());
    for file in files {
        let link = format!("](cookbook/{}):\n\n```", file.file_name().display());
        let (_, block) = page.split_once(&link).expect(&link);
        let shown = block.split_once('\n').unwrap().1.split_once("```").unwrap().0;
        assert_eq!(shown, fs::read_to_string(file.path()).unwrap(), "{link}");
    }
}
