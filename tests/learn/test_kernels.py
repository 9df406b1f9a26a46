import subprocess
import sys

import numpy as np

from shallowcode.learn.kernels import kernel, light_kernel

INNER = """
from shallowcode.learn.kernels import light_kernel
STEP = {step}

@light_kernel
def after(number):
    return number + STEP
"""
OUTER = """
import sys
import numpy as np
from inner import after
from shallowcode.learn.kernels import kernel

@kernel
def twice(number):
    return np.full(1, after(after(number)))

print(*twice(0), sum(twice._for_python.stats.cache_hits.values()), "numba.np.arrayobj" in sys.modules)
"""


def test_stored_code_is_used_until_a_constant_in_another_file_changes(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)

    def run(step):
        (tmp_path / "inner.py").write_text(INNER.format(step=step))
        return subprocess.check_output([sys.executable, "-B", tmp_path / "outer.py"], text=True).split()

    assert run(1)[:2] == ["2", "0"]
    assert run(1) == ["2", "1", "False"]
    assert run(5)[:2] == ["10", "0"]


@light_kernel
def plus(number, step):
    return number + step


@kernel
def steps(number):
    return np.array([plus(number, 1), plus(number, 2)])


def test_a_kernel_serves_python_and_other_kernels():
    assert steps(1).tolist() == [2, 3]
    assert plus(1, 5) == 6
