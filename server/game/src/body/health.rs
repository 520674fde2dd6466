//! A body's health.

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) struct HitPoints(f64);

impl HitPoints {
    pub fn new(points: f64) -> Self {
        Self(points)
    }

    pub fn get(self) -> f64 {
        self.0
    }

    pub fn lose(&mut self, amount: f64) {
        self.0 -= amount;
    }

    /// Raises health to `level`, or to `full` if that is less, and returns the gain if there is one.
    pub fn raise_to(&mut self, level: f64, full: f64) -> Option<f64> {
        let level = level.min(full);
        let gain = level - self.0;
        if gain > 0.0 {
            self.0 = level;
            return Some(gain);
        }
        None
    }
}
