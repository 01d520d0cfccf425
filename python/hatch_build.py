"""Builds the binary with Go, and puts it in the wheel."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

PROGRAM = "subtend.exe" if os.name == "nt" else "subtend"


class GoBuild(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between releases
    """The hook that hatchling runs before it packs a wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """Build for this machine. An editable install keeps the binary beside the sources."""
        module = Path(self.root).parent
        if not (module / "go.mod").exists():
            raise RuntimeError("python/ builds only inside subtend's repository, as it needs the Go sources")
        go = shutil.which("go")
        if go is None:
            raise RuntimeError("building subtend needs Go on the PATH; install Go, or a wheel from a release")
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            program = Path(self.root, "src", "subtend", "bin", PROGRAM)
        else:
            program = Path(self.scratch.name, PROGRAM)
            build_data["force_include"][str(program)] = f"subtend/bin/{PROGRAM}"
            build_data["force_include"][str(module / "LICENSE")] = "subtend/LICENSE"
        subprocess.run(
            [go, "build", "-trimpath", "-ldflags=-s", "-o", str(program), "./cmd/subtend"],
            cwd=module,
            env=os.environ | {"CGO_ENABLED": "0", "GOOS": "", "GOARCH": ""},
            check=True,
        )
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        """Remove the binary, which the wheel has taken."""
        self.scratch.cleanup()
