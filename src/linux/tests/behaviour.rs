//! One behaviour in each test.

use super::super::BusyRule::{AnyNamespace, OwnNamespace};
use super::super::{
    Errno, FsInfo, Health, LinkTarget, Linux, Op, OpError, OpKind, Propagation, Session,
};
use super::{letters, machine, mount_disk};

#[test]
fn a_foreign_mount_point_is_busy_on_the_old_kernel_and_detached_on_the_new() {
    let (mut linux, host, p) = machine(AnyNamespace);
    linux.mkdir(host, &p("/a")).unwrap();
    let container = linux.unshare(host);
    linux.set_owner(5);
    let mount = linux.mount_tmpfs(container, &p("/a")).unwrap();
    assert_eq!(
        linux
            .mounts_on(linux.entry(host, &p("/a")).unwrap())
            .collect::<Vec<_>>(),
        [mount]
    );
    assert_eq!(linux.rmdir(host, &p("/a")), Err(Errno::Busy));
    assert_eq!(linux.rename(host, &p("/a"), &p("/b")), Err(Errno::Busy));

    linux.set_busy_rule(OwnNamespace);
    assert_eq!(linux.rmdir(host, &p("/a")), Ok(()));
    assert_eq!(linux.take_detached(), [(container, 5)]);
    assert_eq!(linux.take_detached(), []);
    assert_eq!(linux.mount_view(mount), None);
}

#[test]
fn a_directory_finds_its_entries_while_it_grows_and_shrinks() {
    let (mut linux, host, p) = machine(OwnNamespace);
    let path = |directory: char, name: char| p(&format!("/{directory}/{name}"));
    let found = |linux: &Linux, directory| -> String {
        ('a'..='z')
            .filter(|&name| linux.stat(host, &path(directory, name)).is_ok())
            .collect()
    };
    linux.mkdir(host, &p("/x")).unwrap();
    linux.mkdir(host, &p("/y")).unwrap();
    for last in 'a'..='z' {
        linux.create(host, &path('x', last)).unwrap();
        assert_eq!(found(&linux, 'x'), String::from_iter('a'..=last));
    }
    for last in 'a'..='z' {
        linux
            .rename(host, &path('x', last), &path('y', last))
            .unwrap();
        assert_eq!(found(&linux, 'x'), String::from_iter((last..='z').skip(1)));
        assert_eq!(found(&linux, 'y'), String::from_iter('a'..=last));
    }
    linux.create(host, &p("/x/k")).unwrap();
    assert_eq!(found(&linux, 'x'), "k");
}

#[test]
fn a_hung_filesystem_blocks_all_but_the_table_and_a_lazy_unmount() {
    let (mut linux, host, p) = machine(OwnNamespace);
    let fs = mount_disk(&mut linux, &p("/a"));
    linux.set_health(fs, Health::Hung);
    assert_eq!(linux.stat(host, &p("/a")), Err(Errno::Blocked));
    assert_eq!(linux.list(host, &p("/a")), Err(Errno::Blocked));
    assert_eq!(linux.write(host, &p("/a/b"), 1), Err(Errno::Blocked));
    assert_eq!(linux.mkdir_all(host, &p("/a/b")), Err(Errno::Blocked));
    assert_eq!(linux.umount(host, &p("/a"), false), Err(Errno::Blocked));
    assert_eq!(linux.list(host, &p("/")).unwrap(), &p("a")[..]);
    assert_eq!(
        linux.mount_path(linux.mount_at(host, &p("/a")).unwrap()),
        Some(p("/a"))
    );
    assert_eq!(linux.umount(host, &p("/a"), true), Ok(()));
}

#[test]
fn a_broken_filesystem_fails_but_unmounts() {
    let (mut linux, host, p) = machine(OwnNamespace);
    let fs = mount_disk(&mut linux, &p("/a"));
    linux.set_health(fs, Health::Broken(Errno::NotConnected));
    assert_eq!(linux.lstat(host, &p("/a")), Err(Errno::NotConnected));
    assert_eq!(linux.mkdir_all(host, &p("/a")), Err(Errno::Exists));
    assert_eq!(linux.umount(host, &p("/a"), false), Ok(()));
}

