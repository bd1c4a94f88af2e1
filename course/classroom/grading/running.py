"""Run a notebook's cells under limits. A cell that hangs or dies costs only itself."""

import contextlib
import json
import multiprocessing
import re
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from nbformat import NotebookNode, v4

from course.classroom.grading import child
from course.classroom.grading.master import grade_id, is_test

SHELL = "course.classroom.grading.shell"
WATCH_SECONDS = 0.02
START_SECONDS = 300
MOST_REPLY_BYTES = 20_000_000
MOST_STOPS = 20  # for one notebook; this bounds the time that it can take

if "forkserver" in multiprocessing.get_all_start_methods():
    _processes: Any = multiprocessing.get_context("forkserver")
    _processes.set_forkserver_preload([SHELL])
else:
    _processes = multiprocessing.get_context("spawn")


@dataclass(frozen=True)
class Limits:
    seconds: float  # for one cell
    megabytes: float
    closed: list[str]  # folders that students' code must not read
    scratch: str  # each submission gets a folder in here
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass
class Incidents:
    timed_out: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


class CellStoppedError(Exception):
    """The process had to be ended, or ended itself."""


class CellTimeoutError(CellStoppedError):
    pass


class CancelledError(Exception):
    """The teacher interrupted the run."""


class Process:
    def __init__(self, folder: Path, student: str, limits: Limits) -> None:
        self.limits = limits
        self._connection, theirs = _processes.Pipe()
        arguments = (theirs, str(folder), student, limits.closed)
        self._process = _processes.Process(target=child.serve, args=arguments, daemon=True)
        self._process.start()
        theirs.close()
        try:
            self._reply(START_SECONDS)
        except CellStoppedError as error:  # no student's code has run yet, so this is ours
            raise RuntimeError(f"Python could not be started for grading: {error}") from error

    def run(self, cell: NotebookNode) -> dict[str, Any]:
        request = {"source": cell.source, "is_test": is_test(cell)}
        with contextlib.suppress(OSError):  # if it has died, `_reply` says so
            self._connection.send_bytes(json.dumps(request).encode())
        return self._reply(self.limits.seconds)

    def _reply(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        try:
            while not self._connection.poll(WATCH_SECONDS):
                if self.limits.cancelled.is_set():
                    raise CancelledError
                if time.monotonic() > deadline:
                    raise CellTimeoutError(f"This cell was stopped after {seconds:g} seconds.")
                if (
                    psutil.Process(self._process.pid).memory_info().rss
                    > self.limits.megabytes * 1e6
                ):
                    raise CellStoppedError(f"This cell used over {self.limits.megabytes:,g} MB.")
            return json.loads(self._connection.recv_bytes(MOST_REPLY_BYTES))
        except (EOFError, OSError, ValueError, psutil.Error):
            raise CellStoppedError("Python ended while this cell ran.") from None

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()


def execute(notebook: NotebookNode, folder: Path, student: str, limits: Limits) -> Incidents:
    """Fill in the outputs. After a stop, the rest run in a new process, without the cell at fault."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    incidents, finished, stopped = Incidents(), set(), set()
    while len(finished | stopped) < len(cells):
        with contextlib.closing(Process(folder, student, limits)) as process:
            for place, cell in enumerate(cells):
                if place in stopped or (place in finished and is_test(cell)):
                    continue
                try:
                    if len(stopped) >= MOST_STOPS:
                        raise CellStoppedError(f"Not run, after {MOST_STOPS} cells were stopped.")
                    reply = process.run(cell)
                except CellStoppedError as error:
                    stopped.add(place)
                    _note_stop(cell, place, error, incidents)
                    if len(stopped) <= MOST_STOPS:
                        break
                else:
                    finished.add(place)
                    cell.execution_count, cell.outputs = place + 1, _outputs(reply)
                    if reply["tampered"]:
                        incidents.flags.append("Its code replaced the checks; they were put back.")
    return incidents


def _note_stop(cell: NotebookNode, place: int, error: Exception, incidents: Incidents) -> None:
    cell.outputs = [_error(type(error).__name__, str(error))]
    told = incidents.timed_out if isinstance(error, CellTimeoutError) else incidents.flags
    told.append(f"{grade_id(cell) or f'Code cell {place + 1}'}: {error}")


def _error(name: str, message: str) -> NotebookNode:
    return v4.new_output("error", ename=name, evalue=message, traceback=[f"{name}: {message}"])


def _outputs(reply: dict[str, Any]) -> list[NotebookNode]:
    """Warnings come as stdout: nbgrader would take any stderr for a failed test."""
    outputs = []
    for item in reply["outputs"]:
        if "text" in item:
            outputs.append(v4.new_output("stream", name="stdout", text=_printable(item["text"])))
        elif re.fullmatch(r"[A-Za-z0-9+/=\s]+", item["picture"]):
            outputs.append(v4.new_output("display_data", {"image/png": item["picture"]}))
    if "error" in reply:
        outputs.append(_error(*map(_printable, reply["error"])))
    if "marks" in reply:
        outputs.append(v4.new_output("execute_result", {"text/plain": repr(reply["marks"])}))
    return outputs


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
