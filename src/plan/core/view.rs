//! A checked range of evenly spaced elements in some buffer.

use super::power_of_two_floor;
use crate::config::platform::Limits;
use crate::types::Layout;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferId {
    /// One of the caller's, by its place in the plan's list.
    Given(usize),
    /// One that the plan owns, by its place in `Steps::temporaries`.
    Temporary(usize),
    /// One that it owns and has filled, by its place in `Steps::constants`.
    Constant(usize),
    /// The parameters, as the GPU rewrites them from live lengths.
    LiveParams,
}

/// Bytes of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub buffer: BufferId,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct View {
    pub buffer: BufferId,
    pub buffer_size: u64,
    pub offset: u64,
    pub stride: u64,
    pub len: u64,
    /// The bytes from `offset` on that belong to it.
    pub room: u64,
    pub layout: Layout,
}

impl View {
    /// `what` names the argument in errors. With no `len` it takes all the elements that fit.
    pub fn new(
        what: &str,
        whole: Range,
        layout: Layout,
        offset: u64,
        stride: Option<u64>,
        len: Option<u64>,
    ) -> Result<Self> {
        let (size, alignment) = (u64::from(layout.size), u64::from(layout.alignment()));
        let stride = stride.unwrap_or(size);
        let bad = |problem: String| Err(Error::Range(format!("the {what} {problem}")));
        if !offset.is_multiple_of(alignment) || !stride.is_multiple_of(alignment) {
            return bad(format!("has offset {offset} and stride {stride}; make both multiples of {alignment} bytes"));
        }
        if stride < size {
            return bad(format!("has a stride of {stride} bytes; make it at least the element's {size}"));
        }
        let Some(room) = whole.size.checked_sub(offset) else {
            return bad(format!("begins at byte {offset} of a buffer of {}; lower its offset", whole.size));
        };
        let fitting = room.checked_sub(size).map_or(0, |spare| spare / stride + 1);
        if let Some(len) = len.filter(|&len| len > fitting) {
            return bad(format!(
                "has {len} elements but its buffer holds {fitting} from there; shorten it or enlarge the buffer"
            ));
        }
        // A lone element has no neighbour, so a huge stride must not reach the address arithmetic.
        let stride = if fitting > 1 { stride } else { size };
        let all = Self { buffer: whole.buffer, buffer_size: whole.size, offset, stride, len: fitting, room, layout };
        let view = len.map_or(all, |len| all.part(0, len));
        if view.len > 0 && (offset + view.room).next_multiple_of(4) > whole.size && layout.is_narrow() {
            return bad(format!(
                "ends inside the last word of a buffer of {} bytes; pad the buffer to a multiple of 4",
                whole.size
            ));
        }
        Ok(view)
    }

    pub fn size(self) -> u64 {
        self.layout.size.into()
    }

    /// The bytes from the start of an element to the end of the `count`th.
    pub fn span(self, count: u64) -> u64 {
        count.checked_sub(1).map_or(0, |steps| steps * self.stride + self.size())
    }

    pub fn part(self, first: u64, len: u64) -> Self {
        Self { offset: self.offset + first * self.stride, len, room: self.span(len), ..self }
    }

    /// Its first `needed` elements, or an error that says `why` so many are needed.
    pub fn take(self, what: &str, needed: u64, why: &str) -> Result<Self> {
        if self.len < needed {
            return Err(Error::Range(format!("the {what} holds {} elements; make it hold {needed}, {why}", self.len)));
        }
        Ok(self.part(0, needed))
    }

    pub fn has_vectors(self) -> bool {
        self.stride == self.size() && self.offset.is_multiple_of(16)
    }

    /// The binding that holds `bytes` from `offset` on, and where in it they begin.
    pub fn binding_of(self, bytes: u64, limits: &Limits) -> (Range, u64) {
        let offset = self.offset - self.offset % limits.alignment;
        let size = if bytes == 0 { 0 } else { (self.offset + bytes).next_multiple_of(4) - offset };
        (Range { buffer: self.buffer, offset, size }, self.offset - offset)
    }

