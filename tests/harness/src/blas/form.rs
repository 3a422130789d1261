//! The symbols that one routine has.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::abi::PROTOTYPES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batching {
    Plain,
    Table,
    Strided,
}

#[derive(Clone, Debug)]
pub struct Form {
    pub symbol: String,
    pub batching: Batching,
    pub is_64: bool,
    /// Whether type enums are passed as ROCm 6 passes them.
    pub has_older_types: bool,
}

impl Form {
    /// Every symbol of upstream's for a routine. An `Ex` symbol that both ABIs have comes twice.
    pub fn all_of(routine: &str) -> Vec<Self> {
        static SYMBOLS: LazyLock<HashSet<&str>> =
            LazyLock::new(|| PROTOTYPES.iter().map(|prototype| prototype.symbol).collect());
        let (stem, ex) = routine.split_at(routine.find("Ex").unwrap_or(routine.len()));
        let batchings = [
            (Batching::Plain, ""),
            (Batching::Table, "Batched"),
            (Batching::Strided, "StridedBatched"),
        ];
        let mut forms = Vec::new();
        for (batching, infix) in batchings {
            let name = format!("hipblas{stem}{infix}{ex}");
            let in_both_abis = !ex.is_empty() && SYMBOLS.contains(&*format!("{name}_v2"));
            for suffix in ["", "_64", "_v2", "_v2_64"] {
                let (symbol, is_64) = (format!("{name}{suffix}"), suffix.ends_with("64"));
                if !SYMBOLS.contains(&*symbol) {
                    continue;
                }
                let form = Self { symbol, batching, is_64, has_older_types: false };
                if in_both_abis && !suffix.contains("v2") {
                    forms.push(Self { has_older_types: true, ..form.clone() });
                }
                forms.push(form);
            }
        }
        assert!(!forms.is_empty(), "upstream has no routine {routine}");
        forms
    }

    pub fn by_abi(&self, older: i64, newer: i64) -> i64 {
        if self.has_older_types { older } else { newer }
    }
}
