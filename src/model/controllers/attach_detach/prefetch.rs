//! What an event will read of the controller. See [`crate::prefetch`].

use super::{AttachDetachController, Event};
use crate::model::env::Env;
use crate::prefetch::Round;

impl AttachDetachController {
    /// Most of its events are polls of a VolumeAttachment, each of which draws the time of the next.
    pub fn prefetch(&self, round: Round, env: &Env, event: Event) {
        if let Event::Transfer(id, _) = event
            && let Some((round, operation)) = self.executor.enter(round, id)
        {
            let volume = operation.pair.volume;
            self.caches.attachments().prefetch(round, volume);
            if round
                .enter(&env.catalog.volumes[volume])
                .is_some_and(Round::ends_here)
            {
                env.choices.prefetch(env.catalog.volumes[volume].address);
            }
        }
    }
}
