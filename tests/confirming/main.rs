//! `volsim confirm`, as far as it needs no root: the comparison, and the command on kept recordings.

mod command;
mod comparison;
mod recordings;
mod schedules;
