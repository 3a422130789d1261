//! Device numbers: which exist, and which is each thread's current one.

use std::cell::Cell;

use crate::error::{Error, Result};
use crate::settings::settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Device(i32);

thread_local! {
    static CURRENT: Cell<Device> = const { Cell::new(Device(0)) };
}

impl Device {
    pub fn numbered(number: i32) -> Result<Self> {
        let exists = (0..settings().devices as i32).contains(&number);
        exists.then_some(Self(number)).ok_or(Error::InvalidDevice)
    }

    pub fn current() -> Self {
        CURRENT.get()
    }

    pub fn make_current(self) {
        CURRENT.set(self);
    }

    pub fn number(self) -> i32 {
        self.0
    }
}
