//! What holds for every text file that a command reads.

use std::fs::File;

use crate::folder::Folder;
use crate::{assert_holds, rosehip};

#[test]
fn a_file_past_the_limit_is_refused() {
    let folder = Folder::new();
    File::create(folder.path("data")).unwrap().set_len((1 << 30) + 1).unwrap();
    for command in [&["warm"][..], &["chart"], &["bench", "--cases"], &["tune", "-o", "out"]] {
        let output = folder.run(1, rosehip(command).arg("data"));
        assert_holds(&output.stderr, "larger than 1 GiB");
    }
}
