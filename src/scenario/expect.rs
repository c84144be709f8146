//! What a scenario says that its runs must show.

use std::collections::BTreeSet;

use super::bounds::Bounds;
use super::directory::Directory;
use super::{Glob, Pattern};
use crate::engine::Span;
use crate::model::record::FindingKind;
use crate::yaml::{Map, Node, Result};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expect {
    /// The kinds that every seed finds.
    pub findings: BTreeSet<FindingKind>,
    /// The only other kinds that a seed may find. At least one seed finds each.
    pub sometimes: BTreeSet<FindingKind>,
    pub(super) pods: Vec<ExpectedPods>,
    pub(super) records: Vec<ExpectedRecords>,
    /// `file:line`.
    pub(super) place: String,
}

#[derive(Clone, Debug)]
pub(super) struct ExpectedPods {
    pub place: String,
    pub sometimes: bool,
    pub name: Glob,
    pub namespace: Option<String>,
    pub nth: Option<usize>,
    /// How many are as described. Without it, all are, and there is at least one.
    pub count: Option<Bounds<usize>>,
    pub status: Option<String>,
    pub node: Option<Glob>,
    /// In the order of [`MOMENTS`].
    pub moments: [Option<Moment>; 4],
    pub restarts: Option<Bounds<u64>>,
}

pub(super) const MOMENTS: [&str; 4] = ["created", "running", "deleted", "gone"];

#[derive(Clone, Copy, Debug)]
pub(super) enum Moment {
    Never,
    Within(Bounds<Span>),
}

#[derive(Clone, Debug)]
pub(super) struct ExpectedRecords {
    pub place: String,
    pub sometimes: bool,
    pub pattern: Pattern,
    pub count: Bounds<u64>,
    pub window: Bounds<Span>,
    pub first: Option<Bounds<Span>>,
    pub last: Option<Bounds<Span>>,
    pub after: Option<Pattern>,
    pub within: Option<Bounds<Span>>,
}

impl Expect {
    pub(super) fn read(fields: Map<'_>, directory: &Directory<'_>) -> Result<Self> {
        let kinds = |key| -> Result<BTreeSet<_>> {
            fields
                .list(key)?
                .iter()
                .map(|kind| kind.named("finding", FindingKind::ALL, FindingKind::name))
                .collect()
        };
        let (findings, sometimes) = (kinds("findings")?, kinds("sometimes")?);
        if let Some(kind) = findings.intersection(&sometimes).next() {
            return Err(fields
                .need("sometimes")?
                .error(format!("{kind} is in `findings` too; remove it from one")));
        }
        Ok(Self {
            findings,
            sometimes,
            pods: fields
                .maps("pods")?
                .into_iter()
                .map(|entry| pods(entry, directory))
                .collect::<Result<_>>()?,
            records: fields
                .maps("records")?
                .into_iter()
                .map(|entry| records(entry, directory))
                .collect::<Result<_>>()?,
            place: fields.node.place(),
        })
    }
}

fn pods(entry: Map<'_>, directory: &Directory<'_>) -> Result<ExpectedPods> {
    let place = entry.need("name")?;
    let name = Glob(place.parsed()?);
    directory.pods(place, entry.text("namespace")?, &name)?;
    let moment = |node: &Node| {
        if node.text()? == "never" {
            Ok(Moment::Never)
        } else {
            node.parsed().map(Moment::Within)
        }
    };
    let [created, running, deleted, gone] =
        MOMENTS.map(|key| entry.get(key).map(moment).transpose());
    Ok(ExpectedPods {
        place: entry.node.place(),
        sometimes: entry.is_on("sometimes")?,
        name,
        namespace: entry.parsed("namespace")?,
        nth: entry.number("nth", 1..=u32::MAX as usize)?,
        count: entry.parsed("count")?,
        status: entry.parsed("status")?,
        node: entry
            .get("node")
            .map(|node| directory.check_node(node))
            .transpose()?,
        moments: [created?, running?, deleted?, gone?],
        restarts: entry.parsed("restarts")?,
    })
}

fn records(entry: Map<'_>, directory: &Directory<'_>) -> Result<ExpectedRecords> {
    if let (Some(place), None) = (entry.get("within"), entry.get("after")) {
        return Err(
            place.error("`within` is a delay from the record that `after` matches; add `after`")
        );
    }
    let window = Bounds {
        min: entry.parsed("from")?,
        max: entry.parsed("until")?,
    };
    if window
        .min
        .zip(window.max)
        .is_some_and(|(from, until)| from > until)
    {
        return Err(entry
            .need("until")?
            .error("`until` is before `from`; swap them"));
    }
    let mut within: Option<Bounds<Span>> = entry.parsed("within")?;
    // "Within 30s" means at most that, and not exactly that.
    if let Some(bounds) = within.as_mut().filter(|_| {
        entry
            .get("within")
            .and_then(Node::as_text)
            .is_some_and(|text| !text.contains(".."))
    }) {
        bounds.min = None;
    }
    Ok(ExpectedRecords {
        place: entry.node.place(),
        sometimes: entry.is_on("sometimes")?,
        pattern: directory.pattern(entry)?,
        count: entry.parsed("count")?.unwrap_or(Bounds {
            min: Some(1),
            max: None,
        }),
        window,
        first: entry.parsed("first")?,
        last: entry.parsed("last")?,
        after: entry
            .get("after")
            .map(|pattern| directory.pattern(pattern.map()?))
            .transpose()?,
        within,
    })
}
