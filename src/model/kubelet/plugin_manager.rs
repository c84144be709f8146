//! The plugin manager: it finds the CSI node plugin's socket, and registers the driver.

use super::{Context, Event};
use crate::engine::Purpose;
use crate::model::record::{Record, Source, Subject, What};

const REGISTRATION: Purpose = Purpose::new("driver registration time");

#[derive(Clone, Debug, Default)]
pub struct PluginManager {
    is_driver_registered: bool,
}

impl PluginManager {
    /// The manager of a kubelet that has been running for a while.
    pub fn settled(cx: &mut Context) -> Self {
        Self {
            is_driver_registered: cx.csi().is_listening(),
        }
    }

    pub fn is_driver_registered(&self) -> bool {
        self.is_driver_registered
    }

    /// A socket came or went, or the kubelet has just started.
    pub fn look_for_driver(&mut self, cx: &mut Context) {
        self.is_driver_registered = false;
        if cx.csi().is_listening() {
            let address = cx.env.node_address(cx.node());
            let at = cx
                .env
                .after(REGISTRATION, address, cx.settings.csi.registration_time);
            cx.timers.at(at, Event::RegisterDriver);
        }
    }

    /// It is false if there was nothing to register.
    pub fn register_driver(&mut self, cx: &mut Context) -> bool {
        if self.is_driver_registered || !cx.csi().is_listening() {
            return false;
        }
        self.is_driver_registered = true;
        let subject = Subject::node(cx.node());
        cx.env.emit(Record::new(
            Source::Kubelet,
            What::DriverRegistered,
            subject,
        ));
        true
    }
}
