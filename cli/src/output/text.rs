//! Results on standard output, as lines or as one JSON object.

use super::record::{Member, Record, present};
use crate::dtype::Value;
use serde_json::{Map, Number, Value as Json};
use std::io::{self, Write};

/// This much text is held back, so that a failure leaves no partial result unless the result is long.
const HELD_BACK: usize = 16 << 20;

pub struct Printer {
    record: Record,
    is_scalar: bool,
    json: bool,
    is_first: bool,
    text: Vec<u8>,
}

impl Printer {
    pub fn new(record: Record, is_scalar: bool, json: bool) -> Self {
        let opening = match (json, is_scalar) {
            (false, _) => "",
            (true, true) => r#"{"value":"#,
            (true, false) => r#"{"value":["#,
        };
        Self { record, is_scalar, json, is_first: true, text: opening.into() }
    }

    pub fn write(
        &mut self,
        records: &[u8],
        labels: &mut dyn Iterator<Item = Vec<u8>>,
        lacks_extremes: bool,
    ) -> io::Result<()> {
        for record in records.chunks_exact(self.record.size()) {
            if self.json && !std::mem::take(&mut self.is_first) {
                self.text.push(b',');
            }
            if !self.json
                && let Some(label) = labels.next()
            {
                self.text.extend(label);
                self.text.push(b'\t');
            }
            self.write_record(record, lacks_extremes)?;
            if !self.json {
                self.text.push(b'\n');
            }
            if self.text.len() > HELD_BACK {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn write_record(&mut self, bytes: &[u8], lacks_extremes: bool) -> io::Result<()> {
        let (text, json) = (&mut self.text, self.json);
        let or_nan = |value, is_extreme| if lacks_extremes && is_extreme { Value::Double(f64::NAN) } else { value };
        let members = match &self.record {
            Record::Plain(dtype) => {
                return dtype.values(bytes).try_for_each(|value| write_value(text, or_nan(value, true), json));
            }
            Record::Fields(members) => members,
        };
        for (index, (Member { name, dtype, .. }, value)) in present(members, bytes).enumerate() {
            match (json, index) {
                (true, 0) => write!(text, r#"{{"{name}":"#),
                (true, _) => write!(text, r#","{name}":"#),
                (false, 0) => write!(text, "{name}="),
                (false, _) => write!(text, "{}{name}=", if self.is_scalar { '\n' } else { ' ' }),
            }?;
            dtype
                .values(value)
                .try_for_each(|value| write_value(text, or_nan(value, matches!(*name, "min" | "max")), json))?;
        }
        if json { write!(text, "}}") } else { Ok(()) }
    }

    pub fn finish(mut self, facts: &Map<String, Json>) -> io::Result<()> {
        if self.json {
            if !self.is_scalar {
                self.text.push(b']');
            }
            for (name, fact) in facts {
                write!(self.text, r#","{name}":{fact}"#)?;
            }
            self.text.extend(b"}\n");
        }
        self.flush()
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().write_all(&self.text)?;
        self.text.clear();
        io::stdout().flush()
    }
}

/// A value for one of the other members of the JSON object, spelled as a result is.
pub fn json_value(value: Value) -> Json {
    match value {
        Value::Bool(truth) => truth.into(),
        Value::Whole(whole) => Number::from_i128(whole).into(),
        // Through its shortest text, an f32 gains no digits.
        _ => {
            let text = value.to_string();
            text.parse().ok().and_then(Number::from_f64).map_or(Json::String(text), Json::Number)
        }
    }
}

fn write_value(text: &mut Vec<u8>, value: Value, json: bool) -> io::Result<()> {
    if json && !value.to_f64().is_finite() { write!(text, r#""{value}""#) } else { write!(text, "{value}") }
}
