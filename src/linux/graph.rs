//! The mounts of several namespaces as one graph, for drawing.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::ops::Range;

use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use super::mountinfo::DELETED;
use super::{Linux, MountRow, NamespaceId};
use crate::ids::Names;

/// Deeper mounts are drawn at this depth, or a tall stack would print quadratically many spaces.
const INDENT_MAX: usize = 32;

/// Mounts, with edges from parents to children and along the ways that events propagate.
///
/// It owns its text, so it outlives the machine or the files that it was made from.
#[derive(Clone, Debug, Default)]
pub struct MountGraph {
    graph: DiGraph<MountRow, Edge>,
    namespaces: Vec<Table>,
}

/// One namespace's share of the nodes.
#[derive(Clone, Debug)]
struct Table {
    id: Option<NamespaceId>,
    label: String,
    nodes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Edge {
    Child,
    /// From the first member of a peer group to each other one.
    Peer,
    /// From the first member of a peer group to each of its slaves.
    Slave,
}

impl Linux {
    /// Every namespace's mounts. They are labelled `host`, `namespace 1` and so on.
    pub fn graph(&self, names: &Names) -> MountGraph {
        let label = |position| {
            if position == 0 {
                "host".to_owned()
            } else {
                format!("namespace {position}")
            }
        };
        let tables = self.namespaces().enumerate();
        let mut graph =
            MountGraph::new(tables.map(|(index, ns)| (label(index), self.mount_rows(ns, names))));
        for (table, ns) in graph.namespaces.iter_mut().zip(self.namespaces()) {
            table.id = Some(ns);
        }
        graph
    }
}

impl MountGraph {
    /// Joins labelled mount tables of one machine.
    ///
    /// A mount whose parent is missing, or would close a cycle, is drawn as a root.
    pub fn new(tables: impl IntoIterator<Item = (String, Vec<MountRow>)>) -> Self {
        let mut this = Self::default();
        for (label, rows) in tables {
            this.add_table(label, rows);
        }
        this.add_propagation();
        this
    }

    /// Names a namespace of the machine that the graph was made from.
    pub fn set_label(&mut self, ns: NamespaceId, label: impl Into<String>) {
        if let Some(table) = self
            .namespaces
            .iter_mut()
            .find(|table| table.id == Some(ns))
        {
            table.label = label.into();
        }
    }

    /// Each namespace as an indented tree, in the manner of `findmnt`.
    pub fn to_tree(&self) -> String {
        fmt::from_fn(|f| {
            self.namespaces
                .iter()
                .try_for_each(|table| self.write_tree(f, table))
        })
        .to_string()
    }

    /// Each namespace's label, and its mounts with their depths, each parent just before its children.
    pub fn outline(&self) -> impl Iterator<Item = (&str, Vec<(usize, &MountRow)>)> {
        self.tables().map(|(label, nodes)| {
            let mut pending: Vec<_> = nodes
                .filter(|&node| self.parent(node).is_none())
                .map(|root| (0, root))
                .collect();
            pending.reverse();
            let mut rows = Vec::new();
            while let Some((depth, node)) = pending.pop() {
                rows.push((depth, self.row(node)));
                pending.extend(self.children(node).map(|child| (depth + 1, child)));
            }
            (label, rows)
        })
    }

    /// Graphviz source, with a cluster for each namespace.
    pub fn to_dot(&self) -> String {
        fmt::from_fn(|f| self.write_dot(f)).to_string()
    }

    fn add_table(&mut self, label: String, rows: Vec<MountRow>) {
        let start = self.graph.node_count();
        let mut by_id = BTreeMap::new();
        for row in rows {
            let id = row.id;
            by_id.entry(id).or_insert(self.graph.add_node(row));
        }
        let nodes = start..self.graph.node_count();
        let mut connected = UnionFind::new(nodes.len());
        for child in nodes.clone().map(NodeIndex::new) {
            if let Some(&parent) = by_id.get(&self.graph[child].parent)
                && connected.union(parent.index() - start, child.index() - start)
            {
                self.graph.add_edge(parent, child, Edge::Child);
            }
        }
        self.namespaces.push(Table {
            id: None,
            label,
            nodes,
        });
    }

    fn add_propagation(&mut self) {
        let mut leaders = BTreeMap::new();
        for node in self.graph.node_indices() {
            let Some(group) = self.graph[node].shared else {
                continue;
            };
            let leader = *leaders.entry(group).or_insert(node);
            if leader != node {
                self.graph.add_edge(leader, node, Edge::Peer);
            }
        }
        for node in self.graph.node_indices() {
            if let Some(&leader) = self.graph[node]
                .master
                .and_then(|group| leaders.get(&group))
            {
                self.graph.add_edge(leader, node, Edge::Slave);
            }
        }
    }

