//! Kernel sources, and the constants that specialise them.

use std::borrow::Cow;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::gpu::{BlockShape, Description, Vendor};

/// A kernel's source files, as (name, text), in the order that they are compiled in.
#[derive(Debug)]
pub struct Program {
    pub entry: &'static str,
    pub files: &'static [(&'static str, &'static str)],
}

/// Embeds a [`Program`], given its kernel's name and its files, relative to the calling file.
/// Keep it in a `static`: programs are told apart by their address.
#[macro_export]
macro_rules! program {
    ($entry:literal, [$($file:literal),+ $(,)?]) => {
        $crate::jit::Program { entry: $entry, files: &[$(($file, include_str!($file))),+] }
    };
}

static AMD_PRELUDE: Program =
    program!("", ["prelude/types.hip", "prelude/amd.hip", "prelude/numbers.hip"]);
static NVIDIA_PRELUDE: Program =
    program!("", ["prelude/types.hip", "prelude/nvidia.hip", "prelude/numbers.hip"]);

impl Program {
    /// A variant with blocks of `threads` threads, which the source sees as `THREADS`.
    pub fn variant(&'static self, threads: u32) -> Variant {
        Variant {
            program: self,
            shape: BlockShape { threads, shared_bytes: 0, shared_percent: None },
            resident_blocks: 1,
            cluster_blocks: 1,
            constants: Vec::with_capacity(16),
            objects: Vec::new(),
        }
    }

    fn write_files(&self, source: &mut String) -> fmt::Result {
        self.files.iter().try_for_each(|(name, text)| write!(source, "#line 1 {name:?}\n{text}"))
    }
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Program {}

impl Hash for Program {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Value {
    Int(i64),
    Flag(bool),
    List(Vec<i64>),
    Type(Cow<'static, str>),
    Macro(Cow<'static, str>),
}

/// A program with its constants: all that decides a kernel but the device. It is plain data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    program: &'static Program,
    shape: BlockShape,
    resident_blocks: u32,
    cluster_blocks: u32,
    constants: Vec<(&'static str, Value)>,
    objects: Vec<Arc<[u8]>>,
}

impl Variant {
    pub fn shared_bytes(mut self, bytes: u32) -> Self {
        self.shape.shared_bytes = bytes;
        self
    }

    /// See [`BlockShape::shared_percent`].
    pub fn shared_percent(mut self, percent: Option<u32>) -> Self {
        self.shape.shared_percent = percent;
        self
    }

    /// Tells the compiler to leave registers for this many blocks on a multiprocessor.
    pub fn resident_blocks(mut self, blocks: u32) -> Self {
        self.resident_blocks = blocks;
        self
    }

    /// Groups the blocks into clusters, where the device has them.
    pub fn cluster(mut self, blocks: u32) -> Self {
        self.cluster_blocks = blocks;
        self
    }

    /// `constexpr int NAME`, or a 64-bit one if it needs that.
    pub fn int(self, name: &'static str, value: impl TryInto<i64>) -> Self {
        self.with(name, Value::Int(as_int(value)))
    }

    /// `constexpr bool NAME`.
    pub fn flag(self, name: &'static str, value: bool) -> Self {
        self.with(name, Value::Flag(value))
    }

    /// `constexpr int NAME[]` and `NAME_COUNT`. C++ has no empty arrays, so a zero ends it.
    pub fn list(
        self,
        name: &'static str,
        values: impl IntoIterator<Item = impl TryInto<i64>>,
    ) -> Self {
        self.with(name, Value::List(values.into_iter().map(as_int).collect()))
    }

    /// `using Name = type`, for a type that the prelude knows.
    pub fn alias(self, name: &'static str, type_name: impl Into<Cow<'static, str>>) -> Self {
        self.with(name, Value::Type(type_name.into()))
    }

    /// `#define NAME text`, for `#if` and for names that the program's own files declare.
    pub fn define(self, name: &'static str, text: impl Into<Cow<'static, str>>) -> Self {
        self.with(name, Value::Macro(text.into()))
    }

    /// Links the kernel with device code that was compiled elsewhere, unless it already is.
    pub fn linked_with(mut self, object: Arc<[u8]>) -> Self {
        if !self.objects.contains(&object) {
            self.objects.push(object);
        }
        self
    }

    fn with(mut self, name: &'static str, value: Value) -> Self {
        self.constants.push((name, value));
        self
    }

    pub fn entry(&self) -> &'static str {
        self.program.entry
    }

    pub fn objects(&self) -> &[Arc<[u8]>] {
        &self.objects
    }

    pub fn shape(&self) -> BlockShape {
        self.shape
    }

    /// The whole text that the compiler gets.
    pub fn source(&self, device: &Description) -> String {
        let mut source = String::new();
        self.write_source(device, &mut source).expect("writing to a string cannot fail");
        source
    }

    fn write_source(&self, device: &Description, source: &mut String) -> fmt::Result {
        /// Every AMD architecture holds at least this many.
        const MOST_WAVES_PER_SIMD: u32 = 8;
        let waves = self.shape.threads.div_ceil(device.wave_size) * self.resident_blocks;
        let waves_per_simd = waves.div_ceil(device.simds_per_multiprocessor());
        for (name, value) in [
            ("TARGET_NVIDIA", u32::from(device.vendor == Vendor::Nvidia)),
            ("WAVE_SIZE", device.wave_size),
            ("THREADS", self.shape.threads),
            ("RESIDENT_BLOCKS", self.resident_blocks),
            ("WAVES_PER_SIMD", waves_per_simd.min(MOST_WAVES_PER_SIMD)),
            ("CLUSTER_BLOCKS", self.cluster_blocks),
            ("STARTS_EARLY", device.starts_kernels_early().into()),
        ] {
            writeln!(source, "#define {name} {value}")?;
        }
        writeln!(source, "namespace rosehip {{")?;
        match device.vendor {
            Vendor::Amd => AMD_PRELUDE.write_files(source)?,
            Vendor::Nvidia => NVIDIA_PRELUDE.write_files(source)?,
        }
        for (name, value) in &self.constants {
            match value {
                Value::Int(value) => writeln!(source, "constexpr auto {name} = {value};"),
                Value::Flag(value) => writeln!(source, "constexpr bool {name} = {value};"),
                Value::List(values) => {
                    let items: String = values.iter().map(|value| format!("{value}, ")).collect();
                    writeln!(source, "constexpr int {name}[] = {{{items}0}};")?;
                    writeln!(source, "constexpr int {name}_COUNT = {};", values.len())
                }
                Value::Type(type_name) => writeln!(source, "using {name} = {type_name};"),
                Value::Macro(text) => writeln!(source, "#define {name} {text}"),
            }?;
        }
        self.program.write_files(source)?;
        writeln!(source, "}}")
    }
}

fn as_int(value: impl TryInto<i64>) -> i64 {
    value.try_into().ok().expect("a kernel's constant fits 63 bits")
}

impl fmt::Display for Variant {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}<THREADS={}", self.entry(), self.shape.threads)?;
        for (name, value) in &self.constants {
            match value {
                Value::Int(value) => write!(formatter, " {name}={value}"),
                Value::Flag(true) => write!(formatter, " {name}"),
                Value::Flag(false) => Ok(()),
                Value::List(values) => write!(formatter, " {name}={values:?}"),
                Value::Type(text) | Value::Macro(text) => write!(formatter, " {name}={text}"),
            }?;
        }
        write!(formatter, ">")
    }
}
