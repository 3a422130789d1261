//! Finds the fastest way to solve one problem, and decides whether it truly beats the default.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use rosehip::tuning::Pick;

use crate::bench::timing::median;

/// Each round tries further changes to the fastest so far.
const MOST_ROUNDS: usize = 3;
/// A change that has cost this much more time is not tried again with others.
const HOPELESS: f64 = 1.05;
/// A winner must be faster in each of this many pairs of timings, and by this factor in the median.
const PAIRS: usize = 8;
const LEAST_GAIN: f64 = 1.02;

/// Times a call that has given a right result, in seconds.
pub type Stopwatch<'a> = Box<dyn Fn() -> Result<f64> + 'a>;

pub enum Admission<'a> {
    Right(Stopwatch<'a>),
    Wrong { error: f64 },
    Failed { reason: String },
}

/// One problem's candidates. An error means that the device can no longer be trusted.
pub trait Contest {
    /// Those that are one change from `leader`. A change is its pick's last field.
    fn near(&self, leader: &Pick) -> Vec<Pick>;

    /// Equal for picks that come to the same work. `None` if the library would not honour it.
    fn identity(&self, pick: &Pick) -> Option<String>;

    /// Compiles side by side what `admit` would compile in turn.
    fn compile(&self, picks: &[Pick]);

    fn admit(&self, pick: &Pick) -> Result<Admission<'_>>;
}

#[derive(Default)]
pub struct Finding {
    /// The default, unless another beat it beyond noise.
    pub pick: Pick,
    pub tried: usize,
    pub default_seconds: f64,
    pub seconds: f64,
    pub wrong: Vec<(Pick, f64)>,
    pub failed: Vec<(Pick, String)>,
}

impl Finding {
    pub fn ratio(&self) -> f64 {
        self.default_seconds / self.seconds
    }
}

pub fn search(contest: &impl Contest) -> Result<Finding> {
    let default = right(contest, &Pick::default())?;
    // A card's first work can be slow.
    let seconds = default()?.min(default()?);
    let mut finding = Finding { tried: 1, default_seconds: seconds, seconds, ..Finding::default() };
    find_leader(contest, &mut finding)?;
    if finding.pick == Pick::default() {
        return Ok(finding);
    }
    // The least of many noisy timings flatters, so the leader is timed afresh.
    let pairs = time_pairs(&default, &right(contest, &finding.pick)?)?;
    let [default_seconds, seconds] =
        [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side]).collect()));
    let is_winner = default_seconds >= LEAST_GAIN * seconds
        && pairs.iter().all(|[default, leader]| leader < default);
    Ok(match is_winner {
        true => Finding { default_seconds, seconds, ..finding },
        false => {
            Finding { pick: Pick::default(), default_seconds, seconds: default_seconds, ..finding }
        }
    })
}

fn right<'a>(contest: &'a impl Contest, pick: &Pick) -> Result<Stopwatch<'a>> {
    match contest.admit(pick).with_context(|| pick.to_string())? {
        Admission::Right(stopwatch) => Ok(stopwatch),
        Admission::Wrong { error } => bail!("'{pick}' was WRONG by {error:.1e}; please report it"),
        Admission::Failed { reason } => bail!("'{pick}' could not run: {reason}"),
    }
}

fn find_leader(contest: &impl Contest, finding: &mut Finding) -> Result<()> {
    let mut seen = HashSet::from([contest.identity(&Pick::default()), None]);
    let mut hopeless = HashSet::new();
    for _ in 0..MOST_ROUNDS {
        let mut picks = contest.near(&finding.pick);
        picks.retain(|it| !hopeless.contains(&it.0.last().cloned()));
        picks.retain(|it| seen.insert(contest.identity(it)));
        contest.compile(&picks);
        finding.tried += picks.len();

        let (to_beat, mut timings) = (finding.seconds, Vec::new());
        for pick in picks {
            match contest.admit(&pick).with_context(|| pick.to_string())? {
                Admission::Right(stopwatch) => timings.push((stopwatch()?, pick)),
                Admission::Wrong { error } => finding.wrong.push((pick, error)),
                Admission::Failed { reason } => finding.failed.push((pick, reason)),
            }
        }
        let slow = timings.iter().filter(|(seconds, _)| *seconds > HOPELESS * to_beat);
        hopeless.extend(slow.map(|(_, pick)| pick.0.last().cloned()));
        match timings.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)) {
            // Half the gain is enough to go on with, as changes add up.
            Some((seconds, pick)) if seconds * LEAST_GAIN.sqrt() < to_beat => {
                (finding.seconds, finding.pick) = (seconds, pick);
            }
            _ => break,
        }
    }
    Ok(())
}

/// A card slows as it warms, so the two take turns to go first.
fn time_pairs(default: &Stopwatch, leader: &Stopwatch) -> Result<Vec<[f64; 2]>> {
    let mut pairs = Vec::new();
    while pairs.len() < PAIRS {
        let [first, second, third, fourth] = [default()?, leader()?, leader()?, default()?];
        pairs.extend([[first, second], [fourth, third]]);
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Each change multiplies the time by its factors in turn. One with none gives a wrong result.
    struct Imagined(&'static [(&'static str, &'static [f64])]);

    impl Contest for Imagined {
        fn near(&self, leader: &Pick) -> Vec<Pick> {
            let unused = self.0.iter().filter(|(name, _)| !leader.to_string().contains(name));
            unused.map(|(name, _)| leader.clone().with(name, 1)).collect()
        }

        fn identity(&self, pick: &Pick) -> Option<String> {
            Some(pick.to_string())
        }

        fn compile(&self, _: &[Pick]) {}

        fn admit(&self, pick: &Pick) -> Result<Admission<'_>> {
            let used = self.0.iter().filter(|(name, _)| pick.to_string().contains(name));
            let (factors, turn) = (Vec::from_iter(used.map(|it| it.1)), Cell::new(0));
            if factors.iter().any(|it| it.is_empty()) {
                return Ok(Admission::Wrong { error: 1.0 });
            }
            Ok(Admission::Right(Box::new(move || {
                let turn = turn.replace(turn.get() + 1);
                Ok(factors.iter().map(|it| it[turn % it.len()]).product())
            })))
        }
    }

    #[test]
    fn gains_are_combined_and_a_wrong_result_never_wins() {
        let changes =
            Imagined(&[("good", &[0.8]), ("bad", &[1.2]), ("fine", &[0.9]), ("wrong", &[])]);
        let finding = search(&changes).unwrap();
        assert_eq!(finding.pick.to_string(), "good=1 fine=1");
        assert!((finding.seconds - 0.72).abs() < 1e-9);
        assert_eq!(finding.wrong[0].0.to_string(), "wrong=1");
    }

    #[test]
    fn a_small_or_unsteady_gain_leaves_the_default() {
        for changes in [Imagined(&[("small", &[0.985])]), Imagined(&[("noisy", &[0.5, 0.5, 1.01])])]
        {
            let finding = search(&changes).unwrap();
            assert_eq!((finding.ratio(), finding.pick), (1.0, Pick::default()));
        }
    }
}