#[test]
fn an_open_file_keeps_a_lazily_unmounted_disk_in_use() {
    let (mut linux, host, p) = machine(OwnNamespace);
    let fs = mount_disk(&mut linux, &p("/a"));
    let mount = linux.mount_at(host, &p("/a")).unwrap();
    let handle = linux.open(host, &p("/a")).unwrap();
    linux.umount(host, &p("/a"), true).unwrap();
    assert_eq!(linux.mounts_of(fs).count(), 0);
    assert_eq!(linux.mount_view(mount).unwrap().namespace, None);
    assert!(linux.is_fs_in_use(fs));
    linux.close(handle).unwrap();
    assert!(!linux.is_fs_in_use(fs));
    assert_eq!(linux.close(handle), Err(Errno::BadHandle));
}

#[test]
fn a_container_holds_only_its_own_mounts_and_hears_from_the_host() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux
        .set_propagation(host, &[], Propagation::Shared, true)
        .unwrap();
    linux.mkdir_all(host, &p("/k/v")).unwrap();
    let container = linux.new_namespace(FsInfo::TMPFS);
    linux.mkdir(container, &p("/h")).unwrap();
    linux.set_owner(1);
    let bind = linux
        .bind_across(host, &p("/k"), container, &p("/h"), true)
        .unwrap();
    linux.set_mount_propagation(bind, Propagation::Slave, true);
    linux.set_owner(2);
    let fs = mount_disk(&mut linux, &p("/k/v"));

    let owners: Vec<_> = linux
        .mounts(container)
        .map(|mount| linux.mount_view(mount).unwrap().owner)
        .collect();
    assert_eq!(owners, [0, 1, 2]);
    assert_eq!(linux.stat(container, &p("/h/v")).unwrap().fs, fs);
    linux.umount(host, &p("/k/v"), false).unwrap();
    assert!(!linux.is_fs_in_use(fs));
}

#[test]
fn a_read_only_mount_refuses_changes_that_its_source_allows() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux.mkdir_all(host, &p("/a/d")).unwrap();
    linux.mkdir(host, &p("/b")).unwrap();
    let mount = linux.bind(host, &p("/a"), &p("/b"), false).unwrap();
    linux.set_read_only(mount, true);
    assert_eq!(linux.write(host, &p("/a/f"), 1), Ok(()));
    assert_eq!(linux.write(host, &p("/b/f"), 2), Err(Errno::ReadOnly));
    assert_eq!(linux.mkdir(host, &p("/b/d")), Err(Errno::Exists));
    assert_eq!(linux.mkdir_all(host, &p("/b/d/e")), Err(Errno::ReadOnly));
    assert_eq!(linux.unlink(host, &p("/b/x")), Err(Errno::ReadOnly));
}

#[test]
fn remove_chooses_its_error_as_go_does() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux.mkdir(host, &p("/d")).unwrap();
    linux.create(host, &p("/d/f")).unwrap();
    linux.bind(host, &p("/d/f"), &p("/d/f"), false).unwrap();
    assert_eq!(linux.remove(host, &p("/d")), Err(Errno::NotEmpty));
    assert_eq!(linux.remove(host, &p("/d/f")), Err(Errno::Busy));
    assert_eq!(
        linux.mkdir_all(host, &p("/d/f/g")),
        Err(Errno::NotDirectory)
    );
}

#[test]
fn a_lookup_follows_forty_links_and_a_write_creates_the_last_target() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux
        .symlink(
            host,
            &p("/s"),
            LinkTarget {
                absolute: false,
                path: p("."),
            },
        )
        .unwrap();
    linux
        .symlink(
            host,
            &p("/l"),
            LinkTarget {
                absolute: true,
                path: p("/s/t"),
            },
        )
        .unwrap();
    linux.write(host, &p("/l"), 9).unwrap();
    assert_eq!(linux.real_path(host, &p("/l")), Ok(p("/t")));
    assert_eq!(linux.read_link(host, &p("/l")).unwrap().path, p("/s/t"));
    assert_eq!(
        linux
            .stat(host, &p(&format!("{}/t", "/s".repeat(40))))
            .unwrap()
            .content,
        9
    );
    assert_eq!(
        linux.stat(host, &p(&format!("{}/t", "/s".repeat(41)))),
        Err(Errno::Loop)
    );
    assert_eq!(linux.list(host, &[]).unwrap(), &p("s/l/t")[..]);
}

