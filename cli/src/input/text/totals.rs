//! Rows that sum up the others, and would count twice.

use super::number::Number;
use super::rows::Row;

const LABELS: [&str; 20] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "grand total",
    "sum",
    "average",
    "avg",
    "mean",
    "median",
    "gesamt",
    "summe",
    "totaal",
    "totale",
    "somme",
    "suma",
    "Итого",
    "合計",
    "合计",
    "总计",
];

pub fn is_label(cell: &[u8]) -> bool {
    let label = cell.strip_prefix(b"#").or(cell.strip_suffix(b":")).unwrap_or(cell).trim_ascii();
    label.first().is_some_and(|first| !first.is_ascii_digit())
        && LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
}

/// `North total` may be one, and `Total Recall` none.
fn mentions_total(cell: &[u8]) -> bool {
    cell.len() > 5 && [&cell[..5], &cell[cell.len() - 5..]].iter().any(|end| end.eq_ignore_ascii_case(b"total"))
}

/// A column's values so far.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    count: u64,
    all: f64,
    since_total: f64,
}

impl Sums {
    pub fn add(&mut self, value: f64) {
        if value.is_finite() {
            *self = Self { count: self.count + 1, all: self.all + value, since_total: self.since_total + value };
        }
    }

    pub fn restart(&mut self) {
        self.since_total = 0.0;
    }

    /// The cells may have been rounded.
    fn add_up_to(&self, total: f64) -> bool {
        self.count > 1 && [self.all, self.since_total].iter().any(|sum| (sum - total).abs() < total.abs() * 1e-3)
    }
}

pub struct Totals {
    /// The column that labels the rows, for as long as each has had a label.
    pub label_column: Option<usize>,
    /// A total that is labelled in its key makes a group of its own, and so does not count twice.
    pub key_column: Option<usize>,
}

impl Totals {
    /// Whether its label says so. If the label is absent or unclear, its numbers must add up.
    pub fn includes<'a>(&mut self, row: &Row, sums: impl Iterator<Item = (usize, &'a Sums)>) -> bool {
        let labels = || row.cells().enumerate().filter(|&(column, _)| Some(column) != self.key_column);
        // pandas writes `All`, which is a common word in other columns.
        if labels().any(|(column, cell)| is_label(cell) || column == 0 && cell.eq_ignore_ascii_case(b"all")) {
            return true;
        }
        let is_unlabelled =
            self.label_column.is_some_and(|column| Some(column) != self.key_column && row.cell(column).is_empty());
        if !is_unlabelled && !labels().any(|(_, cell)| mentions_total(cell)) {
            return false;
        }
        let verdicts = sums.filter_map(|(column, sums)| Some(sums.add_up_to(Number::guess(row.cell(column))?.value)));
        let is_total = verdicts.reduce(|all, one| all && one) == Some(true);
        self.label_column.take_if(|_| is_unlabelled && !is_total);
        is_total
    }
}
