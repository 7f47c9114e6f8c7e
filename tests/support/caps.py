"""Runs the command line with little memory and processor time."""

import resource
import subprocess

from support.needs import HUNKWISE


def capped(*arguments):
    """The command, in 400 MB of address space and 30 seconds of processor time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    return subprocess.run([HUNKWISE, *arguments], capture_output=True, text=True, preexec_fn=cap)
