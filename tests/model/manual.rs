//! Runs every command in the README and the tutorial, in an empty folder.

use std::fs;
use std::path::Path;
use std::process::Command;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Runs a page's commands in order, and gives all that they printed. A command that builds or tests
/// the project cannot run inside a test, so CI must run it.
fn follow(page: &str, folder: &Path) -> String {
    let (ci, mut printed) = (read(".ci/run"), String::new());
    for line in blocks(page, "sh").into_iter().flat_map(str::lines) {
        let (command, comment) = line
            .split_once('#')
            .map_or((line, ""), |(command, comment)| (command.trim(), comment));
        let Some(arguments) = ["volsim ", "cargo run --release -- "]
            .iter()
            .find_map(|start| command.strip_prefix(start))
        else {
            assert!(
                ci.lines().any(|step| step.starts_with(command)),
                "nothing runs `{command}`"
            );
            continue;
        };
        let output = Command::new(env!("CARGO_BIN_EXE_volsim"))
            .args(arguments.split_whitespace())
            .current_dir(folder)
            .output()
            .unwrap();
        let code = i32::from(comment.contains("exits with 1"));
        assert_eq!(
            output.status.code(),
            Some(code),
            "{command}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        printed += &String::from_utf8_lossy(&output.stdout);
    }
    printed
}

#[test]
fn the_readme_works_and_quotes_real_output() {
    let (readme, folder) = (read("README.md"), tempfile::tempdir().unwrap());
    fs::create_dir(folder.path().join("examples")).unwrap();
    fs::write(
        folder.path().join("examples/app.yaml"),
        read("examples/app.yaml"),
    )
    .unwrap();
    let printed = follow(&readme, folder.path());
    for line in blocks(&readme, "text")[0]
        .lines()
        .filter(|line| line.trim() != "...")
    {
        assert!(printed.contains(line), "no command prints: {line}");
    }
    assert!(folder.path().join("report.html").exists());
}

#[test]
fn the_tutorial_works() {
    let (tutorial, folder) = (read("docs/tutorial.md"), tempfile::tempdir().unwrap());
    fs::write(
        folder.path().join("backup-agent.yaml"),
        blocks(&tutorial, "yaml")[0],
    )
    .unwrap();
    let printed = follow(&tutorial, folder.path());
    assert!(
        [
            "DetachedWhileMounted",
            "target is busy",
            "forceDetach.policy"
        ]
        .iter()
        .all(|text| printed.contains(text))
    );
}

#[test]
fn links_between_pages_lead_somewhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            assert!(
                target.contains("://") || page.parent().unwrap().join(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
