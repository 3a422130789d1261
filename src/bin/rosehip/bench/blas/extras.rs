//! The optional columns of a BLAS case.

use anyhow::{Context, Result};

/// All zero for a case that has none of the columns.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Extras {
    pub beta: f64,
    /// What each matrix's leading dimension has beyond its rows.
    pub padding: usize,
    /// How many elements past an aligned address each operand starts.
    pub offset: usize,
}

impl Extras {
    pub const COLUMNS: [&str; 3] = ["beta", "padding", "offset"];

    /// From pairs of a column's name and its field. Other columns are ignored, and `-` means 0.
    pub fn parse<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let mut extras = Self::default();
        for (column, field) in fields.filter(|&(_, field)| field != "-") {
            let count = || {
                let count = field.parse::<u16>().map(usize::from).ok();
                count.with_context(|| {
                    format!("the {column} '{field}' is not from 0 to {}", u16::MAX)
                })
            };
            match column {
                "beta" => {
                    let beta = field.parse().ok().filter(|beta: &f64| beta.is_finite());
                    extras.beta =
                        beta.with_context(|| format!("the beta '{field}' is no number"))?;
                }
                "padding" => extras.padding = count()?,
                "offset" => extras.offset = count()?,
                _ => {}
            }
        }
        Ok(extras)
    }

    /// In the order of [`Self::COLUMNS`].
    pub fn values(self) -> [f64; 3] {
        [self.beta, self.padding as f64, self.offset as f64]
    }

    /// What they add to a case's name, as in ` beta=1 offset=3`.
    pub fn suffix(self) -> String {
        let given = Self::COLUMNS.into_iter().zip(self.values()).filter(|&(_, value)| value != 0.0);
        given.map(|(column, value)| format!(" {column}={value}")).collect()
    }
}
