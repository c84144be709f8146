//! The mount model against the running kernel, and `volsim mounts` as a user meets it.

use std::io::Write;
use std::process::{Command, Stdio};

const VOLSIM: &str = env!("CARGO_BIN_EXE_volsim");
const LAB: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/experiments/conformance/kernel"
);

fn program(name: &str) -> String {
    format!("{LAB}/programs/{name}.json")
}

fn lab() -> Command {
    let mut command = Command::new("python3");
    command.arg(format!("{LAB}/mountlab.py"));
    command
}

/// Requires that `count` programs agree, if this machine lets the lab run at all.
fn compare(count: usize, arguments: &[&str]) {
    let probe = lab().args(["run", &program("held-open")]).output();
    if !probe.as_ref().is_ok_and(|output| output.status.success()) {
        let reason = probe.map_or_else(
            |e| e.to_string(),
            |output| String::from_utf8_lossy(&output.stderr).into(),
        );
        // The test harness hides what `eprintln!` prints in a test that passes.
        let notice =
            "SKIPPED: comparing with the kernel needs Linux, Python 3.10 and user namespaces";
        return std::io::stderr()
            .write_all(format!("{notice}: {}\n", reason.trim()).as_bytes())
            .unwrap();
    }
    let model = format!(
        "'{}' mounts run --format json",
        VOLSIM.replace('\'', r"'\''")
    );
    let output = lab()
        .args(["compare", &model])
        .args(arguments)
        .output()
        .unwrap();
    let (report, errors) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        report.starts_with(&format!("{count} of {count} programs agree")),
        "{report}{errors}"
    );
}

/// The exit code, stdout and stderr of `volsim mounts`.
fn mounts(arguments: &[&str], stdin: impl Into<Vec<u8>>) -> (Option<i32>, String, String) {
    let output = assert_cmd::Command::new(VOLSIM)
        .arg("mounts")
        .args(arguments)
        .write_stdin(stdin)
        .output()
        .unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn the_stored_programs_agree_with_the_kernel() {
    let entries = std::fs::read_dir(format!("{LAB}/programs")).unwrap();
    let files: Vec<_> = entries
        .map(|entry| entry.unwrap().path().display().to_string())
        .collect();
    let arguments: Vec<_> = ["--programs"]
        .into_iter()
        .chain(files.iter().map(String::as_str))
        .collect();
    compare(files.len(), &arguments);
}

#[test]
fn random_programs_agree_with_the_kernel() {
    for mix in ["plain", "propagation", "paths"] {
        compare(25, &["--count", "25", "--mix", mix]);
    }
}

#[test]
fn the_old_kernel_refuses_what_the_new_one_detaches() {
    let busy = |kernel| {
        mounts(
            &["run", &program("nested-mount-point"), "--kernel", kernel],
            "",
        )
        .1
    };
    let count = |text: String| {
        text.lines()
            .filter(|line| line.starts_with("EBUSY"))
            .count()
    };
    assert!(count(busy("rhel7")) > count(busy("modern")));
}

#[test]
fn show_names_the_namespace_that_holds_a_path() {
    let json = mounts(&["run", "-", "--format", "json"], LEAK).1;
    let answer: serde_json::Value = serde_json::from_str(&json).unwrap();
    let table = |ns: &str| answer["mountinfo"][ns].as_str().unwrap();
    let mut host = tempfile::NamedTempFile::new().unwrap();
    host.write_all(table("0").as_bytes()).unwrap();
    let (code, report, _) = mounts(
        &[
            "show",
            host.path().to_str().unwrap(),
            "-",
            "--busy",
            "/my vol",
        ],
        table("1"),
    );
    assert_eq!(code, Some(0));
    assert!(
        report.starts_with("/my vol is held by:\n<stdin>\n  mount point elsewhere: /my vol"),
        "{report}"
    );
    assert!(report.contains("nsenter"));
}

const LEAK: &str = r#"{"ops": [
    {"op": "mkdir", "path": "/my vol"}, {"op": "tmpfs", "path": "/my vol"},
    {"op": "unshare", "new": 1}, {"op": "umount", "path": "/my vol"}
]}"#;

#[test]
fn bad_input_exits_2_and_says_where() {
    let cases: [(&[&str], Vec<u8>, &str); 6] = [
        (
            &["run", "-"],
            b"{\"ops\": [\n{\"op\": \"exit\", \"ns\": 4}]}".into(),
            "<stdin>:2: there is no namespace 4",
        ),
        (
            &["run", "-"],
            b"{\"ops\": [\n\n}".into(),
            "<stdin>:3: expected value",
        ),
        (
            &["run", "-"],
            vec![b' '; (4 << 20) + 1],
            "<stdin>: a program may be 4 MiB",
        ),
        (&["run", "absent.json"], vec![], "absent.json: "),
        (
            &["show", "-"],
            b"proc /proc proc rw 0 0".into(),
            "<stdin>:1: the mount id is `proc`",
        ),
        (
            &["show", "-", "--busy", "pods"],
            vec![],
            "--busy pods: the path must be absolute",
        ),
    ];
    for (arguments, stdin, expected) in cases {
        let (code, stdout, stderr) = mounts(arguments, stdin);
        assert_eq!((code, &*stdout), (Some(2), ""));
        assert!(
            stderr.starts_with(&format!("error: {expected}")),
            "{stderr}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let mut command = Command::new(VOLSIM);
    command
        .args(["mounts", "run", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    child
        .stdin
        .take()
        .unwrap()
        .write_all(LEAK.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}
