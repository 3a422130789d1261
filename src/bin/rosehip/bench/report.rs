//! Prints results as they come, and then a summary of each group.

use std::io::{self, Write};

use super::Measure;
use super::case::Case;
use super::timing::median;
use super::trial::Outcome;

pub struct Row<'a> {
    pub case: &'a Case,
    pub ours: Outcome,
    pub peer: Outcome,
    /// How long a copy takes to move the bytes that the case must move.
    pub copy_seconds: f64,
}

impl Row<'_> {
    pub fn is_wrong(&self) -> bool {
        [&self.ours, &self.peer]
            .iter()
            .any(|side| matches!(side, Outcome::Wrong { .. } | Outcome::Disputed { .. }))
    }

    /// Above 1 when ours is the better.
    fn ratio(&self) -> Option<f64> {
        let (ours, peer) = (self.ours.figure()?, self.peer.figure()?);
        (ours > 0.0 && peer > 0.0).then(|| peer / ours)
    }

    fn note(&self) -> String {
        let note = |(side, outcome): (&str, &Outcome)| match outcome {
            Outcome::Unavailable(reason) => Some(format!("{side}: {reason}")),
            Outcome::Wrong { .. } => Some(format!("{side}: WRONG")),
            Outcome::Disputed { .. } => Some(format!("{side}: differs, so one side is WRONG")),
            Outcome::Absent | Outcome::Right { .. } => None,
        };
        let sides = [("ours", &self.ours), ("peer", &self.peer)];
        sides.into_iter().filter_map(note).collect::<Vec<_>>().join("; ")
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    Table,
    Tsv,
}

/// A column's heading and its cell in one line.
enum Cell {
    Text { heading: &'static str, text: String, width: usize },
    Number { heading: String, text: Option<String> },
}

const NUMBER_WIDTH: usize = 9;

impl Cell {
    fn number(heading: impl Into<String>, value: Option<f64>, decimals: usize) -> Self {
        Self::Number { heading: heading.into(), text: value.map(|it| format!("{it:.decimals$}")) }
    }

    fn error(heading: &str, outcome: &Outcome) -> Self {
        Self::Number {
            heading: heading.into(),
            text: outcome.error().map(|it| format!("{it:.1e}")),
        }
    }

    /// The heading and the cell, padded alike.
    fn render(&self, format: Format) -> [String; 2] {
        let texts = match self {
            Self::Text { heading, text, .. } => [*heading, text],
            Self::Number { heading, text } => [heading, text.as_deref().unwrap_or("-")],
        };
        texts.map(|text| match (format, self) {
            (Format::Tsv, _) => text.to_owned(),
            (_, Self::Text { width, .. }) => format!("{text:<0$}", texts[0].len().max(*width)),
            (_, Self::Number { .. }) => format!("{text:>0$}", texts[0].len().max(NUMBER_WIDTH)),
        })
    }
}

pub struct Report<'a> {
    measure: Measure,
    format: Format,
    group_width: usize,
    name_width: usize,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(measure: Measure, format: Format, cases: &[Case]) -> Self {
        let widest = |width: fn(&Case) -> usize| cases.iter().map(width).max().unwrap_or(0);
        let (group_width, name_width) = (widest(|it| it.group.len()), widest(|it| it.name.len()));
        Self { measure, format, group_width, name_width, rows: Vec::new() }
    }

    pub fn add(&mut self, row: Row<'a>) -> io::Result<()> {
        let mut cells = vec![
            self.group_cell(&row.case.group),
            Cell::Text { heading: "case", text: row.case.name.clone(), width: self.name_width },
            self.figure_cell("ours", row.ours.figure()),
            self.figure_cell("peer", row.peer.figure()),
            Cell::number("ratio", row.ratio(), 3),
        ];
        if self.measure == Measure::DeviceTime {
            cells.push(self.figure_cell("copy", Some(row.copy_seconds)));
        }
        cells.extend([Cell::error("ours_error", &row.ours), Cell::error("peer_error", &row.peer)]);
        cells.push(Cell::Text { heading: "note", text: row.note(), width: 0 });
        self.rows.push(row);
        print_line(&mut io::stdout(), self.format, &cells, self.rows.len() - 1)
    }

