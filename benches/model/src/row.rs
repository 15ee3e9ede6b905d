//! Counts in proportion to the input, as they are printed and stored.

use crate::Counts;
use serde::{Deserialize, Serialize};

/// The rows of one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rows {
    pub elements: u64,
    pub lanes: u32,
    pub rows: Vec<Row>,
}

/// `bytes` are for one element, and the other fractions for 32.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub name: String,
    pub dispatches: u64,
    pub bytes: f64,
    pub requests: f64,
    pub shared: f64,
    pub conflicts: f64,
    pub instructions: f64,
    pub divergent: f64,
    pub path: u64,
    pub workgroups: u64,
}

impl Row {
    pub fn new(name: impl Into<String>, counts: Counts, elements: u64) -> Self {
        let share = |count: u64, of: f64| (count as f64 * of / elements as f64 * 1e4).round() / 1e4;
        Self {
            name: name.into(),
            dispatches: counts.dispatches,
            bytes: share(counts.bytes, 1.0),
            requests: share(counts.requests, 32.0),
            shared: share(counts.shared, 32.0),
            conflicts: share(counts.conflicts, 32.0),
            instructions: share(counts.instructions, 32.0),
            divergent: share(counts.divergent, 32.0),
            path: counts.path,
            workgroups: counts.workgroups,
        }
    }

    /// Each count's name, its value, and the decimals that a table gives it.
    pub fn counts(&self) -> [(&'static str, f64, usize); 9] {
        [
            ("dispatches", self.dispatches as f64, 0),
            ("bytes", self.bytes, 2),
            ("requests", self.requests, 2),
            ("shared", self.shared, 1),
            ("conflicts", self.conflicts, 1),
            ("instructions", self.instructions, 0),
            ("divergent", self.divergent, 1),
            ("path", self.path as f64, 0),
            ("workgroups", self.workgroups as f64, 0),
        ]
    }
}

impl Rows {
    /// How these differ from `stored`, where a row is new or gone or a count has moved by over 2%.
    pub fn changes_from(&self, stored: &Self) -> Vec<String> {
        let mut changes = Vec::new();
        for row in &self.rows {
            let Some(old) = stored.find(&row.name) else {
                changes.push(format!("{} is new", row.name));
                continue;
            };
            for ((count, now, _), (_, before, _)) in row.counts().into_iter().zip(old.counts()) {
                if (now - before).abs() > 0.02 * before {
                    changes.push(format!("{}: {count} went from {before} to {now}", row.name));
                }
            }
        }
        let gone = stored.rows.iter().filter(|row| self.find(&row.name).is_none());
        changes.extend(gone.map(|row| format!("{} is gone", row.name)));
        changes
    }

    pub fn find(&self, name: &str) -> Option<&Row> {
        self.rows.iter().find(|row| row.name == name)
    }

    /// JSON with a row on each line, so that a diff shows which moved.
    pub fn to_json(&self) -> String {
        let line = |row: &Row| serde_json::to_string(row).expect("a row is plain data");
        let rows = self.rows.iter().map(line).collect::<Vec<String>>().join(",\n");
        format!("{{\"elements\":{},\"lanes\":{},\"rows\":[\n{rows}\n]}}\n", self.elements, self.lanes)
    }
}
