"""What import-linter cannot see. The layers themselves are its contracts in pyproject.toml."""

import re
import subprocess
import sys

from tests.shared_data import ROOT

SOURCES = {str(path.relative_to(ROOT / "iiifwr")): path.read_text() for path in (ROOT / "iiifwr").rglob("*.py")}


def files_with(pattern):
    return {name for name, text in SOURCES.items() if re.search(pattern, text)}


def test_all_sql_is_in_the_store():
    """The cache of fetched files has a database of its own."""
    found = files_with(r"\b(SELECT|INSERT|UPDATE|DELETE FROM) |\bdb\.(execute|all|one|column|put|connection)\b")
    assert {name for name in found if not name.startswith("store/")} == {"harvest/cache.py"}


def test_one_module_knows_what_is_left_to_do():
    assert files_with(r"samples_due|layout_due|sampled_as") == {"store/pending.py"}


def test_one_module_knows_what_being_published_allows():
    assert files_with(r"FROM publications") == {"store/audience.py"}


def test_the_packaged_plugins_use_only_the_plugin_api():
    sources = [path.read_text() for path in (ROOT / "plugins").rglob("*.py")]
    used = {name for text in sources for name in re.findall(r"^\s*(?:from|import) (iiifwr\b[\w.]*)", text, re.M)}
    assert used == {"iiifwr.plugin", "iiifwr.plugin.training"}


def test_commands_that_only_read_results_load_no_http_library(workspace):
    script = """import sys; from iiifwr.cli import main
for command in (["census"], ["status"], ["similar", sys.argv[2]]):
    main([*command, "-w", sys.argv[1]], standalone_mode=False)
assert "requests" not in sys.modules"""
    sample = workspace.db.one("SELECT min(id) FROM samples")[0]
    subprocess.run([sys.executable, "-c", script, workspace.folder, str(sample)], check=True)
