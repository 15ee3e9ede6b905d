//! The report as an SVG chart: a bar for each row, as long as its share of its ceiling.

use super::table::{percent, three_digits};
use wgpu_reduce_workloads::{Report, Row, Task};

const WIDTH: f64 = 940.0;
const MARGIN: f64 = 24.0;
const LINE: f64 = 19.0;
const PLOT_LEFT: f64 = 280.0;
const PLOT_WIDTH: f64 = 390.0;
/// The right edges of the columns of figures.
const COLUMNS: [f64; 3] = [780.0, 845.0, WIDTH - MARGIN];
const INK: &str = "#1f2933";
const FAINT_INK: &str = "#616e7c";

/// A group of rows: its title, and the colour of its bars.
fn group_of(task: Task) -> (&'static str, &'static str) {
    let name = task.to_string();
    match name.split('/').collect::<Vec<&str>>()[..] {
        ["ceiling", _] => ("Ceilings", "#9aa5b1"),
        ["cpu", _] => ("f32 sum on the CPU", "#c9a66b"),
        ["ladder", ..] => ("f32 sum by kernel and grid", "#2f6fde"),
        ["histogram" | "group", ..] => ("Histograms and sums by key", "#c2457e"),
        ["sort", ..] => ("Sorts, against the copy", "#2a9bb5"),
        ["median" | "top", ..] => ("Medians and top-k", "#7a9a2e"),
        ["scan" | "select", ..] => ("Scan and select, against the copy", "#e07b39"),
        ["rows" | "columns", _] | ["segments", "tiny" | "skewed"] => ("Rows, columns and segments", "#8a63d2"),
        _ => ("Whole-buffer reductions", "#1f9d7a"),
    }
}

#[derive(Default)]
struct Canvas(Vec<String>);

impl Canvas {
    fn text(&mut self, x: f64, y: f64, style: &str, text: &str) {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.0.push(format!(r#"<text x="{x:.1}" y="{y:.1}" {style}>{text}</text>"#));
    }

    fn rectangle(&mut self, [x, y, width, height]: [f64; 4], colour: &str) {
        self.0
            .push(format!(r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{colour}"/>"#));
    }

    /// `scale` is the length of a bar that reaches its ceiling.
    fn row(&mut self, y: f64, row: &Row, scale: f64) {
        self.text(MARGIN + 10.0, y, "", &row.task.to_string());
        let length = (row.ceiling_fraction * scale).clamp(1.0, PLOT_WIDTH);
        self.rectangle([PLOT_LEFT, y - 11.0, length, 13.0], group_of(row.task).1);
        if row.ceiling_fraction * scale > PLOT_WIDTH + 1.0 {
            // Two gaps show that the bar is cut short.
            for from_end in [18.0, 12.0] {
                self.rectangle([PLOT_LEFT + length - from_end, y - 11.0, 3.0, 13.0], "white");
            }
        }
        self.text(PLOT_LEFT + length + 5.0, y, r#"font-size="11""#, &percent(row.ceiling_fraction));
        let speed_up = row.speed_up.map(|times| format!("{}×", three_digits(times))).unwrap_or_default();
        for (x, figure) in COLUMNS.into_iter().zip([three_digits(row.median_ms), three_digits(row.gb_per_s), speed_up])
        {
            self.text(x, y, r#"text-anchor="end""#, &figure);
        }
    }
}

/// The first line of `heading` is the title.
pub fn draw(heading: &[String], Report { rows, skipped, .. }: &Report) -> String {
    let (mut back, mut front) = (Canvas::default(), Canvas::default());
    let faint = |anchor: &str| format!(r#"fill="{FAINT_INK}" text-anchor="{anchor}""#);
    let mut y = MARGIN + 10.0;
    for (index, line) in heading.iter().enumerate() {
        let style = if index == 0 { r#"font-size="16" font-weight="bold""#.into() } else { faint("start") };
        front.text(MARGIN, y, &style, line);
        y += LINE;
    }

    y += LINE / 2.0;
    front.text(PLOT_LEFT, y, &faint("start"), "share of the adapter's ceiling");
    let speed_up = if rows.iter().any(|row| row.speed_up.is_some()) { "speed-up" } else { "" };
    for (x, title) in COLUMNS.into_iter().zip(["median ms", "GB/s", speed_up]) {
        front.text(x, y, &faint("end"), title);
    }
    // A CPU can far outrun a software adapter. Its bar is then cut short, to leave the others their room.
    let reach = rows.iter().map(|row| row.ceiling_fraction).fold(1.0, f64::max).min(1.25);
    let (top, scale) = (y + 8.0, PLOT_WIDTH / reach);
    for group in rows.chunk_by(|a, b| group_of(a.task) == group_of(b.task)) {
        y += LINE + 8.0;
        back.rectangle([MARGIN, y - LINE, WIDTH - 2.0 * MARGIN, 1.0], "#d9dee4");
        front.text(MARGIN, y, r#"font-weight="bold""#, group_of(group[0].task).0);
        for row in group {
            y += LINE;
            front.row(y, row, scale);
        }
    }
    for quarter in 0..=4 {
        let x = PLOT_LEFT + scale * f64::from(quarter) / 4.0;
        back.rectangle([x - 0.5, top, 1.0, y + 8.0 - top], if quarter % 4 == 0 { "#9aa5b1" } else { "#e9ecf0" });
        front.text(x, y + 24.0, &faint("middle"), &format!("{}%", 25 * quarter));
    }
    if !skipped.is_empty() {
        y += LINE + 8.0;
        let names: Vec<String> = skipped.iter().map(|row| row.task.to_string()).collect();
        front.text(MARGIN, y + 24.0, &faint("start"), &format!("Skipped at this size: {}", names.join(", ")));
    }

    let height = (y + 20.0 + MARGIN).ceil();
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="{INK}">
<rect width="100%" height="100%" fill="white"/>
{}
{}
</svg>
"#,
        back.0.join("\n"),
        front.0.join("\n")
    )
}
