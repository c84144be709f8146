//! `models/kubernetes.yaml`: what each setting means, and its value in each release.

use std::sync::LazyLock;

use super::Release;
use crate::yaml::{self, File, Map, Node, Result};

#[derive(Debug)]
pub struct Definition {
    pub key: String,
    pub means: String,
    pub source: String,
    /// The value in the oldest release.
    pub value: String,
    /// Oldest first.
    pub changes: Vec<Change>,
}

#[derive(Debug)]
pub struct Change {
    pub release: Release,
    pub value: String,
    /// For earlier minors, the first patch release that has it.
    pub backports: Vec<Release>,
}

static TABLE: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    read(include_str!("../../../models/kubernetes.yaml"))
        .expect("the compiled-in table of settings is valid")
});

impl Definition {
    pub fn all() -> &'static [Self] {
        &TABLE
    }

    /// The newest change that this release has.
    pub fn change_in(&self, release: Release) -> Option<&Change> {
        self.changes.iter().rfind(|change| {
            let has_backport = |port: &Release| port.minor == release.minor && *port <= release;
            change.release <= release || change.backports.iter().any(has_backport)
        })
    }

    pub fn value_in(&self, release: Release) -> &str {
        self.change_in(release)
            .map_or(&self.value, |change| &change.value)
    }
}

fn read(text: &str) -> Result<Vec<Definition>> {
    let documents = yaml::parse(&File::new("models/kubernetes.yaml", text))?;
    let definition = |(key, _, entry): (&str, _, &Node)| {
        let entry = entry.map()?.only(["means", "source", "value", "changes"])?;
        Ok(Definition {
            key: key.to_owned(),
            means: entry.need("means")?.parsed()?,
            source: entry.need("source")?.parsed()?,
            value: entry.need("value")?.parsed()?,
            changes: entry
                .maps("changes")?
                .into_iter()
                .map(change)
                .collect::<Result<_>>()?,
        })
    };
    documents[0].map()?.entries().map(definition).collect()
}

fn change(entry: Map<'_>) -> Result<Change> {
    entry.only(["in", "to", "backports"])?;
    Ok(Change {
        release: entry.need("in")?.parsed()?,
        value: entry.need("to")?.parsed()?,
        backports: entry
            .list("backports")?
            .iter()
            .map(Node::parsed)
            .collect::<Result<_>>()?,
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::model::settings::{Layered, Settings};

    #[test]
    fn the_table_has_exactly_the_settings_of_the_code() {
        let table: BTreeSet<_> = Definition::all()
            .iter()
            .map(|row| row.key.as_str())
            .collect();
        let code: BTreeSet<_> = Settings::keys().map(|(key, _)| key).collect();
        assert_eq!(
            table.symmetric_difference(&code).collect::<Vec<_>>(),
            Vec::<&&str>::new()
        );
    }

    #[test]
    fn every_release_resolves_to_settings_that_agree() {
        for minor in Release::OLDEST.minor..=Release::NEWEST.minor {
            for patch in [0, 99] {
                assert_eq!(Layered::new(Release { minor, patch }).check(), Ok(()));
            }
        }
    }

    #[test]
    fn changes_are_in_order_and_backports_are_earlier() {
        for row in Definition::all() {
            assert!(
                row.changes.is_sorted_by(|a, b| a.release < b.release),
                "{}",
                row.key
            );
            for change in &row.changes {
                assert!(
                    change
                        .backports
                        .iter()
                        .all(|port| port.minor < change.release.minor),
                    "{}",
                    row.key
                );
            }
        }
    }

    #[test]
    fn a_backport_covers_later_patches_of_its_minor_only() {
        let has_it = |release: &str| {
            Layered::new(release.parse().unwrap())
                .settings
                .operations
                .node_in_key
        };
        assert_eq!(
            ["1.16.8", "1.16.9", "1.16.15", "1.17", "1.17.5", "1.18"].map(has_it),
            [false, true, true, false, true, true]
        );
    }
}
