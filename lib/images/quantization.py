"""Colour quantisation: K-means on a picture's pixels."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib._base.arrays import Floats, Ints, Seed, as_generator, check_count
from lib._base.blocks import row_blocks
from lib.images.files import encode, read_image
from lib.images.pixels import MOST_COLORS, Bytes, count_colors, nearest_colors, paint
from lib.kmeans import KMeans

SAMPLE_SIZE = 2**14


@dataclass(frozen=True, eq=False, repr=False)
class Quantized:
    """A picture redrawn in a few colours. In a notebook it displays itself.

    Attributes:
        image: The new picture, as `uint8` (height, width, 3), or 4 with the original's alpha.
        palette: Its colours from dark to light, as `uint8` (K, 3).
        labels: Each pixel's row in the palette, (height, width).
        original: The picture that was clustered, shaped like `image`.
    """

    image: Bytes
    palette: Bytes
    labels: NDArray[Any]
    original: Bytes

    @cached_property
    def error(self) -> float:
        """The mean squared RGB distance from a pixel's old colour to its new one."""
        total = weight = 0.0
        for rows in row_blocks(len(self.image), self.image[0].size):
            change = self.image[rows, :, :3] - self.original[rows, :, :3].astype(float)
            if self._alpha is None:
                weight += change.size / 3
            else:
                opacity = self._alpha[rows, :, None] / 255
                change *= opacity
                weight += np.square(opacity).sum()
            total += np.square(change).sum()
        return float(total / weight) if weight else 0.0

    @property
    def counts(self) -> Ints:
        """How many visible pixels have each palette colour, (K,)."""
        visible = self.labels.ravel() if self._alpha is None else self.labels[self._alpha > 0]
        return np.bincount(visible, minlength=len(self.palette))

    @property
    def bits(self) -> int:
        """The size before compression, at ceil(log2 K) bits a pixel and 24 a palette colour."""
        k = len(self.palette)
        return self.labels.size * (k - 1).bit_length() + 24 * k

    @property
    def _alpha(self) -> Bytes | None:
        return self.image[:, :, 3] if self.image.shape[2] == 4 else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a PNG, GIF, BMP, TIFF or WebP file with exactly these colours.

        JPEG is refused, since it would bring back thousands of colours.
        """
        file = Path(path).expanduser()
        file.write_bytes(encode(self.labels, self.palette, self._alpha, file.suffix.lower()))

    def _repr_png_(self) -> bytes:
        return encode(self.labels, self.palette, self._alpha, ".png")

    def __repr__(self) -> str:
        height, width = self.labels.shape
        return f"Quantized({width} x {height} pixels, {len(self.palette)} colours)"


def quantize(image: Any, n_colors: int, random_state: Seed = None) -> Quantized:
    """Redraw a picture in at most `n_colors` colours, chosen by K-means.

    Each pixel gets its nearest palette colour, and a picture with no more colours than asked
    for is unchanged. Transparency is kept, and the colours hidden under it are ignored.

    Args:
        image: A path, a Pillow image or an array; see `read_image`.
        n_colors: The size of the palette, up to 1,024.
        random_state: A seed, for the same result every time.
    """
    n_colors, rng = check_count(n_colors, "n_colors"), as_generator(random_state)
    original = read_image(image)
    pixels = original.reshape(-1, original.shape[2])
    alpha = original[:, :, 3] if original.shape[2] == 4 else None
    if alpha is not None:
        pixels = pixels.compress(alpha.ravel() > 0, axis=0)
    palette = fit_palette(*sample_colors(pixels, n_colors, rng), n_colors, rng)
    labels = nearest_colors(pixels, palette)
    if alpha is not None:
        visible_labels, labels = labels, np.zeros(alpha.shape, labels.dtype)
        labels[alpha > 0] = visible_labels
    labels = labels.reshape(original.shape[:2])
    return Quantized(paint(labels, palette, alpha), palette, labels, original)


def fit_palette(colors: Bytes, counts: Floats, k: int, rng: np.random.Generator) -> Bytes:
    """At most k colours (k, 3) to stand for the distinct `colors` (m, 3), darkest first."""
    if len(colors) > k:
        model = KMeans(k, random_state=rng).fit(colors, sample_weight=counts)
        colors = np.unique(model.cluster_centers_.round().astype(np.uint8), axis=0)
    return colors[np.argsort(colors.sum(axis=1), kind="stable")]


def sample_colors(pixels: Bytes, k: int, rng: np.random.Generator) -> tuple[Bytes, Floats]:
    """The distinct colours and counts of enough of the pixels (n, 3 or 4) to place k centres."""
    if len(pixels) == 0:  # a wholly transparent picture
        return np.zeros((1, 3), np.uint8), np.ones(1)
    size = max(SAMPLE_SIZE, 256 * k)
    while True:
        whole = len(pixels) <= 2 * size
        colors, counts = count_colors(
            pixels if whole else pixels.take(rng.integers(len(pixels), size=size), axis=0)
        )
        if len(colors) > k > MOST_COLORS:
            raise ValueError(f"n_colors={k} is past the limit. Ask for at most {MOST_COLORS}.")
        if whole or len(colors) > max(4 * k, SAMPLE_SIZE // 8):
            return colors, counts
        size *= 16  # few colours are cheap to cluster, and a rare one may deserve a centre