    /// Beside TSV the summary goes to standard error, so that standard output stays one table.
    pub fn summarise(&self) -> io::Result<()> {
        let output: &mut dyn Write = match self.format {
            Format::Table => &mut io::stdout(),
            Format::Tsv => &mut io::stderr(),
        };
        let mut groups: Vec<(&str, Vec<&Row>)> = Vec::new();
        for row in &self.rows {
            match groups.iter_mut().find(|(name, _)| *name == row.case.group) {
                Some((_, rows)) => rows.push(row),
                None => groups.push((&row.case.group, vec![row])),
            }
        }
        if groups.len() > 1 {
            groups.push(("all", self.rows.iter().collect()));
        }
        writeln!(output)?;
        (groups.iter().enumerate()).try_for_each(|(line, (name, rows))| {
            print_line(output, Format::Table, &self.summary(name, rows), line)
        })
    }

    fn summary(&self, group: &str, rows: &[&Row]) -> Vec<Cell> {
        let measured: Vec<_> = rows.iter().filter(|row| row.ours.figure().is_some()).collect();
        let counts = format!("{}/{}", measured.len(), rows.len());
        let mut cells = vec![
            self.group_cell(group),
            Cell::Number { heading: "measured".into(), text: Some(counts) },
        ];
        let ours: Vec<_> = measured.iter().filter_map(|row| row.ours.figure()).collect();
        let peer: Vec<_> = measured.iter().filter_map(|row| row.peer.figure()).collect();
        for (side, figures) in [("ours", ours), ("peer", peer)] {
            let figures = (!figures.is_empty()).then_some(figures);
            match self.measure {
                Measure::DeviceTime => {}
                Measure::HostTime | Measure::FirstResult | Measure::Planning => {
                    cells.push(self.figure_cell(&format!("{side}_median"), figures.map(median)));
                }
                Measure::Scratch => {
                    let total = figures.map(|figures| figures.iter().sum());
                    cells.push(self.figure_cell(&format!("{side}_total"), total));
                }
            }
        }
        if self.measure == Measure::DeviceTime {
            let copies = rows.iter().filter_map(|row| Some(row.ours.figure()? / row.copy_seconds));
            cells.push(Cell::number("ours/copy", geometric_mean(copies), 2));
        }
        let ratios = || rows.iter().filter_map(|row| Some((row.ratio()?, &row.case.name)));
        let worst = ratios().min_by(|one, other| one.0.total_cmp(&other.0));
        let worst_case = worst.map_or(String::new(), |(_, name)| name.clone());
        cells.extend([
            Cell::number("mean_ratio", geometric_mean(ratios().map(|(ratio, _)| ratio)), 3),
            Cell::number("worst_ratio", worst.map(|(ratio, _)| ratio), 3),
            Cell::Text { heading: "worst_case", text: worst_case, width: 0 },
        ]);
        cells
    }

    fn group_cell(&self, group: &str) -> Cell {
        Cell::Text { heading: "group", text: group.to_owned(), width: self.group_width }
    }

    fn figure_cell(&self, name: &str, figure: Option<f64>) -> Cell {
        let (unit, size, decimals) = match self.measure {
            Measure::DeviceTime => ("us", 1e-6, 1),
            Measure::HostTime | Measure::Planning => ("us", 1e-6, 2),
            Measure::FirstResult => ("ms", 1e-3, 2),
            Measure::Scratch => ("mib", f64::from(1 << 20), 2),
        };
        Cell::number(format!("{name}_{unit}"), figure.map(|figure| figure / size), decimals)
    }
}

/// Line 0 comes with the headings.
fn print_line(
    output: &mut dyn Write,
    format: Format,
    cells: &[Cell],
    line: usize,
) -> io::Result<()> {
    let (headings, texts): (Vec<_>, Vec<_>) =
        cells.iter().map(|cell| cell.render(format).into()).unzip();
    let join = |texts: Vec<String>| match format {
        Format::Table => texts.join("  ").trim_end().to_owned(),
        Format::Tsv => texts.join("\t"),
    };
    if line == 0 {
        writeln!(output, "{}", join(headings))?;
    }
    writeln!(output, "{}", join(texts))
}

pub fn geometric_mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<_> = values.map(f64::ln).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}
