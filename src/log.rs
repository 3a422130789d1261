//! Lines on standard error, as many as `ROSEHIP_LOG` asks for.

use std::fmt::Arguments;
use std::io::Write;
use std::sync::LazyLock;

use crate::settings::{self, BadSetting};

/// Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Off,
    /// Notices, and the first failure that a status cannot explain.
    Errors,
    /// Every failure, and each kernel that is compiled or loaded.
    Kernels,
    /// Every call with its arguments, and the kernels that it launches.
    Calls,
}

/// The level that the user has asked for.
pub fn setting() -> Result<Level, BadSetting> {
    use Level::*;
    let choices = [("off", Off), ("errors", Errors), ("kernels", Kernels), ("calls", Calls)];
    Ok(settings::choice("ROSEHIP_LOG", &choices)?.unwrap_or(Errors))
}

pub fn is_on(level: Level) -> bool {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        setting().unwrap_or_else(|bad| {
            write_line(format_args!("{bad}"));
            Level::Errors
        })
    });
    level <= *LEVEL
}

pub fn write_line(text: Arguments) {
    // One write, so that threads do not mix their lines. A closed stream is the host's business.
    let _ = std::io::stderr().write_all(format!("rosehip: {text}\n").as_bytes());
}

/// Writes a line at a level; its arguments are evaluated only if that level is on.
macro_rules! log {
    ($level:ident, $($text:tt)*) => {
        if $crate::log::is_on($crate::log::Level::$level) {
            $crate::log::write_line(format_args!($($text)*));
        }
    };
}
pub(crate) use log;
