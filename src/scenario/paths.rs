//! Paths and symlinks as a file spells them.

use std::collections::BTreeMap;

use crate::ids::{Names, Path};
use crate::yaml::{Node, Result};

/// The kernel's `MAXSYMLINKS`.
const HOPS_MAX: usize = 40;

/// An absolute path, with `.`, `..` and doubled slashes taken out.
pub fn absolute(node: &Node) -> Result<String> {
    let text = checked(node, node.text()?)?;
    if !text.starts_with('/') {
        return Err(node.error(format!(
            "`{text}` is not an absolute path; start it with `/`"
        )));
    }
    Ok(clean(text))
}

/// A path inside a volume.
pub fn inside(node: &Node, names: &mut Names) -> Result<Path> {
    let text = checked(node, node.text()?)?;
    if text.is_empty() || text.starts_with('/') || text.split('/').any(|part| part == "..") {
        return Err(node.error(format!(
            "`{text}` does not lead into the volume; use a relative path without `..`"
        )));
    }
    let cleaned = clean(text);
    Ok(Path::parse(
        if cleaned == "/" { "." } else { &cleaned },
        names,
    ))
}

pub fn checked<'a>(place: &Node, text: &'a str) -> Result<&'a str> {
    if text.len() > 4095
        || text.split('/').any(|part| part.len() > 255)
        || text.contains(char::is_control)
    {
        return Err(place.error(
            "this path is too long or has control characters; keep it to 4095 bytes, and each name to 255",
        ));
    }
    Ok(text)
}

/// Go's `path.Clean`, from the root.
pub fn clean(text: &str) -> String {
    let mut parts = Vec::new();
    for part in text.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

/// Links with their absolute targets, in order. Each comes with its place, for errors.
pub fn symlinks<'a>(
    links: impl IntoIterator<Item = (&'a Node, &'a str, &'a str)>,
    names: &mut Names,
) -> Result<Vec<(Path, Path)>> {
    let mut targets = BTreeMap::new();
    let mut places = Vec::new();
    for (place, link, target) in links {
        let link = absolute(&place.with_text(link))?;
        let target = checked(place, target)?;
        let target = if target.starts_with('/') {
            clean(target)
        } else {
            clean(&format!("{link}/../{target}"))
        };
        if link == "/" || targets.insert(link.clone(), target).is_some() {
            return Err(place.error(format!(
                "`{link}` exists already and cannot be a symlink; remove this one"
            )));
        }
        places.push((place, link));
    }
    if let Some((place, link)) = places.iter().find(|(_, link)| loops(link, &targets)) {
        return Err(place.error(format!(
            "the symlink `{link}` leads into a loop; point it at a real directory"
        )));
    }
    Ok(targets
        .iter()
        .map(|(link, target)| (Path::parse(link, names), Path::parse(target, names)))
        .collect())
}

fn loops(link: &str, targets: &BTreeMap<String, String>) -> bool {
    let follow = |path: &String| {
        let mut ends = path
            .match_indices('/')
            .map(|(at, _)| at)
            .chain([path.len()]);
        ends.find_map(|end| {
            Some(clean(&format!(
                "{}{}",
                targets.get(&path[..end])?,
                &path[end..]
            )))
        })
    };
    std::iter::successors(Some(link.to_owned()), follow)
        .nth(HOPS_MAX + 1)
        .is_some()
}
