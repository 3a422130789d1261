//! One core's entries, found by problem, and then by device, architecture and vendor.

use std::any::Any;
use std::fmt::Display;
use std::hash::Hash;
use std::sync::Once;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Entry, Pick, Scope, TuningFile};
use crate::gpu::{Description, Device};
use crate::log::log;
use crate::recording::{BadLine, Line};

/// A problem as entries name it. It prints as the fields that `read` takes.
pub trait Subject: Clone + Display + Eq + Hash + Send + 'static {
    const KEYWORD: &str;

    fn read(line: &mut Line) -> Result<Self, BadLine>;

    /// Tells `rosehip tune` what a rehearsed call would look up.
    fn note_sought(&self, device: &Device) {
        if device.is_imaginary() {
            SOUGHT.lock().push(Box::new(self.clone()));
        }
    }
}

static SOUGHT: Mutex<Vec<Box<dyn Any + Send>>> = Mutex::new(Vec::new());

/// The problems of one kind that rehearsals have met since the last call, repeats included.
pub fn take_sought<Key: Subject>() -> Vec<Key> {
    let mut sought = SOUGHT.lock();
    let keys = sought.extract_if(.., |key| key.is::<Key>());
    keys.filter_map(|key| key.downcast().ok()).map(|key| *key).collect()
}

pub struct Table<'a, Key> {
    file: &'a TuningFile,
    entries: HashMap<Key, Vec<&'a Entry>>,
    /// Those whose problem this release cannot read.
    pub unreadable: Vec<BadLine>,
}

impl<'a, Key: Subject> Table<'a, Key> {
    pub fn of(file: &'a TuningFile) -> Self {
        let mut table = Self { file, entries: HashMap::default(), unreadable: Vec::new() };
        for entry in file.entries.iter().filter(|entry| entry.problem.keyword() == Key::KEYWORD) {
            let mut line = entry.problem.clone();
            match Key::read(&mut line).and_then(|key| line.end().map(|()| key)) {
                Ok(key) => table.entries.entry(key).or_default().push(entry),
                Err(reason) => table.unreadable.push(reason),
            }
        }
        table
    }

    /// That of this process's file, unless it would be empty.
    pub fn in_use() -> Option<Self> {
        let table = Self::of(super::in_use()?);
        table.unreadable.iter().for_each(|reason| table.file.pass_over(reason));
        (!table.entries.is_empty()).then_some(table)
    }

    /// The entries that apply, foremost first: the narrowest scope, and then the latest line.
    pub fn entries_for(&self, key: &Key, device: &Description) -> impl Iterator<Item = &'a Entry> {
        let entries = self.entries.get(key);
        let scopes = entries.into_iter().flat_map(|entries| Scope::ALL.map(|it| (it, entries)));
        scopes.flat_map(move |(scope, entries)| {
            let name = scope.name(device);
            entries.iter().rev().copied().filter(move |entry| entry.devices == name)
        })
    }

    /// What `honour` makes of the foremost entry that it can. `None` leaves it to the models.
    pub fn find<T>(
        &self,
        key: &Key,
        device: &Description,
        honour: impl Fn(&Pick) -> Option<T>,
    ) -> Option<T> {
        static FIRST_LOOK_UP: Once = Once::new();
        FIRST_LOOK_UP.call_once(|| self.say_if_foreign_to(device));
        let entries = self.entries_for(key, device);
        entries.take_while(|entry| entry.pick != Pick::default()).find_map(|entry| {
            let honoured = honour(&entry.pick);
            if honoured.is_none() {
                let pick = entry.pick.to_string();
                let complaint = format!("this release does not offer {pick:?} for this call");
                self.file.pass_over(&entry.problem.bad(complaint));
            }
            honoured
        })
    }

    fn say_if_foreign_to(&self, device: &Description) {
        if !self.file.entries.iter().any(|entry| entry.is_for(device)) {
            let (path, name) = (self.file.path.display(), Scope::Device.name(device));
            log!(Errors, "{path} is ignored, as it has no entry for {name}");
        }
    }
}
