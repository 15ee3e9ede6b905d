//! Rows that sum up the others, and would count twice.

use super::number::{Decimal, Number};
use super::rows::Row;

const LABELS: [&str; 18] = [
    "total",
    "totals",
    "subtotal",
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
    "Итого",
    "合計",
    "合计",
    "总计",
];

pub fn is_label(cell: &[u8]) -> bool {
    let label = cell.strip_prefix(b"#").or(cell.strip_suffix(b":")).unwrap_or(cell).trim_ascii();
    LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
}

#[derive(Clone, Default)]
pub struct Totals {
    /// The column whose values are added up.
    column: usize,
    /// The column that labels the rows, for as long as each has had a label.
    label_column: Option<usize>,
    /// A total that is labelled in its key makes a group of its own, and so does not count twice.
    key_column: Option<usize>,
    count: u64,
    /// Of all the rows so far, and of those since the last total.
    sums: [f64; 2],
}

impl Totals {
    /// `columns` are those of the values.
    pub fn new(columns: &[usize], key_column: Option<usize>) -> Self {
        let column = columns.iter().copied().rfind(|&column| Some(column) != key_column).unwrap_or(0);
        let label_column = Some(usize::from(column == 0)).filter(|&label| Some(label) != key_column);
        Self { column, label_column, key_column, ..Self::default() }
    }

    /// Whether the next row is a total. If its label is absent or unclear, as `North total` is, its value must be
    /// the sum or the mean of those above.
    pub fn includes(&mut self, row: &Row, mark: Option<Decimal>) -> bool {
        let labels = || row.cells().enumerate().filter(|&(at, _)| at != self.column && Some(at) != self.key_column);
        let mentions_total = |cell: &[u8]| cell.windows(5).any(|word| word.eq_ignore_ascii_case(b"total"));
        let is_unlabelled = self.label_column.is_some_and(|column| row.cell(column).is_empty());
        let (cell, [all, recent]) = (row.cell(self.column), self.sums);
        let number = mark.and_then(|mark| Number::read(cell, mark)).or_else(|| Number::guess(cell));
        let value = number.map(|number| number.value).filter(|value| value.is_finite());
        // The cells may have been rounded.
        let is_near = |own: f64| value.is_some_and(|value| (own - value).abs() < value.abs() * 1e-3);
        let adds_up = is_near(all) || is_near(recent) || is_near(all / self.count as f64);
        // pandas writes `All`, which is a common word in other columns.
        let is_total = labels().any(|(at, cell)| is_label(cell) || at == 0 && cell.eq_ignore_ascii_case(b"all"))
            || adds_up && (is_unlabelled || labels().any(|(_, cell)| mentions_total(cell)));
        if is_total {
            self.sums[1] = 0.0;
        } else if let Some(value) = value {
            (self.count, self.sums) = (self.count + 1, self.sums.map(|sum| sum + value));
        }
        self.label_column.take_if(|_| is_unlabelled && !is_total);
        is_total
    }
}
