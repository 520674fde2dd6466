//! One player whom Python controls: carries out their choices on their client.

use super::choice::{Choice, Order};
use super::observation::Observations;
use super::surroundings::Surroundings;
use super::vision::Vision;
use secondwind_sim::protocol::movement::Input;
use secondwind_sim::protocol::{Request, WorkKind};
use secondwind_sim::{Action, ActionId, Client, View};

#[derive(Clone, Debug, Default)]
pub struct Agent {
    vision: Vision,
    /// The rows of the last observation, which the next choice refers to.
    around: Surroundings,
    /// How the body is moving. Jumps and attacks leave the movement unchanged.
    input: Input,
    /// The offer that was last taken, until the server says that it is over.
    holding: Option<(ActionId, Request)>,
}

impl Agent {
    /// Adds the agent's observation to `out`. Returns how many blocks nearer the agent has come to the
    /// nearest downed teammate since the last observation.
    pub fn observe(&mut self, view: &View, out: &mut Observations) -> f64 {
        self.vision.update(view);
        let before = std::mem::replace(&mut self.around, Surroundings::of(view, &mut self.vision));
        out.push(view, &self.vision, &self.around);
        match (before.patient(), self.around.patient()) {
            (Some((was, far)), Some((is, near))) if was == is => far - near,
            _ => 0.0,
        }
    }

    /// Sets the controls for the coming ticks. A choice that is not on offer counts as `wait`.
    pub fn act(&mut self, client: &mut Client, choice: Choice) {
        let finished = client.take_finished();
        self.holding.take_if(|(held, _)| finished.iter().any(|(ended, _)| ended == held));

        let view = client.view();
        let still = Input { facing: self.input.facing, ..Input::default() };
        let mut jump = false;
        match choice.order(view, &self.around).unwrap_or(Order::Stand) {
            Order::Stand => self.input = still,
            Order::Run(way) => self.input = Input { sprint: true, ..Input::toward(way) },
            Order::Jump => jump = true,
            Order::Release => {
                client.act(Request::Release.into());
            }
            Order::GiveUp => {
                client.act(Request::GiveUp.into());
            }
            Order::Equip(item) => {
                let request = Request::Equip(item.clone());
                client.act(request.into());
            }
            Order::Attack(enemy) => {
                if let Some(label) = view.label(enemy) {
                    client.act(Action::Attack(label));
                }
            }
            Order::Take(offer) => {
                if offer.kind != WorkKind::Drag {
                    self.input = still;
                }
                // Asking again would let go and start over.
                if self.holding.as_ref().is_none_or(|(_, held)| *held != offer.request) {
                    let request = offer.request.clone();
                    self.holding = Some((client.act(request.clone().into()), request));
                }
            }
        }
        client.steer(Some(Input { jump, ..self.input }));
    }
}
