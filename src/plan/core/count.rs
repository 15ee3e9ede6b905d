//! A number that the host knows, or that follows from a length on the GPU.

/// The arithmetic on a live count is recorded as one formula, which `shaders/kernels/utility.wgsl` evaluates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Count {
    /// The number itself, or the most that a live one can be.
    pub capacity: u64,
    pub(super) formula: Option<Formula>,
}

/// `max(ceil(min(variable - skip, cap) * factor / divisor), least)`, where the difference stops at 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Formula {
    pub variable: u32,
    pub skip: u32,
    pub cap: u32,
    /// Another variable; 1 if absent.
    pub factor: Option<u32>,
    pub divisor: u32,
    pub least: u32,
}

fn saturate(n: u64) -> u32 {
    u32::try_from(n).unwrap_or(u32::MAX)
}

impl From<u64> for Count {
    fn from(capacity: u64) -> Self {
        Self { capacity, formula: None }
    }
}

impl From<u32> for Count {
    fn from(number: u32) -> Self {
        u64::from(number).into()
    }
}

impl From<bool> for Count {
    fn from(flag: bool) -> Self {
        u64::from(flag).into()
    }
}

impl Count {
    pub fn variable(variable: u32, capacity: u64) -> Self {
        let cap = saturate(capacity);
        Self {
            capacity: cap.into(),
            formula: Some(Formula { variable, skip: 0, cap, factor: None, divisor: 1, least: 0 }),
        }
    }

    pub fn is_live(self) -> bool {
        self.formula.is_some()
    }

    /// How many of `first..first + size` lie below it. It comes before any other arithmetic.
    pub fn window(self, first: u64, size: u64) -> Self {
        let capacity = self.capacity.saturating_sub(first).min(size);
        let formula = self.formula.map(|formula| {
            debug_assert!(formula.divisor == 1 && formula.least == 0 && formula.factor.is_none());
            Formula { skip: formula.skip.saturating_add(saturate(first)), cap: saturate(capacity), ..formula }
        });
        Self { capacity, formula }
    }

    pub fn div_ceil(self, by: impl Into<u64>) -> Self {
        let by = by.into();
        let formula = self.formula.map(|f| Formula { divisor: f.divisor.saturating_mul(saturate(by)), ..f });
        Self { capacity: self.capacity.div_ceil(by), formula }
    }

    pub fn at_least_one(self) -> Self {
        match self.capacity {
            0 | 1 => 1u64.into(),
            capacity => Self { capacity, formula: self.formula.map(|formula| Formula { least: 1, ..formula }) },
        }
    }
}
