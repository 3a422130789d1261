//! How much memory a route may spend to be quick.

/// Percentages are of a part's share of the array.
#[derive(Clone, Copy)]
pub struct Limits {
    /// A part should hold less than this.
    pub piece_percent: u64,
    /// In the caller's own format it may hold more, since leaving that takes another exchange.
    pub format_percent: u64,
    /// Slabs up to this are preferred to a more even grid, since they exchange in long runs.
    pub slab_percent: u64,
    /// The scratch of one line, which cannot be done in slices.
    pub line_percent: u64,
    /// The same for several axes that are transformed together.
    pub plane_percent: u64,
    /// A real line's spectrum, with the room that mirroring it takes.
    pub mirrored_percent: u64,
    /// How many of a convolution's blocks make up the array. It needs three.
    pub blocks_per_array: u64,
}

impl Limits {
    /// Few shapes come near more than one of these.
    pub const QUICK: Self = Self {
        piece_percent: 150,
        format_percent: 180,
        slab_percent: 125,
        line_percent: 100,
        plane_percent: 50,
        mirrored_percent: 200,
        blocks_per_array: 4,
    };

    /// Two pieces, three blocks and a line stay within three shares, even if all are at the limit.
    pub const FRUGAL: Self = Self {
        piece_percent: 110,
        format_percent: 110,
        slab_percent: 102,
        line_percent: 25,
        plane_percent: 25,
        mirrored_percent: 110,
        blocks_per_array: 8,
    };
}
