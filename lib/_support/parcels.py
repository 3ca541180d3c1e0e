"""The results of jobs as bytes, which come back from a worker or wait out an interruption."""

import hashlib
import io
import pickle
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle
import platformdirs

from .fingerprint import Fingerprint
from .safe_writes import replace_files


def pack(result: object, classes: list[type]) -> bytes:
    """A pickle of `result`, which refers to the caller's `classes` by their places.

    A copy of a notebook's class would overwrite the original's methods on its return, and cut them
    off from later edits to the notebook's functions.
    """
    places = {id(known): str(place) for place, known in enumerate(classes)}

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, value: object) -> str | None:
            return places.get(id(value))

    parcel = io.BytesIO()
    Packer(parcel).dump(result)
    return parcel.getvalue()


def unpack(parcel: bytes, classes: list[type]) -> Any:
    """The result that `pack` was given."""

    class Unpacker(pickle.Unpickler):
        def persistent_load(self, place: str) -> type:
            return classes[int(place)]

    return Unpacker(io.BytesIO(parcel)).load()


def identify(work: object, resume: bool) -> tuple[list[type], Path | None]:
    """The user's classes in `work`, and the folder for its finished jobs, if they can be kept."""
    classes: list[type] = []
    cache = platformdirs.user_cache_path("latentbook") / "unfinished"
    try:
        fingerprint = Fingerprint(work)
        classes = fingerprint.classes
        if resume:
            folder = cache / fingerprint.digest
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return classes, folder
    except (
        Exception
    ) as error:  # resuming is a convenience, and a user's pickling may raise anything
        if resume:
            why = f"{cache} cannot be written" if isinstance(error, OSError) else error
            warnings.warn(f"If interrupted, this run will start afresh: {why}.", stacklevel=3)
    return classes, None


def keep(file: Path, parcel: bytes) -> None:
    """Store a result after its checksum, unless the disk is full or a twin run is clearing up."""
    with suppress(OSError):
        replace_files({file: hashlib.sha256(parcel).digest() + parcel})


def recall(file: Path) -> bytes | None:
    """What `keep` stored, if it is there and whole."""
    with suppress(OSError), file.open("rb") as stored:
        checksum, parcel = stored.read(hashlib.sha256().digest_size), stored.read()
        if hashlib.sha256(parcel).digest() == checksum:
            return parcel
    return None