#[test]
fn a_reboot_keeps_disks_and_the_roots_propagation() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux
        .set_propagation(host, &[], Propagation::Shared, false)
        .unwrap();
    let fs = mount_disk(&mut linux, &p("/a"));
    linux.write(host, &p("/a/f"), 3).unwrap();
    linux.open(host, &p("/a/f")).unwrap();
    linux.set_health(fs, Health::Hung);
    let (mut session, mut names) = (Session::new(host), letters());
    session
        .apply(
            &mut linux,
            &mut names,
            &Op {
                new: Some(1),
                ..Op::new(OpKind::Unshare)
            },
        )
        .unwrap();

    linux.reboot();
    assert_eq!(
        linux.mountinfo(host, &names),
        "1 1 0:1 / / rw shared:1 - ext4 /dev/root rw\n"
    );
    let exit = Op {
        ns: 1,
        ..Op::new(OpKind::Exit)
    };
    assert_eq!(
        session.apply(&mut linux, &mut names, &exit),
        Err(OpError::UnknownNamespace(1))
    );
    linux.mount(host, fs, &p("/a")).unwrap();
    assert_eq!(linux.mount(host, fs, &p("/a")), Err(Errno::Busy));
    assert_eq!(linux.stat(host, &p("/a/f")).unwrap().content, 3);
}

#[test]
fn doubling_stops_at_the_limit_and_one_lazy_unmount_ends_it() {
    let (mut linux, host, p) = machine(OwnNamespace);
    linux.mkdir_all(host, &p("/k")).unwrap();
    linux.mount_tmpfs(host, &p("/k")).unwrap();
    linux.mkdir(host, &p("/k/v")).unwrap();
    linux
        .set_propagation(host, &p("/k"), Propagation::Shared, false)
        .unwrap();
    for _ in 0..16 {
        linux.bind(host, &p("/k/v"), &p("/k/v"), false).unwrap();
    }
    assert_eq!(
        linux.bind(host, &p("/k/v"), &p("/k/v"), false),
        Err(Errno::NoSpace)
    );
    assert_eq!(linux.mount_rows(host, &letters()).len(), 65_537);
    linux.umount(host, &p("/k"), true).unwrap();
    assert_eq!((linux.total_mount_count(), linux.file_count()), (1, 2));
}

#[test]
fn a_deep_tree_is_freed_without_recursion() {
    let (mut linux, _, p) = machine(OwnNamespace);
    let ns = linux.new_namespace(FsInfo::TMPFS);
    linux.mkdir_all(ns, &p(&"/a".repeat(50_000))).unwrap();
    linux.exit(ns);
    assert_eq!(linux.file_count(), 1);
    assert_eq!(linux.mkdir(ns, &p("/a")), Err(Errno::Invalid));
}

#[test]
fn the_graph_shows_propagation_and_keeps_labels_as_text() {
    let (mut linux, host, _) = machine(OwnNamespace);
    linux
        .set_propagation(host, &[], Propagation::Shared, false)
        .unwrap();
    let (_peer, slave) = (linux.unshare(host), linux.unshare(host));
    linux
        .set_propagation(slave, &[], Propagation::Slave, false)
        .unwrap();
    let mut graph = linux.graph(&letters());
    graph.set_label(slave, "\"];\\N&lt;\n");
    let dot = graph.to_dot();
    assert!(dot.contains(r#"label="\"];\\N&amp;lt;\\n";"#), "{dot}");
    assert!(dot.contains("m0 -> m1 [label=peer"));
    assert!(dot.contains("m0 -> m2 [label=slave"));
}
