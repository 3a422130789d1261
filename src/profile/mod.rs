//! Counts and times calls for `rosehip run`. In any other process each hook is one test of a flag.

pub mod table;
mod timer;

use std::cell::Cell;
use std::fmt::{self, Display, Write};
use std::sync::LazyLock;
use std::time::Duration;

use crate::gpu::{self, Device, Stream};
use crate::log::log;
use crate::settings;
use table::{Counter, Row, Table};

static TABLE: LazyLock<Option<&'static Table>> = LazyLock::new(|| {
    let path = settings::path(table::VARIABLE)?;
    // A process on another machine, or one that outlives the tool, has the name but not the file.
    let table = Table::open(&path);
    table.inspect_err(|cause| log!(Kernels, "{} is unusable: {cause}", path.display())).ok()
});

thread_local! {
    /// The row of the call that this thread is in, while profiling.
    static CURRENT: Cell<Option<&'static Row>> = const { Cell::new(None) };
}

/// Runs an export's body. `call` shows as the function's name and then its arguments in brackets.
pub fn call<E>(call: &dyn Display, body: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
    let table = *TABLE;
    table.inspect(|table| begin(table, call));
    let outcome = body();
    if table.is_some() {
        end(outcome.is_ok());
    }
    outcome
}

fn begin(table: &'static Table, call: &dyn Display) {
    if table.was_reached() && !table.is_profiling() {
        return;
    }
    let mut name = UpToBracket::default();
    let _ = write!(name, "{call}");
    // Our own functions stand in for nothing.
    if !name.0.starts_with("rosehip") {
        table.note_reached();
        CURRENT.set(table.is_profiling().then(|| table.routine_row(&name.0)).flatten());
    }
}

fn end(has_succeeded: bool) {
    if let Some(row) = CURRENT.take() {
        row.add(Counter::Calls, 1);
        row.add(Counter::FailedCalls, u64::from(!has_succeeded));
        timer::collect();
    }
}

/// Gives the current call a shape. It must come before the call's compiles and launches.
pub fn shape<S: Display>(shape: impl FnOnce() -> S) {
    let Some(table) = *TABLE else { return };
    if let Some((routine, _)) = CURRENT.get().map(Row::routine_and_shape) {
        CURRENT.set(table.shape_row(&routine, &shape().to_string()));
    }
}

pub fn note_compile(time: Duration) {
    let Some(table) = TABLE.filter(|table| table.is_profiling()) else { return };
    if let Some(row) = CURRENT.get().or_else(|| table.routine_row("(background)")) {
        row.add(Counter::Compiles, 1);
        row.add(Counter::CompileNanoseconds, time.as_nanos() as u64);
    }
}

/// Makes a kernel's launch, and charges its time to the current call.
pub fn launch(
    device: &'static Device,
    stream: Stream,
    launch: &mut dyn FnMut() -> gpu::Result<()>,
) -> gpu::Result<()> {
    match TABLE.and_then(|_| CURRENT.get()) {
        Some(row) => timer::launch(row, device, stream, launch),
        None => launch(),
    }
}

/// Takes text up to its first bracket, and then stops the formatting.
#[derive(Default)]
struct UpToBracket(String);

impl Write for UpToBracket {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let before = text.split_once('(').map(|(before, _)| before);
        self.0 += before.unwrap_or(text);
        before.map_or(Ok(()), |_| Err(fmt::Error))
    }
}
