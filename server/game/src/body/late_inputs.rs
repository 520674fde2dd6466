//! What a body does on a tick for which its player's input has not come.
//!
//! A client predicts one step for each input. A step with no input would move a body that is in the
//! air, and so make that prediction wrong. The body therefore waits for the input. The waiting is
//! rationed, and the steps are owed, so that nobody can hover by holding inputs back.

/// How many ticks a body waits in all, from leaving the ground until it is back on it.
const PATIENCE_TICKS: u32 = 5;

/// How long a body may still wait for inputs, and how long it has.
#[derive(Clone, Debug, Default)]
pub(crate) struct LateInputs {
    may_wait: u32,
    waited: u32,
}

impl LateInputs {
    /// An input has come. `is_supported` is whether it finds the body standing or swimming.
    pub fn arrive(&mut self, is_supported: bool) {
        if is_supported {
            *self = Self { may_wait: PATIENCE_TICKS, waited: 0 };
        }
    }

    /// No input has come. Returns how many steps the body takes with no controls held.
    pub fn miss(&mut self) -> u32 {
        if self.may_wait == 0 {
            return 1 + std::mem::take(&mut self.waited);
        }
        self.may_wait -= 1;
        self.waited += 1;
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_is_for_a_whole_flight_and_is_then_made_up() {
        let mut inputs = LateInputs::default();
        assert_eq!(inputs.miss(), 1, "nothing is awaited from a player who has sent nothing");
        inputs.arrive(true);
        assert_eq!([(); 3].map(|()| inputs.miss()), [0, 0, 0]);
        inputs.arrive(false);
        assert_eq!([(); 4].map(|()| inputs.miss()), [0, 0, 6, 1]);
        inputs.arrive(true);
        assert_eq!(inputs.miss(), 0);
    }
}
