//! A row for each group, with a dot for each case along a logarithmic axis. Sizes are in pixels.

use svg::node::element::{Circle, Line, Rectangle, Text, Title};
use svg::{Document, Node};

use super::{Case, Group};
use crate::bench::geometric_mean;

const WIDTH: f64 = 860.0;
const MARGIN: f64 = 20.0;
const PLOT_LEFT: f64 = 135.0;
const PLOT_RIGHT: f64 = 715.0;
const PLOT_TOP: f64 = 84.0;
const BELOW_PLOT: f64 = 58.0;
const ROW_HEIGHT: f64 = 38.0;
/// The right ends of the columns of figures.
const WORST_COLUMN: f64 = 775.0;
const MEAN_COLUMN: f64 = WIDTH - MARGIN;
const DOT_RADIUS: f64 = 4.0;
/// How far from their row's middle the dots lie, in turn, so that close ones stay apart.
const DOT_LANES: [f64; 5] = [0.0, -5.0, 5.0, -10.0, 10.0];
/// Lowers text from resting on a line to being centred on it.
const HALF_TEXT_HEIGHT: f64 = 4.5;
const LEAST_TICK_SPACING: f64 = 36.0;

const INK: &str = "#1f2328";
const FAINT_INK: &str = "#59636e";
const GRID: &str = "#d8dee4";
const STRIPE: &str = "#f6f8fa";
const AHEAD: &str = "#c2255c";
const BEHIND: &str = "#5c7f9e";

struct Axis {
    least: f64,
    most: f64,
}

impl Axis {
    /// It always shows 1, with some room on both sides.
    fn spanning(cases: &[Case]) -> Self {
        const ROOM: f64 = 1.08;
        let ratios = || cases.iter().map(|case| case.ratio);
        Self {
            least: ratios().fold(0.8, f64::min) / ROOM,
            most: ratios().fold(1.25, f64::max) * ROOM,
        }
    }

    fn x(&self, ratio: f64) -> f64 {
        let share = (ratio / self.least).ln() / (self.most / self.least).ln();
        (10.0 * (PLOT_LEFT + share * (PLOT_RIGHT - PLOT_LEFT))).round() / 10.0
    }

    /// As many round ratios as have room, the roundest first.
    fn ticks(&self) -> Vec<f64> {
        let mut ticks = vec![1.0];
        for hundredths in [100.0, 200.0, 500.0, 300.0, 150.0, 700.0, 400.0, 125.0, 800.0, 600.0] {
            for decades in -3..=6 {
                let tick = hundredths * 10_f64.powi(decades + 3) / 1e5;
                let is_apart =
                    |other: &f64| (self.x(tick) - self.x(*other)).abs() > LEAST_TICK_SPACING;
                if (self.least..self.most).contains(&tick) && ticks.iter().all(is_apart) {
                    ticks.push(tick);
                }
            }
        }
        ticks
    }
}

struct Chart {
    document: Document,
    axis: Axis,
    plot_bottom: f64,
}

pub fn draw(mut groups: Vec<Group>, title: &str, peer: &str) -> Document {
    let all = Vec::from_iter(groups.iter().flat_map(|group| group.cases.iter().cloned()));
    let axis = Axis::spanning(&all);
    if groups.len() > 1 {
        groups.push(Group { name: format!("all {} cases", all.len()), cases: all });
    }
    let plot_bottom = PLOT_TOP + ROW_HEIGHT * groups.len() as f64;
    let height = plot_bottom + BELOW_PLOT;
    let document = Document::new()
        .set("viewBox", (0.0, 0.0, WIDTH, height))
        .set("width", WIDTH)
        .set("height", height)
        .set("font-family", "Helvetica, Arial, sans-serif")
        .set("font-size", 13)
        .add(band(0.0, height, "white"));

    let mut chart = Chart { document, axis, plot_bottom };
    let row_top = |row: usize| PLOT_TOP + ROW_HEIGHT * row as f64;
    for row in (0..groups.len()).step_by(2) {
        chart.document.append(band(row_top(row), ROW_HEIGHT, STRIPE));
    }
    chart.add_headings(title, peer);
    chart.add_axis(peer);
    for (row, group) in groups.into_iter().enumerate() {
        chart.add_row(group, row_top(row) + ROW_HEIGHT / 2.0);
    }
    chart.document
}

