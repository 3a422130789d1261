//! Alpha, beta and their like. They reach a kernel by value or by device address, and are never
//! copied back, so that device pointer mode neither waits nor breaks a capture.

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use super::Result;
use super::call::Call;
use super::data_type::DataType;
use crate::gpu::{Address, HostPointer};
use crate::recording::trace;

#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    pub data_type: DataType,
    source: Source,
}

#[derive(Clone, Copy, Debug)]
enum Source {
    /// Not read until it is needed: a call with nothing to do may pass any pointer.
    Host(HostPointer),
    Device {
        address: Address,
        stride: i64,
    },
    Value(Complex64),
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct ScalarArgument {
    on_device: Address,
    stride: i64,
    by_value: [u8; 16],
}

impl Scalar {
    pub fn on_host(data_type: DataType, pointer: HostPointer) -> Self {
        Self { data_type, source: Source::Host(pointer) }
    }

    pub fn on_device(data_type: DataType, address: Address) -> Self {
        Self { data_type, source: Source::Device { address, stride: 0 } }
    }

    pub fn constant(data_type: DataType, value: impl Into<Complex64>) -> Self {
        Self { data_type, source: Source::Value(value.into()) }
    }

    pub fn of_type(self, data_type: DataType) -> Self {
        Self { data_type, ..self }
    }

    /// Of an array of scalars that starts with this one.
    pub fn element(self, index: i64) -> Self {
        let bytes = index * self.data_type.bytes();
        let source = match self.source {
            Source::Host(pointer) if !self.is_null() => Source::Host(pointer.offset(bytes)),
            Source::Device { address, stride } if !self.is_null() => {
                Source::Device { address: address.offset(bytes), stride }
            }
            same => same,
        };
        Self { source, ..self }
    }

    /// On the device, one value for each member of the batch, `stride` elements apart.
    pub fn per_member(self, stride: i64) -> Self {
        let Source::Device { address, .. } = self.source else { return self };
        Self { source: Source::Device { address, stride }, ..self }
    }

    /// The scalars of a batch without its first `members` members.
    pub fn skip_members(self, members: i64) -> Self {
        let Source::Device { address, stride } = self.source else { return self };
        let address = address.offset(members * stride * self.data_type.bytes());
        Self { source: Source::Device { address, stride }, ..self }
    }

    pub fn is_null(self) -> bool {
        match self.source {
            Source::Host(pointer) => pointer.address().is_null(),
            Source::Device { address, .. } => address.is_null(),
            Source::Value(_) => false,
        }
    }

    /// The value, if the host can see it. Every type's values are exact in double precision.
    pub fn known(self) -> Option<Complex64> {
        match self.source {
            Source::Host(pointer) if pointer.is_imaginary() => {
                pointer.read::<i32>(0).map(|class| f64::from(class).into())
            }
            Source::Host(pointer) => self.read(pointer).inspect(|&value| {
                trace::note_host_value(pointer.address().as_pointer::<u8>() as i64, || {
                    class_of(value)
                });
            }),
            Source::Device { .. } => None,
            Source::Value(value) => Some(value),
        }
    }

    fn read(self, pointer: HostPointer) -> Option<Complex64> {
        let real = |value: f64| Complex64::from(value);
        match self.data_type {
            DataType::F16 => pointer.read(0).map(f16::to_f64).map(real),
            DataType::BF16 => pointer.read(0).map(bf16::to_f64).map(real),
            DataType::F32 => pointer.read::<f32>(0).map(f64::from).map(real),
            DataType::I32 => pointer.read::<i32>(0).map(f64::from).map(real),
            DataType::F64 => pointer.read(0).map(real),
            DataType::C32 => {
                pointer.read(0).map(|z: Complex32| Complex64::new(z.re.into(), z.im.into()))
            }
            DataType::C64 => pointer.read(0),
            other => unreachable!("no routine has scalars of type {other:?}"),
        }
    }

    /// Whether the host can see that it is `value`.
    pub fn is(self, value: f64) -> bool {
        self.known() == Some(value.into())
    }

    /// Whether it can be `value`, which must be real. This waits to read one on the device, so it
    /// is only for a call that has left out a matrix. A capture cannot wait, and trusts the caller.
    pub fn may_be(self, value: f64, call: &Call) -> Result<bool> {
        let Source::Device { address, .. } = self.source else { return Ok(self.is(value)) };
        if call.device.capture(call.stream())?.is_some() {
            return Ok(true);
        }
        let mut bytes = vec![0u8; self.data_type.bytes() as usize];
        call.device.download(call.stream(), &mut bytes, address)?;
        let holds = |re: f64, im: f64| {
            let wanted = Self::constant(self.data_type, Complex64::new(re, im));
            wanted.argument().by_value.starts_with(&bytes)
        };
        // Either part may be a zero of either sign.
        let twin = if value == 0.0 { -0.0 } else { value };
        Ok([value, twin].into_iter().any(|re| holds(re, 0.0) || holds(re, -0.0)))
    }

    /// A null scalar, where one is allowed, becomes zero.
    pub fn argument(self) -> ScalarArgument {
        let mut argument = ScalarArgument::zeroed();
        if let Source::Device { address, stride } = self.source {
            return ScalarArgument { on_device: address, stride, ..argument };
        }
        let Complex64 { re, im } = self.known().unwrap_or_default();
        let mut store = |bytes: &[u8]| argument.by_value[..bytes.len()].copy_from_slice(bytes);
        match self.data_type {
            DataType::F16 => store(&f16::from_f64(re).to_ne_bytes()),
            DataType::BF16 => store(&bf16::from_f64(re).to_ne_bytes()),
            DataType::I32 => store(&(re as i32).to_ne_bytes()),
            DataType::F32 | DataType::C32 => store(bytemuck::bytes_of(&[re as f32, im as f32])),
            _ => store(bytemuck::bytes_of(&[re, im])),
        }
        argument
    }
}

/// What a recording keeps of a scalar: 0, 1, or 2 for any other value.
fn class_of(value: Complex64) -> i64 {
    match value {
        Complex64::ZERO => 0,
        Complex64::ONE => 1,
        _ => 2,
    }
}