    /// Parents or children, the last added first.
    fn relatives(&self, node: NodeIndex, direction: Direction) -> impl Iterator<Item = NodeIndex> {
        let edges = self
            .graph
            .edges_directed(node, direction)
            .filter(|edge| *edge.weight() == Edge::Child);
        edges.map(move |edge| {
            if direction == Direction::Outgoing {
                edge.target()
            } else {
                edge.source()
            }
        })
    }

    pub(super) fn parent(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.relatives(node, Direction::Incoming).next()
    }

    pub(super) fn children(&self, node: NodeIndex) -> impl Iterator<Item = NodeIndex> {
        self.relatives(node, Direction::Outgoing)
    }

    pub(super) fn row(&self, node: NodeIndex) -> &MountRow {
        &self.graph[node]
    }

    /// Each namespace's label and mounts.
    pub(super) fn tables(&self) -> impl Iterator<Item = (&str, impl Iterator<Item = NodeIndex>)> {
        self.namespaces
            .iter()
            .map(|table| (&*table.label, table.nodes.clone().map(NodeIndex::new)))
    }

    fn write_tree(&self, f: &mut fmt::Formatter<'_>, table: &Table) -> fmt::Result {
        let count = table.nodes.len();
        writeln!(
            f,
            "{} ({count} mount{})",
            printable(&table.label),
            if count == 1 { "" } else { "s" }
        )?;
        let roots = table
            .nodes
            .clone()
            .rev()
            .map(NodeIndex::new)
            .filter(|&node| self.parent(node).is_none());
        let mut pending: Vec<_> = roots
            .enumerate()
            .map(|(index, node)| (node, 0, index == 0))
            .collect();
        let mut margin = Vec::new();
        while let Some((node, depth, is_last)) = pending.pop() {
            margin.truncate(depth);
            margin
                .iter()
                .take(INDENT_MAX)
                .try_for_each(|&rail| f.write_str(rail))?;
            let (branch, rail) = if is_last {
                ("└─", "  ")
            } else {
                ("├─", "│ ")
            };
            let row = &self.graph[node];
            writeln!(
                f,
                "{branch}{}  {}",
                printable(&row.mount_point),
                printable(&details(row))
            )?;
            margin.push(rail);
            let children = self.children(node).enumerate();
            pending.extend(children.map(|(index, child)| (child, depth + 1, index == 0)));
        }
        Ok(())
    }

    fn write_dot(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph mounts {{\n  rankdir=LR;\n  node [shape=box];")?;
        for (position, table) in self.namespaces.iter().enumerate() {
            writeln!(
                f,
                "  subgraph cluster_{position} {{\n    label=\"{}\";",
                dot_text(&table.label)
            )?;
            for node in table.nodes.clone() {
                let row = &self.graph[NodeIndex::new(node)];
                let (path, details) = (dot_text(&row.mount_point), dot_text(&details(row)));
                writeln!(f, "    m{node} [label=\"{path}\\n{details}\"];")?;
            }
            writeln!(f, "  }}")?;
        }
        for edge in self.graph.edge_references() {
            let style = match edge.weight() {
                Edge::Child => "",
                Edge::Peer => " [label=peer, style=dashed, dir=both, constraint=false]",
                Edge::Slave => " [label=slave, style=dotted, constraint=false]",
            };
            writeln!(
                f,
                "  m{} -> m{}{style};",
                edge.source().index(),
                edge.target().index()
            )?;
        }
        writeln!(f, "}}")
    }
}

/// What is mounted and how, such as `ext4 /dev/sda1[/data] ro shared:3`.
fn details(row: &MountRow) -> String {
    let mut text = format!("{} {}", row.fs_type, row.source);
    if row.root != "/" || row.is_root_deleted {
        text += &format!(
            "[{}{}]",
            row.root,
            if row.is_root_deleted { DELETED } else { "" }
        );
    }
    if row.read_only {
        text += " ro";
    }
    for (tag, group) in [("shared", row.shared), ("master", row.master)] {
        if let Some(group) = group {
            text += &format!(" {tag}:{group}");
        }
    }
    text
}

/// Spells out the characters that would break a line, steer a terminal or reorder the text around them.
pub fn printable(text: &str) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        text.chars().try_for_each(|character| {
            let is_layout = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if character.is_control() || is_layout {
                write!(f, "{}", character.escape_default())
            } else {
                f.write_char(character)
            }
        })
    })
}

/// Graphviz reads backslash sequences and HTML entities even inside a quoted string.
fn dot_text(text: &str) -> String {
    printable(text)
        .to_string()
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('&', "&amp;")
}
