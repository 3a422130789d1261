//! Which devices an entry is for.

use crate::gpu::{Description, Vendor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Device,
    Architecture,
    Vendor,
}

impl Scope {
    /// In the order of a look-up.
    pub const ALL: [Self; 3] = [Self::Device, Self::Architecture, Self::Vendor];

    pub(super) fn could_be_name(text: &str) -> bool {
        text.chars().all(|it| it.is_ascii_alphanumeric() || "/-_".contains(it))
    }

    /// As in `amd/gfx942/amd-instinct-mi300x/304`, `amd/gfx942` and `amd`. The number is that of
    /// the multiprocessors, since partitions of a card, and some different cards, share a name.
    pub fn name(self, device: &Description) -> String {
        let vendor = match device.vendor {
            Vendor::Amd => "amd",
            Vendor::Nvidia => "nvidia",
        };
        let architecture = device.processor().to_ascii_lowercase();
        match self {
            Self::Vendor => vendor.to_owned(),
            Self::Architecture => format!("{vendor}/{architecture}"),
            Self::Device => {
                let words = device.name.split(|it: char| !it.is_ascii_alphanumeric());
                let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
                let name = words.join("-").to_ascii_lowercase();
                format!("{vendor}/{architecture}/{name}/{}", device.multiprocessors)
            }
        }
    }
}
