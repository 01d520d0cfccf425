"""The manual's Python runs."""

import re
from pathlib import Path

import pytest

from conftest import ROOT

PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```python" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """A page's blocks run in order, in an empty folder. A line that ends in `# gives VALUE` must give it."""
    monkeypatch.chdir(tmp_path)
    names: dict[str, object] = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        checked = re.sub(r"(?m)^(.+?)  # gives (.+)$", r"assert (\1) == \2", block)
        exec(compile(checked, page.name, "exec"), names)
