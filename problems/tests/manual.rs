//! Runs the console examples of the manual, and compares their output.

use std::{env, fs, path::Path, process::Command};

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

/// They write files, so they run in a folder of their own. Those that take minutes or a scheduler run on a smaller board.
#[test]
fn the_shell_examples_run_and_draw_the_pictures_shown() {
    let folder = tempfile::tempdir().unwrap();
    let pages = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages =
        pages.chain([Path::new(ROOT).join("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md"));
    for page in pages.map(|path| fs::read_to_string(path).unwrap()) {
        for block in page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            let small = block.replace("22x22", "6x6").replace("18x18", "6x6").replace("exec ", "");
            let script = format!("rowsweep() {{ '{}' \"$@\"; }}\n{small}", env!("CARGO_BIN_EXE_rowsweep"));
            let mut bash = Command::new("bash");
            let output =
                bash.args(["-ec", &script]).env("SLURM_ARRAY_TASK_ID", "1").current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{block}\n{output:?}");
            let comments = block.lines().filter_map(|line| line.split_once("    # "));
            for (_, answer) in comments.filter(|(_, comment)| comment.bytes().all(|byte| byte.is_ascii_digit())) {
                assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), answer);
            }
        }
    }
    for picture in fs::read_dir(Path::new(ROOT).join("docs/pictures")).unwrap().map(Result::unwrap) {
        let drawn = fs::read(folder.path().join(picture.file_name())).unwrap();
        assert!(drawn == fs::read(picture.path()).unwrap(), "{picture:?} is out of date");
    }
}
