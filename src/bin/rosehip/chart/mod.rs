//! `rosehip chart`: draws the ratios of `rosehip bench --tsv`.

mod drawing;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::text_file;

#[derive(clap::Args)]
#[command(after_help = "Example:
  rosehip bench fft --tsv > fft.tsv
  rosehip chart fft.tsv --title 'FFT on an MI300X' --peer hipFFT > fft.svg")]
pub struct Options {
    /// Output of `rosehip bench --tsv`
    #[arg(required = true, value_name = "RESULTS")]
    results: Vec<PathBuf>,

    /// The chart's heading
    #[arg(long, value_name = "TEXT", default_value = "rosehip bench")]
    title: String,

    /// What to call the library that rosehip was compared with
    #[arg(long, value_name = "NAME", default_value = "the peer")]
    peer: String,
}

struct Group {
    name: String,
    cases: Vec<Case>,
}

#[derive(Clone)]
struct Case {
    name: String,
    ratio: f64,
}

/// The benchmark prints three decimals, so a smaller ratio reads as 0.
const RATIOS: [f64; 2] = [1e-3, 1e6];

pub fn run(options: &Options) -> Result<()> {
    let mut groups = Vec::new();
    for path in &options.results {
        let text =
            text_file::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        add_results(&text, &mut groups).with_context(|| path.display().to_string())?;
    }
    ensure!(!groups.is_empty(), "no case has a ratio; the benchmark needs a peer for those");
    Ok(writeln!(io::stdout(), "{}", drawing::draw(groups, &options.title, &options.peer))?)
}

/// The headings may come again, as they do in files that were joined.
fn add_results(text: &str, groups: &mut Vec<Group>) -> Result<()> {
    let mut headings = None;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let cells = Vec::from_iter(line.split('\t').map(str::trim));
        let column = |name| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        if let [Some(group), Some(case), Some(ratio)] = ["group", "case", "ratio"].map(column) {
            headings = Some(([group, case, ratio], cells.len()));
            continue;
        }
        let (columns, count) = headings.with_context(|| {
            format!("line {number}: expected the headings that `rosehip bench --tsv` prints")
        })?;
        ensure!(cells.len() <= count, "line {number}: it has too many tabs");
        add_row(&cells, columns, groups).with_context(|| format!("line {number}"))?;
    }
    Ok(())
}

fn add_row(cells: &[&str], columns: [usize; 3], groups: &mut Vec<Group>) -> Result<()> {
    ensure!(columns.iter().all(|&column| column < cells.len()), "it has too few tabs");
    let [group, name, text] = columns.map(|column| cells[column]);
    if text == "-" {
        eprintln!("rosehip: {name} has no ratio, and is left out");
        return Ok(());
    }
    let [least, most] = RATIOS;
    let ratio = text.parse().ok().filter(|ratio: &f64| (0.0..=most).contains(ratio));
    let ratio = ratio.with_context(|| format!("'{text}' is not a ratio"))?.max(least);
    let (group, case) = (group.to_lowercase(), Case { name: name.to_owned(), ratio });
    match groups.iter_mut().find(|known| known.name == group) {
        Some(known) => known.cases.push(case),
        None => groups.push(Group { name: group, cases: vec![case] }),
    }
    Ok(())
}
