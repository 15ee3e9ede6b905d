//! The conformance checks, in a file for each operation, and `Gpu::verify`, which runs them.

mod bins;
mod bounds;
mod check;
mod device;
mod histogram;
mod lines;
mod live_length;
mod load;
mod map;
mod operators;
mod quantiles;
mod reduce;
mod scan;
mod select;
mod sort;
mod stream;
mod texture;
mod top;
mod trial;

use super::Gpu;
use super::runtime::{adapter_name, host_calls};
use crate::config::options::Switches;
use crate::verify::floats::{Experiments, Floats, OPERANDS};
use crate::verify::report::Status;
use crate::verify::{Outcome, Report, Suite};
use crate::{Error, Options, Profile, Result, Tuning};
use check::{Check, Setup};
use trial::{Stop, Trial};

/// Every check, in the order in which they run.
fn checks() -> Vec<Check> {
    let files = [
        device::checks,
        reduce::checks,
        scan::checks,
        load::checks,
        select::checks,
        live_length::checks,
        lines::checks,
        texture::checks,
        stream::checks,
        operators::checks,
        sort::checks,
        bins::checks,
        histogram::checks,
        quantiles::checks,
        top::checks,
        map::checks,
        bounds::checks,
    ];
    files.into_iter().flat_map(|checks| checks()).collect()
}

/// The check and the setup that one of a suite's names stands for.
fn find<'a>(checks: &'a [Check], name: &str) -> (&'a Check, Setup) {
    let in_check = |check: &'a Check| {
        check.setups(true).chain(check.setups(false)).find(|(known, _)| known == name).map(|(_, setup)| (check, setup))
    };
    checks.iter().find_map(in_check).expect("a suite holds only the names of checks")
}

host_calls! { Gpu;
    /// Checks that this device keeps every promise, and tells `progress` of each check as it ends. See
    /// [`verify`](crate::verify).
    ///
    /// A wrong result or an error within a check is in the report. The call itself fails only when the device
    /// is lost or runs nothing at all.
    pub async fn verify[](&self, suite: &Suite, progress: impl FnMut(&Outcome)) -> Result<Report> {
        let mut progress = progress;
        let floats = Floats(self.reduce(Experiments, &[OPERANDS]).await?);
        let lanes = if self.context().has_subgroups() { Some(device::lanes(self).await?) } else { None };
        let (checks, mut outcomes) = (checks(), Vec::new());
        for name in &suite.names {
            let (check @ &Check { promise, is_comparable, .. }, setup) = find(&checks, name);
            let gpu = self.with_options(&self.options_for(suite, check, setup));
            let mut trial = Trial::new(gpu, name, promise, suite.is_quick, floats);
            let status = match check.perform(&mut trial).await {
                Ok(()) => Status::Passed,
                Err(Stop::Skipped(reason)) => Status::Skipped(reason),
                Err(Stop::Wrong(cause)) => Status::Failed(cause),
                Err(Stop::Error(error @ Error::DeviceLost(_))) => return Err(error),
                Err(Stop::Error(error)) => Status::Failed(error.to_string()),
            };
            let Trial { outputs, digest, .. } = trial;
            let outcome = Outcome { name: name.clone(), promise, is_comparable, status, outputs, digest };
            progress(&outcome);
            outcomes.push(outcome);
        }
        Ok(Report { outcomes, floats, lanes })
    }
}

impl Gpu {
    /// The names in the quick suite, or in the full one.
    #[allow(dead_code, reason = "every version of wgpu has the same checks, so only one is asked")]
    pub(crate) fn check_names(is_quick: bool) -> Vec<String> {
        checks().iter().flat_map(|check| check.setups(is_quick)).map(|(name, _)| name).collect()
    }

    /// This handle's own options, with what the check changes.
    fn options_for(&self, suite: &Suite, check: &Check, setup: Setup) -> Options {
        let own = self.context().platform();
        let poison = own.switches.poison.max(suite.has_planted_fault.into());
        let usual = Switches { no_f64: check.emulates_f64 || own.switches.no_f64, poison, ..own.switches };
        let small = Switches { tiny_tiles: true, binding_limit: Some(256 << 10), ..usual };
        let (profile, switches) = match setup {
            Setup::Own => (own.profile, usual),
            Setup::Hardware | Setup::NoSubgroups => (Profile::Hardware, usual),
            Setup::Software => (Profile::Software, usual),
            Setup::SmallHardware => (Profile::Hardware, small),
            Setup::SmallSoftware => (Profile::Software, small),
            Setup::Stalled => (Profile::Hardware, Switches { withhold: 3, ..small }),
        };
        let picks = own.picks.filter(|_| profile == own.profile && !switches.tiny_tiles);
        let tuning = picks.map(|picks| Tuning::new(adapter_name(self.device()), profile, picks));
        let no_subgroups = !own.subgroups || setup == Setup::NoSubgroups;
        Options { profile: Some(profile), no_subgroups, tuning, switches }
    }
}
