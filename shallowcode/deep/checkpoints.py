"""The state of an unfinished training, in one file beside the model's folder."""

import glob
import tempfile
from pathlib import Path
from typing import Any

import torch

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming, parsing
from shallowcode.files.output import replacing


class Checkpoints:
    """`identity` is a digest of the notes and settings. The file is read as plain data, never as pickled code."""

    def __init__(self, folder: Path, identity: str) -> None:
        self.path = folder.resolve().with_name(f"{folder.resolve().name}.checkpoint")
        self._identity = identity

    def restore(self, network: torch.nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, Any]:
        """Load the network's and the optimiser's state. Return what else was saved, or {} without a checkpoint."""
        if not self.path.exists():
            with naming(self.path.parent):  # Better now than after the first epoch.
                self.path.parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=self.path.parent).close()
            return {}
        with parsing(self.path, "a checkpoint of shallowcode"):
            state = torch.load(self.path, map_location="cpu", weights_only=True)
            identity = state["identity"]
        if identity != self._identity:
            raise ShallowcodeError(
                f"{self.path}: is from a training with other notes or options; repeat those, or delete it"
            )
        try:
            network.load_state_dict(state.pop("network"))
        except RuntimeError:
            raise ShallowcodeError(f"{self.path}: is from another encoder of this name; delete it") from None
        optimiser.load_state_dict(state.pop("optimiser"))
        return state

    def save(self, network: torch.nn.Module, optimiser: torch.optim.Optimizer, more: dict[str, Any]) -> None:
        state = more | {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
        with replacing(self.path) as draft, draft.open("wb") as file:
            try:
                torch.save(state | {"identity": self._identity}, file)
            except RuntimeError:  # How torch reports a full disk.
                raise ShallowcodeError(f"{self.path}: could not be written; is the disk full?") from None

    def remove(self) -> None:
        for path in (self.path, *self.path.parent.glob(f".{glob.escape(self.path.name)}.*.tmp")):
            path.unlink(missing_ok=True)
