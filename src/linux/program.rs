//! Reading a mount program from JSON.

use serde::Deserialize;
use serde_json::error::Category;

use super::input::without_bom;
use super::{InputError, Op};

/// A list of valid steps, each with the line on which it starts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    steps: Vec<(usize, Op)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a list of `ops`")]
struct Document {
    ops: Vec<Op>,
}

impl Program {
    /// Reads `{"ops": [...]}`.
    pub fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        let bytes = without_bom(bytes)?;
        let Document { ops } = serde_json::from_slice(bytes).map_err(explain)?;
        let steps: Vec<_> = step_lines(bytes).into_iter().zip(ops).collect();
        for (line, op) in &steps {
            op.validate().map_err(|message| InputError {
                line: *line,
                message,
            })?;
        }
        Ok(Self { steps })
    }

    pub fn steps(&self) -> impl Iterator<Item = (usize, &Op)> {
        self.steps.iter().map(|(line, op)| (*line, op))
    }
}

fn explain(error: serde_json::Error) -> InputError {
    let text = error.to_string();
    let problem = text
        .rsplit_once(" at line ")
        .map_or(&*text, |(problem, _)| problem);
    let remedy = if error.classify() == Category::Data {
        "write the program as"
    } else {
        "write JSON such as"
    };
    let example = r#"{"ops": [{"op": "mkdir", "path": "/a"}]}"#;
    let message = format!("{problem} (column {}): {remedy} {example}", error.column());
    InputError {
        line: error.line().max(1),
        message,
    }
}

/// The line of each bracket that opens at the third level of valid JSON, which serde does not tell.
fn step_lines(json: &[u8]) -> Vec<usize> {
    let mut lines = Vec::new();
    let (mut line, mut depth, mut is_in_string) = (1, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => drop(bytes.next()),
            _ if is_in_string => {}
            b'\n' => line += 1,
            b'{' | b'[' => {
                depth += 1;
                lines.extend((depth == 3).then_some(line));
            }
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::input::mutations;
    use super::super::{BusyRule, FsInfo, Linux, Session};
    use super::*;
    use crate::ids::Names;
    use crate::testing::seeded;

    const SAMPLE: &str = r#"{"ops": [
        {"op": "mkdir", "path": "/a{\"["},
        {"op": "tmpfs", "path": "/a{\"["},
        {"op": "unshare", "new": 1},

        {"op": "symlink", "ns": 1, "path": "/b", "target": "../a"},
        {"op": "bind", "source": "/", "path": "/.", "recursive": true},
        {"op": "open", "path": "/", "handle": 3}, {"op": "close", "handle": 3}
    ]}"#;

    fn error(text: &str) -> String {
        Program::parse(text.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn steps_know_their_lines_and_print_as_commands() {
        let program = Program::parse(SAMPLE.as_bytes()).unwrap();
        let steps: Vec<_> = program
            .steps()
            .map(|(line, op)| format!("{line} {op}"))
            .collect();
        let expected = [
            r#"2 mkdir "/a{\"[""#,
            r#"3 mount -t tmpfs tmpfs "/a{\"[""#,
            "4 unshare (new ns 1)",
            "6 [ns 1] ln -s ../a /b",
            "7 mount --rbind / /.",
            "8 open / (handle 3)",
            "8 close (handle 3)",
        ];
        assert_eq!(steps, expected);
    }

    #[test]
    fn mistakes_name_the_line_and_the_remedy() {
        let step = |text: &str| error(&format!("{{\"ops\": [\n{text}\n]}}"));
        assert_eq!(
            step(r#"{"op": "bind", "path": "/a"}"#),
            "line 2: `bind` needs `source`: add it"
        );
        assert!(
            step(r#"{"op": "exit", "ns": 1, "lazy": true}"#).contains("takes no `lazy`: remove it")
        );
        assert!(step(r#"{"op": "mkdir", "path": "a"}"#).ends_with("start it with `/`"));
        assert!(step(r#"{"op": "mkdir", "path": "/\u0000"}"#).contains("NUL"));
        assert!(
            step(&format!(
                r#"{{"op": "mkdir", "path": "/{}"}}"#,
                "n".repeat(256)
            ))
            .contains("too long")
        );
        assert!(step(r#"{"op": "exit"}"#).contains("never ends"));
        assert!(step(r#"{"op": "mount"}"#).starts_with("line 2: unknown variant `mount`"));
        assert!(error("").starts_with("line 1: EOF"));
    }

    #[test]
    fn mapping_paths_keeps_the_other_fields() {
        let op: Op =
            serde_json::from_str(r#"{"op":"bind","path":"$a","source":"$b","recursive":true}"#)
                .unwrap();
        let mapped = op
            .map_paths(|text| Ok::<_, ()>(text.replace('$', "/")))
            .unwrap();
        let json = r#"{"op":"bind","ns":0,"path":"/a","source":"/b","recursive":true}"#;
        assert_eq!(serde_json::to_string(&mapped).unwrap(), json);
    }

    proptest! {
        #![proptest_config(seeded(1000))]

        #[test]
        fn a_damaged_program_runs_or_is_refused_at_one_of_its_lines(bytes in mutations(SAMPLE)) {
            let lines = 1..=bytes.split(|&byte| byte == b'\n').count();
            match Program::parse(&bytes) {
                Err(error) => prop_assert!(lines.contains(&error.line)),
                Ok(program) => {
                    let (mut linux, mut names) = (Linux::new(BusyRule::OwnNamespace, FsInfo::TMPFS), Names::new());
                    let mut session = Session::new(linux.host());
                    for (line, op) in program.steps() {
                        let result = session.apply(&mut linux, &mut names, op);
                        prop_assert!(lines.contains(&line), "{op} gave {result:?}");
                    }
                }
            }
        }
    }
}
