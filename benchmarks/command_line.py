"""CPU seconds of each `course` verb but `grade`, beside a peer where there is one (Unix only).

python benchmarks/command_line.py [--runs 3]

A server is timed until it answers on loopback, together with the processes that it has started.
"""

import argparse
import contextlib
import http.client
import os
import resource
import secrets
import shutil
import signal
import socket
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

LOOPBACK = "127.0.0.1"
PATIENCE = 120  # seconds
Timing = tuple[float, str, float | None]  # ours, the peer's name, the peer's


def to_finish(folder: Path, *command: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=PATIENCE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime - before.ru_utime) + (after.ru_stime - before.ru_stime)


def to_answer(folder: Path, *command: str) -> float:
    port, token = free_port(), secrets.token_hex()
    options = ["--no-browser", "--allow-root", f"--ip={LOOPBACK}", f"--port={port}"]
    options += ["--port-retries=0", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]  # stay offline
    nowhere = subprocess.DEVNULL
    server = psutil.Popen(
        [*command, *options], cwd=folder, stdout=nowhere, stderr=nowhere, start_new_session=True
    )
    try:
        deadline = time.monotonic() + PATIENCE
        while not answers(port, token):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{' '.join(command)} never answered.")
            time.sleep(0.02)
        return sum(map(cpu_seconds, [server, *server.children(recursive=True)]))
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def answers(port: int, token: str) -> bool:
    with contextlib.closing(http.client.HTTPConnection(LOOPBACK, port, timeout=PATIENCE)) as link:
        try:
            link.request("GET", f"/api/status?token={token}")
            return link.getresponse().status == http.HTTPStatus.OK
        except ConnectionError:
            return False


def cpu_seconds(process: psutil.Process) -> float:
    with contextlib.suppress(psutil.NoSuchProcess):
        used = process.cpu_times()
        return float(used.user + used.system + used.children_user + used.children_system)
    return 0


def stock_generate(teacher: Path, stock: Path) -> float:
    """The same sources and settings, in one call for all assignments."""
    shutil.copytree(teacher / "source", stock / "source")
    shutil.copy(teacher / "nbgrader_config.py", stock)
    seconds = to_finish(stock, "nbgrader", "generate_assignment", "*")
    released = [sorted(os.listdir(root / "release")) for root in (teacher, stock)]  # noqa: PTH208
    assert released[0] == released[1], "The two routes released different assignments."
    return seconds


def one_run(scratch: Path) -> dict[str, Timing]:
    # The servers' files stay out of the user's own Jupyter folders.
    os.environ["JUPYTER_RUNTIME_DIR"] = str(scratch / "runtime")
    os.environ["JUPYTER_CONFIG_DIR"] = str(scratch / "config")
    teacher = scratch / "teacher"
    fill_student = ["course", "start", "student", "--no-lab"]
    help_page = to_finish(scratch, "course", "--help")
    stock_help = to_finish(scratch, "nbgrader", "--help")
    new_student = to_finish(scratch, *fill_student)
    old_student = to_finish(scratch, *fill_student)
    new_teacher = to_finish(scratch, "course", "init", "teacher")
    old_teacher = to_finish(scratch, "course", "init", "teacher")
    generate = stock_generate(teacher, scratch / "stock")
    start = to_answer(scratch, "course", "start", "student", "--")
    teach = to_answer(scratch, "course", "teach", "teacher", "--")
    lab = to_answer(teacher, "jupyter", "lab")
    return {
        "`course --help`": (help_page, "`nbgrader --help`", stock_help),
        "`course start --no-lab`, new folder": (new_student, "", None),
        "`course start --no-lab`, existing folder": (old_student, "", None),
        "`course start`, until it answers": (start, "`jupyter lab`", lab),
        "`course init`, new folder": (new_teacher, "`nbgrader generate_assignment`", generate),
        "`course init`, existing folder": (old_teacher, "", None),
        "`course teach`, until it answers": (teach, "`jupyter lab`", lab),
    }


def table_row(task: str, timings: list[Timing]) -> str:
    our_times, peers, peer_times = zip(*timings, strict=True)
    ours = statistics.median(our_times)
    if not peers[0]:
        return f"| {task} | {ours:.2f} | | | |"
    theirs = statistics.median(peer_times)
    return f"| {task} | {ours:.2f} | {peers[0]} | {theirs:.2f} | {ours / theirs:.2f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median is shown")
    timings: dict[str, list[Timing]] = defaultdict(list)
    for _ in range(parser.parse_args().runs):
        with tempfile.TemporaryDirectory() as scratch:
            for task, timing in one_run(Path(scratch)).items():
                timings[task].append(timing)
    print("| Command | CPU s | Peer | Its CPU s | Ratio |\n|---|--:|---|--:|--:|")
    for task, runs in timings.items():
        print(table_row(task, runs))
