"""Prints figures beside their targets."""

import os
import platform
from pathlib import Path


def print_machine():
    cpu, info = platform.machine(), Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            cpu = line.partition(":")[2].strip()
    print(f"{cpu}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print(f"{'Work':<46}{'Measured':<58}Target")


def print_row(work, measured, target="", met=None):
    verdict = {None: "", True: "  met", False: "  MISSED"}[met]
    print(f"{work:<46}{measured:<58}{target}{verdict}", flush=True)
