//! Reading the `/proc/PID/mountinfo` of a real machine, as proc(5) describes it.

use std::str::FromStr;

use super::input::without_bom;
use super::mountinfo::DELETED;
use super::{InputError, MountRow, path_text};

const REMEDY: &str =
    "give an unedited copy of /proc/PID/mountinfo, not /proc/mounts or the output of `mount`";

/// Reads one namespace's mounts. Blank lines, CRLF and unknown optional fields are passed over.
pub fn parse_mountinfo(bytes: &[u8]) -> Result<Vec<MountRow>, InputError> {
    let mut rows = Vec::new();
    let bytes = without_bom(bytes)?;
    // The kernel does not escape a carriage return in a path, so one ends a line only where nothing else does.
    let end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
    for (line, text) in (1..).zip(bytes.split(|&byte| byte == end).map(<[u8]>::trim_ascii)) {
        if !text.is_empty() {
            let locate = |problem| InputError {
                line,
                message: format!("{problem}: {REMEDY}"),
            };
            rows.push(parse_row(text).map_err(locate)?);
        }
    }
    if rows.is_empty() {
        let message =
            "there are no mounts: copy /proc/PID/mountinfo with `cat`, since its size reads as 0";
        return Err(InputError {
            line: 1,
            message: message.to_owned(),
        });
    }
    Ok(rows)
}

fn parse_row(line: &[u8]) -> Result<MountRow, String> {
    let mut fields = line.split(|&byte| byte == b' ');
    let mut next = |what: &str| {
        fields
            .find(|field| !field.is_empty())
            .ok_or_else(|| format!("the line ends before its {what}"))
    };
    let id = number(next("mount id")?, "mount id")?;
    let parent = number(next("parent id")?, "parent id")?;
    let device = next("device")?;
    let (major, minor) =
        split_at_colon(device).ok_or_else(|| unexpected(device, "device", "MAJOR:MINOR"))?;
    let device = (
        number(major, "major number")?,
        number(minor, "minor number")?,
    );
    let root = next("root")?;
    let living_root = root.strip_suffix(DELETED.as_bytes());
    let mount_point = next("mount point")?;
    if !mount_point.starts_with(b"/") {
        return Err(unexpected(mount_point, "mount point", "an absolute path"));
    }
    let read_only = next("options")?
        .split(|&byte| byte == b',')
        .any(|option| option == b"ro");
    let (mut shared, mut master) = (None, None);
    while let field = next("separator `-`")?
        && field != b"-"
    {
        match split_at_colon(field) {
            Some((b"shared", group)) => shared = Some(number(group, "peer group")?),
            Some((b"master", group)) => master = Some(number(group, "master group")?),
            _ => {}
        }
    }
    let fs_type = unescape(next("filesystem type")?);
    // A source may be empty, so here two spaces in a row are not padding.
    let source = unescape(fields.next().ok_or("the line ends before its source")?);
    Ok(MountRow {
        id,
        parent,
        device,
        root: unescape(living_root.unwrap_or(root)),
        is_root_deleted: living_root.is_some(),
        mount_point: unescape(mount_point),
        read_only,
        shared,
        master,
        fs_type,
        source,
    })
}

fn split_at_colon(field: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = field.iter().position(|&byte| byte == b':')?;
    Some((&field[..colon], &field[colon + 1..]))
}

fn number<T: FromStr>(field: &[u8], what: &str) -> Result<T, String> {
    let parsed = str::from_utf8(field)
        .ok()
        .and_then(|text| text.parse().ok());
    parsed.ok_or_else(|| unexpected(field, what, "a number in range"))
}

fn unexpected(field: &[u8], what: &str, expected: &str) -> String {
    let shown = &field[..field.len().min(40)];
    let cut = if shown.len() < field.len() { "..." } else { "" };
    format!("the {what} is `{}{cut}`, not {expected}", path_text(shown))
}

