"""The measurements behind `docs/`. Run one from the checkout: `python -m benchmarks.accuracy --data FOLDER`."""
