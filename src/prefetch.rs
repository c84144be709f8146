//! Has the processor load data before it is needed. It changes no result.
//!
//! In a large cluster each event is about another node, whose data has left the cache, and a load
//! that is waited for takes as long as dozens that overlap. What lies behind a pointer can be asked for
//! only when the pointer has come. So an event that is soon due gets several rounds, with other events
//! running in between, and each round follows one more pointer than the last.

/// The bytes that a processor loads at once.
const LINE: usize = 64;
/// A longer table is not asked for, since an event reads only a small part of it.
const BYTES_MAX: usize = 2048;

/// How many more pointers a round follows, through what earlier rounds have asked for.
#[derive(Clone, Copy, Debug)]
pub struct Round(usize);

impl Round {
    pub fn new(pointers: usize) -> Self {
        Self(pointers)
    }

    /// Whether it follows no more.
    pub fn ends_here(self) -> bool {
        self.0 == 0
    }

    /// Asks for `value` if the round ends here, and otherwise lets the caller go on from it.
    #[inline]
    pub fn enter<T: ?Sized>(self, value: &T) -> Option<Self> {
        if self.ends_here() {
            prefetch(value);
        }
        self.0.checked_sub(1).map(Self)
    }
}

#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    const NEAREST_CACHE: i32 = 0;
    if (1..=BYTES_MAX).contains(&size_of_val(value)) {
        let first = std::ptr::from_ref(value).cast::<u8>();
        let bytes = first.addr() % LINE + size_of_val(value);
        for line in 0..bytes.div_ceil(LINE) {
            branches::prefetch_read_data::<_, NEAREST_CACHE>(first.wrapping_add(line * LINE));
        }
    }
}