impl Chart {
    fn add_headings(&mut self, title: &str, peer: &str) {
        let key = format!(
            "Speed relative to {peer}. A dot is one case, and a bar is its group's geometric mean."
        );
        let heading = text(title, [MARGIN, 26.0], "start", INK);
        self.document.append(heading.set("font-size", 17).set("font-weight", "bold"));
        self.document.append(text(&key, [MARGIN, 48.0], "start", FAINT_INK));
        for (name, x) in [("worst", WORST_COLUMN), ("mean", MEAN_COLUMN)] {
            self.document.append(text(name, [x, PLOT_TOP - 12.0], "end", FAINT_INK));
        }
    }

    fn add_axis(&mut self, peer: &str) {
        for tick in self.axis.ticks() {
            let (x, colour) = (self.axis.x(tick), if tick == 1.0 { INK } else { GRID });
            self.document.append(upright(x, [PLOT_TOP, self.plot_bottom], colour));
            let place = [x, self.plot_bottom + 14.0];
            self.document.append(text(&format!("{tick}×"), place, "middle", FAINT_INK));
        }
        let place = [self.axis.x(1.0) + 6.0, PLOT_TOP - 12.0];
        self.document.append(text("rosehip is faster →", place, "start", AHEAD));
        let place = [PLOT_LEFT.midpoint(PLOT_RIGHT), self.plot_bottom + 38.0];
        let meaning = format!("{peer}'s time over rosehip's, on a logarithmic scale");
        self.document.append(text(&meaning, place, "middle", FAINT_INK));
    }

    fn add_row(&mut self, Group { name, mut cases }: Group, y: f64) {
        cases.sort_by(|one, other| one.ratio.total_cmp(&other.ratio));
        for (Case { name, ratio }, lane) in cases.iter().zip(DOT_LANES.iter().cycle()) {
            let dot = Circle::new()
                .set("cx", self.axis.x(*ratio))
                .set("cy", y + lane)
                .set("r", DOT_RADIUS)
                .set("fill", if *ratio < 1.0 { BEHIND } else { AHEAD })
                .set("fill-opacity", 0.7);
            self.document.append(dot.add(Title::new(format!("{name}: {ratio:.2}"))));
        }
        let mean = geometric_mean(cases.iter().map(|case| case.ratio)).expect("a group has a case");
        let reach = 0.4 * ROW_HEIGHT;
        let bar = upright(self.axis.x(mean), [y - reach, y + reach], INK).set("stroke-width", 3);
        let [worst, mean] = [cases[0].ratio, mean].map(|ratio| format!("{ratio:.2}"));
        self.document.append(bar);
        self.document.append(text(&name, [MARGIN, y], "start", INK));
        self.document.append(text(&worst, [WORST_COLUMN, y], "end", FAINT_INK));
        self.document.append(text(&mean, [MEAN_COLUMN, y], "end", INK).set("font-weight", "bold"));
    }
}

fn text(words: &str, [x, y]: [f64; 2], anchor: &str, colour: &str) -> Text {
    let placed = Text::new(words).set("x", x).set("y", y + HALF_TEXT_HEIGHT);
    placed.set("text-anchor", anchor).set("fill", colour)
}

fn upright(x: f64, [top, bottom]: [f64; 2], colour: &str) -> Line {
    Line::new().set("x1", x).set("x2", x).set("y1", top).set("y2", bottom).set("stroke", colour)
}

fn band(top: f64, height: f64, colour: &str) -> Rectangle {
    Rectangle::new().set("y", top).set("width", WIDTH).set("height", height).set("fill", colour)
}
