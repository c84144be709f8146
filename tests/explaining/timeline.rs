use super::{case, run, web};

#[test]
fn different_calls_that_took_effect_have_a_line_each() {
    let text = run(&[&case("unseen-attach-and-detach")], "");
    let lines: Vec<_> = text
        .lines()
        .filter(|line| line.contains("took effect"))
        .collect();
    assert_eq!(lines.len(), 2, "{text}");
    assert!(lines[0].contains(" ControllerPublishVolume "), "{text}");
    assert!(lines[1].contains(" ControllerUnpublishVolume "), "{text}");
}

#[test]
fn writes_of_a_status_that_differ_have_a_line_each() {
    let text = run(
        &["-", "--verbose"],
        &web(&["{at: 2m, do: delete, object: pod/web, force: true}"], ""),
    );
    for change in ["volumesInUse adds data", "volumesInUse drops data"] {
        assert!(text.contains(change), "{text}");
    }
}
