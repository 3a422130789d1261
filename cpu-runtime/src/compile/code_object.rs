//! What our hipRTC gives out: the magic bytes, two lengths, the target's name and an ELF file.
//! `hipModuleLoadData` is told no size, so the object has to tell its own.

const MAGIC: &[u8; 16] = b"rosehip-cpu-code";
const LENGTH_BYTES: usize = size_of::<u64>();
const HEADER_BYTES: usize = MAGIC.len() + 2 * LENGTH_BYTES;

pub struct CodeObject<'a> {
    pub target: &'a str,
    pub elf: &'a [u8],
}

impl<'a> CodeObject<'a> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let lengths = [self.target.len(), self.elf.len()].map(|n| (n as u64).to_le_bytes());
        [MAGIC, lengths.as_flattened(), self.target.as_bytes(), self.elf].concat()
    }

    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (target_bytes, elf_bytes) = lengths(bytes)?;
        let (target, elf) = bytes[HEADER_BYTES..].split_at_checked(target_bytes)?;
        Some(Self { target: str::from_utf8(target).ok()?, elf: elf.get(..elf_bytes)? })
    }

    /// # Safety
    /// `start` points to a whole code object, of ours or of a GPU's.
    pub unsafe fn at(start: *const u8) -> Option<Self> {
        // SAFETY: no kind of code object is shorter than our header.
        let header = unsafe { std::slice::from_raw_parts(start, HEADER_BYTES) };
        let (target_bytes, elf_bytes) = lengths(header)?;
        let bytes = HEADER_BYTES.checked_add(target_bytes)?.checked_add(elf_bytes)?;
        // SAFETY: the object is ours, and this is the size that it gives.
        Self::parse(unsafe { std::slice::from_raw_parts(start, bytes) })
    }
}

fn lengths(bytes: &[u8]) -> Option<(usize, usize)> {
    let (first, rest) = bytes.strip_prefix(MAGIC)?.split_first_chunk()?;
    Some((u64::from_le_bytes(*first) as usize, u64::from_le_bytes(*rest.first_chunk()?) as usize))
}
