//! A progress bar on standard error, for long work.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::time::Duration;

pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(total: Option<u64>) -> Self {
        let template = if total.is_some() { "{wide_bar} {percent:>3}%, {eta} left" } else { "{human_pos} values" };
        let style = ProgressStyle::with_template(template).expect("the templates are constant");
        Self(ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style))
    }

    pub fn advance(&self, values: u64) {
        // Short work shows no bar, and indicatif draws none where standard error is no terminal.
        if self.0.is_hidden() && self.0.elapsed() > Duration::from_secs(1) {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.inc(values);
    }

    /// These values will be read once more.
    pub fn repeat(&self, values: u64) {
        self.0.inc_length(values);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
