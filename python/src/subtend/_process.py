"""The resident process, and the messages to and from it. internal/resident has its side, and the protocol."""

import atexit
import contextlib
import io
import itertools
import json
import os
import signal
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from subtend import _errors
from subtend._progress import Bar

PROGRAM = str(Path(__file__).with_name("bin") / ("subtend.exe" if os.name == "nt" else "subtend"))

LENGTHS = struct.Struct("<IQ")  # of a message's JSON, and of its body
PIPE_SIZE = 1 << 20  # the most that Linux gives any user
JOINED_SIZE = 1 << 16  # smaller pieces are joined, as a copy costs less than a write
SECONDS_TO_STOP = 0.5  # after which the process is killed

Bytes = NDArray[np.uint8]
Message = dict[str, Any]


class Reply(NamedTuple):
    """What the process answered: its JSON, and the bytes that follow."""

    fields: Message
    body: Bytes

    def array(self) -> NDArray[Any]:
        """Return the numbers that the body starts with."""
        count, *shape = self.fields["array"]["shape"]
        values = self.body[: self._array_size()].view(np.float64)
        if not self.fields["array"]["complex"]:
            return values.reshape(count, *shape)
        parts = values.reshape(count, 2, *shape)
        return parts[:, 0] + 1j * parts[:, 1]

    def model_file(self) -> Bytes:
        """Return the rest of the body, without holding on to the numbers."""
        return self.body[self._array_size() :].copy() if "array" in self.fields else self.body

    def _array_size(self) -> int:
        about = self.fields["array"]
        size = 16 if about["complex"] else 8
        for length in about["shape"]:
            size *= length
        return size


