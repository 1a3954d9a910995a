"""`--contract`: a class in the user's Python file, or a ready-made one."""

import sys
import traceback
from pathlib import Path
from typing import Any

from yosoi_browser.contract import ready_made
from yosoi_browser.contract.base import Contract
from yosoi_browser.errors import InputError

READY_MADE = ("Product", "NewsArticle", "JobPosting", "Video")


def load_contract(source: str) -> type[Contract]:
    if source in READY_MADE:
        ready: type[Contract] = getattr(ready_made, source)
        return ready
    file, _, name = source.rpartition(":") if ".py:" in source.lower() else (source, "", "")
    path = Path(file)
    if not path.is_file():
        raise InputError(
            f"--contract {source}: no such file; give FILE.py:Class or {', '.join(READY_MADE)}"
        )
    if path.suffix.lower() != ".py":
        raise InputError(
            f"--contract {source} is not a Python file; give FILE.py:Class, or name each field"
            " with --field"
        )
    contracts = {
        key: value
        for key, value in _run(path).items()
        if isinstance(value, type) and issubclass(value, Contract) and value is not Contract
    }
    if not name and len(contracts) == 1:
        [name] = contracts
    if name not in contracts:
        found = f"it has {', '.join(contracts)}" if contracts else "it has no subclass of Contract"
        raise InputError(f"--contract {source}: name a contract as FILE.py:Class; {found}")
    type.__setattr__(contracts[name], "__loaded_from__", file)
    return contracts[name]


def _run(path: Path) -> dict[str, Any]:
    """Run the file outside `sys.modules`, so that a cluster gets its classes by value."""
    code = path.read_bytes()
    if b"\0" in code:  # as in UTF-16, which Windows PowerShell's `>` writes
        raise InputError(f"{path} holds NUL bytes, which Python cannot run; save it as UTF-8")
    sys.path.insert(0, str(path.resolve().parent))
    namespace: dict[str, Any] = {"__name__": "yosoi_contract", "__file__": str(path)}
    try:
        exec(compile(code, str(path), "exec"), namespace)
        for value in list(namespace.values()):
            if isinstance(value, type) and issubclass(value, Contract):
                value.model_rebuild(_types_namespace=namespace)
    except Exception as error:  # the user's own code, so it may raise anything
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        where = f"{path}, line {frames[-1].lineno}" if frames else path
        cause = str(error).partition("\n")[0]
        raise InputError(f"{where}: {type(error).__name__}: {cause}") from error
    return namespace
