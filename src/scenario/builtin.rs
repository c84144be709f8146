//! The scenarios in `experiments/`, which are compiled in.

const ALL: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/scenarios.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Builtin {
    pub name: &'static str,
    /// `incidents`, `reviews`, `scale` or `explore`.
    pub group: &'static str,
    pub text: &'static str,
}

/// In order of group, then name.
pub fn all() -> impl Iterator<Item = Builtin> {
    ALL.iter()
        .map(|&(group, name, text)| Builtin { name, group, text })
}

pub fn find(name: &str) -> Option<Builtin> {
    all().find(|builtin| builtin.name == name)
}
