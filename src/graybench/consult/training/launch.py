"""Start a training job once on each GPU of this machine."""

import socket
import subprocess
import sys
from collections.abc import Sequence


def launch(module: str, arguments: Sequence[str], processes: int) -> None:
    """Run `python -m module` through accelerate. Raises CalledProcessError if a process fails."""
    with socket.socket() as probe:  # runs that share a machine must not share a port
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {
        "num_processes": processes,
        "num_machines": 1,
        "main_process_ip": "127.0.0.1",
        "main_process_port": port,
        "mixed_precision": "no",
        "dynamo_backend": "no",
    }
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    command += [f"--{name}={value}" for name, value in options.items()]
    command += ["--module", module, *arguments]
    launcher = subprocess.Popen(command)
    try:
        launcher.wait()
    finally:  # told to end, it ends its workers; killed, it would leave them on the GPUs
        launcher.terminate()
        launcher.wait()
    if launcher.returncode:
        raise subprocess.CalledProcessError(launcher.returncode, command)
