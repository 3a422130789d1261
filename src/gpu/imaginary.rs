//! A driver for a device that is only a description. Every call succeeds and does nothing, so the
//! cores can make their choices for a machine that is not here.

use std::ffi::c_int;
use std::sync::atomic::{AtomicU16, Ordering};

use bytemuck::Zeroable;

use super::driver::{Context, Driver, Handle, Launch, SUCCESS, Selector, SharedCalls};
use super::{Address, BlockShape, Description, Result, Rows, Stream, Tensor, TensorMap};

/// No real device has this number.
pub const CONTEXT: Context = Context { number: -1, selector: Selector(0), generation: 0 };

pub struct Imaginary {
    calls: SharedCalls,
    description: Description,
}

impl Imaginary {
    pub fn new(description: Description) -> Self {
        let mut calls = SharedCalls::idle();
        calls.allocate.address = allocate;
        Self { calls, description }
    }
}

/// Gives addresses that are aligned, that differ, and that nothing ever follows.
unsafe extern "C" fn allocate(address: *mut Address, _bytes: usize) -> c_int {
    const FIRST: i64 = 1 << 60;
    const SPACING: i64 = 1 << 40;
    static MADE: AtomicU16 = AtomicU16::new(0);
    let number = i64::from(MADE.fetch_add(1, Ordering::Relaxed));
    // SAFETY: the caller has room for one address, as for any driver.
    unsafe { address.write(Address::NULL.offset(FIRST + number * SPACING)) };
    SUCCESS
}

impl Driver for Imaginary {
    fn calls(&self) -> &SharedCalls {
        &self.calls
    }

    fn check(&self, _function: &'static str, call: &mut dyn FnMut() -> c_int) -> Result<()> {
        call();
        Ok(())
    }

    fn device_count(&self) -> Result<i32> {
        Ok(1)
    }

    fn describe(&self, _number: i32) -> Result<Description> {
        Ok(self.description.clone())
    }

    fn current_context(&self) -> Result<Context> {
        Ok(CONTEXT)
    }

    fn default_context(&self, _number: i32) -> Result<Context> {
        Ok(CONTEXT)
    }

    fn selected(&self) -> Result<Selector> {
        Ok(CONTEXT.selector)
    }

    fn select(&self, _: Selector) -> Result<()> {
        Ok(())
    }

    fn enable_peer(&self, _peer: Selector) -> Result<()> {
        Ok(())
    }

    fn copy(&self, _: Stream, _to: Address, _from: Address, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn copy_rows(&self, _: Stream, _: Rows, _: Rows, _width: usize, _count: usize) -> Result<()> {
        Ok(())
    }

    fn fill_zero(&self, _: Stream, _: Address, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn launch(&self, _: &Launch) -> Result<()> {
        Ok(())
    }

    fn allow_shared_memory(&self, _function: Handle, _shape: BlockShape) -> Result<()> {
        Ok(())
    }

    fn tensor_map(&self, _: &Tensor) -> Result<TensorMap> {
        Ok(TensorMap::zeroed())
    }
}
