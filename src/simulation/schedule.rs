//! The part of the queue that explanations need.

use super::processes::Program;
use super::timeline::Later;
use super::{Event, Simulation};
use crate::analysis::explain::{Due, Schedule};
use crate::model::controllers::SupervisorEvent;
use crate::model::node;

impl Simulation {
    pub fn schedule(&self) -> Schedule {
        let mut schedule = Schedule::default();
        for (at, &event) in self.queue.iter() {
            self.due(event)
                .into_iter()
                .for_each(|due| schedule.add(due, at));
        }
        schedule
    }

    fn due(&self, event: Event) -> Option<Due> {
        let machines = &self.cluster.machines;
        Some(match event {
            Event::Later(Later::PowerOn(node), _) => Due::PowerOn(node),
            Event::Later(Later::Heal(node), _) => Due::Heal(node),
            Event::Later(Later::Vanish(node), _) => Due::Stopped(node),
            Event::Later(Later::Start(Program::Controller), _) => Due::ControllerStart,
            Event::Later(Later::Start(Program::Attacher), _) => Due::AttacherStart,
            Event::Later(Later::Start(Program::Kubelet(node)), _) => Due::KubeletStart(node),
            Event::Later(Later::Start(Program::CsiNode(node)), _) => Due::PluginStart(node),
            Event::Supervisor(SupervisorEvent::ForceDelete(pod)) => Due::ForceDelete(pod),
            Event::Machine(node, boot, event) if machines[node].boots == boot => match event {
                node::Event::PluginStart => Due::PluginStart(node),
                node::Event::Exit {
                    pod,
                    container,
                    start,
                    ..
                } => {
                    let own = &machines[node].sandbox(pod)?.containers[usize::from(container)];
                    (own.starts == start).then_some(Due::Exit(pod, container.into()))?
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
