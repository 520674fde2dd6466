//! The scale of a plot.

/// The tops that a scale may have, in tenths of a power of ten.
const STEPS: [f64; 9] = [10.0, 12.0, 16.0, 20.0, 30.0, 40.0, 50.0, 60.0, 80.0];

/// A scale from 0 to a round number.
#[derive(Clone, Copy)]
pub struct Scale {
    pub top: f64,
}

impl Scale {
    /// The shortest scale that has room for `most`. Its top is at least 1.
    pub fn reaching(most: f64) -> Self {
        // A share of 100% may come out a rounding error above it.
        let most = (most - 1e-9).max(1.0);
        let decade = 10_f64.powf(most.log10().floor());
        let mut tops = STEPS.into_iter().map(|tenths| tenths * decade / 10.0);
        Self { top: tops.find(|&top| top >= most).unwrap_or(10.0 * decade) }
    }

    /// How far along the scale a value is, from 0 to 1.
    pub fn share(self, value: f64) -> f64 {
        value / self.top
    }

    /// The HTML that labels the start, the middle and the end of a plot that runs across.
    pub fn labels(self, unit: &str) -> String {
        let label = |value: f64| format!("<span>{value}{unit}</span>");
        format!("<div class=scale>{}</div>", [0.0, self.top / 2.0, self.top].map(label).concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_ends_on_the_next_round_number() {
        let tops =
            [0.0, 1.0, 2.4, 47.0, 81.0, 100.0 + 1e-12, 101.0].map(|it| Scale::reaching(it).top);
        assert_eq!(tops, [1.0, 1.0, 3.0, 50.0, 100.0, 100.0, 120.0]);
    }
}
