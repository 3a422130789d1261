//! The line with which a text file of ours starts, as in `rosehip recording 1`.

use std::fmt;

use super::{BadLine, Line};

pub struct Format {
    pub kind: &'static str,
    /// What messages call such a file.
    pub title: &'static str,
    pub version: u32,
}

impl Format {
    pub const KEYWORD: &str = "rosehip";

    pub fn check_title(&self, mut line: Line) -> Result<(), BadLine> {
        match line.number::<u32>(self.kind).ok().filter(|_| line.keyword() == Self::KEYWORD) {
            Some(version) if version == self.version => line.end(),
            Some(later) if later > self.version => {
                Err(line
                    .bad(format!("version {later} is that of a later rosehip, so use that one")))
            }
            _ => Err(self.lacks_title(line.place())),
        }
    }

    pub fn lacks_title(&self, number: usize) -> BadLine {
        BadLine { number, complaint: format!("{} starts with '{self}'", self.title) }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {} {}", Self::KEYWORD, self.kind, self.version)
    }
}
