"""Computes the mel spectrogram that Whisper and the voice encoder were both trained on."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from analysis.media.audio import SAMPLE_RATE

FFT_SAMPLES = 400
HOP_SAMPLES = 160
_HANN_WINDOW = np.hanning(FFT_SAMPLES + 1)[:-1].astype(np.float32)


def mel_power(padded: NDArray[np.float32], bands: int) -> NDArray[np.float32]:
    """Returns power by frame and band. The sound must come with half a frame of padding in front."""
    spectrum = np.fft.rfft(sliding_window_view(padded, FFT_SAMPLES)[::HOP_SAMPLES] * _HANN_WINDOW)
    return np.matmul(spectrum.real**2 + spectrum.imag**2, _mel_filterbank(bands).T, dtype=np.float32)


@cache
def _mel_filterbank(bands: int) -> NDArray[np.float32]:
    """Returns triangles of equal area on Slaney's scale, which is linear below 1 kHz and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / growth, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    hertz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE)
    triangles = [np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in sliding_window_view(edges, 3)]
    return np.array(triangles, np.float32)
