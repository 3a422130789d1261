//! Work that has not run, with what each piece must follow. It holds both deferred work and the
//! graph of a capture.

use std::collections::BTreeMap;

/// The pieces that a stream or an event stands after.
#[derive(Clone, Default)]
pub struct Frontier(Vec<u64>);

impl Frontier {
    pub fn merge(&mut self, other: &Self) {
        self.0.extend(&other.0);
        self.0.sort_unstable();
        self.0.dedup();
    }
}

pub struct Backlog<T> {
    pieces: BTreeMap<u64, (T, Frontier)>,
    added: u64,
}

impl<T> Backlog<T> {
    pub const fn new() -> Self {
        Self { pieces: BTreeMap::new(), added: 0 }
    }

    /// Adds a piece after a frontier, and moves the frontier past it.
    pub fn push(&mut self, piece: T, frontier: &mut Frontier) {
        self.added += 1;
        let before = std::mem::replace(frontier, Frontier(vec![self.added]));
        self.pieces.insert(self.added, (piece, before));
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn holds_any(&self, frontier: &Frontier) -> bool {
        frontier.0.iter().any(|number| self.pieces.contains_key(number))
    }

    pub fn select(&self, wanted: impl Fn(&T) -> bool) -> Frontier {
        let pieces = self.pieces.iter().filter(|(_, (piece, _))| wanted(piece));
        Frontier(pieces.map(|(number, _)| *number).collect())
    }

    /// Takes all that a frontier depends on, in an order in which it may run. Where there is a
    /// choice the newest comes first, which exposes a dependency that a caller forgot.
    pub fn take_up_to(&mut self, frontier: &Frontier) -> Vec<T> {
        let mut taken = Vec::new();
        let mut path = frontier.0.clone();
        while let Some(&number) = path.last() {
            match self.pieces.get_mut(&number) {
                Some((_, before)) if !before.0.is_empty() => path.append(&mut before.0),
                _ => {
                    taken.extend(self.pieces.remove(&number).map(|(piece, _)| piece));
                    path.pop();
                }
            }
        }
        taken
    }
}