class _Child:
    """One run of the binary."""

    def __init__(self) -> None:
        command = [PROGRAM, "resident"]
        threads = os.environ.get("OMP_NUM_THREADS", "")  # joblib sets it, to share the processors among its jobs
        if threads.isdecimal() and 0 < int(threads) <= (os.cpu_count() or 1):
            command.append(f"--threads={int(threads)}")
        try:
            self.popen = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,  # a buffer would be flushed again by a fork
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise _errors.ProcessError(f"subtend's binary cannot start: {error}; install it again") from error
        self.requests = cast(io.FileIO, self.popen.stdin)
        self.replies = cast(io.FileIO, self.popen.stdout)
        self.models: set[int] = set()  # the keys of those that it holds
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # the user's share of large pipes may be spent
                fcntl.fcntl(self.requests, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
                fcntl.fcntl(self.replies, fcntl.F_SETPIPE_SZ, PIPE_SIZE)

    def send(self, text: bytes, body: Sequence[NDArray[Any]]) -> None:
        """Write a message. Each array goes in row-major order, whatever its order in memory."""
        joined = bytearray(LENGTHS.pack(len(text), sum(piece.nbytes for piece in body)) + text)
        for piece in body:
            if piece.nbytes < JOINED_SIZE:
                joined += piece.tobytes()
                if len(joined) < PIPE_SIZE:
                    continue
            self._write(memoryview(joined))
            joined = bytearray()
            if piece.nbytes >= JOINED_SIZE:
                self._write(np.ascontiguousarray(piece).reshape(-1).view(np.uint8).data)
        self._write(memoryview(joined))

    def receive(self) -> Reply:
        """Read the reply to a request, and show the progress that comes before it."""
        bar = Bar()
        try:
            while True:
                text_size, body_size = LENGTHS.unpack(self._read(LENGTHS.size).data)
                fields = json.loads(self._read(text_size).tobytes())
                if "progress" not in fields:
                    return Reply(fields, self._read(body_size))
                bar.show(fields["progress"])
        finally:
            bar.clear()

    def close_pipes(self) -> None:
        """Close this end of the pipes. The process ends when nobody holds them."""
        self.requests.close()
        self.replies.close()

    def stop(self) -> int:
        """End the process, and return its exit status."""
        self.close_pipes()
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.popen.wait(SECONDS_TO_STOP)
        finally:
            self.popen.kill()
        return self.popen.wait()

    def _write(self, rest: memoryview) -> None:
        while rest:
            rest = rest[self.requests.write(rest) :]

    def _read(self, size: int) -> Bytes:
        content = np.empty(size, np.uint8)
        rest = content.data
        while rest:
            count = self.replies.readinto(rest)
            if not count:
                raise EOFError
            rest = rest[count:]
        return content


class Held:
    """A model's file, and its key in the process. Any process that lacks the model is given the file again."""

    _keys = itertools.count(1)

    def __init__(self, file: Bytes, key: int | None = None) -> None:
        self.file = file
        self.key = key or next(self._keys)

    def __reduce__(self) -> tuple[type["Held"], tuple[Bytes]]:
        return Held, (self.file,)

    def __del__(self) -> None:
        if resident is not None:  # as it may be while Python exits
            resident.forgotten.append(self.key)


class _Resident:
    """The one process of this Python, which is started when it is needed. Threads take turns with it."""

    def __init__(self) -> None:
        self.forgotten: deque[int] = deque()  # keys to send with the next request, as a finalizer may not wait
        self.child: _Child | None = None
        self._turn = threading.Lock()
        self._starting = threading.Lock()  # no fork may copy pipes that `child` does not yet name

    def call(self, request: Message, body: Sequence[NDArray[Any]] = (), model: Held | None = None) -> Reply:
        """Have the process do something, perhaps with a model. The caller passes on the reply's notes."""
        with self._turn:
            child = self._running()
            if model is not None:
                if model.key not in child.models:
                    self._exchange(child, {"op": "restore", "keep": model.key}, [model.file])
                request["model"] = model.key
            return self._exchange(child, request, body)

    def make(
        self, request: Message, body: Sequence[NDArray[Any]] = (), model: Held | None = None
    ) -> tuple[Held, Reply]:
        """Make a call that gives a new model."""
        key = next(Held._keys)
        reply = self.call(request | {"keep": key}, body, model)
        return Held(reply.model_file(), key), reply

    def _running(self) -> _Child:
        if self.child is not None and self.child.popen.poll() is not None:
            self._stop()
        if self.child is None:
            with self._starting:
                self.child = _Child()
        return self.child

    def _exchange(self, child: _Child, request: Message, body: Sequence[NDArray[Any]]) -> Reply:
        if self.forgotten:
            request["forget"] = [self.forgotten.popleft() for _ in range(len(self.forgotten))]
            child.models.difference_update(request["forget"])
        text = json.dumps(request).encode()
        try:
            child.send(text, body)
            reply = child.receive()
        except BaseException as error:  # such as Ctrl-C; the pipes are in mid-message, so the process must go
            status = self._stop()
            if isinstance(error, EOFError | BrokenPipeError) or (os.name == "nt" and isinstance(error, OSError)):
                raise _errors.ProcessError(_obituary(status)) from None
            raise
        if "error" in reply.fields:
            takes_options = "model" not in request or "path" in request  # a fitted model's come only with Files
            raise _errors.exception(reply.fields["error"], reply.fields.get("errno"), takes_options=takes_options)
        if "keep" in request:
            child.models.add(request["keep"])
        return reply

    def _stop(self) -> int:
        with self._starting:
            child, self.child = self.child, None
            if child is None:
                return 0
            child.close_pipes()
        return child.stop()

    def at_exit(self) -> None:
        """End the process, unless a daemon thread is still using it. Then it ends as the pipes close."""
        if self._turn.acquire(blocking=False):
            try:
                self._stop()
            finally:
                self._turn.release()

    def after_fork(self) -> None:
        """Leave the parent's process to the parent. Models go to a process of this fork's own."""
        self._turn = threading.Lock()
        self._starting.release()
        if self.child is not None:
            self.child.close_pipes()
            self.child.popen.returncode = 0  # it is not this fork's to wait for
            self.child = None


def _obituary(status: int) -> str:
    cause = f"ended with status {status}"
    if status < 0:
        cause = f"was killed by signal {-status}"
    if sys.platform != "win32" and status == -signal.SIGKILL:
        cause += ", perhaps for lack of memory"
    return f"subtend's process {cause}. Fitted models are safe, and the next call starts a new process"


resident = _Resident()
atexit.register(resident.at_exit)
if sys.platform != "win32":
    os.register_at_fork(
        before=resident._starting.acquire,
        after_in_parent=resident._starting.release,
        after_in_child=resident.after_fork,
    )
