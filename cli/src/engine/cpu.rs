//! The CPU reference as a backend.

use super::results::Results;
use super::{Backend, Lines, Request};
use crate::dtype::Dtype;
use wgpu_reduce::Result;
use wgpu_reduce::dynamic::reference::{Reducer, Scanner};
use wgpu_reduce::op::Position;

pub fn backend(request: &Request) -> Result<Box<dyn Backend>> {
    let (dtype, op) = (request.dtype, request.operator());
    let Some(is_exclusive) = request.scan else {
        return Ok(Box::new(Reducing { dtype, reducer: Reducer::new(dtype.scalar(), op)? }));
    };
    let scanner = Scanner::new(dtype.scalar(), op)?;
    let scanner = if is_exclusive { scanner.exclusive() } else { scanner };
    Ok(Box::new(Scanning { dtype, scanner, output_size: Results::new(request).output_size }))
}

struct Reducing {
    dtype: Dtype,
    reducer: Reducer,
}

impl Backend for Reducing {
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        self.reducer.feed_threaded(self.dtype.view(values)).map(|()| Vec::new())
    }

    fn end_line(&mut self) -> Result<Vec<u8>> {
        let output = self.reducer.result();
        self.reducer.restart(Position::default());
        Ok(output)
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let (mut outputs, mut spare) = (Vec::new(), Vec::new());
        for line in lines.iter() {
            self.push(line.gather(values, self.dtype.size(), &mut spare))?;
            outputs.extend(self.end_line()?);
        }
        Ok(outputs)
    }
}

struct Scanning {
    dtype: Dtype,
    scanner: Scanner,
    output_size: usize,
}

impl Backend for Scanning {
    fn push(&mut self, values: &[u8]) -> Result<Vec<u8>> {
        self.scanner.feed(self.dtype.view(values))
    }

    fn end_line(&mut self) -> Result<Vec<u8>> {
        self.scanner.restart(Position::default());
        Ok(Vec::new())
    }

    fn batch(&mut self, values: &[u8], lines: Lines) -> Result<Vec<u8>> {
        let size = self.dtype.size();
        let (mut outputs, mut spare) = (vec![0; values.len() / size * self.output_size], Vec::new());
        for line in lines.iter() {
            line.scatter(&self.push(line.gather(values, size, &mut spare))?, self.output_size, &mut outputs);
            self.end_line()?;
        }
        Ok(outputs)
    }
}
