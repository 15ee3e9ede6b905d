//! The histogram as an SVG chart.

use crate::dtype::Value;
use crate::failure::{Failure, Result};
use plotters::prelude::*;

const SIZE: (u32, u32) = (860, 480);
/// Neighbouring bins beyond these share a bar, which spans all their heights.
const MOST_BARS: usize = 720;
/// Up to so many bars have gaps between them.
const FEW_BARS: usize = 100;
const COLOUR: RGBColor = RGBColor(0x2f, 0x6f, 0xde);
const GRID: RGBColor = RGBColor(0xe9, 0xec, 0xf0);
const FONT: &str = "Helvetica, Arial, sans-serif";

/// `subject` is the user's text. `quantity` is what the heights are.
pub fn draw(subject: &str, quantity: &str, edges: &[f64], heights: &[Value]) -> Result<String> {
    // XML has no way to hold these. plotters escapes the rest.
    let title = subject.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
    let (across, places) = if has_ticks(edges[0], edges[edges.len() - 1]) {
        ("value", edges.to_vec())
    } else {
        ("bin", (0..edges.len()).map(|bin| bin as f64).collect())
    };
    let heights: Vec<f64> = heights.iter().map(|height| height.to_f64()).collect();
    let (lowest, highest) = span(&heights);
    let unit = if lowest == highest || has_ticks(lowest, highest) { 1.0 } else { highest.max(-lowest) };
    let upwards = if unit == 1.0 { quantity.into() } else { format!("{quantity}, in units of {unit:.3e}") };
    let heights: Vec<f64> = heights.iter().map(|height| height / unit).collect();
    plot(&title, [across, &upwards], &places, &heights)
        .map_err(|error| Failure::Usage(format!("the chart cannot be drawn: {error}; leave out --svg")))
}

/// Whether round numbers can mark an axis between these ends.
fn has_ticks(low: f64, high: f64) -> bool {
    let (width, magnitude) = (high - low, low.abs().max(high.abs()));
    (1e-12..1e18).contains(&width) && width > magnitude * 1e-9
}

/// The range of the finite heights and 0.
fn span(heights: &[f64]) -> (f64, f64) {
    let finite = heights.iter().filter(|height| height.is_finite());
    finite.fold((0.0, 0.0), |(lowest, highest), height| (height.min(lowest), height.max(highest)))
}

/// Ticks are sums of steps, so their last digits are noise.
fn tick(place: &f64, width: f64) -> String {
    let decimals = (2.0 - width.log10().floor()).max(0.0) as usize;
    let rounded = format!("{place:.decimals$}").parse().unwrap_or(*place) + 0.0;
    let (plain, short) = (rounded.to_string(), format!("{rounded:e}"));
    if plain.len() > 8 && short.len() < plain.len() { short } else { plain }
}

fn plot(
    title: &str,
    [across, upwards]: [&str; 2],
    edges: &[f64],
    heights: &[f64],
) -> Result<String, Box<dyn std::error::Error>> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    area.fill(&WHITE)?;
    let ((left, right), (bottom, top)) = ((edges[0], edges[heights.len()]), span(heights));
    let top = if top == bottom { 1.0 } else { top + (top - bottom) * 0.04 };
    let mut chart = ChartBuilder::on(&area)
        .caption(title, (FONT, 22))
        .margin(16)
        .margin_right(40)
        .x_label_area_size(48)
        .y_label_area_size(84)
        .build_cartesian_2d(left..right, bottom..top)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style((FONT, 15))
        .x_label_formatter(&|place| tick(place, right - left))
        .y_label_formatter(&|place| tick(place, top - bottom))
        .x_desc(across)
        .y_desc(upwards)
        .draw()?;
    let (shared, gap) = (heights.len().div_ceil(MOST_BARS), u32::from(heights.len() <= FEW_BARS));
    let bars = (0..).step_by(shared).zip(heights.chunks(shared)).map(|(first, bins)| (first, bins.len(), span(bins)));
    chart.draw_series(bars.filter(|(.., (low, high))| low != high).map(|(first, count, (low, high))| {
        let mut bar = Rectangle::new([(edges[first], high), (edges[first + count], low)], COLOUR.filled());
        bar.set_margin(0, 0, gap, 0);
        bar
    }))?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
