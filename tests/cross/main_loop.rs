//! What the loop along k of the tiled product must be like.

use rosehip::gpu::{Description, Vendor};

use crate::code_object::CodeObject;

pub struct MainLoop {
    /// The start of the name of the instruction that multiplies.
    pub multiplier: &'static str,
    /// Whether every read of shared memory should be of 16 bytes.
    pub reads_wide: bool,
}

/// Parts of a vendor's mnemonics.
struct Names {
    branch: &'static str,
    load: &'static str,
    reads: &'static [&'static str],
    wide: &'static [&'static str],
    waits_for_loads: &'static [&'static str],
}

const AMD: Names = Names {
    branch: "branch",
    load: "_load_",
    reads: &["ds_read", "ds_load"],
    wide: &["dwordx4", "b128"],
    waits_for_loads: &["vmcnt", "s_wait_loadcnt"],
};
const NVIDIA: Names =
    Names { branch: "BRA ", load: "LDGSTS", reads: &[], wide: &[".128 "], waits_for_loads: &[] };

impl MainLoop {
    pub fn faults(&self, code: &CodeObject, device: &Description) -> Vec<String> {
        let names = if device.vendor == Vendor::Amd { AMD } else { NVIDIA };
        let lines: Vec<_> = code.assembly.lines().collect();
        let multiplies = |line: &&str| line.contains(self.multiplier);
        let products = |run: &&[&str]| run.iter().copied().filter(multiplies).count();
        let runs = lines.split(|line| line.contains(names.branch));
        let step = runs.max_by_key(products).unwrap_or_default();
        let Some(last_product) = step.iter().rposition(multiplies) else {
            return vec![format!("it has no {}", self.multiplier)];
        };

        let has = |line: &str, parts: &[&str]| parts.iter().any(|part| line.contains(part));
        let is_read = |line: &str| has(line, names.reads);
        let is_load = |line: &str| line.contains(names.load) && !is_read(line);
        let mut faults = Vec::new();
        let first_load = step.iter().position(|line| is_load(line)).unwrap_or(step.len());
        if first_load > last_product {
            faults.push("no load is in flight while it multiplies".to_owned());
        }
        for (index, line) in step.iter().enumerate() {
            let must_be_wide = is_load(line) || (self.reads_wide && is_read(line));
            if must_be_wide && !has(line, names.wide) {
                faults.push(format!("this is narrow: {line}"));
            }
            if (first_load..last_product).contains(&index) && has(line, names.waits_for_loads) {
                faults.push(format!("this holds up the products: {line}"));
            }
        }
        faults
    }
}
