//! The table with which `rosehip run --profile` ends.

use std::cmp::Reverse;
use std::io::{self, Write};

use rosehip::profile::table::Counter::{self, *};
use rosehip::profile::table::{COUNTERS, Table};

/// The rest are summed in one line.
const MOST_PRINTED_ROWS: usize = 40;

const TSV_HEADINGS: &str = "routine\tshape\tcalls\tdevice_ms\tcompiles\tcompile_ms\t\
                            failed_calls\tcaptured_launches\tuntimed_launches";

/// What a row's note may say, and what that means.
const NOTES: [(Counter, &str, &str); 3] = [
    (FailedCalls, "failed", "calls that gave an error; ROSEHIP_LOG=kernels says why"),
    (CapturedLaunches, "captured", "kernels that went into a graph, whose replays are not timed"),
    (UntimedLaunches, "untimed", "kernels whose time was not read before their process ended"),
];

struct Row {
    routine: String,
    shape: String,
    counts: [u64; COUNTERS],
}

impl Row {
    fn sum(title: String, rows: &[Row]) -> Self {
        let counts =
            std::array::from_fn(|counter| rows.iter().map(|row| row.counts[counter]).sum());
        Self { routine: title, shape: String::new(), counts }
    }

    fn count(&self, counter: Counter) -> u64 {
        self.counts[counter as usize]
    }

    fn milliseconds(&self, counter: Counter) -> f64 {
        self.count(counter) as f64 / 1e6
    }

    fn cells(&self) -> [String; 6] {
        let unless_zero = |counter, text| if self.count(counter) == 0 { "-".into() } else { text };
        let notes = NOTES.iter().filter(|&&(counter, ..)| self.count(counter) > 0);
        let notes = notes.map(|&(counter, word, _)| format!(" [{} {word}]", self.count(counter)));
        [
            self.count(Calls).to_string(),
            unless_zero(DeviceNanoseconds, format!("{:.3}", self.milliseconds(DeviceNanoseconds))),
            unless_zero(Compiles, self.count(Compiles).to_string()),
            unless_zero(Compiles, format!("{:.0}", self.milliseconds(CompileNanoseconds))),
            self.routine.clone(),
            notes.fold(self.shape.clone(), |text, note| text + &note).trim_start().to_owned(),
        ]
    }
}

/// The rows that cost most come first.
pub struct Profile(Vec<Row>);

impl Profile {
    pub fn of(table: &Table) -> Self {
        let rows = table.rows().map(|row| {
            let (routine, shape) = row.routine_and_shape();
            Row { routine, shape, counts: row.counts() }
        });
        let mut rows: Vec<_> = rows.filter(|row| row.counts != [0; COUNTERS]).collect();
        rows.sort_by_cached_key(|row| {
            let cost = [DeviceNanoseconds, CompileNanoseconds, Calls].map(|it| row.count(it));
            (Reverse(cost), row.routine.clone(), row.shape.clone())
        });
        Self(rows)
    }

    pub fn print(&self, output: &mut dyn Write) -> io::Result<()> {
        let (shown, rest) = self.0.split_at(self.0.len().min(MOST_PRINTED_ROWS));
        let total = Row::sum("total".to_owned(), &self.0);
        let rest = (!rest.is_empty()).then(|| Row::sum(format!("{} more rows", rest.len()), rest));
        let headings = ["calls", "device_ms", "compiles", "compile_ms", "routine", "shape"];
        let mut lines = vec![headings.map(String::from)];
        lines.extend(shown.iter().chain(&rest).chain([&total]).map(Row::cells));

        let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0);
        let widths: [_; 5] = std::array::from_fn(width);
        // One write, so that the ranks of a job do not mix their tables.
        let mut text = String::from("\nrosehip: profile\n");
        for [numbers @ .., routine, shape] in &lines {
            let numbers = numbers.iter().zip(widths).map(|(it, width)| format!("{it:>width$}  "));
            let line = numbers.collect::<String>() + &format!("{routine:0$}  {shape}", widths[4]);
            text += &format!("{}\n", line.trim_end());
        }
        for (_, word, meaning) in NOTES.iter().filter(|&&(counter, ..)| total.count(counter) > 0) {
            text += &format!("{word}: {meaning}\n");
        }
        output.write_all(text.as_bytes())
    }

    pub fn write_tsv(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut text = format!("{TSV_HEADINGS}\n");
        for row @ Row { routine, shape, .. } in &self.0 {
            let [calls, compiles, failed, captured, untimed] =
                [Calls, Compiles, FailedCalls, CapturedLaunches, UntimedLaunches]
                    .map(|counter| row.count(counter));
            let [device, compile] =
                [DeviceNanoseconds, CompileNanoseconds].map(|counter| row.milliseconds(counter));
            text += &format!(
                "{routine}\t{shape}\t{calls}\t{device:.6}\t{compiles}\t{compile:.3}\t\
                 {failed}\t{captured}\t{untimed}\n"
            );
        }
        output.write_all(text.as_bytes())
    }
}
