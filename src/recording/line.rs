//! One line of a recording or a tuning file: a keyword, and then `name=value` fields.

use std::collections::VecDeque;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {number}: {complaint}")]
pub struct BadLine {
    pub number: usize,
    pub(super) complaint: String,
}

type Result<T> = std::result::Result<T, BadLine>;

/// In lower case. Reading a field takes it off the front.
#[derive(Clone, Debug)]
pub struct Line {
    number: usize,
    keyword: String,
    words: VecDeque<String>,
}

impl Line {
    /// Those that hold more than spaces and a comment.
    pub(crate) fn all_in(text: &str) -> impl Iterator<Item = Self> {
        (1..).zip(text.lines()).filter_map(|(number, line)| {
            let line = line.split('#').next()?.replace(['\u{feff}', '='], " ");
            let mut words = line.split_whitespace().map(str::to_ascii_lowercase);
            Some(Self { number, keyword: words.next()?, words: words.collect() })
        })
    }

    pub fn keyword(&self) -> &str {
        &self.keyword
    }

    /// Its number in the file, from 1.
    pub fn place(&self) -> usize {
        self.number
    }

    pub fn bad(&self, complaint: impl Display) -> BadLine {
        BadLine { number: self.number, complaint: complaint.to_string() }
    }

    /// The next field, whatever it is called, if `read` can make sense of its value.
    pub fn next_field<T>(&mut self, what: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        let (Some(_name), Some(value)) = (self.words.pop_front(), self.words.pop_front()) else {
            return Err(self.bad(format!("it ends before {what}")));
        };
        read(&value).ok_or_else(|| self.bad(format!("{what} cannot be {value:?}")))
    }

    /// The next field's name and value.
    pub fn any_field(&mut self) -> Result<(String, String)> {
        let name = self.words.front().cloned().unwrap_or_default();
        let value = self.next_field("a name and its value", |value| Some(value.to_owned()))?;
        Ok((name, value))
    }

    /// Takes `word`, and gives what follows it.
    pub fn split_off(&mut self, word: &str) -> Result<Self> {
        let place = self.words.iter().position(|each| each == word);
        let place = place.ok_or_else(|| self.bad(format!("it lacks the word '{word}'")))?;
        let words = self.words.drain(place..).skip(1).collect();
        Ok(Self { number: self.number, keyword: word.to_owned(), words })
    }

    pub fn has_only(&self, word: &str) -> bool {
        self.words == [word]
    }

    pub fn field<T>(&mut self, name: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        match self.words.front() {
            Some(found) if found != name => {
                Err(self.bad(format!("expected {name}, not {found:?}")))
            }
            _ => self.next_field(name, read),
        }
    }

    pub fn number<T: FromStr>(&mut self, name: &str) -> Result<T> {
        self.field(name, |value| value.parse().ok())
    }

    pub fn within<T: FromStr + Ord>(&mut self, name: &str, range: RangeInclusive<T>) -> Result<T> {
        self.field(name, |value| value.parse().ok().filter(|number| range.contains(number)))
    }

    pub fn choice<T: Clone>(&mut self, name: &str, choices: &[(&str, T)]) -> Result<T> {
        self.field(name, |value| Some(choices.iter().find(|(word, _)| *word == value)?.1.clone()))
    }

    pub fn end(&self) -> Result<()> {
        self.words.front().map_or(Ok(()), |word| Err(self.bad(format!("{word:?} is one too many"))))
    }
}

/// The word that [`Line::choice`] reads as `value`.
pub fn name_of<T: PartialEq>(value: &T, choices: &[(&'static str, T)]) -> &'static str {
    choices.iter().find(|(_, choice)| choice == value).expect("every value has a word").0
}

impl Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.keyword)?;
        self.words.iter().try_for_each(|word| write!(formatter, " {word}"))
    }
}
