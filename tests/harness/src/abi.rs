//! Upstream's interface, from the tables in `tests/abi/`.

use std::sync::LazyLock;

/// One symbol, as some releases declare it.
pub struct Prototype {
    pub symbol: &'static str,
    pub releases: &'static str,
    pub return_type: &'static str,
    pub parameters: &'static str,
}

pub static PROTOTYPES: LazyLock<Vec<Prototype>> = LazyLock::new(|| {
    let prototype = |row: Vec<_>| Prototype {
        symbol: row[1],
        releases: row[4],
        return_type: row[5],
        parameters: row[6],
    };
    rows(include_str!("../../abi/functions.tsv")).map(prototype).collect()
});

/// A table's rows, without its heading.
pub fn rows(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}
