"""Passes over millions of pixels, in which each distinct colour is measured only once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lib._base.arrays import Floats, Ints
from lib._base.blocks import map_blocks, row_blocks

Bytes = NDArray[np.uint8]

N_COLORS = 2**24
MOST_COLORS = 1024  # a squared distance times this still fits in 32 bits


def pack(pixels: Bytes) -> Ints:
    """One number per pixel (n, 3 or 4): red + 256 green + 65536 blue."""
    padded = pixels.tobytes() + b"\0"  # each pixel is read as four bytes, and the last dropped
    words = np.ndarray(len(pixels), "<u4", padded, strides=pixels.shape[1])
    keys = words.astype(np.intp)
    keys &= N_COLORS - 1
    return keys


def unpack(keys: NDArray[Any]) -> Bytes:
    """The colours (n, 3) that `pack` turned into these numbers."""
    return keys.astype("<u4", copy=False).view(np.uint8).reshape(-1, 4)[:, :3]


def count_colors(image: Bytes) -> tuple[Bytes, Floats]:
    """The distinct colours (m, 3) of an RGB or RGBA array, and how many pixels have each (m,).

    Opacity scales the visible error, so a pixel counts as its opacity squared.
    """
    pixels = image.reshape(-1, image.shape[-1])
    if pixels.shape[1] == 3:
        keys, counts = np.unique(pack(pixels), return_counts=True)
        return unpack(keys), counts.astype(float)
    pixels = pixels[pixels[:, 3] > 0]
    keys, position = np.unique(pack(pixels), return_inverse=True)
    return unpack(keys), np.bincount(position, (pixels[:, 3] / 255) ** 2).astype(float)


def _assign_bytes(colors: Bytes, palette: Bytes) -> NDArray[np.int32]:
    """`assign(colors, palette)` in whole numbers, for a palette of at most `MOST_COLORS`.

    Each score is a squared distance, less the |x|^2 that all rivals share, with the palette row in
    its lowest bits. So `min`, which is far faster than `argmin`, finds the nearest row.
    """
    centers = palette.astype(np.int32)
    constant = (centers**2).sum(axis=1) * MOST_COLORS + np.arange(len(centers))
    labels = np.empty(len(colors), np.int32)
    for block in row_blocks(len(colors), len(centers), 2**17):
        channels = np.ascontiguousarray(colors[block].T, np.int32)
        scores = np.einsum("kc,cn->kn", -2 * MOST_COLORS * centers, channels)
        scores += constant.astype(np.int32)[:, None]
        labels[block] = scores.min(axis=0) & (MOST_COLORS - 1)
    return labels


def nearest_colors(pixels: Bytes, palette: Bytes) -> NDArray[Any]:
    """`assign(pixels, palette)`, remembering the answer for every colour that it has met."""
    known = np.zeros(N_COLORS, np.min_scalar_type(len(palette)))  # label + 1, or 0 if not met yet
    known[pack(palette)] = np.arange(len(palette)) + 1
    labels = np.empty(len(pixels), known.dtype)

    def label(block: slice) -> None:
        keys = pack(pixels[block])
        found = known.take(keys)
        new = np.flatnonzero(found == 0)
        if len(new):  # two threads may meet the same colour, but they write the same answer
            keys = keys.take(new)
            found[new] = known[keys] = _assign_bytes(unpack(keys), palette) + 1
        np.subtract(found, 1, out=labels[block])

    map_blocks(label, row_blocks(len(pixels), 1))
    return labels


def paint(labels: NDArray[Any], palette: Bytes, alpha: Bytes | None = None) -> Bytes:
    """`palette[labels]`, with `alpha` as a fourth channel if it is given."""
    words, flat = pack(palette).astype("<u4"), labels.ravel()
    pixels = np.empty((len(flat), 3 if alpha is None else 4), np.uint8)

    def fill(block: slice) -> None:
        colors = unpack(words.take(flat[block]))
        for channel in range(3):  # NumPy copies long columns faster than rows of three
            pixels[block, channel] = colors[:, channel]

    map_blocks(fill, row_blocks(len(flat), 1))
    if alpha is not None:
        pixels[:, 3] = alpha.ravel()
    return pixels.reshape(*labels.shape, -1)
