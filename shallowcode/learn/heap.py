"""Giving freed memory back to the system."""

import ctypes
import platform


def release_free_memory() -> None:
    """glibc keeps what large arrays have freed, and Python takes other memory for its objects."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
