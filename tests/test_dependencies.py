"""What the source imports is declared, and the private names that it uses are still there."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def canonical(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imports():
    for file in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((file.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield file.name, node.module


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [each for extra in project["optional-dependencies"].values() for each in extra]
    declared, providers = set(map(canonical, project["dependencies"] + extras)), packages_distributions()
    outside = {module.partition(".")[0] for _, module in imports()} - {*sys.stdlib_module_names, "whomto"}
    assert [name for name in outside if declared.isdisjoint(map(canonical, providers.get(name, [name])))] == []


def test_private_modules_are_imported_in_one_file_each():
    private = {(file, module.split(".")[0]) for file, module in imports() if re.search(r"\._|^numba\.core", module)}
    assert private == {("compiling.py", "numba"), ("local_ray.py", "ray")}
    assert not [file for file, module in imports() if module.startswith("unittest")]


def test_the_engine_imports_its_slow_libraries_one_thread_at_a_time():
    """Views are derived on several threads, and two plain imports of scikit-learn at once can fail."""
    for file in (ROOT / "src/whomto/engine").rglob("*.py"):
        source = re.sub(r"if TYPE_CHECKING:\n(    .*\n)+", "", file.read_text("utf-8"))
        assert not re.search(r"^ *(from|import) (scipy|sklearn|lightgbm)", source, re.MULTILINE), file.name


def test_numba_still_has_the_private_names_of_its_cache():
    from numba import njit
    from numba.core.caching import FunctionCache

    assert hasattr(njit(lambda: 0), "_cache")
    assert hasattr(FunctionCache, "_load_overload") and hasattr(FunctionCache, "_guard_against_spurious_io_errors")


def test_rays_private_settings_are_applied_and_put_back():
    pytest.importorskip("ray")
    from whomto.lists.local_ray import PRIVATE_SETTINGS, offline

    def values():
        return [getattr(owner, name) for owner, name, _ in PRIVATE_SETTINGS]

    before = values()
    with offline():
        assert values() == [value for _, _, value in PRIVATE_SETTINGS]
    assert values() == before
