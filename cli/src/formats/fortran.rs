//! Walks a column-major array in row-major order.

use std::io::{self, Read};

/// Yields whole values only, which is all that [`Input`](crate::input::Input) asks for until it probes the end.
pub struct RowMajor {
    bytes: Vec<u8>,
    size: usize,
    /// The last axis first.
    axes: Vec<Axis>,
    offset: usize,
    bytes_left: usize,
}

struct Axis {
    len: usize,
    stride: usize,
    index: usize,
}

impl RowMajor {
    /// `bytes` holds all the values of `shape`, of `size` bytes each.
    pub fn new(bytes: Vec<u8>, size: usize, shape: &[u64]) -> Self {
        let (mut axes, mut stride) = (Vec::new(), size);
        for &len in shape {
            axes.insert(0, Axis { len: len as usize, stride, index: 0 });
            stride *= len as usize;
        }
        Self { bytes_left: bytes.len(), bytes, size, axes, offset: 0 }
    }
}

impl Read for RowMajor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.bytes_left) / self.size * self.size;
        for value in buffer[..len].chunks_exact_mut(self.size) {
            value.copy_from_slice(&self.bytes[self.offset..][..self.size]);
            for axis in &mut self.axes {
                axis.index += 1;
                self.offset += axis.stride;
                if axis.index < axis.len {
                    break;
                }
                axis.index = 0;
                self.offset -= axis.len * axis.stride;
            }
        }
        self.bytes_left -= len;
        Ok(len)
    }
}
