"""Compile kernels with numba, cached on the node's own disk under a hash of their source.

numba's default cache misses edits to other files and is unsafe on shared file systems.
"""

import getpass
import hashlib
import inspect
import os
import socket
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _cache_folder(source_folder: Path) -> Path | None:
    # In a container, a user may have a number and no name.
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    # Even the temporary folder may be on a disk that nodes share.
    root = Path(tempfile.gettempdir(), f"graybench-kernels-{user}-{socket.gethostname()}")
    root.mkdir(mode=0o700, exist_ok=True)
    # The cache holds executable code, so a folder that someone else made is not trusted.
    if hasattr(os, "getuid") and root.lstat().st_uid != os.getuid():
        return None
    sources = b"".join(path.read_bytes() for path in sorted(source_folder.glob("*.py")))
    return root / hashlib.sha256(sources).hexdigest()[:16]


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` with a safe cache. A kernel may call only kernels from its own folder."""

    def compile_lazily(function: Function) -> Function:
        folder = _cache_folder(Path(inspect.getfile(function)).parent)
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return cast(Function, numba.njit(cache=bool(folder), nogil=True, **options)(function))
        finally:
            numba.config.CACHE_DIR = usual_folder

    return compile_lazily
