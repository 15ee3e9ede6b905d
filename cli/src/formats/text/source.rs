//! A text that can be read again and again.

use super::args::{LineArgs, Separator};
use super::rows::Rows;
use crate::failure::{Failure, Result, refuse};
use crate::input::Source;
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::io::{BufRead, BufReader, Read, Take};

/// `Take` is there to count the bytes read, so that they can be stepped back over.
pub struct Text(Take<Source>);

impl Text {
    pub fn open(mut source: Source, args: &LineArgs) -> Result<Self> {
        source.rereadable();
        let (mut text, mut start) = (Self(source.take(u64::MAX)), Vec::new());
        text.bytes(args)?.take(1 << 16).read_to_end(&mut start).map_err(Failure::reading)?;
        let controls = start.iter().filter(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()).count();
        if controls * 16 > start.len() {
            refuse!(
                "this is neither text nor .npy; for raw values add --raw and --dtype, or for UTF-16 --encoding utf-16le"
            );
        }
        Ok(text)
    }

    /// Reads the rows from the start of the text.
    pub fn rows<'a>(&'a mut self, separator: Separator, args: &'a LineArgs) -> Result<Rows<'a>> {
        Ok(Rows::new(self.bytes(args)?, separator, args))
    }

    /// The bytes from the start. They are decoded only if a byte-order mark or `--encoding` says how, since digits
    /// are ASCII in all other encodings.
    fn bytes(&mut self, args: &LineArgs) -> Result<impl BufRead + use<'_>> {
        let read = u64::MAX - self.0.limit();
        self.0.get_mut().rereadable().step_back(read).map_err(Failure::reading)?;
        self.0.set_limit(u64::MAX);
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(BufReader::with_capacity(
            1 << 16,
            decoder.encoding(args.encoding).utf8_passthru(true).strip_bom(true).build(&mut self.0),
        ))
    }
}
