//! The report as text.

use wgpu_reduce_workloads::{Ceiling, Report};

pub fn format(Report { rows, skipped, .. }: &Report) -> String {
    let tasks = rows.iter().map(|row| row.task).chain(skipped.iter().map(|row| row.task));
    let width = tasks.map(|task| task.to_string().len()).max().unwrap_or_default();
    let line = |[name, median, spread, rate, share, last]: [&str; 6]| {
        format!("{name:width$}  {median:>9}  {spread:>6}  {rate:>7}  {share:>10}  {last:>8}").trim_end().to_owned()
    };
    let speed_up = if rows.iter().any(|row| row.speed_up.is_some()) { "speed-up" } else { "" };
    let mut lines = vec![line(["name", "median ms", "spread", "GB/s", "of ceiling", speed_up])];
    for row in rows {
        let ceiling = match row.task.ceiling() {
            Ceiling::Read => "read",
            Ceiling::Copy => "copy",
        };
        lines.push(line([
            &row.task.to_string(),
            &three_digits(row.median_ms),
            &format!("±{:.0}%", 100.0 * row.spread),
            &three_digits(row.gb_per_s),
            &format!("{} {ceiling}", percent(row.ceiling_fraction)),
            &row.speed_up.map(|times| format!("{}×", three_digits(times))).unwrap_or_default(),
        ]));
    }
    lines.extend(skipped.iter().map(|row| format!("{:width$}  skipped: {}", row.task, row.reason)));
    lines.push(String::new());
    lines.extend(rows.iter().filter_map(|row| Some(format!("{} was set by {}.", row.task, row.kernel.as_ref()?))));
    lines.join("\n")
}

/// At least three significant digits, with no exponent.
pub fn three_digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize;
    format!("{value:.decimals$}")
}

pub fn percent(fraction: f64) -> String {
    format!("{:.*}%", usize::from(fraction < 0.0995), 100.0 * fraction)
}