    pub fn binding(self, limits: &Limits) -> (Range, u64) {
        self.binding_of(self.span(self.len), limits)
    }

    pub fn fits_binding(self, limits: &Limits) -> bool {
        self.binding(limits).0.size <= limits.binding_bytes
    }

    /// The largest power of two such that each window of that many elements fits a binding.
    pub fn window(self, limits: &Limits) -> u64 {
        let fits = |count: u64| {
            let is_aligned = (self.offset | (count * self.stride)).is_multiple_of(limits.alignment);
            self.span(count).next_multiple_of(16) + if is_aligned { 0 } else { limits.alignment }
                <= limits.binding_bytes
        };
        let mut count = 2 * power_of_two_floor(limits.binding_bytes / self.stride);
        while count > 1 && !fits(count) {
            count /= 2;
        }
        count
    }

    fn touches(self, start: u64, size: u64) -> bool {
        let first = (start + 1).saturating_sub(self.offset + self.size()).div_ceil(self.stride);
        first < self.len && self.offset + first * self.stride < start + size
    }

    /// Whether the two share a byte. Fields that interleave in one array of structs do not.
    pub fn overlaps(self, other: Self) -> bool {
        if self.buffer != other.buffer || self.len == 0 || other.len == 0 {
            return false;
        }
        let (few, many) = if self.len < other.len { (self, other) } else { (other, self) };
        // Where both exist their pattern repeats within `many.stride` elements, so that many settle it.
        let first = many.offset.saturating_sub(few.offset + few.size()) / few.stride;
        let end = few.len.min(first.saturating_add(many.stride).saturating_add(2));
        (first..end).any(|i| many.touches(few.offset + i * few.stride, few.size()))
    }
}

/// The ranges that one plan reads and writes.
#[derive(Debug, Default)]
pub(crate) struct Access {
    reads: Vec<(String, View)>,
    writes: Vec<(String, View)>,
}

impl Access {
    pub fn read(&mut self, what: &str, view: View) {
        self.reads.push((what.to_owned(), view));
    }

    pub fn write(&mut self, what: &str, view: View) {
        self.writes.push((what.to_owned(), view));
    }

    /// Has what is read as `what` written too.
    pub fn rewrite(&mut self, what: &str) {
        self.writes.extend(self.reads.extract_if(.., |(own, _)| own == what));
    }

    pub fn check(&self) -> Result<()> {
        for (index, (written, view)) in self.writes.iter().enumerate() {
            if let Some((what, _)) =
                self.reads.iter().chain(&self.writes[..index]).find(|(_, other)| view.overlaps(*other))
            {
                return Err(Error::Overlap(format!(
                    "the {written} overlaps the {what}; move one of them, or give the {what} a `len` that ends before it"
                )));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlap_agrees_with_marking_every_byte() {
        let whole = Range { buffer: BufferId::Given(0), offset: 0, size: 4096 };
        let mut views = Vec::new();
        for (offset, stride, len) in
            (0..7).flat_map(|o| (1..6).flat_map(move |s| [0, 1, 2, 40].map(|n| (o * 12, s * 4, n))))
        {
            for size in [4, 8].into_iter().filter(|&size| u64::from(size) <= stride) {
                views.push(
                    View::new("", whole, Layout { size, ..Layout::WORD }, offset, Some(stride), Some(len)).unwrap(),
                );
            }
        }
        let words = |v: &View| {
            (0..v.len)
                .flat_map(|i| (0..v.size() / 4).map(move |w| (i, w)))
                .map(|(i, w)| v.offset + i * v.stride + 4 * w)
                .collect::<Vec<_>>()
        };
        for (a, b) in views.iter().flat_map(|a| views.iter().map(move |b| (a, b))) {
            let marked = words(a);
            assert_eq!(a.overlaps(*b), words(b).iter().any(|word| marked.contains(word)), "{a:?} {b:?}");
        }
    }
}
