#!/usr/bin/env python3
"""Ask the running Linux kernel what a mount program does, and compare a model's answer.

Every program runs in a child process, in new user and mount namespaces whose root is an
empty tmpfs, so nothing outside can be touched. README.md describes the formats.
"""

from __future__ import annotations

import argparse
import ctypes
import errno
import json
import os
import platform
import random
import shlex
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

Op = dict[str, Any]
Answer = dict[str, Any]
T = TypeVar("T")

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_BIND, MS_REC, MNT_DETACH = 0x1000, 0x4000, 2
PROPAGATION = {"private": 1 << 18, "slave": 1 << 19, "shared": 1 << 20}
SYS_PIVOT_ROOT = {"x86_64": 155, "aarch64": 41}
MAX_MOUNTS = 120
NAMES = "abc"
MIXES = ["plain", "propagation", "paths"]

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> None:
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))


def mount(source: str, target: str, fstype: str, flags: int) -> None:
    checked(libc.mount(source.encode(), target.encode(), fstype.encode(), ctypes.c_ulong(flags), None))


class Kernel:
    """The calling process, moved into an empty world of its own."""

    def __init__(self) -> None:
        uid, gid = os.getuid(), os.getgid()
        checked(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
        for name, text in (("setgroups", "deny"), ("uid_map", f"0 {uid} 1"), ("gid_map", f"0 {gid} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
        self.proc = os.open("/proc/self", os.O_RDONLY | os.O_DIRECTORY)
        mount("", "/", "", MS_REC | PROPAGATION["private"])
        root = tempfile.gettempdir()
        mount("tmpfs", root, "tmpfs", 0)
        os.chdir(root)
        checked(libc.syscall(SYS_PIVOT_ROOT[platform.machine()], b".", b"."))
        checked(libc.umount2(b".", MNT_DETACH))
        os.chdir("/")
        self.namespaces = {0: self.current_namespace()}
        self.handles: dict[int, int] = {}

    def current_namespace(self) -> int:
        return os.open("ns/mnt", os.O_RDONLY, dir_fd=self.proc)

    def enter(self, ns: int) -> None:
        checked(libc.setns(self.namespaces[ns], CLONE_NEWNS))

    def apply(self, op: Op) -> str:
        self.enter(op["ns"])
        try:
            self.perform(op)
        except OSError as error:
            return errno.errorcode[error.errno or 0]
        return "ok"

    def perform(self, op: Op) -> None:
        path = op.get("path", "")
        recursive = MS_REC if op.get("recursive") else 0
        match op["op"]:
            case "mkdir":
                os.mkdir(path)
            case "create":
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY))
            case "symlink":
                os.symlink(op["target"], path)
            case "unlink":
                os.unlink(path)
            case "rmdir":
                os.rmdir(path)
            case "rename":
                os.rename(path, op["to"])
            case "tmpfs":
                mount("tmpfs", path, "tmpfs", 0)
            case "bind":
                mount(op["source"], path, "", MS_BIND | recursive)
            case "propagation":
                mount("", path, "", PROPAGATION[op["mode"]] | recursive)
            case "umount":
                checked(libc.umount2(path.encode(), MNT_DETACH if op.get("lazy") else 0))
            case "open":
                self.handles[op["handle"]] = os.open(path, os.O_RDONLY)
            case "close":
                os.close(self.handles.pop(op["handle"]))
            case "unshare":
                checked(libc.unshare(CLONE_NEWNS))
                self.namespaces[op["new"]] = self.current_namespace()
            case "exit":
                self.enter(0)
                os.close(self.namespaces.pop(op["ns"]))
            case other:
                raise ValueError(f"unknown op {other!r}")

    def mountinfo(self, ns: int) -> str:
        self.enter(ns)
        with open(os.open("mountinfo", os.O_RDONLY, dir_fd=self.proc)) as file:
            return file.read()

    def answer(self, results: list[str]) -> Answer:
        return {"results": results, "mountinfo": {str(ns): self.mountinfo(ns) for ns in self.namespaces}}


def in_empty_world(work: Callable[[Kernel], T]) -> T:
    read_end, write_end = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            with open(write_end, "w") as pipe:
                json.dump(work(Kernel()), pipe)
            os._exit(0)
        finally:
            # Only a failure gets here, and the child must never return into its parent's code.
            traceback.print_exc()
            os._exit(1)
    os.close(write_end)
    with open(read_end) as pipe:
        text = pipe.read()
    if os.waitpid(pid, 0)[1] != 0:
        sys.exit("mountlab: the program could not be run on this kernel")
    return cast(T, json.loads(text))


def run(ops: list[Op]) -> Answer:
    return in_empty_world(lambda kernel: kernel.answer([kernel.apply(op) for op in ops]))


def existing_paths(folder: str = "", depth: int = 3) -> list[str]:
    found = []
    for name in sorted(os.listdir(folder or "/")):
        path = f"{folder}/{name}"
        found.append(path)
        if depth > 1 and os.path.isdir(path):
            found += existing_paths(path, depth - 1)
    return found


def detour(rng: random.Random, path: str) -> str:
    """Sometimes name the root, or go by way of dots."""
    return rng.choice([path] * 10 + ["/", f"{path}/.", f"{path}/..", f"{path}/../{rng.choice(NAMES)}"])


def draw_op(rng: random.Random, kernel: Kernel, step: int, mix: str) -> Op:
    """Draw an op that mostly names things that exist, so that programs reach deep states."""
    ns = rng.choice(sorted(kernel.namespaces))
    mounted = sorted({line.split()[4] for line in kernel.mountinfo(ns).splitlines()} - {"/"})
    paths = existing_paths()
    fresh = f"{rng.choice(['', ''] + [p for p in paths if os.path.isdir(p)])}/{rng.choice(NAMES)}"
    known, other = (rng.choice(paths or [fresh]) for _ in range(2))
    point = rng.choice(mounted) if mounted and rng.random() < 0.85 else known
    if mix == "paths":
        known, other, fresh = (detour(rng, path) for path in (known, other, fresh))
    choices: list[tuple[int, Op]] = [
        (100 if step < 4 else 14, {"op": "mkdir", "path": fresh}),
        (5, {"op": "create", "path": fresh}),
        (3, {"op": "symlink", "path": fresh, "target": rng.choice([other, rng.choice(NAMES)])}),
        (4, {"op": "unlink", "path": known}),
        (6, {"op": "rmdir", "path": known}),
        (4, {"op": "rename", "path": known, "to": rng.choice([fresh, other])}),
        (8, {"op": "tmpfs", "path": known}),
        (10, {"op": "bind", "source": other, "path": known, "recursive": rng.random() < 0.4}),
        (9, {"op": "propagation", "path": rng.choice([point, point, "/"]), "recursive": rng.random() < 0.5,
             "mode": rng.choice(["shared", "shared", "slave", "private"])}),
        (9, {"op": "umount", "path": point, "lazy": rng.random() < 0.25}),
        (3, {"op": "open", "path": known, "handle": step}),
    ]
    if mix == "propagation":
        choices += [
            (60 if step < 8 else 2, {"op": "propagation", "path": "/", "mode": "shared", "recursive": True}),
            (15, {"op": "propagation", "path": point, "mode": rng.choice(["shared", "slave"])}),
            (15, {"op": "bind", "source": point, "path": known, "recursive": rng.random() < 0.3}),
            (25, {"op": "umount", "path": point, "lazy": rng.random() < 0.4}),
        ]
    if len(kernel.namespaces) < 4:
        choices.append((4, {"op": "unshare", "new": step + 1}))
    if ns != 0:
        choices.append((1, {"op": "exit"}))
    if kernel.handles:
        choices.append((2, {"op": "close", "handle": rng.choice(sorted(kernel.handles))}))
    op = rng.choices([op for _, op in choices], [weight for weight, _ in choices])[0]
    return {"ns": ns, **op}


def generate(seed: int, length: int, mix: str) -> list[Op]:
    def work(kernel: Kernel) -> list[Op]:
        rng = random.Random(seed)
        ops: list[Op] = []
        for step in range(length):
            ops.append(draw_op(rng, kernel, step, mix))
            kernel.apply(ops[-1])
            if sum(kernel.mountinfo(ns).count("\n") for ns in kernel.namespaces) > MAX_MOUNTS:
                break
        return ops

    return in_empty_world(work)


def canonical(answer: Answer) -> list[str]:
    """Restate an answer without what is arbitrary: line order, mount ids, device and group numbers."""
    lines = [f"op {index}: {result}" for index, result in enumerate(answer["results"])]
    devices: dict[str, int] = {}
    groups: dict[str, int] = {}

    def visit(ns: str, row: list[str], rows: list[list[str]], depth: int) -> None:
        tags = dict(tag.split(":") for tag in row[6:row.index("-", 6)] if ":" in tag)
        peers = [f"{kind}:{groups.setdefault(tags[kind], len(groups))}" for kind in ("shared", "master") if kind in tags]
        device = devices.setdefault(row[2], len(devices))
        lines.append(f"ns {ns}: {'  ' * depth}{row[4]} fs{device}:{row[3]} {' '.join(peers)}".rstrip())
        for child in sorted((r for r in rows if r[1] == row[0] and r is not row), key=lambda r: r[4]):
            visit(ns, child, rows, depth + 1)

    for ns in sorted(answer["mountinfo"], key=int):
        rows = [line.split() for line in answer["mountinfo"][ns].splitlines()]
        ids = {row[0] for row in rows}
        for root in (row for row in rows if row[1] not in ids or row[1] == row[0]):
            visit(ns, root, rows, 0)
    return lines


def difference(ops: list[Op], model: str) -> str | None:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump({"ops": ops}, file)
        file.flush()
        command = [*shlex.split(model), file.name]
        done = subprocess.run(command, capture_output=True, text=True, timeout=20, check=False)
    if done.returncode != 0:
        return f"the model exited {done.returncode}: {done.stderr.strip()[:200]}"
    real, modelled = canonical(run(ops)), canonical(json.loads(done.stdout))
    for want, got in zip([*real, "(end)"], [*modelled, "(end)"]):
        if want != got:
            return f"kernel [{want}], model [{got}]"
    return None


def load(path: str) -> list[Op]:
    with open(path) as file:
        return [{"ns": 0, **op} for op in json.load(file)["ops"]]


def compare(model: str, programs: Iterable[tuple[str, list[Op]]]) -> int:
    agreed = differed = 0
    for name, ops in programs:
        found = difference(ops, model)
        if found is None:
            agreed += 1
            continue
        differed += 1
        if differed <= 10:
            print(f"{name}: {found}")
    print(f"{agreed} of {agreed + differed} programs agree with Linux {platform.release()}")
    return 1 if differed else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    gen = commands.add_parser("generate", help="print a random program")
    gen.add_argument("seed", type=int)
    commands.add_parser("run", help="print the kernel's answer to a program").add_argument("program")
    cmp = commands.add_parser("compare", help="hold a model against the kernel on random programs")
    cmp.add_argument("model", help="command that takes a program file as its last argument")
    cmp.add_argument("--first", type=int, default=0)
    cmp.add_argument("--count", type=int, default=200)
    cmp.add_argument("--programs", nargs="+", metavar="FILE", help="use these files, not random programs")
    for command in (gen, cmp):
        command.add_argument("--length", type=int, default=60)
        command.add_argument("--mix", choices=MIXES, default="plain", help="what the random ops dwell on")
    args = parser.parse_args()
    if args.command == "compare" and args.programs:
        return compare(args.model, ((path, load(path)) for path in args.programs))
    if args.command == "compare":
        seeds = range(args.first, args.first + args.count)
        return compare(args.model, ((f"seed {seed}", generate(seed, args.length, args.mix)) for seed in seeds))
    if args.command == "generate":
        print('{"ops": [\n' + ",\n".join(map(json.dumps, generate(args.seed, args.length, args.mix))) + "\n]}")
    else:
        print(json.dumps(run(load(args.program)), indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
