//! `--axis`: the axes that the user named.

use crate::engine::shape::Axes;
use crate::failure::{Result, refuse};
use crate::input::Input;

#[derive(clap::Args, Clone, Debug)]
pub struct AxisArgs {
    /// Work along this axis; a negative one counts from the end. Reductions and quantiles take several, such as 0,2
    #[arg(long, value_name = "N,...", value_delimiter = ',', allow_hyphen_values = true, value_parser = axis)]
    #[arg(action = clap::ArgAction::Set)]
    axis: Vec<i64>,
}

fn axis(text: &str) -> Result<i64, &'static str> {
    text.trim().parse().map_err(|_| "give whole numbers with commas between them, such as 0,2 or -1")
}

impl AxisArgs {
    pub fn is_given(&self) -> bool {
        !self.axis.is_empty()
    }

    /// For a command whose results keep the axis.
    pub fn at_most_one(&self, command: &str) -> Result<()> {
        if self.axis.len() > 1 {
            refuse!("{command} takes one axis, and --axis lists {}; give one", self.axis.len());
        }
        Ok(())
    }

    /// `None` where the whole input is one line.
    pub fn resolve(&self, input: &Input) -> Result<Option<Axes>> {
        let (rank, mut along) = (input.shape.as_ref().map_or(1, Vec::len) as i64, Vec::new());
        for &axis in &self.axis {
            if !(-rank..rank).contains(&axis) {
                refuse!("there is no axis {axis}, since {} has {rank} dimension(s); axes count from 0", input.name);
            }
            let own = axis.rem_euclid(rank) as usize;
            if let Some(earlier) = along.iter().position(|&earlier| earlier == own) {
                refuse!("--axis names axis {own} twice, as {} and {axis}; name each once", self.axis[earlier]);
            }
            along.push(own);
        }
        Ok(input.shape.clone().filter(|_| rank > 1 && self.is_given()).map(|shape| Axes { shape, along }))
    }
}