/// Undoes escapes such as `\040`. Any other backslash stands for itself.
fn unescape(mut field: &[u8]) -> String {
    let mut bytes = Vec::with_capacity(field.len());
    loop {
        let (byte, rest) = match field {
            [
                b'\\',
                high @ b'0'..=b'3',
                middle @ b'0'..=b'7',
                low @ b'0'..=b'7',
                rest @ ..,
            ] => ((high & 7) << 6 | (middle & 7) << 3 | (low & 7), rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return path_text(&bytes),
        };
        bytes.push(byte);
        field = rest;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::MountGraph;
    use super::super::input::mutations;
    use super::*;
    use crate::testing::seeded;

    const SAMPLE: &str = "\
21 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
22 21 0:5 /old//deleted /my\\040disk ro shared:2 master:1 propagate_from:1 unbindable - tmpfs  rw
23 22 0:4 net:[4026532] /my\\040disk/ns rw - nsfs nsfs rw
24 21 8:1 /var /srv rw master:1 - ext4 /dev/sda1 rw
";

    fn tree(bytes: &[u8]) -> String {
        MountGraph::new([("file".to_owned(), parse_mountinfo(bytes).unwrap())]).to_tree()
    }

    #[test]
    fn every_field_is_read() {
        let row = &parse_mountinfo(SAMPLE.as_bytes()).unwrap()[1];
        assert_eq!(
            (&*row.root, &*row.mount_point, &*row.source),
            ("/old", "/my disk", "")
        );
        assert_eq!(
            row.to_string(),
            "22 21 0:5 /old//deleted /my\\040disk ro shared:2 master:1 - tmpfs  rw"
        );
    }

    #[test]
    fn a_byte_order_mark_and_crlf_change_nothing() {
        let windows = format!("\u{feff}{}\r\n", SAMPLE.replace('\n', "\r\n"));
        assert_eq!(
            parse_mountinfo(windows.as_bytes()),
            parse_mountinfo(SAMPLE.as_bytes())
        );
    }

    #[test]
    fn odd_bytes_are_spelled_out() {
        let line = b"1 0 0:1 / /a\xff\\012\x1b[2J\\9 rw - tmpfs t rw";
        assert_eq!(
            tree(line),
            "file (1 mount)\n└─/a\\xff\\n\\u{1b}[2J\\9  tmpfs t\n"
        );
    }

    #[test]
    fn mounts_in_a_cycle_or_without_a_parent_are_drawn_once() {
        let lines = b"1 2 0:1 / /a rw - t s rw\n2 1 0:1 / /b rw - t s rw\n3 9 0:1 / /c rw - t s rw";
        assert_eq!(
            tree(lines),
            "file (3 mounts)\n├─/b  t s\n│ └─/a  t s\n└─/c  t s\n"
        );
    }

    #[test]
    fn other_formats_are_refused_with_a_remedy() {
        let error = |bytes: &[u8]| parse_mountinfo(bytes).unwrap_err().to_string();
        assert!(
            error(b"\n/dev/sda1 / ext4 rw 0 0").starts_with("line 2: the mount id is `/dev/sda1`")
        );
        assert!(error(b"1 0 8:1 / / rw shared:1").contains("ends before its separator"));
        assert!(error(b"\xff\xfe1\0").contains("iconv"));
        assert!(error(b"").contains("`cat`"));
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_table_is_drawn_whole_or_refused_at_one_of_its_lines(bytes in mutations(SAMPLE)) {
            match parse_mountinfo(&bytes) {
                Err(error) => prop_assert!(error.line <= bytes.split(|&byte| byte == b'\n').count()),
                Ok(rows) => {
                    let graph = MountGraph::new([("a".to_owned(), rows.clone()), ("b".to_owned(), rows.clone())]);
                    prop_assert_eq!(graph.to_tree().lines().count(), 2 * (rows.len() + 1));
                    prop_assert_eq!(graph.to_dot().matches(" [label=\"").count(), 2 * rows.len());
                    for row in &rows {
                        let report = graph.holders(&row.mount_point).to_string();
                        prop_assert!(!report.contains(|c: char| c.is_control() && c != '\n'));
                    }
                }
            }
        }
    }
}
