"""PyTorch's torch.fft, unmodified, with NumPy as the reference. `scripts/torch-fft` runs it."""

import contextlib
import os
import tempfile
import unittest

import numpy as np
import torch

STANDARD_ERROR = 2
TOLERANCES = {torch.float16: 5e-3, torch.float32: 1.5e-6, torch.float64: 4e-15}

# The function, its input's type and shape, and the axes if not its default ones.
TRANSFORMS = [
    ("fft", torch.complex64, (64, 1024), None),
    ("ifft", torch.complex128, (9, 360), None),
    ("fft", torch.complex64, (5, 1009), None),
    ("fft", torch.complex64, (1 << 20,), None),
    ("fft", torch.complex64, (128, 40), 0),
    ("rfft", torch.float32, (33, 1000), None),
    ("rfft", torch.float16, (16, 256), None),
    ("irfft", torch.complex64, (7, 129), None),
    ("fft2", torch.complex64, (3, 64, 128), None),
    ("rfftn", torch.float64, (16, 24, 32), None),
]


def random_tensor(dtype, shape):
    return torch.randn(shape, dtype=dtype).cuda()


def parts_of(tensor):
    """Real numbers on the host, with a last axis for a complex tensor's two parts."""
    tensor = tensor.detach().resolve_conj()
    return (torch.view_as_real(tensor) if tensor.is_complex() else tensor).cpu()


def in_double(tensor):
    parts = parts_of(tensor).double().numpy()
    return parts[..., 0] + 1j * parts[..., 1] if tensor.is_complex() else parts


class TorchFft(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)

    @contextlib.contextmanager
    def served_by_rosehip(self):
        """Fails unless rosehip's log shows a transform, and a kernel that it launched."""
        with tempfile.TemporaryFile("w+") as log:
            original = os.dup(STANDARD_ERROR)
            os.dup2(log.fileno(), STANDARD_ERROR)
            try:
                yield
            finally:
                os.dup2(original, STANDARD_ERROR)
                os.close(original)
                log.seek(0)
                text = log.read()
                print(text, end="", flush=True)
        self.assertIn("rosehip: hipfftXtExec", text)
        self.assertRegex(text, r"rosehip: +\d+ blocks of")

    def assert_close(self, result, expected):
        error = np.linalg.norm(in_double(result) - expected) / np.linalg.norm(expected)
        print(f"checked {tuple(result.shape)} of {result.dtype}: an error of {error:.1e}")
        self.assertLess(error, TOLERANCES[parts_of(result).dtype])

    def test_transforms(self):
        for name, dtype, shape, axes in TRANSFORMS:
            with self.subTest(name=name, dtype=dtype, shape=shape, axes=axes):
                signal = random_tensor(dtype, shape)
                arguments = () if axes is None else (None, axes)
                expected = getattr(np.fft, name)(in_double(signal), *arguments)
                with self.served_by_rosehip():
                    result = getattr(torch.fft, name)(signal, *arguments)
                self.assert_close(result, expected)

    def test_gradient(self):
        signal = random_tensor(torch.complex64, (64, 1024)).requires_grad_()
        weights = random_tensor(torch.complex64, (64, 1024))
        with self.served_by_rosehip():
            spectrum = torch.fft.fft(signal)
        with self.served_by_rosehip():
            spectrum.backward(weights)
        self.assert_close(signal.grad, np.fft.ifft(in_double(weights), norm="forward"))

    def test_within_a_graph_replayed_on_new_data(self):
        signal = random_tensor(torch.complex64, (1 << 20,))
        graph = torch.cuda.CUDAGraph()
        with self.served_by_rosehip(), torch.cuda.graph(graph):
            spectrum = torch.fft.fft(signal)
        signal.copy_(random_tensor(signal.dtype, signal.shape))
        graph.replay()
        self.assert_close(spectrum, np.fft.fft(in_double(signal)))


if __name__ == "__main__":
    unittest.main()
