//! `rosehip chart`.

use crate::folder::Folder;
use crate::{Output, assert_holds, rosehip};

const RESULTS: &str = "group\tcase\tours_us\tratio\tnote
first\tslow\t1.0\t0.500\t
first\tfast <&>\t1.0\t8.000\t
second\teven\t1.0\t1.000\t
second\twrong\t-\t-\tours: WRONG
";

fn chart(code: i32, results: &str) -> Output {
    Folder::holding("results.tsv", results).run(code, &mut rosehip(&["chart", "results.tsv"]))
}

/// The first value of `attribute` in each element that holds `mark`.
fn positions(drawing: &str, mark: &str, attribute: &str) -> Vec<f64> {
    let value = |element: &str| element.split_once(attribute)?.1.split('"').nth(1)?.parse().ok();
    drawing.split('<').filter(|element| element.contains(mark)).filter_map(value).collect()
}

#[test]
fn cases_and_means_lie_on_a_logarithmic_axis() {
    let Output { stdout: drawing, stderr } = chart(0, RESULTS);
    assert_holds(&stderr, "wrong has no ratio");
    assert_holds(&drawing, "fast &lt;&amp;&gt;: 8.00");
    let [half, eight, one, ..] = positions(&drawing, "circle", "cx=")[..] else {
        panic!("{drawing}")
    };
    let doublings = |x: f64| (x - one) / (one - half);
    let means = positions(&drawing, "stroke-width", "x1=");
    for (x, expected) in [(eight, 3.0), (means[0], 1.0), (means[1], 0.0), (means[2], 2.0 / 3.0)] {
        assert!((doublings(x) - expected).abs() < 0.01, "{x} in {drawing}");
    }
}

#[test]
fn untidy_results_give_the_same_chart() {
    let untidy =
        RESULTS.replace("group", "\u{feff}GROUP").replace('\t', " \t ").replace('\n', "\r\n\r\n");
    assert_eq!(chart(0, &untidy).stdout, chart(0, RESULTS).stdout);
}

#[test]
fn a_bad_line_is_named() {
    for (good, bad, complaint) in [
        ("ratio", "speed", "line 1: expected the headings"),
        ("0.500", "0,5", "line 2: '0,5' is not a ratio"),
        ("8.000", "NaN", "line 3: 'NaN' is not a ratio"),
        ("even\t1.0\t1.000", "even", "line 4: it has too few tabs"),
        ("slow", "s\tlow", "line 2: it has too many tabs"),
        (RESULTS, "", "no case has a ratio"),
    ] {
        assert_holds(&chart(1, &RESULTS.replace(good, bad)).stderr, complaint);
    }
}
