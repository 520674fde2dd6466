//! One tick's decision.

use secondwind_protocol::Request;
use secondwind_protocol::movement::Input;

/// The movement and the request that a bot wants on one tick.
#[derive(Clone, Debug, Default)]
pub struct Intent {
    /// How to move. With `None` the body stands still.
    pub input: Option<Input>,
    /// The request to make. A timed request is held for as long as each tick's intent repeats it.
    pub request: Option<Request>,
}

impl Intent {
    /// Stand still, and let go of any timed request.
    pub const WAIT: Intent = Intent { input: None, request: None };

    /// Move, and let go of any timed request.
    pub fn go(input: Input) -> Self {
        Self { input: Some(input), request: None }
    }

    /// Stand still, and make or hold `request`.
    pub fn ask(request: Request) -> Self {
        Self { input: None, request: Some(request) }
    }
}
