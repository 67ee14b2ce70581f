"""What a clip is reduced to for matching."""

import struct
from dataclasses import dataclass

import numpy as np

from facemotion.arrays import Floats

SUMMARY_SIZE = 128
# The pipeline version, rows and columns of `samples`, then the fields of `Evidence`.
_HEADER = struct.Struct("<32sHHfff")


@dataclass(frozen=True)
class Evidence:
    """How much a clip shows of a face."""

    views: float  # different pictures of the face: 1 for a photo or a frozen clip
    face_px: float
    sharpness: float


@dataclass(frozen=True)
class Template:
    version: str  # of the pipeline that made it; two versions are never compared
    samples: Floats  # (n, d): the points on the face manifold that Kernel RAD compares
    summary: Floats  # (SUMMARY_SIZE,), unit length: two summaries' dot product is S_a
    evidence: Evidence

    def to_bytes(self) -> bytes:
        seen = self.evidence
        header = _HEADER.pack(
            self.version.encode(), *self.samples.shape, seen.views, seen.face_px, seen.sharpness
        )
        return header + np.append(self.summary, self.samples).astype("<f2").tobytes()

    @classmethod
    def from_bytes(cls, packed: bytes) -> "Template":
        version, rows, columns, *evidence = _HEADER.unpack_from(packed)
        values = np.frombuffer(packed, "<f2", offset=_HEADER.size).astype(np.float32)
        return cls(
            version.rstrip(b"\0").decode(),
            values[SUMMARY_SIZE:].reshape(rows, columns),
            values[:SUMMARY_SIZE],
            Evidence(*evidence),
        )
