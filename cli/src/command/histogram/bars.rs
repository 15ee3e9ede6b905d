//! The histogram on a terminal: its columns lined up, and a bar after each bin.

use crate::dtype::Value;
use crate::failure::Result;
use crate::output;

/// The letters of the longest bar.
const LONGEST: f64 = 40.0;
/// The last letter of a bar, by the eighths that it fills.
const ENDS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

pub fn print(edges: &[f64], heights: &[Value]) -> Result<()> {
    let edge_width = edges.iter().map(|edge| format!("{edge:?}").len()).max().unwrap_or(0);
    let height_width = heights.iter().map(|height| height.to_string().len()).max().unwrap_or(0);
    let tallest = heights.iter().map(|height| height.to_f64()).filter(|height| height.is_finite()).fold(0.0, f64::max);
    edges.windows(2).zip(heights).try_for_each(|(ends, height)| {
        let (low, high, bar, height) = (ends[0], ends[1], bar(height.to_f64() / tallest), height.to_string());
        output::print(format!("{low:>edge_width$?}\t{high:>edge_width$?}\t{height:>height_width$} {bar}").trim_end())
    })
}

/// Any positive share shows. A negative one, or NaN, does not.
fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * LONGEST * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ENDS[eighths % 8]
}
